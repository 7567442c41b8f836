"""Programs whose output can be worked out from their arguments."""

import re
from posixpath import basename, dirname

from hookgate.analysis.escapes import unescape
from hookgate.analysis.picks import searched
from hookgate.analysis.programs.invocation import Invocation
from hookgate.analysis.programs.roles import apply_roles, without_values
from hookgate.analysis.unknowns import is_known
from hookgate.model.patterns import lazy_regex

_ECHO_FLAGS = lazy_regex(r"-[neE]+")
_KEY_PATTERN = lazy_regex(r"\^(?:\[(?:\^#?=#?|[-\w]+)\](?:\\?[*+])?|\\w[*+]|\w)+=?")
_SHOW_ONLY_MATCHES = frozenset(
    {
        "-E",
        "-F",
        "-H",
        "-I",
        "-N",
        "-P",
        "-S",
        "-a",
        "-h",
        "-i",
        "-n",
        "-o",
        "-s",
        "-w",
        "--color",
        "--exclude",
        "--glob",
    }
    | {"--exclude-dir", "--extended-regexp", "--hidden", "--ignore-case", "--include", "--line-number", "--max-count"}
    | {"--no-filename", "--no-ignore", "--only-matching", "--recursive", "--regexp", "--glob"}
)
_JQ_ENVIRONMENT = lazy_regex(r"""(?:\$ENV|(?<![\w.$"])env)\b(?![:"])(?:\.(\w+))?""")
_CONVERSION = lazy_regex(r"%(?:%|[-+ #0]*+[0-9]*+(?:\.([0-9]{0,9}+))?([a-zA-Z]))")


def _echo(call: Invocation) -> str:
    args = call.args
    count = 0
    while count < len(args) and _ECHO_FLAGS.fullmatch(args[count]):
        count += 1
    flags, text = "".join(args[:count]), " ".join(args[count:])
    # Without `-e` only some shells read escapes, so just the one that could start another command is taken.
    text = unescape(text, echo=True) if "e" in flags else text if "E" in flags else text.replace("\\n", "\n")
    return text if "n" in flags else text + "\n"


def format_text(call: Invocation) -> str:
    """What `printf` prints."""
    template, *values = call.operands or [""]
    template = unescape(template)
    remaining, output = values[::-1], []

    def convert(conversion: re.Match[str]) -> str:
        if conversion[2] is None:
            return "%"
        value = remaining.pop() if remaining else ""
        if conversion[2] == "b":
            return unescape(value, echo=True)
        if conversion[2] == "q":
            return re.sub(r"([^\w/.,:=@%+\x80-\U0010ffff-])", r"\\\1", value)
        return value[:1] if conversion[2] == "c" else value[: int(conversion[1])] if conversion[1] else value

    while True:
        count = len(remaining)
        call.scope.collector.spend(len(template))
        output.append(_CONVERSION.sub(convert, template))
        if len(remaining) in (0, count):
            return "".join(output + ([] if is_known(template) else remaining))


def _cat(call: Invocation) -> str:
    return "".join(call.scope.stdin if path == "-" else call.scope.read(path) for path in call.operands or ["-"])


def _cut(call: Invocation) -> str:
    output = apply_roles(call)
    keys_only = call.options == {"--delimiter": ["="], "--fields": ["1"]} and not call.has("--complement")
    return without_values(call, output) if keys_only else output


def _grep(call: Invocation) -> str:
    output = apply_roles(call)
    keys_only = (
        call.has("-o", "--only-matching") and not call.valued and _KEY_PATTERN.fullmatch("".join(call.operands[:1]))
    )
    if keys_only:
        return without_values(call, output)
    if _SHOW_ONLY_MATCHES.issuperset(call.flags):
        return searched(output, call.values("--regexp") or call.operands[:1], call.scope)
    return output


def _select_string(call: Invocation) -> str:
    output = apply_roles(call)
    only_matches = {"-path", "-literalpath", "-pattern", "-casesensitive"}.issuperset(call.flags)
    return searched(output, call.values("-pattern"), call.scope) if only_matches else output


def _jq(call: Invocation) -> str:
    names = _JQ_ENVIRONMENT.findall("".join(call.operands[:1]))
    return call.output(apply_roles(call), *(call.scope.variable(name or "*") for name in names))


def _tee(call: Invocation) -> str:
    for path in call.operands:
        call.scope.write(path, call.scope.stdin, append=call.has("--append"))
    return call.scope.stdin if call.name == "tee" else ""


def _printenv(call: Invocation) -> str:
    return "".join(call.scope.variable(name) + "\n" for name in call.operands or ["*"])


def _envsubst(call: Invocation) -> str:
    return call.output(call.scope.stdin, *map(call.scope.variable, re.findall(r"\$\{?(\w+)", call.scope.stdin)))


def _mktemp(call: Invocation) -> str:
    template = call.operands[0] if call.operands else "tmp.XXXXXXXXXX"
    in_temp = not call.operands or call.has("-t", "--tmpdir", "-p")
    folder = call.value("-p", "--tmpdir") or ("/tmp" if in_temp else ".")
    return call.scope.resolve(f"{folder}/{template}" if in_temp else template) + f"{call.scope.command}\n"


def _path_part(call: Invocation) -> str | None:
    path = call.operands[0].rstrip("/") if call.operands else ""
    if not is_known(basename(path)) or (call.name == "dirname" and not is_known(path[:1]) and "/" not in path):
        return call.output(path)
    if call.name == "dirname":
        return (dirname(path) or ("/" if call.operands[:1] == ["/"] else ".")) + "\n"
    return basename(path).removesuffix("".join(call.operands[1:2])) + "\n"


def _real_path(call: Invocation) -> str:
    return "".join(call.scope.through_links(call.scope.resolve(path)) + "\n" for path in call.operands)


def _ls(call: Invocation) -> str:
    output = apply_roles(call)
    # `ls PATTERN | xargs rm` means the pattern's matches.
    patterns = call.operands and all("*" in path for path in call.operands) and not call.has("-l")
    return "".join(f"{path}\n" for path in call.operands) if patterns else output


HANDLERS = {
    "echo": _echo,
    "printf": format_text,
    "cat": _cat,
    "cut": _cut,
    "jq gojq jaq": _jq,
    "grep egrep fgrep rg": _grep,
    "select-string": _select_string,
    "tee sponge": _tee,
    "printenv": _printenv,
    "envsubst": _envsubst,
    "mktemp": _mktemp,
    "dirname basename": _path_part,
    "realpath readlink": _real_path,
    "ls": _ls,
    "pwd": lambda call: call.scope.cwd + "\n",
    "which": lambda call: "".join(f"/usr/bin/{name}\n" for name in call.operands),
    "yes": lambda call: (" ".join(call.args) or "y") + "\n",
    "true false : test [ exit wait sleep": lambda call: "",
}
