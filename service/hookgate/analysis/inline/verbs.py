"""What a call does, whichever language it is in. Each public method that takes `args` is a verb of `languages`."""

import re
from posixpath import basename, join

from msgspec import Struct

from hookgate.analysis.addresses import URL
from hookgate.analysis.python.decoders import decode
from hookgate.analysis.scope import Scope
from hookgate.analysis.unknowns import is_known

_SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ash", "ksh", "cmd", "cmd.exe", "powershell", "pwsh"})
_FIELD = re.compile(r"%[-\d.]{0,9}[sdif]")
_WHOLE_MODEL = re.compile(r"(?>[A-Z]\w*+\.)++(?:(?:all|unscoped)\.)?\w++", re.ASCII)
_MAY_WIPE = re.compile(r"(?:^|;)\s*+(?:drop|truncate|delete|update)\s", re.IGNORECASE)
_TABLE = re.compile(r"schema\.\w+|\w+(?:s|Table)")
_FILTERED = re.compile("where|find|filter", re.IGNORECASE)
_SHOWS_OUTPUT = frozenset({"system", "exec", "passthru", "execute", "$"})


class Term(Struct):
    text: str = ""
    """Its value, or nothing if only its name is known."""
    name: str = ""
    """How it was reached, such as `fs.promises.rm`."""
    items: "list[Term]" = []
    key: str = ""
    """The name that it has as a keyword argument or in an object."""
    called: bool = False
    each: bool = False
    """It is a loop's variable, and stands for each of `items` in turn."""


def _filter_may_follow(statement: str) -> bool:
    """It ends in an unknown part, after all that a whole statement needs."""
    return not is_known(statement.rstrip()[-1:]) and len(statement.split(maxsplit=3)) > 3


