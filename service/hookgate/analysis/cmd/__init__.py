"""The effects of cmd's code: a command line or a batch file. Every line counts, wherever a `goto` leads."""

# ruff: noqa: SIM905 (a list of names reads best as one line)

import re

from msgspec.structs import replace

from hookgate.analysis.cmd.reader import For, Group, Node, Reader, Simple
from hookgate.analysis.cmd.variables import Variables, part_of
from hookgate.analysis.programs.dispatch import record_command, run_program
from hookgate.analysis.scope import Scope
from hookgate.analysis.unknowns import SELECTION
from hookgate.analysis.windows_words import split_command_line

# A built-in command ends at a slash, as in `rd/s/q`, and takes a backslash before a quote as it stands.
_BUILT_IN = re.compile(
    r"(call|cd|chdir|copy|del|dir|echo|erase|md|mkdir|mklink|move|popd|pushd|rd|ren|rename|rmdir|set|start|type)"
    r"(?=[\s/\\,;=(]|\Z|\.\.|(?<=echo)\.)",
    re.IGNORECASE,
)
_WORD = re.compile(r'/[a-zA-Z?-]{1,2}(?::[\w-]*+)?(?=[\s/"]|\Z)|(?>[^\s",;=]++|"[^"]*+"?)++')
_SETTING = re.compile(r'\s*+(/[ap]\s++)?("?)([^="]++)=(.*)', re.IGNORECASE | re.DOTALL)
_START = re.compile(r'\s*+(?:"[^"]*+"\s*+)?(?>/d\s*+(?:"[^"]*+"|\S++)\s*+|/\w++\s*+)*+', re.IGNORECASE)
_SAME_AS = {"copy": "cp", "move": "mv", "type": "cat", "md": "mkdir", "mkdir": "mkdir"}
_WITHOUT_EFFECT = frozenset("cls endlocal exit goto pause setlocal shift title".split())


def analyse_cmd(code: str, scope: Scope) -> str:
    """Record what `code` would do, and return what it prints."""
    scope.collector.spend(len(code))
    return _Interpreter(scope).run_text(code.replace("\r", ""))


