"""Programs that run commands on other machines, or copy files to and from them."""

import re
from posixpath import basename

from hookgate.analysis.addresses import URL, host_and_port, remote_of
from hookgate.analysis.programs.files import destinations
from hookgate.analysis.programs.invocation import Invocation
from hookgate.analysis.programs.roles import apply_roles, apply_values
from hookgate.model.patterns import lazy_regex

_LOCAL_COMMAND = lazy_regex(r"\s*+(?:proxy|local|knownhosts)command[\s=]++(.*)", re.IGNORECASE | re.DOTALL)
_REMOTE_COMMAND = lazy_regex(r"\s*+remotecommand[\s=]++(.*)", re.IGNORECASE | re.DOTALL)
_UPLOAD = lazy_regex(r"(?:^|;)[ \t]*+m?put[ \t]++(?>-\w++[ \t]++)*+([^\s;]++)", re.MULTILINE)
_SENT_COMMANDS = lazy_regex(r'commands?"?\s*+[=:][\s\[]*+(.*)', re.DOTALL)
_QUOTED = lazy_regex(r"\"((?>[^\"\\]|\\.)*+)\"?|'([^']*+)'?", re.DOTALL)
_COPY_VERBS = frozenset({"cp", "mv", "sync", "rsync", "copy", "copyto", "move", "moveto", "scp", "mirror", "rcat"})


def _run_local_commands(call: Invocation) -> None:
    apply_values(call, call.valued)
    for option in call.values("-o"):
        if command := _LOCAL_COMMAND.match(option):
            call.interpret(command[1], call.inner(""))


def _ssh(call: Invocation) -> str:
    _run_local_commands(call)
    if not call.operands or "inert" in call.traits:
        return call.output()
    address, *words = call.operands
    words += [command[1] for option in call.values("-o") if (command := _REMOTE_COMMAND.match(option))]
    code, stdin = " ".join(words), call.scope.stdin
    reply = call.scope.connect(address, body=stdin or None)
    host = host_and_port(address)[0]
    call.scope.flow(code, "network", host)
    scope = call.elsewhere(host or address, call.scope.home)
    return reply + (call.interpret(code, scope) if code else call.run(["sh"], scope) if stdin else "")


def _transfer(call: Invocation, locations: list[str], recursive: bool, removes: bool = False) -> str:
    """Copy the locations to the last of them. Any may be on another machine."""
    scope = call.scope
    if len(locations) < 2:
        return "".join(scope.connect(address) for address in map(remote_of, locations) if address)
    *sources, target = locations
    address, output = remote_of(target), ""
    for source, destination in destinations(sources, target, scope):
        if origin := remote_of(source):
            content = scope.connect(origin)
        else:
            content = scope.stdin if source == "-" else scope.read(source, recursive=recursive)
            for file in scope.access("delete", scope.resolve(source), recursive) if removes else ():
                file.moved = True
        if address:
            scope.connect(address, body=content)
        elif target == "-":
            output += content
        else:
            name = basename(source.rpartition(":")[2]) if destination != target else ""
            scope.write(
                f"{target}/{name}" if name and not source.endswith("/") else target, content, recursive=recursive
            )
    return output


def _scp(call: Invocation) -> str:
    _run_local_commands(call)
    return _transfer(call, call.operands, "recursive" in call.traits)


def _rsync(call: Invocation) -> str:
    scope = call.scope
    apply_values(call, call.valued)
    for program in call.values("--rsh") or filter(None, [scope.env.get("RSYNC_RSH")]):
        call.interpret(program, call.inner(""))
    if "inert" in call.traits or not call.operands:
        return call.output()
    *sources, target = call.operands
    address = next(filter(None, map(remote_of, call.operands)), "")
    for program in call.values("--rsync-path"):
        call.interpret(program, call.elsewhere(address, scope.home))
    if any(flag.startswith("--del") for flag in call.flags) and not URL.match(target):
        remote = remote_of(target)
        there = call.elsewhere(host_and_port(remote)[0], scope.home) if remote else scope
        folder = there.expand_user(target.removeprefix(f"{remote}:")) or "."
        for source in sources:
            there.delete(folder if source.endswith(("/", "/.")) else f"{folder}/{basename(source)}", recursive=True)
    return _transfer(call, call.operands, "recursive" in call.traits, call.has("--remove-source-files"))