class Verbs:
    def __init__(self, language: str, scope: Scope) -> None:
        self._language = language
        self._scope = scope
        self._unknowns = scope.collector.unknowns
        self._callee = Term()
        self._output: list[str] = []
        # Handles, callbacks and `$_` are not followed, so a variable with no known value may hold any input so far.
        self._input = self.data_of(scope.stdin, *scope.argv)
        self._peer = self._peer_data = ""
        self._started_shell = False
        self._unfiltered: list[str] = []
        self.loops_freely = self.spares_database = False

    def apply(self, verb: str, callee: Term, args: list[Term]) -> Term:
        if verb and args and args[0].each:
            return [self.apply(verb, callee, [item, *args[1:]]) for item in args[0].items][-1]
        self._scope.collector.spend(len(args))
        self._callee = callee
        result: Term | str | None = getattr(self, verb)(args) if verb else self._unknown(args)
        return result if isinstance(result, Term) else Term(result or "", callee.name, called=True)

    def finish(self) -> str:
        """What was printed. A program that opens a socket and starts a bare shell does so to join the two."""
        if self._started_shell:
            self._scope.flow(self._peer_data, "interpreter", "sh")
        for table in self._unfiltered:
            self._statement(f"DELETE FROM {table}")
        return "".join(self._output)

    def text(self, term: Term) -> str:
        if term.text or not (term.name or term.items):
            return term.text
        if term.items:
            self._scope.collector.spend(16 * len(term.items))
            term.text = self.value_of(*map(self.data_in, term.items))
            return term.text
        return self._unknowns.add_lazily(f"${{{term.name.lstrip('$')}}}", () if term.called else (self._input,))

    def data_in(self, term: Term) -> str:
        """Text with the sources of `text(term)`, for where no more is kept. It makes no unknown for a bare name."""
        if term.text or term.items or not term.name:
            return self.text(term)
        return "" if term.called else self._input

    def value_of(self, *texts: str) -> str:
        """Most values may hold all the input so far, and few reach a place where their sources count."""
        return self._unknowns.add_lazily("${value}", texts)

    def data_of(self, *texts: str) -> str:
        return self.value_of(*texts) if self._unknowns.carriers(texts) else ""

    def _arg(self, args: list[Term], index: int = 0) -> str:
        return self.text(args[index]) if index < len(args) else self.value_of(self._input)

    def _option(self, args: list[Term], *keys: str) -> Term | None:
        return next((term for arg in args for term in (arg, *arg.items) if term.key in keys), None)

    def _received(self, data: str) -> str:
        self._input = self.data_of(self._input, data)
        return data

    def _unknown(self, args: list[Term]) -> str:
        callee = self._callee
        if callee.items and callee.name.endswith(".join"):
            return self._arg(args)[:8].join(map(self.text, callee.items[:64]))
        for arg in args:  # As in `.then(eval)`.
            if arg.name in ("eval", "console.log") and not arg.called:
                (self.eval if arg.name == "eval" else self.print)([Term(name="value")])
        return callee.text and self.data_of(callee.text)

    # Databases

    def empty_table(self, args: list[Term]) -> None:
        """With no filter, or an empty one."""
        if not any(arg.text or arg.name or arg.items for arg in args):
            self._scope.run(["sql"], stdin=f"DELETE FROM {self._callee.name.rpartition('.')[0].rpartition('.')[2]}")

    def empty_model(self, args: list[Term]) -> None:
        """On the model itself, not on a selection of its rows."""
        if _WHOLE_MODEL.fullmatch(self._callee.name):
            self.empty_table(args)

    def _statement(self, text: str) -> None:
        if not self.spares_database:
            self._scope.run(["sql"], stdin=text)

    def sql(self, args: list[Term]) -> str:
        if args and _MAY_WIPE.search(args[0].text) and not _filter_may_follow(args[0].text):
            self._statement(args[0].text)
        return self._unknown(args)

    def delete_rows(self, args: list[Term]) -> Term | None:
        """A query builder's, which takes every row unless a filter comes before or after."""
        table = args[0].name or args[0].text if args else "records"
        is_table = not args or self._callee.name.endswith("From") or (not args[0].text and _TABLE.fullmatch(table))
        if not is_table or _FILTERED.search(self._callee.name):
            return None
        self._unfiltered.append(table)
        return Term(name="deletion", called=True)

    def filter_rows(self, args: list[Term]) -> None:
        del self._unfiltered[-1:]

    def drop_table(self, args: list[Term]) -> None:
        self._statement(f"DROP TABLE {args[0].text or args[0].name if args else 'records'}")

    def drop_if_forced(self, args: list[Term]) -> None:
        """As in `sync({force: true})`, `destroy({truncate: true})` and `synchronize(true)`."""
        method = self._callee.name.rpartition(".")[2]
        flag = self._option(args[:1], "force" if method == "sync" else "truncate")
        if any(term and term.name == "true" for term in (args[:1] if method == "synchronize" else [flag])):
            self._statement("DROP TABLE everything")

    def flush(self, args: list[Term]) -> None:
        self._scope.run(["redis-cli", "flushall"])

    # Programs

    def shell(self, args: list[Term]) -> Term:
        plain = [arg for arg in args if not arg.key]
        if self._language in ("perl", "ruby") and (len(plain) > 1 or (plain and plain[0].items)):
            output = self.run(plain)
        else:
            command = self._arg(plain)
            self._note_shell(command.split())
            output = self._received(self._scope.interpret("shell", command))
        if self._callee.name.rpartition(".")[2] in _SHOWS_OUTPUT and self._language != "javascript":
            self._output.append(output)
        return Term(output, "process", called=True)

    def run(self, args: list[Term]) -> str:
        program, *rest = args or [Term()]
        listed = self._option(args, "cmd", "args")
        words = [] if listed and listed.key == "cmd" else program.items or [program]
        words = words + (listed.items if listed else [word for arg in rest for word in arg.items or [arg]])
        argv = [self.text(word) for word in words if not word.key]
        self._note_shell(argv)
        if self._option(args, "shell") or self._language == "r":
            return self._received(self._scope.interpret("shell", " ".join(argv)))
        return self._received(self._scope.run(argv))

    def _note_shell(self, words: list[str]) -> None:
        if words and basename(words[0]) in _SHELLS and "-c" not in words:
            self._started_shell = True

    def fork(self, args: list[Term]) -> None:
        scope = self._scope.nested()
        scope.background, scope.loop = True, "endless" if self.loops_freely else scope.loop
        scope.run(["fork"])

    def eval(self, args: list[Term]) -> str:
        if args and args[-1].items:  # Perl's `eval { ... }` only catches errors.
            return ""
        output = self._scope.interpret(self._language, self._arg(args[-1:]))
        self._output.append(output)
        return output

    def module(self, args: list[Term]) -> Term:
        return Term(name=self._arg(args).removeprefix("node:").partition("/")[0], called=True)

    # Files

    def read(self, args: list[Term]) -> str:
        return self._read(self._arg(args))

    def _read(self, path: str) -> str:
        if URL.match(path) and not path.startswith("php:"):
            return self._received(self._scope.connect(path, method="GET"))
        return self._received(self._scope.stdin if path in ("0", "php://stdin") else self._scope.read(self._path(path)))

    def _path(self, path: str) -> str:
        return self._scope.expand_user(path)

    def show(self, args: list[Term]) -> None:
        self._output.append(self.read(args))

    def open(self, args: list[Term]) -> str:
        path, mode = self._arg(args), args[1].text if len(args) > 1 and not args[1].key else ""
        if path.startswith("|"):
            return self.shell([Term(path[1:])]).text
        if mode[:1] in ("w", "a") or "+" in mode:
            self._scope.write(self._path(path), append=mode[0] != "w")
            return ""
        return self._read(path)

    def perl_open(self, args: list[Term]) -> str:
        spec = " ".join(map(self.text, args[1:] or args)).strip()
        target = spec.lstrip("+<>-| ").rstrip("|")
        if target.startswith(":"):  # An encoding layer.
            target = target.partition(" ")[2]
        if spec.startswith(("|", "-|")) or spec.endswith("|"):
            return self.shell([Term(target)]).text
        mode = "a" if spec.startswith((">>", "+")) else "w" if spec.startswith(">") else "r"
        return "" if target.startswith("&") else self.open([Term(target), Term(mode)])

    def write(self, args: list[Term]) -> None:
        self._scope.write(self._path(self._arg(args)), self._arg(args, 1))

    def append(self, args: list[Term]) -> None:
        self._scope.write(self._path(self._arg(args)), self._arg(args, 1), append=True)

    def delete(self, args: list[Term]) -> None:
        recursive = self._option(args, "recursive")
        self._scope.delete(self._path(self._arg(args)), recursive=bool(recursive and recursive.name.lower() != "false"))

    def delete_each(self, args: list[Term], recursive: bool = False) -> None:
        for path in [item for arg in args for item in arg.items or [arg] if not item.key] or [Term(name="path")]:
            self._scope.delete(self._path(self.text(path) or self._arg([])), recursive=recursive)

    def delete_tree(self, args: list[Term]) -> None:
        self.delete_each(args[:1], recursive=True)

    def copy(self, args: list[Term]) -> None:
        self._scope.write(self._path(self._arg(args, 1)), self.read(args))

    def move(self, args: list[Term]) -> None:
        self._scope.move(self._path(self._arg(args)), self._path(self._arg(args, 1)))

    def link(self, args: list[Term]) -> None:
        self._scope.link(self._arg(args), self._arg(args, 1))

    def chmod(self, args: list[Term]) -> None:
        self._scope.chmod(self._path(self._arg(args)), self._arg(args, 1).lstrip("0o"))

    def mode_first(self, args: list[Term]) -> None:
        for path in args[1:]:
            self.chmod([path, args[0]])

    def list_files(self, args: list[Term]) -> None:
        self._scope.list_files(self._arg(args))

    def chdir(self, args: list[Term]) -> None:
        self._scope.chdir(self._arg(args))

    # awk

    def getline(self, args: list[Term]) -> str:
        return self._input

    def read_from_command(self, command: str) -> None:
        if command.startswith("/inet"):
            self._awk_socket(command)
        else:
            self._received(self._scope.interpret("shell", command))

    def redirect(self, symbol: str, data: str, target: str) -> Term:
        if target.startswith("/inet"):
            self._awk_socket(target, data)
        elif symbol == "<":
            self._read(target)
        elif symbol.startswith("|"):
            self._output.append(self._scope.interpret("shell", target, stdin=data or self._input))
        else:
            self._scope.write(self._path(target), data or self._input or None, append=symbol == ">>")
        return Term()

    def _awk_socket(self, path: str, body: str | None = None) -> None:
        self._received(self._scope.connect(":".join(path.split("/")[-2:]), body=body))

    # Network

    def get(self, args: list[Term], method: str = "GET", body: Term | None = None) -> str:
        host, verb = self._option(args, "host", "hostname"), self._option(args, "method")
        body = body or self._option(args[1:], "body", "data")
        headers = self._option(args, "headers", "auth")
        self._peer = self.text(host or self._option(args, "url") or (args[0] if args else Term(name="url")))
        reply = self._scope.connect(
            self._peer,
            method=self.text(verb) if verb else method,
            body=self.text(body) if body else None,
            credentials=self.text(headers) if headers else "",
        )
        return self._received(reply)

    def post(self, args: list[Term]) -> str:
        return self.get(args, "POST", args[1] if len(args) > 1 else None)

    def socket(self, args: list[Term]) -> str:
        texts = [term.text for arg in args for term in (arg, *arg.items) if term.text and is_known(term.text)]
        host = self._option(args, "host", "hostname", "PeerAddr", "PeerHost")
        names = [text for text in texts if not text.isdigit()]
        self._peer = self.text(host) if host else names[0] if names else self._arg([])
        self._peer_data = self._received(self._scope.connect(self._peer))
        return self._peer_data

    def send(self, args: list[Term]) -> None:
        if args:
            self._scope.connect(self._peer, body=self._arg(args))

    # Values

    def environment(self, args: list[Term]) -> Term:
        return Term(self._scope.variable(args[0].text if args and args[0].text else "*"), called=True)

    def print(self, args: list[Term]) -> None:
        self._output.append(" ".join(map(self.text, args)) or self._input)

    def base64(self, args: list[Term]) -> str:
        return decode("base64", self._arg(args), self._scope)

    def buffer(self, args: list[Term]) -> str:
        encoding = args[1].text.removesuffix("url") if len(args) > 1 else ""
        return decode(encoding, self._arg(args), self._scope) if encoding in ("base64", "hex") else self._arg(args)

    def codes(self, args: list[Term]) -> str:
        return "".join(
            chr(int(arg.text)) if arg.text.isdecimal() and len(arg.text) < 4 else self._arg([]) for arg in args
        )

    def same(self, args: list[Term]) -> Term | str:
        if self._callee.text or not args:
            return self._callee.text
        return args[0]

    def group(self, args: list[Term]) -> Term:
        return Term(items=args)

    def format(self, args: list[Term]) -> str:
        following = iter(args[1:])
        return _FIELD.sub(lambda _: self.text(next(following, Term()))[:4096], self._arg(args))

    def convert(self, args: list[Term]) -> str:
        return self.value_of(*map(self.text, args))

    def join_paths(self, args: list[Term]) -> str:
        parts = [self.text(arg)[:4096] for arg in args[:32]]
        return join("", *parts) if self._callee.name.endswith("resolve") else "/".join(parts)

    def expand(self, args: list[Term]) -> str:
        return self._path(self._arg(args))

    def home(self, args: list[Term]) -> str:
        return self._scope.home

    def cwd(self, args: list[Term]) -> str:
        return self._scope.cwd

    def temp(self, args: list[Term]) -> str:
        return "/tmp/tmp" if "mk" in self._callee.name else "/tmp"
