"""A program that the catalogue lacks may be a wrapper. A known command among its arguments is taken to run."""

import re

from hookgate.analysis.programs.invocation import Invocation
from hookgate.catalogue import builtin
from hookgate.catalogue.flags import Spec
from hookgate.catalogue.lookup import entry_name
from hookgate.model.patterns import lazy_regex

# What a wrapper is told before the command. One of these may be followed by a name, as in `exec staging`.
_LEADS = frozenset({"exec", "run", "x", "proxy", "wrap", "with", "shell", "launch", "spawn", "ssh"})
_TAKES_CODE = _LEADS | {"-c", "--command", "--cmd", "--exec", "--run"}
_SETTING = lazy_regex(r"-.*|\w+=.*|[\d.]+[a-z]?", re.DOTALL)
# Programs whose names are also everyday subcommands, which count only after `--`.
_SUBCOMMANDS = lazy_regex(
    "alias|at|batch|bundle|cd|code|command|console|continue|coverage|date|diff|dir|drop|echo|env|eval|exec|export|"
    "fetch|file|fmt|format|hash|head|help|history|host|http|https|id|info|init|install|link|log|look|ls|mail|"
    "migrate|mount|patch|ping|read|rename|retry|script|security|service|set|shell|sort|source|split|sql|stat|test|"
    "ssh|time|tree|type|unlink|unset|view|wait|watch"
)
# Many tools have these for things of their own, so they count only with a flag or a full path, and with no address.
_AMBIGUOUS = lazy_regex("cp|halt|kill|mv|passwd|poweroff|reboot|rm|route|shutdown|truncate|wipe")
_FARTHEST = 12
_UNDESCRIBED = Spec().roles


def may_wrap(call: Invocation) -> bool:
    """An entry may say what a program does, and yet nothing of its subcommand that runs another."""
    if call.name not in builtin().programs:
        return True
    undescribed = call.spec.roles == _UNDESCRIBED and "literal" not in call.traits and not call.subcommands
    return undescribed and any(word.rpartition(":")[2] in _LEADS for word in call.operands[:2])


def run_wrapped(call: Invocation) -> str:
    args = call.args
    if "--" in args and (rest := args[args.index("--") + 1 :]) and _is_program(rest[0]):
        return call.run(rest)
    # A flag such as `-c` may be followed by the command's own words.
    for position, word in enumerate(args[:_FARTHEST], 1):
        if word in _TAKES_CODE and word[0] == "-" and starts_command(" ".join(args[position:][:_FARTHEST])):
            if " " not in args[position]:
                return call.run(args[position:])
            break
    for position, word in enumerate(args[:_FARTHEST]):
        before = args[position - 1] if position else ""
        word, before = (
            each.rpartition(":")[2] if each.endswith((":exec", ":run")) else each for each in (word, before)
        )
        flag, _, value = word.partition("=")
        code = value if flag in _TAKES_CODE else word if before in _TAKES_CODE else ""
        if len(words := code.split(maxsplit=1)) > 1 and _is_program(words[0]):
            return call.interpret(code)
        if _is_program(word) and not _SUBCOMMANDS.fullmatch(word) and _may_start(args[position:]):
            return call.run(args[position:])
        if not (word in _LEADS or before in _LEADS or _SETTING.fullmatch(word) or before[:1] == "-"):
            break
    return ""


def starts_command(text: str) -> bool:
    """The text reads as a known program with its arguments, and not as a word or a sentence."""
    words = text.split(maxsplit=_FARTHEST)
    return len(words) > 1 and _is_program(words[0]) and not _SUBCOMMANDS.fullmatch(words[0]) and _may_start(words)


def _is_program(word: str) -> bool:
    name = word.rpartition("/bin/")[2]
    return name.islower() and entry_name(name) in builtin().programs


def _may_start(argv: list[str]) -> bool:
    if _AMBIGUOUS.fullmatch(argv[0]):
        return any(word[:1] in "-/" for word in argv[1:]) and not any(":" in word for word in argv)
    return len(argv) > 1
