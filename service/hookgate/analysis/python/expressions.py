"""Work out what is known of an expression, recording the effects of the calls in it."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar
from unicodedata import normalize

from tree_sitter import Node

from hookgate.analysis.python import objects, operations
from hookgate.analysis.python.syntax import unescape
from hookgate.analysis.python.values import OneOf, Ref, Value, carried, combinations, one_of, options_of, text_of
from hookgate.analysis.scope import Scope

_CONSTANTS: dict[str, Value] = {"true": True, "false": False, "none": None}


class Expressions(ABC):
    """A method named `_on_TYPE` handles the nodes of that type. Any other node is only searched for calls."""

    _handlers: ClassVar[dict[str, Callable[[Any, Node], Value]]]
    scope: Scope
    source: bytes

    def __init_subclass__(cls) -> None:
        handlers = {name[4:]: getattr(cls, name) for name in dir(cls) if name.startswith("_on_")}
        cls._handlers = defaultdict(lambda: cls._search, handlers)

    @abstractmethod
    def lookup(self, name: str) -> Value: ...

    @abstractmethod
    def call(self, callee: Value, args: list[Value], keywords: dict[str, Value]) -> Value: ...

    def evaluate(self, node: Node | None) -> Value:
        return None if node is None else self._handlers[node.type](self, node)

    def field(self, node: Node, name: str) -> Value:
        child = node.child_by_field_name(name)
        return None if child is None else self._handlers[child.type](self, child)

    def _search(self, node: Node) -> Value:
        for child in node.named_children:
            self._handlers[child.type](self, child)
        return Ref("value")

    def spelling(self, node: Node | None) -> str:
        text = "" if node is None else self.source[node.start_byte : node.end_byte].decode("utf-8", "replace")
        return text if text.isascii() else normalize("NFKC", text)

    def each(self, operation: Callable[..., Value], *values: Value) -> Value:
        """Apply `operation` to every option of the values."""
        if OneOf not in map(type, values):
            return operation(*values)
        self.scope.collector.spend()
        return one_of([operation(*chosen) for chosen in combinations(values)], self.scope)

    def _on_identifier(self, node: Node) -> Value:
        return self.lookup(self.spelling(node))

    def _on_true(self, node: Node) -> Value:
        return _CONSTANTS[node.type]

    _on_false = _on_none = _on_true

    def _on_integer(self, node: Node) -> Value:
        try:
            return int(self.spelling(node)[:24], 0)
        except ValueError:
            return Ref("number")

    def _on_string(self, node: Node) -> Value:
        start, *children = node.children
        source = self.source
        prefix = source[start.start_byte : start.end_byte].decode("utf-8", "replace").lower()
        parts: list[Value] = []
        for child in children:
            kind = child.type
            if kind == "string_content":
                text = source[child.start_byte : child.end_byte].decode("utf-8", "replace")
                text = text.replace("{{", "{").replace("}}", "}") if "f" in prefix else text
                parts.append(unescape(text) if "\\" in text and "r" not in prefix else text)
            elif kind != "string_end":
                parts.append(self._handlers[kind](self, child))
        return self._concatenate(parts)

    def _on_interpolation(self, node: Node) -> Value:
        values = [*map(self.evaluate, node.named_children)]
        return values[0] if values else None

    def _on_concatenated_string(self, node: Node) -> Value:
        return self._concatenate(self._items(node))

    def _concatenate(self, parts: list[Value]) -> Value:
        return parts[0] if len(parts) == 1 and type(parts[0]) is str else self.each(self._joined, *parts)

    def _joined(self, *parts: Value) -> Value:
        return operations.joined(
            [part if type(part) is str else text_of(part, self.scope) for part in parts], self.scope
        )

    def _items(self, node: Node) -> list[Value]:
        items: list[Value] = []
        for child in node.named_children:
            kind = child.type
            if kind in ("list_splat", "parenthesized_list_splat"):
                items += objects.elements(self._on_await(child), self.scope)
                self.scope.collector.spend(len(items))
            elif kind != "comment":
                items.append(self._handlers[kind](self, child))
        return items

    def _on_list(self, node: Node) -> Value:
        self.scope.collector.spend()
        return self._items(node)

    _on_tuple = _on_set = _on_expression_list = _on_list

    def _on_dictionary(self, node: Node) -> Value:
        entries: dict[str, Value] = {}
        self.scope.collector.spend()
        for child in node.named_children:
            if child.type == "pair":
                key = text_of(self.field(child, "key"), self.scope)
                entries[key] = self.field(child, "value")
            elif child.type != "comment":
                entries |= operations.as_entries(self._on_await(child), self.scope)
        return entries

    def _on_pair(self, node: Node) -> Value:
        return [self.field(node, "key"), self.field(node, "value")]

    def _on_await(self, node: Node) -> Value:
        items = self._items(node)
        return items[-1] if items else None

    _on_parenthesized_expression = _on_await

    def _on_conditional_expression(self, node: Node) -> Value:
        return one_of(self._items(node)[::2], self.scope)

    def _on_boolean_operator(self, node: Node) -> Value:
        left, right = self.field(node, "left"), self.field(node, "right")
        return (
            right if self.spelling(node.child_by_field_name("operator")) == "and" else one_of([left, right], self.scope)
        )

    def _on_unary_operator(self, node: Node) -> Value:
        value = self.field(node, "argument")
        return -value if isinstance(value, int) and self.source[node.start_byte] == ord("-") else Ref("number")

    def _on_binary_operator(self, node: Node) -> Value:
        chain = []  # A long sum nests to the left, deeper than recursion could follow.
        left: Node | None = node
        while left and left.type == "binary_operator":
            chain.append(left)
            left = left.child_by_field_name("left")
        value = self.evaluate(left)
        for link in reversed(chain):
            value = self.binary(self.spelling(link.child_by_field_name("operator")), value, self.field(link, "right"))
        return value

    def binary(self, symbol: str, left: Value, right: Value) -> Value:
        return self.each(partial(operations.binary, self.scope, symbol), left, right)

    def _on_attribute(self, node: Node) -> Value:
        name = self.spelling(node.child_by_field_name("attribute"))
        return objects.attribute(self.field(node, "object"), name, self.scope)

    def _on_subscript(self, node: Node) -> Value:
        container = self.field(node, "value")
        first, *others = node.children_by_field_name("subscript") or [node.children[-1]]
        for other in others:
            self.evaluate(other)
        if first.type != "slice":
            return self.each(self._item, container, self.evaluate(first))
        bounds: list[Value] = [None]
        for child in first.children:
            if child.type == ":":
                bounds.append(None)
            else:
                bounds[-1] = self.evaluate(child)
        return self.each(lambda option: operations.slice_of(option, bounds, self.scope), container)

    def _item(self, container: Value, key: Value) -> Value:
        if type(container) is Ref and container.name in objects.VARIABLES and isinstance(key, str):
            return self.lookup(key)
        return objects.item(container, key, self.scope)

    def _on_call(self, node: Node) -> Value:
        callee, arguments = self.field(node, "function"), node.child_by_field_name("arguments")
        if arguments is None or arguments.type != "argument_list":
            return self.call(callee, [self.evaluate(arguments)], {})
        args: list[Value] = []
        keywords: dict[str, Value] = {}
        for child in arguments.named_children:
            kind = child.type
            if kind == "keyword_argument":
                keywords[self.spelling(child.child_by_field_name("name"))] = self.field(child, "value")
            elif kind == "list_splat":
                args += objects.elements(self._on_await(child), self.scope)
            elif kind == "dictionary_splat":
                for option in options_of(self._on_await(child)):
                    keywords |= option if isinstance(option, dict) else {"**": carried([option], self.scope)}
            elif kind != "comment":
                args.append(self._handlers[kind](self, child))
        return self.call(callee, args, keywords)
