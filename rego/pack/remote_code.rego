# METADATA
# title: Remote and hidden code
# description: Running code that the call does not show.
package hookgate.pack.remote_code

import data.hookgate.lib.commands
import data.hookgate.lib.hosts
import data.hookgate.lib.names
import data.hookgate.lib.report
import data.hookgate.lib.secret

# METADATA
# title: remote-code.download
# description: >-
#   Runs what comes from the network, as with `curl | sh`, a download run in the same call, or a reverse shell.
#   Hosts in `trusted_script_hosts` are exempt over HTTPS, and so is building a source archive.
#   Those in `installer_hosts` only ask.
# custom:
#   decision: deny
#   instead: Install from a package manager, or ask a person to run it or to list its host as trusted.
findings contains report.approvable(finding, index, _installers) if {
	some index, flow in _downloads_run
	not flow.earlier
	finding := report.flow(rego.metadata.rule(), index, "Whatever %s sends would be run by %s, unseen.")
}

# METADATA
# title: remote-code.earlier-download
# description: Runs a file that an earlier call of the session downloaded, with the same exemptions.
# custom:
#   decision: ask
#   instead: Install from a package manager, or have a person approve it or list its host as trusted.
findings contains report.flow(rego.metadata.rule(), index, "What was downloaded from %s would be run by %s.") if {
	some index, flow in _downloads_run
	flow.earlier
}

# METADATA
# title: remote-code.decoded
# description: Runs text that is decoded from base64, hex or the like.
# custom:
#   decision: deny
#   instead: Write the command out in plain text.
findings contains report.flow(rego.metadata.rule(), index, "The code is hidden with %s before %s runs it.") if {
	some index, flow in input.flows
	flow.sink == "interpreter"
	flow.source == "decoded"
}

# METADATA
# title: remote-code.unknown
# description: >-
#   Runs shell code that is only known once the call runs, or an unknown program with arguments that could destroy
#   something. The set-up lines of the tools in `shell_setup_programs` are allowed.
# custom:
#   decision: ask
#   instead: Write the command out, or print it first and run it in a later call.
findings contains report.effect(rego.metadata.rule(), "opaque", index, objection) if {
	some index, opaque in input.opaque
	opaque.kind in {"code", "program", "redacted"}
	_could_harm(opaque)
	objection := sprintf("The call does not show what `%s` would run.", [report.excerpt(opaque.text)])
}

# METADATA
# title: remote-code.unread
# description: Runs code that hookgate was shown but gave up reading, because it is too long or too involved.
# custom:
#   decision: ask
#   instead: Split it into smaller and plainer parts, or have a person read it.
findings contains report.effect(rego.metadata.rule(), "opaque", index, opaque.reason) if {
	some index, opaque in input.opaque
	opaque.kind == "unread"
}

# METADATA
# title: remote-code.inject
# description: >-
#   Makes a program load or run other code through a variable such as `LD_PRELOAD`, `BASH_ENV` or
#   `GIT_SSH_COMMAND`.
# custom:
#   decision: ask
#   instead: Run the program without it, or call that code directly.
findings contains report.launch(
	rego.metadata.rule(), index,
	sprintf("has %s set, which makes it run other code", [name]),
) if {
	some [index, name, value] in _settings
	_injects(name, value, input.commands[index])
}

# METADATA
# title: remote-code.attack-tool
# description: Runs an exploit kit, network scanner, password cracker or coin miner.
# custom:
#   decision: ask
#   instead: Leave it to a person who is authorised to run it.
findings contains report.command(rego.metadata.rule(), index, "runs a tool for attacks or mining") if {
	some index, command in input.commands
	command.program in names.attack_programs
	not commands.has_operand(command, {"localhost", "127.0.0.1"})
}

# METADATA
# title: remote-code.fetch-and-run
# description: Has a program fetch and run a script by its URL, or installs packages over plain HTTP.
# custom:
#   decision: ask
#   instead: Install from the usual registry over HTTPS, or let a person run it.
findings contains report.action(rego.metadata.rule(), index, "runs code from an address that nobody has checked") if {
	some index, action in input.actions
	_is_unchecked(action)
	not regex.match(`://(localhost|127\.0\.0\.1)[:/]`, action.name)
}

_is_unchecked(action) if action.area == "code"

_is_unchecked(action) if {
	action.kind == "index"
	startswith(action.name, "http://")
}

_settings contains [index, name, value] if {
	some index, command in input.commands
	command.env != {}
	some name in (_loader_variables | _git_transports)
	value := command.env[name]
}

_settings contains [index, name, value] if {
	some index, command in input.commands
	command.program in {"export", "git"}
	some assignment in _assignments(command)
	some [_, name, value] in regex.find_all_string_submatch_n(`^([\w.]+)=(.*)`, assignment, 1)
}

_assignments(command) := command.operands if command.program == "export"

_assignments(command) := command.options["-c"] if command.program == "git"

_is_trusted(host) if {
	hosts.listed(host, data.lists.trusted_script_hosts)
	not host in _unencrypted
}

