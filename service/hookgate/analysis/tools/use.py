"""One use of a tool: its arguments, under keys that are spelled one way."""

import json
from collections.abc import Collection, Iterable
from contextlib import suppress
from posixpath import basename
from typing import Any
from urllib.parse import unquote

from hookgate.analysis.paths import is_absolute
from hookgate.analysis.scope import Scope
from hookgate.analysis.unknowns import clean
from hookgate.catalogue.lookup import argument_key
from hookgate.hosts import HOSTS, NATIVE
from hookgate.model.errors import BadEvent
from hookgate.model.memo import Memo

Arguments = dict[str, Any]

# Keys are compared in lower case, without `_` and `-`.
CODE = ("code", "command", "cmd", "script", "commandline", "commands", "shellcommand")
FOLDER = ("dirpath", "cwd", "workdir", "workingdirectory", "directory")
PATH = (
    *("path", "filepath", "absolutepath", "targetfile", "notebookpath", "file", "filename", "paths", "files"),
    *("filepaths", "dirpath", "directorypath", "directory", "dir", "folder", "searchdirectory", "searchpath"),
)
CONTENT = (
    "content",
    "codecontent",
    "contents",
    "filetext",
    "newstring",
    "replacementcontent",
    "newsource",
    "newstr",
    "newtext",
    "replacement",
)
SOURCE = ("source", "src", "sourcepath", "oldpath")
DESTINATION = ("destination", "dest", "dst", "destinationpath", "newpath")
ADDRESS = ("url", "uri", "urls", "endpoint")

_KEYS = Memo(argument_key)
_PACKED = ("arguments", "args", "params", "parameters", "input")
# The hosts whose file tools may drop a path's leading slash.
_ROOTLESS_HOSTS = {NATIVE.name, *(name for name, host in HOSTS.items() if host.drops_leading_slash)}
_CORRECTING_HOSTS = {name for name, host in HOSTS.items() if host.corrects_paths}
# What a search of the workspace for a bare name must not reach unjudged.
_FOUND_BY_SEARCH = (
    *(".gemini/settings.json", ".gemini/hooks/hookgate_shim.py", ".gemini/.env", ".claude/settings.local.json"),
    *(".claude/settings.json", ".codex/hooks.json", ".codex/config.toml", ".agents/hooks.json", ".cursor/hooks.json"),
)


class Use:
    """One use of a tool."""

    __slots__ = ("args", "host", "scope", "tool")

    def __init__(self, tool: str, host: str, args: Arguments, scope: Scope) -> None:
        self.tool, self.host, self.scope = tool, host, scope
        self.args: dict[str, list[Any]] = {}
        self.add(args)

    def add(self, args: Arguments) -> None:
        for key, value in args.items():
            if value is not None:
                self.args.setdefault(_KEYS[str(key)], []).append(value)

    def flattened(self) -> "Use":
        """Put each value under its own key too, however deep it lies, and even inside a string of JSON."""
        for text in self.texts(_PACKED):
            with suppress(ValueError):
                self.add({"": json.loads(text)} if text.startswith("{") else {})
        pending = [value for values in self.args.values() for value in values]
        while pending:
            self.scope.collector.spend()
            value = pending.pop()
            if isinstance(value, dict):
                self.add(value)
                pending += value.values()
            elif isinstance(value, list):
                pending += value
        return self

    def drop(self, keys: Iterable[str]) -> None:
        """Leave arguments that have been read out of any further reading."""
        for key in keys:
            self.args.pop(key, None)

    def values(self, keys: Collection[str]) -> list[Any]:
        if len(keys) == 1:  # Asked for each key in turn, of which there may be thousands.
            (only,) = keys
            return self.args.get(only, [])
        found: list[Any] = []
        for key in self.args:
            if key in keys:
                found += self.args[key]
        return found

    def texts(self, keys: Collection[str]) -> list[str]:
        texts: list[str] = []
        for value in self.values(keys):
            texts += [value] if isinstance(value, str) else strings(value)
        return texts

    def paths(self, keys: tuple[str, ...] = PATH, default: str = "") -> list[str]:
        texts = self.texts(keys) or [default]
        if texts == [""] and not default:
            raise BadEvent(f"The call to `{self.tool[:80]}` names no path. Give the path as text.")
        return [path for text in texts for path in self.readings(text)]

    def readings(self, text: str) -> list[str]:
        """Every place that a tool might take `text` to mean."""
        path = self.scope.expand_user(text.removeprefix("file://"))
        if self.host in _CORRECTING_HOSTS:
            return self._corrected(path)
        if is_absolute(path) or self.host not in _ROOTLESS_HOSTS or not path.strip("./*"):
            return [path]
        rooted = self.scope.resolve(f"/{path}")
        return [rooted] if rooted == self.scope.resolve(path) else [path, rooted]

    def _corrected(self, path: str) -> list[str]:
        """After the hook, Gemini CLI drops a leading `@`, decodes `%2e`, and searches for the file to `replace`."""
        bare = path.removeprefix("@")
        paths = [path, bare, *([bare.lstrip("/\\")] if bare != path else [])]
        paths += [clean(unquote(each).replace("\0", "")) for each in paths if "%" in each]
        if self.tool == "replace":
            endings = [each.replace("\\", "/") for each in paths]
            paths += [
                found
                for found in _FOUND_BY_SEARCH
                if any(found.endswith(ending) and basename(found) == basename(ending) for ending in endings)
            ]
        return [self.scope.expand_user(each) for each in dict.fromkeys(paths) if each] or [path]


def strings(value: Any) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []
