"""The functions and classes that the code defines, and calls of every kind."""

from typing import cast

from tree_sitter import Node

from hookgate.analysis.python import objects, operations
from hookgate.analysis.python.operations import PATH
from hookgate.analysis.python.registry import Interpreting
from hookgate.analysis.python.relevance import may_act
from hookgate.analysis.python.values import Bound, Frame, Function, OneOf, Ref, Value, carried, one_of
from hookgate.analysis.python.variables import Variables

_MAX_CALL_DEPTH = 12
_TEMPORARY_FIXTURES = frozenset({"tmp_path", "tmpdir"})


class Functions(Variables):
    def call(self, callee: Value, args: list[Value], keywords: dict[str, Value]) -> Value:
        self.scope.collector.spend(len(args))
        if type(callee) is Ref:
            if callee.name == objects.METHOD:
                return self._call_method(callee.text, args, keywords)
            if callee.name == objects.CLASS:
                instance = Ref(objects.INSTANCE, fields=dict(callee.fields or {}))
                self.call(objects.attribute(instance, "__init__", self.scope), args, keywords)
                return instance
            return objects.call_library(cast(Interpreting, self), callee, args, keywords)
        if type(callee) is Function:
            return self._call_function(callee, args, keywords)
        if type(callee) is Bound:
            return self.call(callee.callee, callee.args + args, callee.keywords | keywords)
        if type(callee) is OneOf:
            return one_of([self.call(option, args, keywords) for option in callee.options], self.scope)
        return Ref("value")

    def call_the_rest(self, *, even_idle: bool) -> None:
        """A function that nothing here calls may still be called: by a test runner, a framework or an importer."""
        for function in self.functions:
            self.source = function.source
            if not function.called and self.is_live(function.node) and (even_idle or may_act(function, self.triggers)):
                self._call_function(function, [], {})

    def _call_method(self, method: str, args: list[Value], keywords: dict[str, Value]) -> Value:
        subject, *rest = args
        scope = self.scope
        if isinstance(subject, list):
            return operations.list_method(subject, method, rest, scope)
        if isinstance(subject, dict):
            return operations.dict_method(subject, method, rest, keywords, scope)
        text = cast(str, subject)
        return self.each(lambda *chosen: operations.text_method(text, method, list(chosen), keywords, scope), *rest)

    def _call_function(self, function: Function, args: list[Value], keywords: dict[str, Value]) -> Value:
        node = function.node
        if function.running:
            return Ref("value", carried(args, self.scope))
        size = node.end_byte - node.start_byte
        if self.calls >= _MAX_CALL_DEPTH or (function.called and not self.afford(size, needed=function.has_acted)):
            if function.has_acted or not function.called or any(map(objects.is_library_function, args)):
                self.scope.give_up("The code makes too many calls to follow them all.")
            return Ref("value", carried(args, self.scope))
        outer = self.frame, self.source
        frame = self.frame = Frame(function.frame)
        self.source = function.source
        function.called = function.running = True
        self.calls += 1
        effects = self.count_effects()
        self._bind_parameters(node.child_by_field_name("parameters"), args, keywords)
        self.begin_branch()
        value = self.field(node, "body")
        self.end_branch()
        self.calls -= 1
        function.running = False
        function.has_acted |= self.count_effects() > effects
        self.frame, self.source = outer
        return value if node.type == "lambda" else one_of(frame.returned, self.scope)

    def count_effects(self) -> int:
        effects = self.scope.collector.effects
        return (
            len(effects.commands)
            + len(effects.files)
            + len(effects.network)
            + len(effects.opaque)
            + len(effects.actions)
            + self.fed_again
        )

    def _bind_parameters(self, parameters: Node | None, args: list[Value], keywords: dict[str, Value]) -> None:
        following = iter(args)
        for parameter in parameters.named_children if parameters else ():
            if parameter.type in ("comment", "keyword_separator", "positional_separator"):
                continue
            name = self.spelling(parameter.child_by_field_name("name") or parameter).partition(":")[0].strip()
            if name.startswith("*"):
                self.bind(name.lstrip("* "), dict(keywords) if name.startswith("**") else list(following))
                continue
            default = parameter.child_by_field_name("value")
            missing = Ref(PATH, f"/tmp/{name}") if name in _TEMPORARY_FIXTURES else Ref(f"argument.{name}")
            value = next(following, keywords.get(name, missing))
            self.bind(name, self.evaluate(default) if default and value is missing else value)

    def _on_lambda(self, node: Node) -> Value:
        parameters = node.child_by_field_name("parameters")
        if parameters and self.source.find(b"(", parameters.start_byte, parameters.end_byte) >= 0:
            self.run_only(parameters)  # Defaults and annotations run when the function is defined.
        self.run_only(node.child_by_field_name("return_type"))
        function = Function(node, self.source, self.frame)
        self.functions.append(function)
        return function

    def _on_function_definition(self, node: Node) -> Value:
        function = self._on_lambda(node)
        self.bind(self.spelling(node.child_by_field_name("name")), function)
        return None

    def _on_class_definition(self, node: Node) -> Value:
        fields: dict[str, Value] = {}
        superclasses = node.child_by_field_name("superclasses")
        for base in self._items(superclasses) if superclasses else ():
            fields |= base.fields or {} if type(base) is Ref else {}
        outer = self.frame
        self.frame = body = Frame(outer)
        self.field(node, "body")
        self.frame = outer
        for name, value in body.variables.items():
            if type(value) is Function:
                value.frame = outer  # A method does not see the names in its class.
            fields[name] = value
        self.scope.collector.spend(len(fields))
        self.bind(self.spelling(node.child_by_field_name("name")), Ref(objects.CLASS, fields=fields))
        return None

    def _on_decorated_definition(self, node: Node) -> Value:
        *decorators, definition = node.named_children
        for decorator in decorators:
            self.evaluate(decorator)
        self.evaluate(definition)
        name = self.spelling(definition.child_by_field_name("name"))
        function = self.frame.variables.get(name)
        if type(function) is Function and "@staticmethod" in map(self.spelling, decorators):
            function.frame = function.frame.parent or function.frame
            self.bind(name, Bound(function, []))
        elif type(function) is Function and "@classmethod" in map(self.spelling, decorators):
            self.bind(name, Bound(function, [Ref(objects.CLASS, fields=self.frame.variables)]))
        return None

    def _on_return_statement(self, node: Node) -> Value:
        self.frame.returned += self._items(node)
        return None

    def _on_yield(self, node: Node) -> Value:
        self.frame.returned.append(self._items(node))
        return None