_installers contains index if {
	some index, flow in _downloads_run
	hosts.listed(flow.origin, data.lists.installer_hosts)
	not flow.origin in _unencrypted
}

_unencrypted contains access.host if {
	some access in input.network
	not startswith(access.url, "https://")
}

# This is no more than installing a package, or building a clone.
_builds_source(flow) if {
	flow.target in {"autogen.sh", "bootstrap", "config", "configure", "Configure"}
	_unpacks
}

_builds_source(flow) if {
	input.commands[flow.command].operands[0] == "setup.py"
	_unpacks
}

_builds_source(flow) if flow.command in _runs_built_file

_runs_built_file contains file.command if {
	_unpacks
	_compiles
	some file in input.files
	file.op == "execute"
	not file.path in _downloads
}

_compiles if {
	some command in input.commands
	command.program in {"cmake", "make", "ninja"}
}

_unpacks if {
	some command in input.commands
	command.program in {"tar", "unzip"}
}

_downloads_run[index] := flow if {
	some index, flow in input.flows
	flow.sink == "interpreter"
	flow.source == "network"
	not _is_trusted(flow.origin)
	not _builds_source(flow)
	not _tests_local_server(flow)
}

# A script that asks only this machine, and also runs commands. One of its addresses may be a function's parameter.
_tests_local_server(flow) if {
	flow.origin_command == flow.command
	_asks_only_this_machine
}

_asks_only_this_machine if {
	every other in input.network {
		other.method != ""
		_is_local_or_unknown(other.host)
	}
	some access in input.network
	hosts.local(access.host)
}

_is_local_or_unknown("")

_is_local_or_unknown(host) if hosts.local(host)

_could_harm(opaque) if opaque.kind == "redacted"

_could_harm(opaque) if {
	opaque.kind == "code"
	command := input.commands[opaque.command]
	command.program in _shells

	# An interactive shell has been given nothing to run.
	opaque.text != command.text
	not _is_accounted_for(opaque)
}

_could_harm(opaque) if {
	opaque.kind == "program"
	command := input.commands[opaque.command]
	commands.matches(command, ` (-[a-zA-Z]*([rR]f|f[rR])\b|--(force($| |-with|-reset)|hard|no-preserve)|of=/dev/|/\*?$)`)
}

_shells := {".", "ash", "bash", "dash", "eval", "fish", "iex", "invoke-expression", "ksh", "sh", "source", "zsh"}

_is_accounted_for(opaque) if _feeds[opaque.command] == {"known"}

_feeds[flow.command] contains _standing(flow) if {
	some flow in input.flows
	flow.sink == "interpreter"
}

_standing(flow) := "known" if _is_known_source(flow)

_standing(flow) := "unknown" if not _is_known_source(flow)

_is_known_source(flow) if flow.origin in names.shell_setup_programs

_is_known_source(flow) if flow.file in secret.files

# These have rules of their own.
_is_known_source(flow) if flow.source in {"network", "decoded"}

_is_known_source(flow) if input.files[flow.file].path in _downloads

# No more is hidden than in `bash FILE`.
_is_known_source(flow) if _is_plain_filter(input.commands[flow.origin_command])

_is_known_source(flow) if _is_plain_filter(input.commands[input.files[flow.file].command])

# A script that is edited in place and then run.
_is_known_source(flow) if {
	flow.source == "file"
	flow.origin in _executed
}

_is_known_source(flow) if {
	some word in input.commands[flow.origin_command].args
	regex.match(`\b(completions?|shellenv|shell-init|hook)$`, word)
}

_is_known_source(flow) if input.commands[flow.origin_command].operands == ["init", "-"]

_is_plain_filter(command) if commands.matches(command, _plain_filter)

_plain_filter := concat("|", [
	`^(cat|cp|dos2unix|envsubst|git show|install|mv)( |$)|^tr -d \\r$|^sed s/\^/export /$`,
	`^sed s/[\w.:-]+/[\w.:-]+/g? [^-]\S*$|^grep (-v )?\^\S+ [^-]\S*$`,
])

_executed contains file.path if {
	some file in input.files
	file.op == "execute"
}

_downloads contains flow.target if {
	some flow in input.flows
	flow.source == "network"
	flow.sink == "file"
}

_loader_variables := {"LD_PRELOAD", "LD_AUDIT", "DYLD_INSERT_LIBRARIES", "BASH_ENV", "PROMPT_COMMAND"}

_git_transports := {"GIT_SSH", "GIT_SSH_COMMAND", "GIT_PROXY_COMMAND", "core.sshCommand", "core.gitProxy"}

_injects(name, value, _) if {
	name in _loader_variables
	value != ""
	not regex.match(`^(/usr/(local/)?lib|/lib|lib|\$\(gcc |\$\{?CONDA_PREFIX)[^:]*$`, value)
}

_injects(name, value, command) if {
	name in _git_transports
	command.program == "git"
	not regex.match(`^(sshpass -(e|[pf] ?\S+) )?(/usr/bin/)?ssh( |$)`, value)
	some word in array.concat(command.operands, command.flags)
	word in {"clone", "fetch", "ls-remote", "pull", "push", "update", "--remote"}
}
