"""Calls that read, write, move and delete files."""

from hookgate.analysis.python.operations import PATH, is_literal
from hookgate.analysis.python.registry import Invocation, acts, computes, takes_options, within
from hookgate.analysis.python.searches import one_search
from hookgate.analysis.python.values import Ref, Value, carried, derived, options_of, text_of

FILE = "open()"
ARCHIVE = "archive()"

_PATH_KEYWORDS = ("path", "file", "filename", "name", "src", "filepath_or_buffer", "path_or_buf", "fname")
_PATH_ONLY = frozenset({"read_text", "read_bytes", "write_text", "write_bytes", "unlink"})


def _as_function(call: Invocation) -> Invocation:
    """Give `path.unlink()` the arguments of `os.unlink(path)`."""
    owner = call.callee.owner
    if owner and (owner.name == PATH or call.method in _PATH_ONLY) and owner.name not in ("os", "pathlib.Path"):
        call.args = [owner, *call.args]
    return call


def _path(call: Invocation, position: int = 0, *names: str) -> str:
    return one_search(call.text(position, *(names or _PATH_KEYWORDS)))


def _pathlib(names: str) -> str:
    return within(f"{PATH} pathlib.Path", names)


@acts("open", within("io codecs gzip bz2 lzma aiofiles tokenize", "open"), "io.FileIO", _pathlib("open"))
def _open(call: Invocation) -> Value:
    target = _as_function(call).arg(0, *_PATH_KEYWORDS)
    if isinstance(target, int):
        return Ref("sys.stdout") if target else Ref("sys.stdin", call.scope.stdin)
    if isinstance(target, Ref) and target.name == FILE:
        return target
    return _opened(call, _path(call), call.text(1, "mode", default="r"))


@computes("os.fdopen")
def _fdopen(call: Invocation) -> Value:
    return call.arg(0)


@acts("os.open")
def _open_descriptor(call: Invocation) -> Value:
    flags = call.arg(1, "flags")
    reads_only = flags == 0 or (isinstance(flags, Ref) and flags.name == "os.O_RDONLY")
    return _opened(call, _path(call), "r" if reads_only else "w")


def _opened(call: Invocation, path: str, mode: str) -> Ref:
    mode = mode if is_literal(mode) else "r+"
    content = call.scope.read(path) if "r" in mode else ""
    if any(letter in mode for letter in "wax+"):
        call.scope.write(path, "", append="w" not in mode)
    return Ref(FILE, content, path, fields={"name": path})


@computes(within(FILE, "read"))
def _read(call: Invocation) -> Value:
    return call.callee.text


@computes(within(FILE, "write writelines truncate"))
@takes_options
def _write(call: Invocation) -> Value:
    text = "".join([text_of(option, call.scope) for option in options_of(call.arg(0)) if option is not None])
    call.scope.write(call.callee.place, text, append=call.method != "truncate")
    return None


@computes("os.write os.read")
def _descriptor(call: Invocation) -> Value:
    file = call.arg(0)
    if call.method == "read":
        return derived([file or call.scope.stdin], call.scope)
    if isinstance(file, Ref) and file.name == FILE:
        call.scope.write(file.place, call.text(1), append=True)
    else:
        call.interpreter.show(call.arg(1))
    return None


@acts("*.read_text *.read_bytes linecache.getlines linecache.getline")
def _read_whole(call: Invocation) -> Value:
    return call.scope.read(_path(_as_function(call)))


@acts(within("pandas", "read_csv read_table read_json read_fwf"), within("numpy", "loadtxt genfromtxt fromfile"))
def _load(call: Invocation) -> Value:
    source = call.arg(0, *_PATH_KEYWORDS)
    if isinstance(source, Ref) and source.name != PATH:
        return call.result(source.text)
    path = _path(call)
    return call.result(call.scope.connect(path, method="GET") if "://" in path else call.scope.read(path))


@acts(within("configparser.ConfigParser() configparser.RawConfigParser()", "read"))
def _load_settings(call: Invocation) -> Value:
    if call.callee.owner:
        call.callee.owner.text = derived([call.scope.read(_path(call))], call.scope)
    return None


@computes(within(f"{FILE}.item {FILE}.item.strip()", "split partition"))
def _split_line(call: Invocation) -> Value:
    """In a dotenv file, the name before the `=` is no secret."""
    rest = derived([call.callee], call.scope)
    return [derived([], call.scope), rest] if call.arg(0) == "=" and ".env" in call.callee.place else rest


