"""A program's flags, operands and subcommands, in the form that parsing its arguments needs."""

import re
from collections.abc import Iterator

from msgspec import Struct

from hookgate.catalogue.schema import FINAL_ROLES, Program, as_program

_FLAG = re.compile(r"(?P<spellings>-[^=:]*)(?:(?P<takes>==|=\?|=)(?P<role>\w*))?(?::(?P<trait>\w+))?")


class Flag(Struct, frozen=True):
    names: tuple[str, ...]
    takes: str = ""
    role: str = ""
    trait: str = ""


class PasswordFlag(Struct, frozen=True):
    """For redaction, which reads text and not parsed commands."""

    programs: tuple[str, ...]
    subcommand: str
    spelling: str
    """Empty for an operand."""
    is_attached: bool
    """Its value follows with no blank between, as in `mysql -pVALUE`."""
    position: int = 0
    """How many operands come before this one."""
    valued: tuple[str, ...] = ()
    """The flags whose next word is no operand."""
    starts_others: bool = False
    """Longer flags start with it, as openssl's `-keyout` does with `-k`, so what follows at once is no value."""


class Spec(Struct):
    flags: dict[str, Flag] = {}
    roles: tuple[str, ...] = ("use*",)
    traits: frozenset[str] = frozenset()
    style: str = "gnu"
    subcommands: dict[str, "Spec"] = {}
    final: int = -1
    """The position of the operand from which nothing is a flag, or -1."""


# Nothing is known of it, so it may well print what it is fed, unless that is a password.
_UNKNOWN = Program(flags="--password-stdin:quiet", traits="filter")


def spec_of(entries: list[Program]) -> Spec:
    """Entries for one program add up. One that only lists actions says nothing of how it reads its arguments."""
    described = any(
        entry.flags or entry.operands or entry.style or entry.subcommands or not (entry.actions or entry.traits)
        for entry in entries
    )
    return _compile(entries if described else [_UNKNOWN, *entries], Spec())


def _compile(entries: list[Program], parent: Spec) -> Spec:
    spec = Spec(dict(parent.flags), parent.roles if parent.final < 0 else Spec().roles, style=parent.style)
    children: dict[str, list[Program]] = {}
    for entry in entries:
        spec.style = entry.style or spec.style
        spec.roles = tuple(entry.operands.split()) or spec.roles
        spec.traits |= frozenset(entry.traits.split())
        for description in entry.flags.split():
            spec.flags |= parse_flag(description)
        for names, child in entry.subcommands.items():
            first, _, rest = names.partition(" ")
            for name in first.split("|"):
                children.setdefault(name, []).append(Program(subcommands={rest: child}) if rest else as_program(child))
    if "show" in spec.roles or "show*" in spec.roles:
        spec.traits |= {"filter"}
    spec.final = len(spec.roles) - 1 if spec.roles[-1] in FINAL_ROLES else -1
    spec.subcommands = {name: _compile(child, spec) for name, child in children.items()}
    return spec


def password_flags(names: str, entry: Program, subcommand: str = "", inherited: str = "") -> Iterator[PasswordFlag]:
    for description in entry.flags.split():
        for spelling, flag in parse_flag(description).items() if "password" in description else ():
            if flag.role == "password":
                starts_others = entry.style == "words" and bool(
                    re.search(rf"\s{re.escape(spelling)}\w", f" {entry.flags}")
                )
                programs = tuple(names.split())
                yield PasswordFlag(programs, subcommand, spelling, flag.takes == "=?", starts_others=starts_others)
    flags = f"{inherited} {entry.flags}"
    for position, role in enumerate(entry.operands.split()):
        if role == "password":
            valued = (name for text in flags.split() for name, flag in parse_flag(text).items() if flag.takes == "=")
            yield PasswordFlag(tuple(names.split()), subcommand, "", False, position, tuple(valued))
    for words, child in entry.subcommands.items():
        yield from password_flags(names, as_program(child), f"{subcommand} {words}".strip(), flags)


def parse_flag(description: str) -> dict[str, Flag]:
    """The flag under each of its spellings. A last spelling of `A+B` stands for two flags."""
    parts = _FLAG.fullmatch(description)
    if parts is None:
        raise ValueError(f"`{description}` is not a flag. Write it like `-f|--force` or `-o|--output=write`.")
    spellings = parts["spellings"].split("|")
    flag = Flag(tuple(spellings[-1].split("+")), parts["takes"] or "", parts["role"] or "", parts["trait"] or "")
    return {spelling: flag for spelling in spellings if "+" not in spelling}
