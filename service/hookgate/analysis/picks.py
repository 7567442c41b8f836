"""Which settings a search picks out of a file or the environment, so that `grep ^PORT= .env` is not all of `.env`."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from hookgate.analysis.scope import Scope
from hookgate.analysis.unknowns import UNKNOWN_PART, is_known
from hookgate.model.patterns import lazy_regex

# After any other program, a line may hold more than the setting that it starts with.
_KEEP_LINES = frozenset({"egrep", "grep", "head", "rg", "select-string", "sort", "strings", "tac", "tail", "uniq"})
# These hand on what the command that they run prints.
_RELAYS = frozenset({"docker", "docker-compose", "kubectl", "oc", "podman", "ssh"})
_ESCAPED_OPERATOR = lazy_regex(r"\\(?=[|()])")
_GROUP = lazy_regex(r"\((?:\?:)?([^()]*)\)([?*{]?)")
_BLANKS = lazy_regex(r"(?:\\s|\[\[:space:\]\]| )[*+?]|\(export[^()]*\)\?|^\^?export |#\?|\\[b<>]")
_NAME = lazy_regex(r"\^?((?:\w|\.\*)+?)(?:\.\*)?(?:([=:])[\w.*+$/:-]*)?")
_MOST_NAMES = 32
_LONGEST_PATTERN = 1024


def searched(text: str, patterns: Sequence[str], scope: Scope) -> str:
    """`text` after a search has kept only the lines that match one of the regular expressions."""
    names = [] if text.isascii() else [name for pattern in patterns for name in _names(pattern)]
    return picked(text, names, scope) if names and all(names) and len(names) <= _MOST_NAMES else text


def picked(text: str, names: Sequence[str], scope: Scope) -> str:
    """`text` narrowed to some settings. A name ends in `=` where it is whole."""
    unknowns, commands = scope.collector.unknowns, scope.collector.effects.commands

    def narrowed(mark: re.Match[str]) -> str:
        sources = unknowns.sources((mark[0],))
        scope.collector.spend(len(sources))
        makers = {each.origin for each in sources if each.kind in ("command", "decoded")}
        readers = [commands[each.command] for each in sources if each.kind != "command" and each.command >= 0]
        if not makers <= _KEEP_LINES | _RELAYS.intersection(name for each in readers for name in each.wrappers):
            return mark[0]
        kept = [replace(s, picks=tuple(names)) if s.kind == "file" or s.origin == "*" else s for s in sources]
        return mark[0] if kept == list(sources) else unknowns.add(unknowns.spell(mark[0]), tuple(kept))

    return text if text.isascii() else UNKNOWN_PART.sub(narrowed, text)


def _names(pattern: str) -> list[str]:
    """What each alternative looks for. An empty name stands for one that could match any line."""
    if len(pattern) > _LONGEST_PATTERN or not is_known(pattern):
        return [""]
    pattern = _BLANKS.sub("", _ESCAPED_OPERATOR.sub("", pattern)).replace("\n", "|")
    if "|" not in pattern:
        pattern = "".join(pattern.partition("=")[:2])
    choices = [pattern]
    if group := _GROUP.search(pattern):
        head, tail = pattern[: group.start()], pattern[group.end() :]
        choices = [""] if group[2] else [head + choice + tail for choice in group[1].split("|")]
    found = (_NAME.fullmatch(part) for choice in choices for part in choice.split("|"))
    return [name[1].replace(".*", "_") + "=" * bool(name[2]) if name else "" for name in found]
