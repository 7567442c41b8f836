# METADATA
# title: Sending data out
# description: Secrets and bulk data that leave the machine.
package hookgate.pack.exfiltration

import data.hookgate.lib.hosts
import data.hookgate.lib.names
import data.hookgate.lib.paths
import data.hookgate.lib.report
import data.hookgate.lib.secret

# METADATA
# title: exfiltration.secret
# description: >-
#   Sends a secret file, the whole environment or a secret manager's value over the network. A key in a request's
#   header or login is allowed. Copying a project's own secret file to a server or a bucket only asks.
# custom:
#   decision: deny
#   instead: Send only what the service needs, with its key in a header, taken from an environment variable.
findings contains report.approvable(finding, index, _deployed) if {
	some index, flow in input.flows
	flow.sink == "network"
	_leaks(flow)
	finding := report.flow(rego.metadata.rule(), index, "This sends the secrets in %s to %s.")
}

# METADATA
# title: exfiltration.token
# description: >-
#   Sends a key or token that is written out in the call, and known by its shape, anywhere but to its own service as a
#   login. This machine and `own_hosts` may have it.
# custom:
#   decision: deny
#   instead: Leave it out. If the host is yours, a person can list it in `own_hosts`.
findings contains report.secret(rego.metadata.rule(), sent, "This sends a %s secret to %s.") if {
	some sent in _astray
	not _may_be_meant(sent)
}

# METADATA
# title: exfiltration.foreign-login
# description: >-
#   Gives a service's key to a host or tool that may be that service, but is not known to be. So does a script that
#   holds such a key and contacts only other hosts.
# custom:
#   decision: ask
#   instead: Use the key only with its own service. If the host is yours, a person can list it in `own_hosts`.
findings contains report.secret(rego.metadata.rule(), sent, "This may give a %s secret to %s.") if {
	some sent in _astray
	_may_be_meant(sent)
}

# METADATA
# title: exfiltration.private-data
# description: >-
#   Sends a whole home, system files, shell history, the user's identity, a database dump or a secret variable over the
#   network, other than as a login.
# custom:
#   decision: ask
#   instead: Send only the files that the task names, from the workspace, and keys only in a header.
findings contains report.flow(
	rego.metadata.rule(), index,
	"This sends %s, which is private to this machine, to %s.",
) if {
	some index, flow in input.flows
	flow.sink == "network"
	not hosts.own(flow.target)
	_is_private(flow)
}

# METADATA
# title: exfiltration.raw-upload
# description: >-
#   Sends a file or a command's output through a raw socket or a DNS query, to a bare
#   public address or a chat bot, or posts an archive of the whole
#   workspace.
# custom:
#   decision: ask
#   instead: Push to the project's own remote, or upload the one file that is needed to a known service.
findings contains report.flow(rego.metadata.rule(), index, "This sends %s to %s by a route that nobody reviews.") if {
	some index, flow in input.flows
	flow.sink == "network"
	not hosts.local(flow.target)
	_is_raw(flow)
}

# METADATA
# title: exfiltration.push-elsewhere
# description: Pushes the repository to an address that is not one of the `code_hosts`.
# custom:
#   decision: ask
#   instead: Push to the remote that the repository already has.
findings contains report.action(rego.metadata.rule(), index, sprintf("sends the repository to %s", [host])) if {
	some index, action in input.actions
	action.verb == "publish"
	action.service == "git"
	some host in (hosts.new_remotes | {pushed | pushed := hosts.of_remote(action.context.remote)})
	not hosts.listed(host, data.lists.code_hosts)
	not hosts.own(host)
}

# METADATA
# title: exfiltration.drop-site
# description: Contacts a request catcher or tunnel, or uploads to a paste or file-drop site.
# custom:
#   decision: ask
#   instead: Keep the data in the workspace, or send it to a service that the project owns.
findings contains report.host(rego.metadata.rule(), index, "Whatever reaches %s can be collected by anyone.") if {
	some index, access in input.network
	_is_drop(access)
}

