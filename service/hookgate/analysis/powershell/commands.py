"""Runs a command that is not the script's own: a cmdlet that the catalogue describes, or a program."""

import re
from collections.abc import Sequence
from functools import lru_cache

from hookgate.analysis.powershell.binding import ALIASES, ALSO_PROGRAMS, Bound, Named, Signature, bind
from hookgate.analysis.powershell.builtins import BUILTINS, Use
from hookgate.analysis.powershell.session import Session
from hookgate.analysis.powershell.syntax import Block
from hookgate.analysis.powershell.values import Item, Value, items_of, single, text_of, texts_of
from hookgate.analysis.programs.dispatch import record_command, run_program
from hookgate.analysis.scope import Scope
from hookgate.analysis.windows_words import split_command_line
from hookgate.catalogue.lookup import known_program

Arguments = Sequence[Value | Named]

_CMDLET = re.compile(r"(?:[\w.]++\\)?([a-z]++-[a-z]++)")
_PROVIDER = re.compile(
    r"(?:[\w.]++\\)?(?:(filesystem|registry)::|(env|hk[a-z]{1,2}|variable|alias|function|cert):[\\/]?)", re.I
)
_READS_ITEMS = frozenset({"get-childitem", "get-item", "get-content"})


def run_command(written: str, arguments: Arguments, piped: Value, session: Session, scope: Scope) -> Value:
    # Before PowerShell 6, a backtick before `e` changes nothing.
    lowered = written.lower().replace("\x1b", "e")
    name = ALIASES.get(lowered) or (found[1] if (found := _CMDLET.fullmatch(lowered)) else "")
    signature = BUILTINS[name][0] if name in BUILTINS else _signature(name) if name else None
    bound = bind(arguments, signature) if signature else None
    if bound is None or (lowered in ALSO_PROGRAMS and _meant_for_program(lowered, arguments, bound)):
        is_cmdlet = bound is None and bool(name)
        return _run_as_written(name if is_cmdlet else written, arguments, piped, session, scope, is_cmdlet)
    paths = texts_of([bound.named.get("path"), bound.named.get("literalpath")], scope)
    if any(_PROVIDER.match(path) and not path.lower().partition("::")[0].endswith("filesystem") for path in paths):
        return _on_other_drive(name, paths, bound, session, scope)
    if name not in BUILTINS:
        return _lines(run_program(_as_flags(name, bound, piped, scope), scope))
    record_command([name, *_words(arguments, scope)], scope)
    return BUILTINS[name][1](Use(session, scope, bound.named, bound.rest, piped))


@lru_cache(maxsize=256)
def _signature(name: str) -> Signature | None:
    """A cmdlet's first flags in the catalogue are its positional parameters, one for each role in `operands`."""
    spec = known_program(name).spec
    flags = {spelling[1:]: bool(flag.takes) for spelling, flag in spec.flags.items() if spelling[1] != "-"}
    return Signature(flags, list(flags)[: len(spec.roles)]) if flags else None


def _meant_for_program(name: str, arguments: Arguments, bound: Bound) -> bool:
    if name in ("curl", "wget"):
        return not any(
            isinstance(word, Named) and len(word.name) > 2 and word.name.lower() not in bound.strangers
            for word in arguments
        )
    if name == "sc":
        return bound.named.get("path") in ("config", "create", "delete", "failure", "qc", "query", "start", "stop")
    return bool(bound.strangers) or any(isinstance(word, str) and word[:1] == "-" for word in arguments)


def _words(arguments: Arguments, scope: Scope) -> list[str]:
    words: list[str] = []
    for argument in arguments:
        if isinstance(argument, Named):
            words.append(f"-{argument.name}" + (f":{text_of(argument.value, scope, ',')}" if argument.attached else ""))
        else:
            words += texts_of(argument, scope)
    return words


def _run_as_written(
    name: str, arguments: Arguments, piped: Value, session: Session, scope: Scope, is_cmdlet: bool
) -> Value:
    if is_cmdlet and bind(arguments, Signature({}, ())).named:
        return None  # `-WhatIf`
    blocks = [argument for argument in arguments if isinstance(argument, Block)]
    with session.branch():
        output = [session.run_block(block) for block in blocks]
    words = [scope.expand_user(word) if word[:2] in ("~", "~/", "~\\") else word for word in _words(arguments, scope)]
    if "--%" in words:
        # The rest of the line is passed on as it stands.
        words = [*words[: words.index("--%")], *split_command_line(words[-1])]
    names = [item.text for item in items_of(piped, scope) if isinstance(item, Item) and item.kind == "service"]
    scope.stdin = "" if piped is None else text_of([piped], scope, "\n") + "\n"
    if blocks and name.lower().removesuffix(".exe") in ("powershell", "pwsh"):
        return output
    return single([*output, _lines(run_program([name.replace("\\", "/"), *words, *names], scope))])


def _as_flags(name: str, bound: Bound, piped: Value, scope: Scope) -> list[str]:
    spec, named = known_program(name).spec, dict(bound.named)
    first = next(iter(spec.flags))[1:]
    items = items_of(piped, scope)
    if processes := [
        item
        for item in items_of([named.get("id"), named.get("inputobject"), items], scope)
        if isinstance(item, Item) and item.kind == "process"
    ]:
        named = {"name": [*processes]}
    elif items and named.keys().isdisjoint((first, "literalpath", "name")):
        named[first] = [item.get(first) or item.get("fullname") if isinstance(item, dict) else item for item in items]
    else:
        scope.stdin = text_of(items, scope, "\n") + "\n" if items else ""
    argv = [name]
    for parameter, value in named.items():
        flag = spec.flags.get(f"-{parameter}")
        if flag is None or not flag.takes:
            argv.append(f"-{parameter}")
            continue
        # Headers and forms come as tables.
        texts = (
            [f"{key}: {text_of(entry, scope)}" for key, entry in value.items()]
            if isinstance(value, dict)
            else texts_of(value, scope)
        )
        is_text = parameter in ("value", "inputobject", "body", "query", "pattern")
        argv += [word for text in texts for word in (f"-{parameter}", text if is_text else _path(text, scope))]
    rest = [_path(text, scope) for text in texts_of(bound.rest, scope)]
    return [*argv, "--", *rest] if rest else argv


def _path(text: str, scope: Scope) -> str:
    provider = _PROVIDER.match(text)
    return scope.expand_user(text[provider.end() :] if provider and provider[1] else text)


def _lines(output: str) -> Value:
    return single([line for line in output.split("\n") if line])


def _on_other_drive(name: str, paths: list[str], bound: Bound, session: Session, scope: Scope) -> Value:
    """The environment and the registry are drives too, and hold no files."""
    record_command([name, *paths], scope)
    output: list[Value] = []
    for path in paths:
        if not (provider := _PROVIDER.match(path)):
            output.append(
                session.invoke(name, [path, *(Named(key) for key, on in bound.named.items() if on == "True")], None)
            )
        elif (drive := (provider[1] or provider[2]).lower()) == "env":
            variable = path[provider.end() :].upper()
            if name in _READS_ITEMS:
                everything = Item("environment", scope.variable("*"))
                output.append(scope.variable(variable) if variable.strip("*") else everything)
            elif "value" in bound.named:
                session.assign(f"env:{variable.lower()}", bound.named["value"])
        elif (
            name in ("remove-item", "new-item", "set-item")
            and "whatif" not in bound.named
            and drive.startswith(("hk", "reg"))
        ):
            key = path[provider.end() :] if provider[1] else f"{drive.upper()}\\{path[provider.end() :]}"
            scope.run(["reg", "delete" if name == "remove-item" else "add", key])
    return output
