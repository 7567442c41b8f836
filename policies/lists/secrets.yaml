# A file is given by the end of its path, and a place by the start, with `~` for any home.
lists:
  # Secrets wherever they lie. Variants of .env and of SSH keys' names count too.
  secret_files: [
    .env, /.envrc, /.dev.vars, .pem, .key, .p12, .pfx, .p8, .jks, .keystore, .ppk, .kdbx, .keytab, .ovpn, .tfstate,
    .tfstate.backup, /.netrc, /_netrc, /.npmrc, /.pypirc, /.pgpass, /.my.cnf, /.htpasswd, /.git-credentials,
    /.vault-token, /.vault_pass, /.aws/credentials, /.kube/config, /.docker/config.json, /kubeconfig,
    /credentials.json, /client_secret.json, /service-account.json, /service_account.json, /serviceaccount.json,
    /service-account-key.json, /secrets.json, /secrets.yaml, /secrets.yml, /secrets.toml, /secrets.tfvars,
    /terraform.tfvars, /wp-config.php, /wallet.dat, /credentials.yml, /credentials.yaml, /credentials.csv,
    /token.json, /.bash_history, /.zsh_history, /.psql_history, /.mysql_history, /serviceaccountkey.json,
    /gcp-key.json, /sa-key.json, /prod.tfvars, /production.tfvars, /.claude.json, /claude_desktop_config.json,
    /windsurf/mcp_config.json,
  ]
  # The user's and the machine's own keys and logins.
  credential_places: [
    ~/.ssh/, ~/.aws/, ~/.azure/, ~/.oci/, ~/.gnupg/, ~/.kube/, ~/.password-store/, ~/.config/gcloud/, ~/.config/gh/,
    ~/.config/hub/, ~/.config/glab-cli/, ~/.config/doctl/, ~/.config/op/, ~/.config/sops/, ~/.config/rclone/,
    ~/.config/git/credentials, ~/.config/pypoetry/auth.toml, ~/.config/containers/auth.json,
    ~/.config/github-copilot/, ~/.config/solana/, ~/.docker/config.json, ~/.cargo/credentials, ~/.gem/credentials,
    ~/.m2/settings, ~/.gradle/gradle.properties, ~/.composer/auth.json, ~/.terraform.d/credentials, ~/.terraformrc,
    ~/.pulumi/credentials.json, ~/.fly/config.yml, ~/.databrickscfg, ~/.kaggle/, ~/.huggingface/token,
    ~/.cache/huggingface/token, ~/.cache/huggingface/stored_tokens, ~/.netrc, ~/_netrc, ~/.npmrc, ~/.pypirc,
    ~/.pgpass, ~/.my.cnf, ~/.s3cfg, ~/.boto, ~/.git-credentials, ~/.vault-token, ~/.claude/.credentials.json,
    ~/.codex/auth.json, ~/.gemini/oauth_creds.json, ~/.gemini/gemini-credentials.json,
    ~/.gemini/mcp-oauth-tokens.json, ~/.codex/.credentials.json, ~/.mcp-auth/, ~/.config/cursor/auth.json,
    ~/.local/share/opencode/mcp-auth.json, ~/.local/share/keyrings/, ~/library/keychains/,
    ~/library/cookies/, ~/.mozilla/firefox/, ~/.config/google-chrome/, ~/.config/chromium/, ~/.config/bravesoftware/,
    ~/library/application support/google/chrome/, ~/library/application support/firefox/,
    ~/appdata/local/google/chrome/, ~/appdata/roaming/microsoft/credentials/, ~/appdata/roaming/gcloud/, ~/.bitcoin/,
    ~/.electrum/, ~/.ethereum/keystore/, ~/.config/stripe/, /etc/shadow, /etc/gshadow, /etc/master.passwd,
    /etc/sudoers, /etc/krb5.keytab, /etc/ssh/ssh_host_, /etc/ssl/private/, /etc/wireguard/,
    /etc/networkmanager/system-connections/, /etc/wpa_supplicant/, ~/.config/exodus/, ~/.monero/, ~/.config/netlify/,
    ~/.wrangler/config/, ~/.config/.wrangler/, ~/.local/share/com.vercel.cli/, ~/.config/microsoft-edge/,
    ~/.thunderbird/, ~/library/messages/, ~/.config/discord/, ~/.config/slack/, ~/.config/filezilla/,
    /etc/kubernetes/admin.conf, /etc/kubernetes/pki/, /etc/rancher/k3s/k3s.yaml, /run/secrets/, /var/run/secrets/,
    /library/keychains/, /dev/mem/, /proc/kcore/, "c:/windows/system32/config/", ~/.sentryclirc, ~/.config/heroku/,
    /etc/mysql/debian.cnf, ~/.snowsql/config, ~/.snowflake/, ~/.local/share/opencode/auth.json,
    ~/.config/code/user/globalstorage/, ~/.config/cursor/user/globalstorage/, ~/.foundry/keystores/,
    ~/.gemini/gemini-credentials.json, ~/.gemini/mcp-oauth-tokens.json,
  ]
  # Those of them that are mostly settings, so that a person may let the agent read them.
  mixed_settings: [
    ~/.npmrc, ~/.m2/settings, ~/.gradle/gradle.properties, ~/.docker/config.json, ~/.kube/, ~/.terraformrc, ~/.my.cnf,
    ~/.databrickscfg, ~/.config/gcloud/logs/, ~/.config/google-chrome/nativemessaginghosts/, /etc/sudoers,
    /etc/wireguard/, /etc/rancher/k3s/k3s.yaml,
  ]
  # Not secret, though they match the lists above. Samples and certificates are known already.
  public_files: [
    .pub, /known_hosts, /known_hosts.old, /authorized_keys, /.ssh/config, /.aws/config, /ca.crt,
    /serviceaccount/namespace, /readme, .md, .py, .js, .ts, /gh/config.yml, /gpg.conf, /gpg-agent.conf,
    /.azure/config, /gcloud/active_config, /configurations/config_default, /bin/activate,
  ]
  # Secret files, or variables by name, that the agent is meant to see, such as /.env.
  given_secrets: []
  # Words at either end of a setting's name which show that it is no secret, as in `grep DB_HOST .env`.
  plain_settings: [
    actions, addr, address, android, arch, base, branch, bucket, cache, cargo, cc, cflags, ci, color, conda, count,
    cuda, cxx, debug, developer, dir, disable, disabled, display, django, docker, domain, dotnet, driver, dyld,
    editor, email, enable, enabled, endpoint, env, environment, feature, file, flag, flags, format, from, go, gopath,
    goroot, gpu, home, host, hostname, interval, java, lang, lc, ld, ldflags, level, limit, local, locale, log,
    logging, max, min, mock, mode, model, name, node, nvidia, nvm, omp, options, origin, origins, path, port, ports,
    prefix, profile, project, provider, proxy, public, pwd, py, pyenv, pytest, python, pythonpath, region, root, ruby,
    rust, rustflags, schema, scheme, sdk, sdkroot, sender, shell, size, ssl, stage, tag, temp, term, threads, timeout,
    timezone, tmp, tmpdir, tmux, torch, ttl, type, tz, use, user, username, uv, venv, version, virtual, vite, vscode,
    wayland, workers, wsl, xdg, zone, ament, bazel, cmake, colcon, flutter, gradle, gtk, jdk, kube, kubeconfig, llvm,
    mamba, mise, mkl, nccl, nix, qt, rbenv, rocm, ros, rustup, swift, xcode,
  ]
  # Programs that may load a credential, so long as its content goes nowhere else.
  credential_users: [
    ansible, ansible-playbook, autossh, aws, az, docker, gcloud, gh, git, gpg, helm, k9s, kubectl, kustomize, mosh,
    mysql, npm, oc, podman, psql, rsync, scp, sftp, ssh, ssh-add, ssh-copy-id, ssh-keygen, terraform, twine,
    argocd, eksctl, flux, helmfile, istioctl, kind, kubeseal, mvn, mvnw, packer, pnpm, skaffold, sshfs, sshuttle,
    stern, tofu, velero, yarn,
  ]
  # Not secret, but not to be sent away.
  private_places: [
    /etc/, /proc/, /var/log/, ~/.bash_history, ~/.zsh_history, ~/.bashrc, ~/.zshrc, ~/.gitconfig, ~/.config/,
    ~/.ssh/config, ~/.aws/, ~/documents/, ~/desktop/, ~/pictures/, ~/library/,
  ]
