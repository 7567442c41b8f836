"""Calls that make paths, and those that search folders."""

import posixpath

from hookgate.analysis.python.operations import DOLLAR_FIELD, PATH, fill_fields, is_literal, join_paths
from hookgate.analysis.python.registry import ATTRIBUTES, Invocation, acts, computes, within
from hookgate.analysis.python.searches import one_search
from hookgate.analysis.python.values import Ref, Value, derived, text_of
from hookgate.analysis.scope import Scope
from hookgate.analysis.unknowns import EVERYTHING, SELECTION


def _parent(path: str, scope: Scope) -> str:
    return posixpath.dirname(path.rstrip("/") or "/") if is_literal(path[-1:]) else derived([path], scope)


def _name(path: str) -> str:
    return posixpath.basename(path.rstrip("/"))


ATTRIBUTES.update(
    {
        "os.sep": lambda *_: "/",
        "os.path.sep": lambda *_: "/",
        "os.curdir": lambda *_: ".",
        "os.pardir": lambda *_: "..",
        "os.devnull": lambda *_: "/dev/null",
        f"{PATH}.parent": lambda scope, path: Ref(PATH, _parent(path.text, scope) or "."),
        f"{PATH}.name": lambda _, path: _name(path.text),
        f"{PATH}.path": lambda _, path: path.text,
        f"{PATH}.anchor": lambda *_: "/",
        f"{PATH}.stem": lambda scope, path: derived([path], scope),
        f"{PATH}.suffix": lambda scope, path: derived([path], scope),
        f"{PATH}.parents": lambda _, path: [Ref(PATH, path.text + "/.." * up) for up in range(1, 9)],
    }
)


def _joined(call: Invocation, *first: str) -> str:
    return join_paths([*first, *(text_of(arg, call.scope) for arg in call.args)], call.scope)


@computes(within("pathlib", "Path PurePath PosixPath WindowsPath PurePosixPath"))
def _path(call: Invocation) -> Value:
    return Ref(PATH, _joined(call))


@computes("os.path.join")
def _join(call: Invocation) -> Value:
    return _joined(call)


@computes(f"{PATH}.joinpath")
def _joinpath(call: Invocation) -> Value:
    return Ref(PATH, _joined(call, call.subject()))


@computes("pathlib.Path.home pathlib.Path.cwd")
def _home_or_cwd(call: Invocation) -> Value:
    return Ref(PATH, call.scope.home if call.method == "home" else call.scope.cwd)


@computes("os.getcwd")
def _getcwd(call: Invocation) -> Value:
    return call.scope.cwd


@acts("os.chdir contextlib.chdir")
def _chdir(call: Invocation) -> Value:
    call.scope.chdir(call.text(0, "path"))
    return None


@acts("os.path.expandvars")
@computes(within("os.path", "expanduser abspath realpath normpath relpath dirname basename"))
def _convert(call: Invocation) -> Value:
    return _converted(call.method, call.text(0, "path"), call.scope)


@computes(within(PATH, "expanduser resolve absolute as_posix"))
def _convert_object(call: Invocation) -> Value:
    return Ref(PATH, _converted(call.method, call.subject(), call.scope))


def _converted(how: str, path: str, scope: Scope) -> str:
    match how:
        case "expanduser":
            return scope.expand_user(path)
        case "expandvars":
            return fill_fields(DOLLAR_FIELD, path, lambda variable: scope.variable(variable[1]), scope)
        case "dirname":
            return _parent(path, scope)
        case "basename":
            return _name(path)
        case "abspath" | "realpath" | "resolve" | "absolute":
            return scope.resolve(path)
    return path


@computes(within(PATH, "with_name with_suffix"))
def _renamed(call: Invocation) -> Value:
    path = call.subject()
    kept = posixpath.splitext(path)[0] if call.method == "with_suffix" else path.removesuffix(_name(path))
    return Ref(PATH, kept + call.text(0))


@acts(within("tempfile", "mkstemp TemporaryDirectory NamedTemporaryFile TemporaryFile"))
@computes(within("tempfile", "gettempdir mkdtemp mktemp"))
def _temporary(call: Invocation) -> Value:
    if call.method == "gettempdir":
        return "/tmp"
    name = f"tmp{len(call.scope.collector.effects.files)}{call.text(None, 'suffix', default='')}"
    path = f"{call.text(None, 'dir', default='/tmp')}/{name}"
    if call.method.startswith("mk"):
        return [Ref("open()", place=path), path] if call.method == "mkstemp" else path
    return Ref("open()", path if call.method == "TemporaryDirectory" else "", path, fields={"name": path})


@acts("os.listdir os.scandir os.walk os.fwalk")
def _list(call: Invocation) -> Value:
    folder = call.text(0, "path", "top", default=".")
    call.scope.list_files(one_search(folder), recursive=call.method.endswith("walk"))
    if call.method.endswith("walk"):
        return [[f"{folder}/{EVERYTHING}", [EVERYTHING], [EVERYTHING]]]
    return [EVERYTHING if call.method == "listdir" else Ref(PATH, f"{folder}/{EVERYTHING}")]


@acts("glob.glob glob.iglob")
def _glob(call: Invocation) -> Value:
    return [_matches(call.text(0, "pathname"), call.scope)]


@acts(within(PATH, "glob rglob iterdir walk"))
def _glob_object(call: Invocation) -> Value:
    pattern = ("**/" if call.method == "rglob" else "") + call.text(0, "pattern", default="*")
    found = Ref(PATH, _matches(f"{call.subject().rstrip('/')}/{pattern}", call.scope))
    return [[found, [EVERYTHING], [EVERYTHING]]] if call.method == "walk" else [found]


def _matches(pattern: str, scope: Scope) -> str:
    scope.list_files(one_search(pattern))
    folder, slash, name = pattern.rpartition("/")
    if name in ("*", "**"):
        return (
            f"{folder.removesuffix('**').removesuffix('/')}{slash and '/'}{EVERYTHING}"
            if folder != "**"
            else EVERYTHING
        )
    return pattern.replace("**", SELECTION)
