"""Running a file: it is judged by every body that it is known to have had."""

from collections.abc import Callable
from fnmatch import fnmatchcase
from posixpath import basename

from hookgate.analysis.programs.interpreters import language_of
from hookgate.analysis.replay import replay
from hookgate.analysis.scope import Scope
from hookgate.analysis.unknowns import DataOrigin, clean, has_text
from hookgate.analysis.vendored import is_generated, is_installed, plain_lines
from hookgate.analysis.versions import NOT_READ, READ_AS_SHELL
from hookgate.model.effects import Effects
from hookgate.model.patterns import lazy_regex

_SHEBANG = lazy_regex(r"\ufeff?#![ \t]*+(?:\S*/env[ \t]++(?>-\S++[ \t]++|\w++=\S*+[ \t]++)*+)?(\S++)")
_SHELLS = ("shell", "powershell", "cmd")
_SUFFIXES = {
    **dict.fromkeys((".sh", ".bash", ".zsh", ".ksh", ".command"), "shell"),
    **dict.fromkeys((".py", ".pyw", ".pyz"), "python"),
    **dict.fromkeys((".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".tsx", ".jsx"), "javascript"),
    ".rb": "ruby",
    ".pl": "perl",
    ".php": "php",
    ".lua": "lua",
    ".awk": "awk",
    ".r": "r",
    **dict.fromkeys((".ps1", ".psm1"), "powershell"),
    **dict.fromkeys((".bat", ".cmd"), "cmd"),
    ".sql": "sql",
}


def script_language(path: str, body: str) -> str:
    """The language that a script's first line or its name gives, or empty."""
    shebang = _SHEBANG.match(body)
    return (shebang and language_of(basename(shebang[1]))) or _SUFFIXES.get(_suffix(path), "")


def _suffix(path: str) -> str:
    _, dot, suffix = path.rpartition("/")[2].lstrip(".").rpartition(".")
    return dot and dot + suffix.lower()


def run_script(path: str, language: str, scope: Scope, run: Callable[[str], str] | None = None) -> str:
    """Analyse running the file, and return what it prints. `run` replaces the usual way to analyse a body."""
    collector = scope.collector
    path = scope.resolve(path)
    if path in collector.streams or path.startswith(("/dev/stdin", "/dev/fd/", "/dev/tcp/")):
        code, scope.stdin = scope.read(path), ""
        return run(code) if run else collector.runners.code(language or "shell", code, scope)
    first = len(collector.effects.files)
    runner = scope.wrappers[-1] if scope.wrappers else basename(path)
    accesses = scope.access("execute", path)
    for n, file in enumerate(accesses):
        collector.flow(DataOrigin("file", file.path, scope.command, first + n), "interpreter", runner, scope.command)
    target = scope.through_links(path)
    if target in collector.running:
        return ""
    names = dict.fromkeys((path, target, *(file.path for file in accesses)))
    versions = [effects for name in names for effects in collector.remembered.get(name, ())]
    versions += collector.copied.get(target, ())
    file_name = path.partition("#")[0]
    scope.found = not versions and target not in collector.contents and file_name not in collector.contents
    found = _found_bodies(path, target, scope)
    if found or (path in collector.tasks and file_name in collector.scripts):
        # The true body stands in for all that the session wrote, but does not tell that it was downloaded.
        versions = [effects for effects in versions if any(flow.earlier for flow in effects.flows)]
    bodies = [*found, *(collector.contents.get(target) or collector.tasks.get(path, []))]
    if not bodies and (collector.contents or collector.unpacked):
        # What a pattern or an unpacked archive hides is known only by where it came from.
        for source in scope.sources_at(path):
            collector.flow(source, "interpreter", runner, scope.command)
    versions = _readable_as(language, versions, path, scope)
    if not bodies and not run and language and (suffix := _suffix(path)) and _SUFFIXES.get(suffix) != language:
        # Had the session written it, it would not have been remembered as this language.
        scope.opaque("unread" if versions else "code", "A file that is not named as such a script is run as one.", path)
    elif not versions and not any(map(has_text, bodies)):
        is_lost = collector.disk.earlier.is_incomplete and not is_installed(path, collector.zones)
        scope.opaque("unread" if is_lost else "script", "The script's body is not known.", path)
    collector.running.add(target)
    output = [replay(effects, scope) for effects in versions]
    if versions and not bodies and scope.argv[1:]:
        # Stand-ins cover only the first few arguments, as plain values. A shell script may do anything with them.
        bodies = [text for text in collector.disk.earlier_texts(target)[:1] if script_language(path, text) in _SHELLS]
    output += [_run_body(body, path, language, scope, run) for body in dict.fromkeys(bodies)]
    collector.running.discard(target)
    return "".join(output)


def _found_bodies(path: str, target: str, scope: Scope) -> list[str]:
    collector = scope.collector
    if "#" in path and path in collector.tasks:
        return []
    if scope.found and is_installed(path, collector.zones) and target not in collector.disk.origins:
        return []
    own = scope.body_of(path)
    if own is None and collector.disk.unread.get(path):
        return [""]
    bodies = [body for body in (own, collector.scripts.get(target) if target != path else None) if body is not None]
    if own is None and "*" in path:
        bodies += [body for name, body in collector.scripts.items() if fnmatchcase(name, path)]
    return list(map(clean, bodies))


def _readable_as(language: str, versions: list[Effects], path: str, scope: Scope) -> list[Effects]:
    """Without the mark of a file that was not named as a script, where this language would not be read anyway."""
    marks = {opaque.reason for effects in versions for opaque in effects.opaque}
    if language and language not in _SUFFIXES.values():
        return [effects for effects in versions if effects != NOT_READ]
    if READ_AS_SHELL.reason in marks and language not in ("", "shell"):
        scope.opaque("unread", "The file was written as plain text, and is run as a script.", path)
    return versions


def _run_body(body: str, path: str, language: str, scope: Scope, run: Callable[[str], str] | None) -> str:
    collector = scope.collector
    # With no first line to say otherwise, the shell runs a file itself, whatever its name.
    own = script_language(path, body) or "shell"
    languages = dict.fromkeys((language,) if language else (own, own if _SHEBANG.match(body) else "shell"))
    if not language and own in ("powershell", "cmd"):
        # Read as bash, their honest code makes nonsense.
        languages = {"windows-shell" if own == "powershell" else own: None}
    if scope.found and is_generated(path, body, collector.zones):
        scope.opaque("script", "A generated script is only skimmed.", path)
        lines = plain_lines(body) if "shell" in languages else []
        return "".join(collector.runners.code("shell", line, scope.nested()) for line in lines)
    if trouble := collector.disk.unread.get(path):
        scope.opaque("unread", f"The script was not read, as {trouble}.", path)
        return ""
    return "".join(run(body) if run else collector.runners.code(each, body, scope.nested()) for each in languages)
