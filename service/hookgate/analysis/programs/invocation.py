"""One run of a program, with its arguments sorted into flags, their values and operands."""

from collections.abc import Iterator

from hookgate.analysis.scope import Scope
from hookgate.analysis.unknowns import DataOrigin
from hookgate.catalogue.conditions import Words
from hookgate.catalogue.flags import Flag, Spec
from hookgate.model.effects import Command

_HELP = frozenset({"--help", "-help"})
_DRY_RUN = frozenset({"--dry-run", "--dryrun", "-dry-run", "--what-if"})
_REHEARSING = _HELP | _DRY_RUN | {"--version", "-V"}
_OFF = frozenset({"none", "false", "no", "0"})


class Invocation:
    __slots__ = (
        *("args", "command", "flags", "name", "operands", "options", "scope", "separator", "spec", "subcommands"),
        *("loose", "traits", "valued"),
    )
    command: Command

    def __init__(self, name: str, args: list[str], spec: Spec, scope: Scope) -> None:
        self.name = name
        self.args = args
        self.spec = spec
        self.scope = scope
        self.flags: dict[str, None] = {}
        self.options: dict[str, list[str]] = {}
        self.operands: list[str] = []
        self.separator = -1
        self.subcommands = 0
        self.traits = spec.traits
        # The role and value of each flag that has both.
        self.valued: list[tuple[str, str]] = []
        # Each flag that the catalogue lacks, by the position of the operand after it, which may be its value.
        self.loose: dict[int, str] = {}
        self._parse(iter(args))

    def has(self, *flags: str) -> bool:
        return not self.flags.keys().isdisjoint(flags)

    def values(self, *flags: str) -> list[str]:
        return [value for flag in flags for value in self.options.get(flag, ())]

    def value(self, *flags: str) -> str:
        """The last value given, or empty."""
        return "".join(self.values(*flags)[-1:])

    @property
    def arguments(self) -> list[str]:
        """The operands after any subcommands."""
        return self.operands[self.subcommands :]

    def rehearses(self) -> bool:
        """It only prints its help, its version or what it would do."""
        if _REHEARSING.isdisjoint(self.flags):
            return False
        if self.has(*_DRY_RUN):
            given = [value for flag in _DRY_RUN for value in self.words().values(flag)]
            if not self.has("--no-dry-run") and _OFF.isdisjoint(map(str.lower, given)):
                return True
        # With a value, `--version` names a version to act on.
        asks_version = self.has("--version") and not self.words().values("--version")
        return self.has(*_HELP) or asks_version or self.args == ["-V"]

    def words(self) -> Words:
        """The arguments as the catalogue's conditions see them, with unknown parts spelled out."""
        scope, operands, options, args = self.scope, self.operands, self.options, self.args
        spell, spell_each = scope.collector.unknowns.spell, scope.collector.unknowns.spell_each
        if not "".join(args).isascii():
            operands, args = spell_each(operands), spell_each(args)
            options = {flag: spell_each(values) for flag, values in options.items()}
        loose = self.loose and {n: flag for n, flag in self.loose.items() if n < len(operands) and n != self.separator}
        return Words(
            operands, self.flags, options, loose, args, scope.env, spell(scope.stdin), scope.wrappers, scope.cwd
        )

    def output(self, *made_from: str) -> str:
        """What the program prints, where that is not known."""
        unknowns = self.scope.collector.unknowns
        own = DataOrigin("command", self.command.program, self.scope.command)
        spelling = f"$({self.command.text[:100]})"
        return unknowns.add_downstream(spelling, own, made_from) if made_from else unknowns.add(spelling, (own,))

    def inner(self, stdin: str | None = None) -> Scope:
        """A scope for what this program runs."""
        scope = self.scope.nested(stdin)
        scope.wrappers += (self.command.program,)
        return scope

    def elsewhere(self, place: str, cwd: str) -> Scope:
        """A scope for what this program runs on another host or in a container."""
        scope = self.inner()
        scope.remote = scope.collector.unknowns.spell(place) or "?"
        scope.cwd, scope.env = cwd, {}
        return scope

    def run(self, argv: list[str], scope: Scope | None = None) -> str:
        """Run another program. Leading `NAME=value` words are its environment."""
        scope = scope or self.inner()
        count = next((n for n, word in enumerate(argv) if "=" not in word or "/" in word.partition("=")[0]), len(argv))
        if count:
            scope.env = {**scope.env, **dict(word.split("=", 1) for word in argv[:count])}
        return scope.collector.runners.program(argv[count:], scope) if count < len(argv) else ""

    def interpret(self, code: str, scope: Scope | None = None, language: str = "shell") -> str:
        """Run text as code."""
        scope = scope or self.inner()
        return scope.collector.runners.code(language, code, scope)

    def _parse(self, args: Iterator[str]) -> None:
        operands = self.operands
        for arg in args:
            if arg[:1] != "-" or arg == "-":
                if len(operands) == self.subcommands and (subcommand := self.spec.subcommands.get(arg)):
                    self.spec, self.subcommands = subcommand, self.subcommands + 1
                    self.traits |= subcommand.traits
                elif len(operands) - self.subcommands == self.spec.final:
                    operands += [arg, *args]
                    return
                operands.append(arg)
            elif arg == "--":
                if not operands and self.spec.subcommands and self.spec.final < 0:
                    continue  # It only ends the flags before the subcommand.
                self.separator = len(operands)
                operands += args
            elif arg[1] == "-" or arg in self.spec.flags or self.spec.style == "words" or arg[1:].isdecimal():
                self._whole(arg, args)
            else:
                self._bundle(arg, args)

    def _whole(self, arg: str, args: Iterator[str]) -> None:
        spelling, equals, value = arg.partition("=")
        flag = self.spec.flags.get(spelling) or self._lookalike(spelling)
        self._take(flag or Flag((spelling,)), value if equals else None, args)
        if not (flag or equals):
            self.loose[len(self.operands)] = spelling
        if spelling.startswith("--no-"):
            opposite = "--" + spelling.removeprefix("--no-")
            undone = self.spec.flags.get(opposite) or self._lookalike(opposite) or Flag((opposite,))
            self.flags.pop(undone.names[0], None)
            self.traits -= {undone.trait} & {"inert"}

    def _lookalike(self, spelling: str) -> Flag | None:
        flags = self.spec.flags
        if self.spec.style == "words":
            name = spelling.lstrip("-")
            return flags.get(f"-{name}") or flags.get(f"--{name}") or flags.get(spelling.lower())
        if self.spec.style == "abbreviated" and len(spelling) > 2 and spelling[1] == "-":
            self.scope.collector.spend()
            # A program refuses an ambiguous one, so any guess is safe: the shortest is the likeliest.
            candidates = (known for known in flags if known.startswith(spelling) and known != "--help")
            return flags.get(min(candidates, key=len, default=""))
        return None

    def _bundle(self, arg: str, args: Iterator[str]) -> None:
        for position, letter in enumerate(arg[1:256], 2):
            flag = self.spec.flags.get("-" + letter)
            if flag is None:
                self.flags["-" + letter] = None
                self.loose[len(self.operands)] = "-" + letter
            elif flag.takes:
                value = arg[position:]
                self._take(flag, value.removeprefix("=") or value or None, args)
                return
            else:
                self._take(flag, None, args)
        for letter in dict.fromkeys(arg[256:]):
            self._take(self.spec.flags.get("-" + letter) or Flag(("-" + letter,)), None, iter(()))

    def _take(self, flag: Flag, value: str | None, args: Iterator[str]) -> None:
        if self.loose:
            self.loose.pop(len(self.operands), None)
        for name in flag.names:
            self.flags[name] = None
        if value is None and flag.takes in ("=", "=="):
            value = next(args, None)
        if flag.takes == "==" and value is not None:
            self.options.setdefault(flag.names[0], []).append(value)
            value = next(args, None)
        if value is not None:
            self.options.setdefault(flag.names[0], []).append(value)
            if flag.role:
                self.valued.append((flag.role, value))
        if flag.trait == "last":
            self.operands += args
        elif flag.trait:
            self.traits |= {flag.trait}