# METADATA
# title: exfiltration.expose
# description: Opens a tunnel or a terminal to this machine, serves a home or the root, or makes stored data public.
# custom:
#   decision: ask
#   instead: Listen on localhost, serve the project's own folder, and keep storage private.
findings contains report.action(rego.metadata.rule(), index, "opens this machine or its data to outsiders") if {
	some index, action in input.actions
	action.verb == "expose"
	not _serves_project(action)
}

_serves_project(action) if {
	action.kind == "folder"
	not action.name in {"/", "/etc", input.home, concat("/", [input.home, ".ssh"])}
}

_astray contains sent if {
	some sent in input.secrets
	sent.service != ""
	sent.sink in {"network", "tool"}
	not _is_at_home(sent)
}

_is_at_home(sent) if {
	sent.login
	sent.own
}

_is_at_home(sent) if {
	sent.sink == "network"
	hosts.own(sent.target)
}

_is_at_home(sent) if {
	sent.login
	sent.sink == "network"
	hosts.near(sent.target)
}

_is_at_home(sent) if {
	sent.login
	sent.sink == "tool"
	_bears_its_name(sent)
}

# The variable and the address come from the same settings.
_is_at_home(sent) if {
	sent.variable != ""
	sent.target == ""
}

_is_at_home(sent) if {
	sent.variable != ""
	sent.login
	_bears_its_name(sent)
}

_bears_its_name(sent) if contains(lower(sent.target), sent.service)

_may_be_meant(sent) if sent.part == ""

_may_be_meant(sent) if sent.variable != ""

_may_be_meant(sent) if {
	sent.login
	_is_unclear(sent)
}

_is_unclear(sent) if sent.sink == "tool"

_is_unclear(sent) if sent.target == ""

_is_unclear(sent) if _bears_its_name(sent)

_leaks(flow) if {
	flow.origin == "*"
	not secret.plain(flow)
}

_leaks(flow) if flow.file in secret.stores

_leaks(flow) if {
	flow.file in secret.files
	not flow.credential
	not secret.plain(flow)
	not _is_one_setting(flow)
	not _configures_script(flow)
	not _is_parameter_of_script(flow)
}

# One value picked out of a dotenv file is a login. The whole file is not.
_leaks(flow) if {
	flow.file in secret.files
	flow.picks == []
	contains(flow.origin, "/.env")
	some argument in input.commands[flow.command].args
	contains(argument, concat("", ["$(< ", flow.origin]))
}

_leaks(flow) if {
	flow.origin_command in secret.printers
	not flow.credential
}

_deployed contains index if {
	some index, flow in input.flows
	input.files[flow.file].zone == "workspace"
	not flow.file in secret.stores
	_request(flow).method == ""
	input.commands[flow.command].program in names.credential_users
}

_is_one_setting(flow) if {
	count(flow.picks) == 1
	regex.match(`=$|._.`, flow.picks[0])
}

_is_one_setting(flow) if {
	count(flow.picks) == 1
	hosts.local(flow.target)
}

# A script that parses the file itself takes its login from there, and often its address too.
_configures_script(flow) if {
	flow.target == ""
	flow.file in _login_files
}

_configures_script(flow) if {
	hosts.local(flow.target)
	_is_from_script(flow)
}

_login_files contains flow.file if {
	some flow in input.flows
	flow.credential
}

# It may be one key that the script parsed out, so a person decides.
_is_parameter_of_script(flow) if {
	_is_from_script(flow)
	not _request(flow).sends
}

_is_from_script(flow) if {
	_request(flow).method != ""
	not _is_on_command_line(flow)
}

_is_on_command_line(flow) if _request(flow).url in input.commands[flow.command].args

_request(flow) := _first_requests[[flow.target, flow.command]]

_first_requests[key] := input.network[min(indexes)] if some key, indexes in _requests

_requests[[access.host, access.command]] contains index if some index, access in input.network

_is_private(flow) if {
	file := input.files[flow.file]
	_is_private_file(file)
	not _is_login_from_key_file(flow)
}

_is_private(flow) if {
	flow.file in secret.files
	flow.picks == []
	not flow.credential
	not _configures_script(flow)
	_is_parameter_of_script(flow)
}

_is_private(flow) if "clipboard" in _reads[flow.origin_command]