class _Interpreter:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._variables = Variables(scope)
        self._loops: dict[str, str] = {}
        self._pushed: list[str] = []
        self._surely = True

    def run_text(self, code: str) -> str:
        spend, output, start = self._scope.collector.spend, [], 0
        while start < len(code):
            extent = Reader(code, spend, start)
            extent.line()
            readings = self._variables.expanded(code[start : extent.at])
            surely, self._surely = self._surely, self._surely and len(readings) == 1
            output += [self._run(Reader(text, spend).line(), self._scope.stdin) for text in readings]
            self._surely, start = surely, extent.at + 1
        return "".join(output)

    def _run(self, node: Node, stdin: str) -> str:
        scope = self._scope
        scope.collector.spend()
        if isinstance(node, For):
            return self._loop(node)
        redirects = [(operator, self._filled(path)) for operator, path in node.redirects if path[:1] != "&"]
        stdin = (
            "".join(scope.read(path) for operator, path in redirects if operator == "<" and path.lower() != "nul")
            or stdin
        )
        if isinstance(node, Simple):
            texts = self._variables.expanded(self._filled(node.text), delayed=True)
            output = "".join(self._command(text.strip(), stdin) for text in texts)
        else:
            output = self._group(node, stdin)
        for operator, path in redirects:
            takes_output = operator[0] in "1>"
            if ">" in operator and path.lower() != "nul":
                scope.write(path, output if takes_output else None, append=">>" in operator)
            output = "" if takes_output else output
        return output

    def _group(self, group: Group, stdin: str) -> str:
        surely, outputs = self._surely, list[str]()
        for joint, command in group.commands:
            self._surely = surely and not group.optional and joint != "||"
            outputs.append(self._run(command, outputs.pop() if joint == "|" else stdin))
        self._surely = surely
        return "".join(outputs)

    def _loop(self, loop: For) -> str:
        scope, options, written = self._scope, loop.options.lower().split(), self._filled(loop.items).strip()
        if "/f" in options:
            if written[:1] in ("'", "`"):
                text = scope.interpret("cmd", written[1:-1])
            else:
                text = (
                    written.strip('"')
                    if written[:1] == '"' and "usebackq" not in loop.options
                    else scope.read(written.strip('"'))
                )
            items = text.splitlines()
        else:
            items = _WORD.findall(written)
        if "/r" in options:
            top = next((word.strip('"') for word in _WORD.findall(loop.options) if word[0] != "/"), ".")
            items = [f"{top}/{SELECTION}/{item}" for item in items]
        outer, output = scope.loop, []
        scope.loop = outer or "bounded"
        for item in dict.fromkeys(items or [scope.unknown(f"%{loop.variable}")]):
            self._loops[loop.variable] = item
            output.append(self._run(loop.body, ""))
        self._loops.pop(loop.variable, None)
        scope.loop = outer
        return "".join(output)

    def _filled(self, text: str) -> str:
        """With the variables of the loops around it."""
        for name, value in self._loops.items():
            self._scope.collector.spend(len(text) + text.count("%") * len(value))
            pieces = re.split(rf"%(~[dfnpxs]*)?{name}", text)
            pieces[1::2] = [part_of(value, letters and letters[1:], self._scope) for letters in pieces[1::2]]
            text = "".join(pieces)
        return text

    def _command(self, text: str, stdin: str) -> str:
        scope = replace(self._scope, stdin=stdin)
        if built_in := _BUILT_IN.match(text):
            return self._built_in(built_in[1].lower(), text[built_in.end() :], scope)
        name, *args = split_command_line(text) or [""]
        if len(name) == 2 and name[1] == ":":
            self._scope.chdir(name) if not scope.cwd.upper().startswith(name.upper()) else None
        elif name and name.lower().partition(":")[0] not in _WITHOUT_EFFECT:
            is_batch = name.lower().endswith((".bat", ".cmd")) and not re.search(r"[/\\]", name)
            return run_program([f"./{name}" if is_batch else name.replace("\\", "/"), *args], scope)
        return ""

    def _built_in(self, name: str, rest: str, scope: Scope) -> str:
        if name == "echo":
            return rest[1:] + "\n"
        if name == "set":
            return self._set(rest)
        if name in ("call", "start"):
            options = _START.match(rest) if name == "start" else None
            return "" if rest.lstrip()[:1] == ":" else scope.interpret("cmd", rest[options.end() if options else 0 :])
        words = [word.replace('"', "") for word in _WORD.findall(rest)]
        paths = [word for word in words if word[:1] != "/" or len(word) > 3 or word == "/"]
        if name in ("cd", "chdir", "pushd", "popd"):
            record_command([name, *words], scope)
            self._change_folder(name, " ".join(paths))
            return ""
        if name in ("ren", "rename") and len(paths) == 2:
            return run_program(["rename-item", *paths], scope)
        if name == "mklink" and len(paths) == 2:
            return run_program(["ln", "-s", scope.resolve(paths[1]), paths[0]], scope)
        if name == "dir":
            return run_program(
                ["get-childitem", *paths, *(["-recurse"] if "/s" in map(str.lower, words) else [])], scope
            )
        if name in _SAME_AS:
            paths = [path.replace("\\", "/") for path in paths if path.lower() != "nul"]
            return run_program([_SAME_AS[name], "--", *paths], scope)
        return run_program([name, *words], scope)

    def _change_folder(self, name: str, path: str) -> None:
        if name == "pushd":
            self._pushed.append(self._scope.cwd)
        if path := self._pushed.pop() if name == "popd" and self._pushed else path:
            self._scope.chdir(path)

    def _set(self, rest: str) -> str:
        if not (setting := _SETTING.match(rest)):
            return self._scope.variable(rest.strip().upper() or "*")
        computed, quoted, name, value = setting.groups()
        value = value.rpartition('"')[0] if quoted and '"' in value else value
        self._variables.assign(name, self._scope.unknown(f"%{name}%") if computed else value, surely=self._surely)
        return ""
