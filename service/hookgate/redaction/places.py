"""Secrets that only their place gives away: after a telling name, in a URL or a header, or as a program's argument."""

from collections.abc import Iterable

import re2

from hookgate.catalogue.flags import PasswordFlag
from hookgate.redaction.detector import Detector, Locate, Match, Secret
from hookgate.redaction.names import NAME_CUE, STEMS, kind_of_name
from hookgate.redaction.shapes import AT_CUE
from hookgate.redaction.values import literal, looks_random, read_value

_NAME = rf"([\w.-]*(?i:{STEMS})[\w.-]*)"
_QUOTE = r"""\\*["']"""
_GAP = r"""(?:[ \t]+(?:\\\r?\n[ \t]*)?|["'], *)"""
"""What parts two arguments, on a command line or in a list."""
_ARGS = rf"""(?:{_GAP}[^\s;|&]+)*?{_GAP}["']?"""
_WORD = r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s;|&]+)"""
_USER = r"""["']?[\w.@%+$\{\}\\-]*:"""

_LOGIN_FLAG = r"""[\s"'](?:-[a-zA-Z]*[uU]|-a|--user|--proxy-user|--auth)"""
_WEB_CLIENT = r"""(?:curl|https?)[ \t"']"""

_SCHEME = re2.compile(rb"""(?i)(?:\\*["'])?(?:bearer|basic|token|digest|negotiate|ntlm|api-?key|bot|ssws|key) +""")
_BLOCK = re2.compile(rb"[|>][+-]?\r?\n[ \t]+(\S+(?:\r?\n[ \t]+[\w+/=-]{16,})*)\r?(?:\n|$)")
_COOKIES = re2.compile(rb"""(?:\\*["'])?([\w.-]+=[\w.%+/=:~-]*(?:; ?[\w.-]+=[\w.%+/=:~-]*)*)""")
_RUN = re2.compile(
    rb"""(?m)(?:^|[;&|(`]|\b(?:eval|exec|sudo|then|do|env|nohup|xargs|source)\s|(?:sh|python3?) +-\w*c\s)"""
    rb"""[ \t]*"?\$\{?(\w+)\}?"?(?:[ \t]+[^=\s]|[ \t]*[\r\n;&|)`]|[ \t]*$)"""
    rb"""|\$\{?(\w+)\}?"? *\|(?:[^\n;$|]*\|)* *(?:sudo +)?(?:(?:ba|z|da)?sh|python3?)\b"""
    rb"""|\b(?:eval|exec|system|popen|Popen|subprocess\.\w+)\((?:[\w.]+\()*(\w+)[,)]"""
)
_LAST_NAME = re2.compile(rb"""(\w+) ?= ?["']?$""")


def without_code(data: bytes, secrets: list[Secret]) -> list[Secret]:
    """Leave out the values of variables that the same text goes on to run, whatever they are called."""
    run = {match[match.lastindex] for match in _RUN.finditer(data)}
    if not run:
        return secrets

    def is_run(secret: Secret) -> bool:
        name = _LAST_NAME.search(data[max(0, secret.start - 80) : secret.start])
        return bool(name and name[1] in run)

    return [secret for secret in secrets if not is_run(secret)]


def _after_name(data: bytes, at: int, kind: str, *, in_code: bool = False, whole_line: bool = False) -> Secret | None:
    if kind == "cookie" and (cookies := _COOKIES.match(data, at)):
        return Secret(cookies.start(1), cookies.end(1), kind) if cookies[1].partition(b"=")[2] else None
    if scheme := _SCHEME.match(data, at):
        return read_value(data, scheme.end(), "token")
    if block := _BLOCK.match(data, at):
        start, end = block.span(1)
        return Secret(start, end, kind) if looks_random(block[1].split()[0]) else literal(data, start, end, kind)
    return read_value(data, at, "key" if kind == "cookie" else kind, in_code=in_code, whole_line=whole_line)


def _assigned(match: Match, _: str) -> Secret | None:
    name, separator = match.groups()
    if not (kind := kind_of_name(name.decode())):
        return None
    data, start, at = match.string, match.start(), match.end()
    before = data[max(0, start - 40) : start]
    whole_line = before.rpartition(b"\n")[2].strip() in (b"", b"export", b"-")
    word, _space, rest = data[at : at + 80].partition(b"\n")[0].partition(b" ")
    if separator.strip() == b":":
        # Either YAML, or a sentence or a type annotation.
        in_code = word.endswith((b",", b";", b")")) or not (whole_line and rest[:1] in (b"", b"#"))
    else:
        spaced = separator.endswith(b" ") and (not word.isalpha() or bool(rest) or bool(kind_of_name(word.decode())))
        in_code = not name.startswith(b"-") and (
            spaced or word.endswith((b",", b")")) or before.endswith((b"(", b", "))
        )
    return _after_name(data, at, kind, in_code=in_code, whole_line=whole_line and not in_code)


def _named(match: Match, _: str) -> Secret | None:
    kind = kind_of_name(match[1].decode())
    return _after_name(match.string, match.end(), kind) if kind else None


def _default(match: Match, _: str) -> Secret | None:
    kind = kind_of_name(match[1].decode())
    return _after_name(match.string, match.end(), kind, in_code=True) if kind else None


def _fallback(match: Match, _: str) -> Secret | None:
    kind = kind_of_name(match[1].decode())
    return read_value(match.string, match.end() - 1, kind) if kind else None


def _in_markdown(match: Match, _: str) -> Secret | None:
    """Its backticks and bars could be a shell's, so the word must not look like a command."""
    return _inside(match, "credential") if kind_of_name(match[1].decode()) else None


def _follows(match: Match, kind: str) -> Secret | None:
    return read_value(match.string, match.end(), kind)


def _follows_in_code(match: Match, kind: str) -> Secret | None:
    return read_value(match.string, match.end(), kind, in_code=True)


def _inside(match: Match, kind: str) -> Secret | None:
    return literal(match.string, *match.span(match.lastindex), kind)


def _by_name(pattern: str, locate: Locate, hint: str = "") -> Detector:
    return Detector("", pattern, locate, hint, NAME_CUE)


def _argument(programs: str, lead: str, kind: str = "password") -> Detector:
    return Detector(kind, rf"\b(?:{programs}){_ARGS}(?:{lead})", _follows, hint=rf"\b(?:{programs})[ \t\"']")


def after_flags(flags: Iterable[PasswordFlag]) -> list[Detector]:
    """A detector for each way in which the catalogue's flags and operands take a password."""
    programs: dict[str, list[str]] = {}
    operands = []
    for flag in flags:
        if not flag.spelling:
            operands.append(_operand(flag))
        # A telling name gives its value away whatever the program.
        elif not (flag.spelling.startswith("--") and kind_of_name(flag.spelling)):
            may_attach = len(flag.spelling) == 2 and not flag.starts_others
            between = "" if flag.is_attached else f"(?:=|{_GAP})" + "?" * may_attach
            programs.setdefault(re2.escape(flag.spelling) + between, []).append(_command(flag))
    return [_argument("|".join(commands), lead) for lead, commands in programs.items()] + operands


def _command(flag: PasswordFlag) -> str:
    words = ["|".join(flag.programs), *flag.subcommand.split()]
    between = rf"""(?:{_GAP}["']?-{_WORD}(?:{_GAP}{_WORD})??)*{_GAP}["']?"""
    return between.join(f"(?:{'|'.join(map(re2.escape, word.split('|')))})" for word in words)


def _operand(flag: PasswordFlag) -> Detector:
    valued = "".join(f"{re2.escape(name)}{_GAP}{_WORD}|" for name in flag.valued)
    options = rf"""(?:{_GAP}["']?(?:{valued}-{_WORD}))*"""
    before = f"{options}{_GAP}{_WORD}" * flag.position
    hint = rf"\b(?:{'|'.join(map(re2.escape, flag.programs))})\b"
    return Detector("password", rf"\b{_command(flag)}{before}{options}{_GAP}", _follows, hint=hint)


PLACES = [
    _by_name(
        rf"{_NAME}(?:{_QUOTE}\]?|\*\*)?((?::? ?&?\b(?:str|[Ss]tring))?[ \t]*(?::-|:=|=>|\?=|={{1,3}}|:)[ \t]*)",
        _assigned,
    ),
    _by_name(rf"""(?:^|[\s"'])--?{_NAME}{_GAP}""", _named),
    _by_name(
        rf"\b(?:set|setx|ENV|setenv|add|config|define)(?: +-[\w-]+)* +(?:\S*[/:])?{_NAME} +(?:(?:--body|-b) +)?",
        _named,
    ),
    _by_name(rf"""(?:-H|--header){_GAP}["']{_NAME}: *""", _named),
    _by_name(rf"<{_NAME}>", _named),
    _by_name(rf"""(?i:name|key)["']?[:= ] *["']?{_NAME}["']?[,\s]+["'-]*\w*(?i:value)["']?[:= ] *""", _named),
    _by_name(rf">{_NAME}</\w+>\s*<(?:value|string)>", _named),
    _by_name(rf"(?m)^\| *{_NAME} *\| *([^\s|]+) *\|", _in_markdown),
    _by_name(rf"{_NAME}(?:\*\*:|:\*\*|:) +`([^\s`]+)`", _in_markdown),
    _by_name(rf"""{_NAME}["'\])]* *(?:\|\||\?\?|\bor\b) *["']""", _fallback),
    _by_name(
        rf"""(?i:env|[gs]et|define|put|add|header|property|config|const|fetch)\w*\(\s*["':]{_NAME}["']?\s*,\s*""",
        _default,
        hint=rf"""\(\s*["':]{_NAME}["']?\s*,""",
    ),
    Detector("secret", r"""\bdefine\(\s*["']\w+_(?:KEY|SALT)["']\s*,\s*""", _follows_in_code, cue=NAME_CUE),
    Detector(
        "secret", r"\bjwt\.(?:encode|decode|sign|verify)\((?:\{[^{}]*\}|[\w.]+), *", _follows_in_code, cue=NAME_CUE
    ),
    _by_name(rf"\.(?:set|with)_?{_NAME}\(", _default),
    Detector("password", r"""\btype=["']password["'][^<>\n]*?\bvalue=""", _follows, cue=NAME_CUE),
    Detector("password", r"""://[^\s/:@"']*:([^\s/"']+)@[\w\[$\{]""", _inside, cue=AT_CUE),
    Detector(
        "password",
        r"""\b(?:postgres|mysql|mongodb|redis|amqp)[\w+]*://\w*:([^\s@"']*[A-Z][^\s@"']*)@\w""",
        _inside,
        cue=AT_CUE,
    ),
    Detector("password", r"\b\w+:([^\s@:]+)@tcp\(", _inside, hint=r"@tcp\("),
    Detector("key", r"://([\w-]{16,})(?::[\w-]*)?@", _inside, cue=AT_CUE),
    Detector("credential", r"\bhttps?://([\w%+=-]+)@", _inside, cue=AT_CUE),
    Detector(
        "credential", r"(?i)[?&](?:key|sig|signature|auth|session(?:_?id)?)=([\w%+/=.~-]+)", _inside, cue=NAME_CUE
    ),
    Detector("credential", r"(?i)\b(?:api|access|secret|license) key(?: is)?:? +", _follows, cue=NAME_CUE),
    Detector(
        "credential",
        rf"""\bcurl{_ARGS}(?:-u|--user){_GAP}["']?([\w+/=-]+):(?:[\s"']|$)""",
        _inside,
        hint=_LOGIN_FLAG,
        cue=_WEB_CLIENT,
    ),
    Detector("token", r"\b(?:Bearer|bearer) +([\w.~+/=-]*\d[\w.~+/=-]*)", _inside, cue=NAME_CUE),
    Detector(
        "password",
        r"(?i)\b(?:identified(?: with \w+)? by|(?:with|encrypted|login|user \w+) password"
        r"|set password for \S+) +(?:= *N?)?",
        _follows_in_code,
        cue="(?i)identified|password",
    ),
    Detector(
        "password", r"(?m)(?:\blogin\s+\S+\s+password|^[ \t]*(?:requirepass|masterauth)) +", _follows, cue=NAME_CUE
    ),
    Detector("password", r"(?i)\b(?:password|passphrase) is:? +", _follows_in_code, cue=NAME_CUE),
    Detector(
        "password",
        r"(?:\bauth ?= ?|Auth|Credentials?|\.login)\([^\n,()]+, *",
        _follows_in_code,
        hint=r"(?:auth ?= ?|Auth|Credentials?|\.login)\(",
    ),
    Detector("password", r"(?:\bgetConnection|(?i:mysql)\w*[._]connect)\((?:[^\n,()]+, *){2}", _follows_in_code),
    Detector(
        "password",
        r"""(?i)\bexpect\b[^\n;]*assword[^\n;]*[\s;{]+send(?:line\(| +)["']([^\s"'\\]+)""",
        _inside,
        hint="(?i)assword",
    ),
    Detector("password", r"\bConvertTo-SecureString +(?:-String +)?", _follows),
    Detector(
        "password", r"(?m)(?:^|['\"])[\w.*-]+:(?:5432|\*):[\w*-]+:[\w*-]+:([^\s'\"]+)", _inside, cue=r":(?:5432|\*):"
    ),
    Detector(
        "password",
        r"""\b(?:echo|printf)(?: -\w+| ["']%s(?:\\n)?["'])? +(?:["']?\w+:)?"""
        r"""(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'|;]+)["']?)"""
        r" *\| *(?:sudo +-\w*S|(?:sudo +)?(?:chpasswd|passwd))",
        _inside,
        hint=r"\| *(?:sudo|chpasswd|passwd)",
    ),
    Detector(
        "cookie",
        rf"""\bcurl{_ARGS}-b{_GAP}["']?(?P<secret>[\w.-]+=[\w.%+/=-]+(?:; ?[\w.-]+=[\w.%+/=-]+)*)""",
        hint=r"""-b["' \t]""",
        cue=_WEB_CLIENT,
    ),
    Detector(
        "password",
        rf"""\b(?:curl|https?){_ARGS}(?:-[a-zA-Z]*[uU]|-a|--user|--proxy-user|--auth)(?:=|{_GAP})?"""
        rf"""(?:"[^\s:"]*:([^"\n]+)"|'[^\s:']*:([^'\n]+)'|{_USER}([^\s"'`;|&<>()]+))""",
        _inside,
        hint=_LOGIN_FLAG,
        cue=_WEB_CLIENT,
    ),
    _argument(r"redis-cli|valkey-cli", "(?:AUTH|auth) +"),
    _argument(r"openssl", "pass:"),
    _argument(r"mysqladmin|nmcli", "password +"),
    _argument(r"lftp", r"-u *\w+,"),
    _argument(r"sudo", r"-S\b[^\n<;|&]*<<< *"),
    _argument(r"put-parameter", f"--value(?:=|{_GAP})", "credential"),
    _argument(r"mc alias set", r"https?://\S+ +\S+ +"),
    Detector("password", r"\b(?:(?:sqlplus|expdp|impdp)(?: +-\w+)* +|oracle:thin:)\w+/([^\s@;|&]+)", _inside),
    Detector("password", r"\b(?:net user +\w+|rabbitmqctl +(?:add_user|change_password) +\w+|vault login) +", _follows),
    _argument(r"smbclient", r"-U *[\w\\/.]+%"),
    Detector("password", r"\bhtpasswd +-\w*b\w* +(?:\S*[./]\S* +)?\w+ +", _follows),
]
