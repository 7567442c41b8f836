"""Follows a PowerShell script without running it: both sides of a branch, and each turn of a loop over known values."""

from collections.abc import Callable, Sequence
from itertools import starmap

from hookgate.analysis.powershell import dotnet, operators, syntax
from hookgate.analysis.powershell.binding import Named, Signature, bind
from hookgate.analysis.powershell.commands import run_command
from hookgate.analysis.powershell.reader import Reader
from hookgate.analysis.powershell.session import Session
from hookgate.analysis.powershell.syntax import Block, Node
from hookgate.analysis.powershell.values import (
    Item,
    OneOf,
    Value,
    items_of,
    one_of,
    options_of,
    single,
    text_of,
    variations,
)
from hookgate.analysis.programs.dispatch import record_command
from hookgate.analysis.replay import ARGUMENTS as STAND_INS
from hookgate.analysis.scope import Scope
from hookgate.analysis.unknowns import has_text

_PIPE_MEMORY = 64


class Interpreter(Session):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self._surely_defined: set[str] = set()
        self._running: set[int] = set()

    def run_text(self, code: str, arguments: Sequence[Value | Named] = (), piped: Value = None) -> Value:
        if not has_text(code):
            return None
        self.scope.collector.spend(len(code))
        reader = Reader(code.replace("\r\n", "\n").replace("\r", "\n"), self.scope.collector.spend)
        script = reader.script()
        if reader.problem:
            self.scope.opaque("syntax", reader.problem, code)
        return self.run_block(script, arguments, piped)

    def run_block(self, block: Block, arguments: Sequence[Value | Named] = (), piped: Value = None) -> Value:
        if id(block) in self._running:
            return None
        self._running.add(id(block))
        depth, self.scope.depth = self.scope.depth, self.scope.nested().depth
        if block.parameters or arguments:
            self._take_arguments(block, arguments)
        if piped is not None:
            self.variables.update({"input": piped, "_": one_of(items_of(piped, self.scope), self.scope)})
        output = self._output(block.statements)
        self.scope.depth = depth
        self._running.remove(id(block))
        return output

    def _take_arguments(self, block: Block, arguments: Sequence[Value | Named]) -> None:
        self.scope.collector.spend(len(block.parameters) * len(arguments))
        takes_value = {parameter.name: not parameter.is_switch for parameter in block.parameters}
        bound = bind(arguments, Signature(takes_value, [name for name in takes_value if takes_value[name]]))
        for parameter in block.parameters:
            given = items_of(bound.named.get(parameter.name), self.scope)
            # A script that is read when it is written may be run without that argument.
            if any(item in STAND_INS for item in given):
                self.assign(parameter.name, one_of([self.evaluate(parameter.default), *given], self.scope))
            elif given or parameter.default:
                self.assign(parameter.name, bound.named[parameter.name] if given else self.evaluate(parameter.default))
        self.variables["args"] = [*bound.rest, *(f"-{name}" for name in bound.strangers)]

    def _output(self, statements: list[Node]) -> Value:
        return single([value for value in map(self.evaluate, statements) if value is not None])

    def _each(self, compute: Callable[..., Value], *values: Value) -> Value:
        self.scope.collector.spend()
        if OneOf not in map(type, values):
            return compute(*values)
        return one_of(starmap(compute, variations(values)), self.scope)

    def evaluate(self, node: Node | None, piped: Value = None) -> Value:
        scope = self.scope
        scope.collector.spend()
        match node:
            case syntax.Text():
                if len(node.parts) == 1 and isinstance(text := node.parts[0], str):
                    return text
                return self._each(
                    self._concatenated, *(p if isinstance(p, str) else self.evaluate(p) for p in node.parts)
                )
            case syntax.Variable():
                return self.lookup(node.name)
            case syntax.Command():
                return self._command(node, piped)
            case syntax.Group():
                output = self._output(node.statements)
                return items_of(output, scope) if node.is_list else output
            case syntax.Array():
                return list(map(self.evaluate, node.items))
            case syntax.Table():
                return {text_of(self.evaluate(key), scope).lower(): self.evaluate(value) for key, value in node.entries}
            case syntax.TypeName():
                return Item("type", node.name)
            case syntax.Unary():
                return self._each(
                    lambda value: operators.unary(node.operator, value, scope), self.evaluate(node.operand)
                )
            case syntax.Operation():
                value = self.evaluate(node.first)
                for operator, operand in node.rest:
                    value = self._binary(operator, value, self.evaluate(operand))
                return value
            case syntax.Member():
                arguments = list(map(self.evaluate, node.arguments or ()))
                member = self._property if node.arguments is None else self._method
                return self._each(member, self.evaluate(node.subject), self.evaluate(node.name), *arguments)
            case syntax.Index():
                pair = self.evaluate(node.subject), self.evaluate(node.index)
                return self._each(lambda subject, key: dotnet.element_of(subject, key, scope), *pair)
        return node if isinstance(node, Block) else self._statement(node, piped)

    def _statement(self, node: Node | None, piped: Value) -> Value:
        match node:
            case syntax.Assignment():
                value = self.evaluate(node.value)
                if node.operator != "=":
                    value = self._binary(node.operator[:-1], self.evaluate(node.target), value)
                self._store(node.target, value)
            case syntax.Redirected():
                return self._redirected(node, self.evaluate(node.body, piped))
            case syntax.Pipeline():
                return self._pipeline(node)
            case syntax.Perhaps():
                with self.branch():
                    return self._output(node.statements)
            case syntax.Loop():
                return self._loop(node)
            case syntax.Function():
                self.functions.setdefault(node.name, {}).setdefault(node.source, node.body)
                self._surely_defined.update([] if self._branches or self.variables.parents else [node.name])
        return None

    def _concatenated(self, *parts: Value) -> str:
        texts = [text_of(part, self.scope) for part in parts]
        self.scope.collector.spend(sum(map(len, texts)))
        return "".join(texts)

    def _binary(self, operator: str, left: Value, right: Value) -> Value:
        return self._each(lambda *pair: operators.binary(operator, pair[0], pair[1], self.scope), left, right)

    def _property(self, subject: Value, name: Value) -> Value:
        return dotnet.property_of(subject, text_of(name, self.scope).lower(), self.places()[0])

    def _method(self, subject: Value, written: Value, *arguments: Value) -> Value:
        name = text_of(written, self.scope).lower()
        if name in ("invoke", "invokereturnasis"):
            return self.invoke(subject, arguments, None)
        if name in ("foreach", "where"):
            return self.invoke(f"{name}-object", arguments[:1], subject)
        # .NET keeps the folder that the process started in, whatever `Set-Location` has done since.
        if isinstance(subject, Item) and subject.kind == "type":
            return (
                []
                if "collections" in subject.text
                else dotnet.call_static(subject.text, name, [*arguments], self.scope)
            )
        return dotnet.call_method(subject, name, [*arguments], self.scope)

    def _store(self, target: Node, value: Value) -> None:
        match target:
            case syntax.Variable():
                self.assign(target.name, value)
            case syntax.Unary():
                self._store(target.operand, value)
            case syntax.Array():
                for n, item in enumerate(target.items):
                    self._store(item, dotnet.element_of(value, str(n), self.scope))
            case syntax.Member(subject, key) | syntax.Index(subject, key):
                name = text_of(self.evaluate(key), self.scope).lower()
                for holder in options_of(self.evaluate(subject)):
                    # As text, a table or a list cannot come to hold itself.
                    flat = value if isinstance(value, str | Block) else [*items_of(value, self.scope)]
                    flat = [text_of(item, self.scope) for item in flat] if isinstance(flat, list) else flat
                    if isinstance(holder, dict):
                        holder[name] = one_of([holder[name], flat], self.scope) if name in holder else flat
                    elif isinstance(holder, list):
                        holder.append(flat)

    def _redirected(self, node: syntax.Redirected, output: Value) -> Value:
        for operator, target in node.targets:
            takes_output = operator[0] in "1*>"
            content = text_of([output], self.scope, "\n") + "\n" if takes_output else None
            for path in items_of(self.evaluate(target), self.scope):
                for scope in self.places() if str(path).lower() != "nul" and operator != "<" else ():
                    scope.write(scope.expand_user(text_of(path, scope)), content, append=operator.endswith(">>"))
            output = None if takes_output else output
        return output

    def _pipeline(self, node: syntax.Pipeline) -> Value:
        commands, outer = self.scope.collector.effects.commands, self.scope.fed_by
        first = len(commands)
        value = self.evaluate(node.stages[0])
        for stage in node.stages[1:]:
            self.scope.fed_by = range(max(first, len(commands) - _PIPE_MEMORY), len(commands))
            value = self.evaluate(stage, value)
        self.scope.fed_by = outer
        return value

    def _loop(self, node: syntax.Loop) -> Value:
        outer = self.scope.loop
        items = items_of(self.evaluate(node.items), self.scope) or [self.scope.unknown(f"${node.variable}")]
        self.scope.loop = "endless" if node.endless else outer or "bounded"
        outputs = []
        with self.branch():
            for item in items:
                self.assign(node.variable, item)
                outputs.append(self._output(node.statements))
        self.scope.loop = outer
        return outputs

    def _command(self, node: syntax.Command, piped: Value) -> Value:
        name, *words = [
            self.evaluate(word.value if isinstance(word, syntax.Parameter) else word) for word in node.words
        ]
        outputs = []
        for chosen_name, *chosen in variations([name, *words]):
            arguments: list[Value | Named] = []
            for word, value in zip(node.words[1:], chosen, strict=True):
                if isinstance(word, syntax.Parameter):
                    arguments.append(Named(word.name, value, word.value is not None))
                elif isinstance(word, syntax.Variable) and word.splat:
                    arguments += splatted(value)
                else:
                    arguments.append(value)
            outputs.append(self.invoke(chosen_name, arguments, piped, node.dotted))
        return one_of(outputs, self.scope)

    def invoke(self, name: Value, arguments: Sequence[Value | Named], piped: Value, dotted: bool = False) -> Value:
        if isinstance(name, Block):
            if dotted:
                return self.run_block(name, arguments, piped)
            with self.own_variables():
                return self.run_block(name, arguments, piped)
        if isinstance(name, Item) and name.kind == "code":
            return self.invoke("invoke-expression", [name.text], None)
        written = text_of(name, self.scope)
        written = self.aliases.get(written.lower(), written)
        bodies = list(self.functions.get(written.lower(), {}).values())
        if any(id(body) in self._running for body in bodies):
            record_command([written], self.places()[0]).command.recursive = True
            return None
        outputs = [self.invoke(body, arguments, piped, dotted) for body in bodies]
        # A function in a branch that never runs must not hide the real command.
        if written and not (bodies and written.lower() in self._surely_defined):
            outputs += [run_command(written, arguments, piped, self, scope) for scope in self._places_for(written)]
        return one_of(outputs, self.scope)

    def _places_for(self, name: str) -> list[Scope]:
        """Changing the folder takes account of every place by itself."""
        places = self.places()
        return places[:1] if name.lower().endswith(("-location", "pushd", "popd", "cd")) else places


def splatted(value: Value) -> list[Value | Named]:
    if isinstance(value, dict):
        return [Named(name, entry, attached=True) for name, entry in value.items()]
    items = value if isinstance(value, list) else [value]
    return [
        Named(item[1:]) if isinstance(item, str) and item[1:].isalpha() and item[0] == "-" else item for item in items
    ]
