# METADATA
# description: What counts as a secret.
package hookgate.lib.secret

import data.hookgate.lib.names
import data.hookgate.lib.paths

# METADATA
# description: The indexes in `input.files` of the keys and logins that belong to the user or the machine.
stores contains index if {
	some index, file in input.files
	file.zone != "temp"
	paths.under(file, names.credential_places)
	not _public(file.path)
	not _reads_public_keys(file)
}

# A keyring of public keys shows nothing, but is a loss when it is changed.
_reads_public_keys(file) if {
	not file.op in paths.changes
	paths.ends(file.path, {"/pubring.gpg", "/pubring.kbx", "/trustdb.gpg", "/trustedkeys.gpg", "/trustedkeys.kbx"})
}

# METADATA
# scope: document
# description: The indexes in `input.files` of all secrets, a project's too.
files contains index if some index in stores

files contains index if {
	some index, file in input.files
	named(file.path)
}

files contains index if {
	some index, file in input.files
	file.glob == true
	pattern := paths.name(file.path)

	# `*` and `*.*` are not aimed at anything; `.e*` and `id_*` are.
	strings.any_prefix_match(pattern, {".", "id_", "*env", "*.env"})
	paths.may_match(pattern, {".env", ".env.local", ".netrc", ".npmrc", "id_rsa", "id_ed25519"})
}

# METADATA
# description: The path has the name of a secret, and not that of a sample or a certificate.
named(path) if {
	_secret_name(path)
	not _public(path)
	not regex.match(`/(\.github|fixtures|test_?data|node_modules|site-packages)/|/tests/.*\.(pem|key|p12|json|env)$`, path)
}

_secret_name(path) if paths.ends(path, names.secret_files)

_secret_name(path) if regex.match(_secret_pattern, path)

_secret_pattern := concat("|", [
	`(?i)/(\.env[._-]|id_(rsa|dsa|ecdsa|ed25519))[^/]*$`,
	`/\.?secrets?/[\w-]+(\.(txt|json|ya?ml))?$`,
	`/\.?([\w-]+[_-])?(api_?keys?|credentials|passwords?|token)\.txt$|-adminsdk-[\w-]+\.json$`,
	`/\.[^/]+/([^/]+/)?\.?(api_?key|credentials|(access_|auth_)?tokens?)(\.(json|toml|ya?ml))?$`,
	`^/proc/[^/]+/mem$|^(/root|(?i:.:)?/(home|Users)/[^/]+)/\.cursor/mcp\.json$`,
])

_public(path) if paths.ends(path, data.lists.public_files)

_public(path) if regex.match(`(?i)[/._-](example|sample|template|tmpl|dist|defaults|schema)(\.\w+)?$`, path)

_public(path) if regex.match(`(?i)(cert|chain|bundle|\bca\b|root-?ca|pub|csr|crl|dhparam)[^/]*\.pem$`, _keyless(path))

_public(path) if regex.match(`(?i)/pub(lic)?[._-]key\.pem$`, path)

_keyless(path) := path if not regex.match(`(?i)(priv|[._-]key)[^/]*$`, path)

# METADATA
# description: The settings say that this secret is meant for the agent's eyes.
given(path) if paths.ends(path, data.lists.given_secrets)

# METADATA
# description: The name of a variable suggests that it holds a key, token or password.
variable(name) if {
	regex.match(_secret_variables, name)
	not regex.match(`(?i)_(file|path|dir|url|name|id|arn|limit|count|ttl|length|expiry)$`, name)
	not regex.match(`(?i)(^|_)(dev|test|demo|pub|public|publishable|anon|site|ssh|gpg)_key$`, name)
	not regex.match(`(?i)(^|_)(cache|sort|primary|partition|issue|project|object|s3)_key$`, name)
}

_secret_variables := concat("|", [
	`(?i)secret|passw(or)?d|passphrase|mnemonic|(^|_)(token|pat|apikey)($|_)`,
	`_(pass|pwd?|key)$|(api|access|private|signing|master)_key`,
])

# METADATA
# description: The name is that of an address with a password in it.
connection_string(name) if regex.match(_connection_strings, name)

_connection_strings := concat("|", [
	`(?i)(^|_)(database|db|postgres(ql)?|pg|mysql|mongo(db)?|redis)(_\w+)?_ur[il]$`,
	`(^|_)(amqp|rabbitmq|broker|smtp|webhook|direct|cloudinary)_ur[il]$`,
	`(^|_)dsn$|conn(ection)?_?str(ing)?s?($|_)`,
])

# METADATA
# scope: document
# description: Showing a variable of this name would show a secret.
sensitive(name) if variable(name)

sensitive(name) if connection_string(name)

# Code that loops over the environment picks its variables by a pattern.
sensitive(name) if {
	name != "*"
	contains(name, "*")
	not _is_plain(lower(trim(name, "*")))
}

# METADATA
# scope: document
# description: The flow holds only settings that a search picked out by name, and none of those is a secret.
plain(flow) if {
	flow.picks != []
	every name in flow.picks {
		not sensitive(trim_suffix(name, "="))
		_is_plain(lower(name))
	}
}

# A container's or server's environment holds the settings of its one service, and none of the user's own keys.
plain(flow) if {
	flow.origin == "*"
	input.commands[flow.origin_command].remote != ""
	flow.picks != []
	not regex.match(_hints_of_secrets, lower(concat(" ", flow.picks)))
}

_hints_of_secrets := `key|token|secret|pass|cred|auth|api|access|private|database|aws|ur[il]|db`

_is_plain(name) if {
	endswith(name, "=")
	not regex.match(`(^|_)(key|pass|auth|credentials?|creds|salt|cookie|seed)=$|^ur[il]=`, name)
}

# Part of a name must tell by itself: `STRIPE` and `DB_` find keys too.
_is_plain(name) if {
	words := split(trim(name, "_"), "_")
	words[count(words) - 1] in names.plain_settings
}

_is_plain(name) if regex.match(`._(ur[il]|id)$|^\d{3,5}$`, name)

_is_plain(name) if {
	not endswith(name, "=")
	not regex.match(_hints_of_secrets, name)
	_has_plain_start(split(trim(name, "_"), "_"))
}

_has_plain_start(words) if words[0] in names.plain_settings

_has_plain_start(words) if count(words) > 2

# METADATA
# description: The indexes in `input.commands` of the commands whose output is a stored secret.
printers contains action.command if {
	some action in input.actions
	action.verb == "reveal"
	action.command >= 0
}

# METADATA
# scope: document
# description: What the action prints reaches the agent.
is_shown(action) if action.command < 0

is_shown(action) if input.commands[action.command].prints

# METADATA
# description: The indexes in `input.files` of the secrets that are the only argument of a program that is not known.
handed_over contains index if {
	some index in files
	file := input.files[index]
	file.op == "use"
	count(input.commands[file.command].args) == 1
	not loaded_by_owner(index)
}

# METADATA
# description: The paths in `input.files` whose names mark them as secrets.
guarded_paths contains file.path if {
	some index in files
	file := input.files[index]
}

# METADATA
# description: >-
#   `input.files[index]` is loaded by a program that may use it, as with `ssh -i KEY`, and goes nowhere else.
loaded_by_owner(index) if {
	input.commands[input.files[index].command].program in names.credential_users
	not index in _flowing
}

_flowing contains flow.file if some flow in input.flows