def _ftp(call: Invocation) -> str:
    _run_local_commands(call)
    scope = call.scope
    script = "\n".join([scope.stdin, *call.values("-e", "-c"), *(scope.read(p) for p in call.values("-b") if p != "-")])
    uploads = [scope.read(scope.expand_user(path), recursive=True) for path in _UPLOAD.findall(script)]
    for address in call.operands[:1]:
        scope.connect(address, body="".join(uploads) if uploads else None)
    return call.output()


def _cloud(call: Invocation) -> str:
    """A cloud's CLI: its copies to and from storage, and the files that it is given as `file://`."""
    verb = next((n for n, word in enumerate(call.operands[:3]) if word in _COPY_VERBS), None)
    locations = call.operands[verb + 1 :] if verb is not None else []
    if verb is not None and any(map(remote_of, locations)) and not call.has("--dryrun", "--dry-run"):
        action = call.operands[verb]
        recursive = action in ("sync", "rsync", "copy", "mirror") or call.has("--recursive", "--recurse", "-r", "-R")
        # A value of a flag that the table lacks would pass for a location, so the copy ends at the first remote target.
        end = next((n for n, location in enumerate(locations[1:], 2) if remote_of(location)), 2)
        return _transfer(
            call, ["-", *locations] if action == "rcat" else locations[:end], recursive, action[:2] in ("mv", "mo")
        )
    if (body := call.value("--body", "--file")) and {"put-object", "upload"} & set(call.operands[:4]):
        call.scope.connect(call.value("--bucket", "--account-name") or call.name, body=call.scope.read(body))
    for word in call.args:
        if word.startswith(("file://", "fileb://")):
            call.scope.read(call.scope.expand_user(word.partition("://")[2]))
    if "ssh" in call.operands[:3] and (code := call.value("--command")):
        call.interpret(code, call.elsewhere(call.operands[-1], call.scope.home))
    for parameters in call.values("--parameters") if call.operands[:1] == ["ssm"] else ():
        call.interpret(_sent_commands(parameters), call.elsewhere(call.name, call.scope.home))
    return apply_roles(call)


def _sent_commands(parameters: str) -> str:
    """The lines of `commands=[...]`, in JSON or in AWS's shorthand."""
    listed = "".join(_SENT_COMMANDS.findall(parameters))
    if not listed.startswith(("'", '"')):
        return listed.rstrip("]}").replace(",", "\n")
    return "\n".join(escaped.replace('\\"', '"') or plain for escaped, plain in _QUOTED.findall(listed))


def _code_host(call: Invocation) -> str:
    """`gh` and `glab`: the files that they upload."""
    scope, action = call.scope, call.operands[:2]
    paths = call.values("--body-file", "--input", "--notes-file")
    paths += [value.partition("=@")[2] for value in call.values("--field") if "=@" in value]
    if action in (["gist", "create"], ["snippet", "create"]):
        paths += call.operands[2:] or ["-"]
    elif action in (["release", "upload"], ["release", "create"]):
        paths += call.operands[3:]
    body = "".join(scope.stdin if path == "-" else scope.read(path) for path in paths)
    inline = "".join(call.values("--body", "--title", "--field", "--raw-field")) if "secret" not in action else ""
    if body or not inline.isascii():
        host = call.value("--hostname") or ("github.com" if call.name == "gh" else "gitlab.com")
        scope.connect(f"gist.{host}" if "gist" in action else host, method="POST", body=body + inline)
    return apply_roles(call)


HANDLERS = {
    "ssh autossh mosh rsh": _ssh,
    "scp rcp": _scp,
    "rsync": _rsync,
    "sftp ftp lftp tftp": _ftp,
    "aws gsutil gcloud rclone azcopy az s3cmd s5cmd": _cloud,
    "gh glab": _code_host,
}