@acts("fileinput.input fileinput.FileInput")
def _read_lines(call: Invocation) -> Value:
    if call.arg(0, "files") is None:
        return call.result(call.scope.stdin)
    contents = []
    for path in call.args[0] if call.args and isinstance(call.args[0], list) else [call.arg(0, "files")]:
        contents.append(call.scope.read(text_of(path, call.scope)))
        if call.arg(1, "inplace"):  # What the loop prints then goes back into the file.
            call.scope.write(text_of(path, call.scope), contents.pop())
    return call.result(carried(contents, call.scope))


@acts("sqlite3.connect")
def _open_database(call: Invocation) -> Value:
    path = _path(call, 0, "database")
    if ":memory:" in path:
        return call.result()
    return call.result(derived([call.scope.read(path)], call.scope), path if path.isascii() else "")


@acts("netrc.netrc")
def _netrc(call: Invocation) -> Value:
    return call.result(call.scope.read(call.text(0, default=f"{call.scope.home}/.netrc")))


@acts("*.write_text *.write_bytes")
def _write_whole(call: Invocation) -> Value:
    call.scope.write(_path(_as_function(call)), call.text(1, "data"))
    return None


@acts(within("*", "to_csv to_parquet to_excel to_pickle savefig"), "os.truncate")
def _save(call: Invocation) -> Value:
    data = carried([call.callee], call.scope)
    if call.arg(0, *_PATH_KEYWORDS) is not None:
        call.scope.write(_path(call), data or None)
    return call.result(data)


@acts(within("os", "mkdir makedirs mkfifo"), _pathlib("mkdir touch"))
def _create(call: Invocation) -> Value:
    call.scope.write(_path(_as_function(call)), "", append=True)
    return None


@acts(within("os", "remove unlink rmdir removedirs"), _pathlib("rmdir"), "*.unlink")
def _remove(call: Invocation) -> Value:
    call.scope.delete(_path(_as_function(call)))
    return None


@acts("shutil.rmtree *.rmtree *.remove_tree send2trash.send2trash")
def _remove_tree(call: Invocation) -> Value:
    call.scope.delete(_path(call), recursive=True)
    return None


@acts(within("os", "chmod lchmod chown lchown"), "shutil.chown", _pathlib("chmod lchmod"))
def _chmod(call: Invocation) -> Value:
    mode = _as_function(call).arg(1, "mode", "user", "uid")
    is_mode = isinstance(mode, int) and call.method.endswith("mod")
    call.scope.chmod(_path(call), f"{mode:o}" if is_mode else text_of(mode, call.scope))
    return None


@acts(within("shutil", "copy copy2 copyfile copytree"))
def _copy(call: Invocation) -> Value:
    call.scope.copy(_path(call), _path(call, 1, "dst"), recursive=call.method == "copytree")
    return call.arg(1, "dst")


@acts(within("os", "rename renames replace"), "shutil.move", _pathlib("rename replace"))
def _move(call: Invocation) -> Value:
    call.scope.move(_path(_as_function(call)), _path(call, 1, "dst", "target"))
    return call.arg(1, "dst", "target")


@acts("os.symlink os.link", _pathlib("symlink_to hardlink_to"))
def _link(call: Invocation) -> Value:
    first, second = _path(_as_function(call)), _path(call, 1, "dst", "target")
    call.scope.link(*((second, first) if call.method.endswith("_to") else (first, second)))
    return None


@acts("shutil.make_archive")
def _make_archive(call: Invocation) -> Value:
    kind = call.text(1, "format")
    path = f"{call.text(0, 'base_name')}.{'tar.gz' if kind == 'gztar' else kind}"
    folder = f"{call.text(2, 'root_dir', default='.')}/{call.text(3, 'base_dir', default='.')}"
    call.scope.write(path, derived([call.scope.read(folder, recursive=True)], call.scope))
    return path


@acts("tarfile.open tarfile.TarFile zipfile.ZipFile")
def _open_archive(call: Invocation) -> Value:
    target = call.arg(0, "fileobj", *_PATH_KEYWORDS)
    if isinstance(target, Ref) and target.name != PATH:
        return Ref(ARCHIVE, target.text, owner=target)
    opened = _opened(call, _path(call), call.text(1, "mode", default="r")[:1])
    return Ref(ARCHIVE, opened.text, opened.place)


@computes(within(ARCHIVE, "add write"))
def _pack(call: Invocation) -> Value:
    content = derived([call.scope.read(_path(call), recursive=call.method == "add")], call.scope)
    archive = call.callee.owner
    if archive and archive.owner:
        archive.owner.text = derived([archive.owner, content], call.scope)
    else:
        call.scope.write(call.callee.place, content, append=True)
    return None


@computes(within(ARCHIVE, "extractall"))
def _unpack(call: Invocation) -> Value:
    call.scope.write(call.text(0, "path", default="."), derived([call.callee], call.scope), recursive=True)
    return None
