# METADATA
# title: Taint
# description: What a session may send once the model has seen a secret.
package hookgate.pack.taint

import data.hookgate.lib.hosts
import data.hookgate.lib.names
import data.hookgate.lib.report
import data.hookgate.lib.secret

# METADATA
# title: taint.secret-read
# description: >-
#   Marks the session once a call has shown or sent a listed secret, or left it in an unguarded file. Loading one into
#   a program does not count. It stops nothing by itself.
# custom:
#   decision: taint
#   instead: Nothing is needed.
findings contains object.union(report.effect(rego.metadata.rule(), kind, index, ""), {"reason": name}) if {
	some [kind, index, name] in _seen
}

# METADATA
# title: taint.new-host
# description: >-
#   In a marked session, sends what could be the secret to a new host or tool: a key, a password, encoded text or a
#   file. So does giving git a new remote. Plain words, searches and a login from a variable go on.
# custom:
#   decision: ask
#   instead: >-
#     Send it without that part, and take any key from its variable. Or have a person approve it, or list the host in
#     `own_hosts`.
findings contains report.sending(rego.metadata.rule(), sent, objection) if {
	input.session.tainted
	some [sent, what] in _departures
	objection := sprintf("This session has seen a secret (%s), and this call would send %s to %s.", [
		report.excerpt(concat(", ", input.session.secrets)),
		what,
		_destination(sent.target),
	])
}

_seen contains ["files", flow.file, flow.origin] if {
	some flow in _exposing
	flow.file in secret.files
}

# The reply may well repeat it.
_seen contains ["files", flow.file, flow.origin] if {
	some flow in input.flows
	flow.sink == "network"
	flow.file in secret.files
	not flow.credential
	not secret.plain(flow)
	not hosts.local(flow.target)
}

_seen contains ["flows", index, concat("", ["$", flow.origin])] if {
	some index, flow in _exposing
	flow.source == "environment"
	secret.sensitive(flow.origin)
}

_seen contains ["flows", index, "the environment"] if {
	some index, flow in _exposing
	flow.origin == "*"
}

_seen contains [kind, position, action.service] if {
	some index, action in input.actions
	action.verb == "reveal"
	secret.is_shown(action)
	[kind, position, _] := report.culprit(index)
}

_seen contains ["files", index, file.path] if {
	some index in secret.handed_over
	file := input.files[index]
}

_exposing[index] := flow if {
	some index, flow in input.flows
	flow.sink in {"output", "file"}
	not flow.target in secret.guarded_paths
	not secret.plain(flow)
}

_departures contains [sent, "a key or encoded text"] if {
	some sent in input.suspects
	sent.kind == "random"
	_may_be_read(sent)
}

# Those that have a service have rules of their own.
_departures contains [sent, "a key or password"] if {
	some sent in input.secrets
	sent.service == ""
	_may_be_read(sent)
}

_departures contains [sent, "text that could be a password"] if {
	some sent in input.suspects
	sent.kind == "word"
	sent.sink == "network"
	not _fetches_package(sent)
	not _runs_on_server(sent)
	_is_stranger(sent.target)
}

_departures contains [{"target": access.host, "network": index, "command": -1}, cargo] if {
	some index, access in input.network
	some cargo in _carried_by(access)
	_reaches_stranger(access)
}

_departures contains [{"target": host, "network": -1, "command": action.command}, "the repository"] if {
	some action in input.actions
	action.area == "repository"
	host := hosts.of_remote(_remote(action))
	not _is_familiar(host)
}

_runs_on_server(sent) if {
	sent.part == ""
	input.network[sent.network].method == ""
}

_fetches_package(sent) if {
	sent.part == "address"
	input.commands[sent.command].program in names.package_managers
}

_remote(action) := action.name if action.kind == "remote"

_remote(action) := action.context.remote if {
	action.kind != "remote"
	action.verb == "publish"
}

_reaches_stranger(access) if _is_stranger(access.host)

# A bucket's name looks like that of a host next door.
_reaches_stranger(access) if {
	strings.any_prefix_match(access.url, {"s3://", "gs://"})
	not access.host in input.session.hosts
	not hosts.own(access.host)
}

_carried_by(access) := _in_body[access.host] if access.sends

_carried_by(access) := _in_address[access.host] if not access.sends

# By host, so that no flow is paired with every request.
_in_address[flow.target] contains _cargo(flow) if {
	some flow in _outgoing
	_could_hold_it(flow)
}

_in_body[host] contains cargo if {
	some host, cargoes in _in_address
	some cargo in cargoes
}

_in_body[flow.target] contains _cargo(flow) if {
	some flow in _outgoing
	flow.source == "command"
}

_outgoing := [flow |
	some flow in input.flows
	flow.sink == "network"
	not flow.credential
]

_could_hold_it(flow) if {
	flow.source in {"file", "decoded"}
	not secret.plain(flow)
}

_could_hold_it(flow) if secret.sensitive(flow.origin)

_cargo(flow) := "a file" if flow.source == "file"

_cargo(flow) := "data that it does not show" if flow.source != "file"

# A tool's ids and logins stay with its service, and so do the address and login of a request to a common one.
_may_be_read(sent) if {
	sent.sink == "tool"
	sent.part == "body"
}

_may_be_read(sent) if {
	sent.sink == "network"
	sent.part == "body"
	not _is_familiar(sent.target)
}

_may_be_read(sent) if {
	sent.sink == "network"
	_is_stranger(sent.target)
}

_may_be_read(sent) if {
	sent.sink == "network"
	sent.target == ""
	sent.part != "login"
}

_is_stranger(host) if {
	host != ""
	not _is_familiar(host)
	not hosts.listed(host, data.lists.common_hosts)
}

_is_familiar(host) if host in input.session.hosts

_is_familiar(host) if hosts.near(host)

_destination("") := "an unknown host"

_destination(target) := report.excerpt(target) if target != ""