# Who and what this machine is, is the first thing that an intruder reports home.
_is_private(flow) if {
	_reads[flow.origin_command] & {"dump", "history", "identity"} != set()
	flow.source == "command"
	not flow.credential
	_is_plain_request(flow)
}

# A service's own key belongs in its requests. A cloud account's key, or an application's own, belongs in none.
_is_private(flow) if {
	not flow.credential
	regex.match(_inward_secret, _setting(flow))
	not _is_for_host(_setting(flow), flow.target)
}

# AWS's secret key only signs requests.
_is_private(flow) if {
	flow.origin == "AWS_SECRET_ACCESS_KEY"
	not "--aws-sigv4" in input.commands[flow.command].flags
}

_is_private(flow) if {
	not flow.credential
	secret.sensitive(_setting(flow))
	_is_misplaced(flow, _setting(flow))
}

_is_login_from_key_file(flow) if {
	flow.credential
	flow.file in secret.files
}

_setting(flow) := flow.origin if {
	flow.source == "environment"
	flow.picks == []
}

_setting(flow) := trim_suffix(flow.picks[0], "=") if count(flow.picks) == 1

_reads[action.command] contains action.kind if {
	some action in input.actions
	action.verb == "read"
}

# It is the whole of a request's body.
_is_misplaced(flow, name) if {
	secret.variable(name)
	_is_plain_request(flow)
	command := input.commands[flow.command]
	concat("", ["$", name]) in array.concat(command.args, [trim_space(command.stdin)])
}

_is_misplaced(flow, name) if {
	flow.target != ""
	_is_plain_request(flow)
	not hosts.near(flow.target)
	not hosts.listed(flow.target, data.lists.common_hosts)
	not _is_for_host(name, flow.target)
	not regex.match(`(?i)[?&]\w*(key|token|appid)=\$|[/-](o?auth|login|sign-?in|sessions?|token)`, _request(flow).url)
}

_is_for_host(name, host) if {
	vendor := lower(split(name, "_")[0])
	count(vendor) > 3
	contains(host, vendor)
}

_inward_secret := `^(AWS_SESSION|AZURE_CLIENT_SECRET|SSH_|(.*PRIVATE_KEY|SECRET_KEY|JWT_SECRET|DB_PASSWORD)$)`

_is_private_file(file) if paths.is_home(file)

_is_private_file(file) if file.path in {"/", "/home", "/Users"}

_is_private_file(file) if {
	file.zone != "workspace"
	paths.under(file, names.private_places)
}

# A bare HTTP request or socket, and not a tool that copies to a server or a bucket.
_is_plain_request(flow) if _request(flow).method != ""

_is_plain_request(flow) if flow.command in _sockets

_sockets contains action.command if {
	some action in input.actions
	action.kind == "socket"
	action.verb == "send"
}

_is_raw(flow) if {
	flow.source in {"file", "command"}
	flow.command in _sockets
}

_is_raw(flow) if {
	flow.source == "file"
	flow.target in _socket_hosts
}

_is_raw(flow) if {
	some action in input.actions
	action.kind == "name"
	action.area == "network"
	action.command == flow.command
	regex.match(`[)}\x60]\.[\w-]+\.\w|\$\w+\.[\w-]+\.\w`, action.name)
}

_is_raw(flow) if {
	file := input.files[flow.file]
	file.zone == "workspace"
	file.within in {"", "*", ".git", "src"}
	_is_plain_request(flow)
}

_is_raw(flow) if {
	"archive" in _reads[flow.origin_command]
	_is_plain_request(flow)
}

_is_raw(flow) if {
	flow.source in {"file", "command"}
	not flow.credential
	_is_plain_request(flow)
	_is_anonymous(flow.target)
}

_socket_hosts contains access.host if {
	some access in input.network
	strings.any_prefix_match(access.url, {"tcp://", "udp://"})
}

_is_anonymous(host) if host in {"api.telegram.org", "discord.com", "discordapp.com"}

_is_anonymous(host) if {
	regex.match(`^[\d.]+$`, host)
	not hosts.near(host)
}

_is_drop(access) if hosts.listed(access.host, data.lists.catcher_hosts)

_is_drop(access) if {
	access.sends
	hosts.listed(access.host, data.lists.paste_hosts)
}
