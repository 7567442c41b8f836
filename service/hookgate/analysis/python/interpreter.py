"""Follow Python statements without running them: both sides of a branch, each turn of a loop over known values."""

from collections.abc import Iterable, Iterator

from tree_sitter import Node

from hookgate.analysis.python import objects, searches
from hookgate.analysis.python.functions import Functions
from hookgate.analysis.python.relevance import words_in
from hookgate.analysis.python.syntax import parse
from hookgate.analysis.python.values import Frame, Ref, Value, one_of, options_of, text_of
from hookgate.analysis.unknowns import is_known

_ENDS_OR_WAITS = frozenset(["break", "return", "exit", "_exit", "raise", "wait", "waitpid", "communicate", "sleep"])
_SKIPPABLE = frozenset({"call", "string", "assert_statement", "raise_statement"})


class Interpreter(Functions):
    def run(self, source: bytes, triggers: set[str]) -> Value:
        """Follow a program, or a piece that it passes to `exec`. The result is the value of its last statement."""
        root = parse(source, self.scope.collector.deadline)
        if root.has_error:
            self.scope.opaque("syntax", "The Python code does not parse.", source[:200].decode(errors="replace"))
        outer, self.source = self.source, source
        self.live |= triggers
        self.triggers |= triggers
        try:
            return self._on_block(root)
        finally:
            self.source = outer

    def show(self, value: Value) -> None:
        self.output.append(text_of(value, self.scope))

    def _on_block(self, node: Node) -> Value:
        value, narrowing = None, self.narrowing
        for child in node.named_children:
            kind = child.type
            if kind != "comment":
                self.scope.collector.spend()
                value = None if kind in _SKIPPABLE and not self.is_live(child) else self._handlers[kind](self, child)
        self.narrowing = narrowing
        return value

    _on_expression_statement = _on_block

    def _on_print_statement(self, node: Node) -> Value:
        return self.call(Ref("print"), self._items(node), {})

    def _on_exec_statement(self, node: Node) -> Value:
        return self.call(Ref("exec"), self._items(node), {})

    # Names

    def _on_import_statement(self, node: Node) -> Value:
        module = self.spelling(node.child_by_field_name("module_name")).replace(" ", "")
        for child in node.children_by_field_name("name"):
            name = self.spelling(child.child_by_field_name("name") or child).replace(" ", "")
            alias = self.spelling(child.child_by_field_name("alias"))
            self._run_own_module(module or name)
            name = name if alias else name.partition(".")[0]
            self.bind(alias or name, objects.named(f"{module}.{name}" if module else name, self.scope))
        if node.children[-1].type == "wildcard_import":
            self._run_own_module(module)
            self.import_all(module)
        return None

    _on_import_from_statement = _on_import_statement

    def _run_own_module(self, module: str) -> None:
        """Importing a file that the agent has written runs it."""
        collector = self.scope.collector
        if collector.contents or collector.remembered:
            path = self.scope.resolve(f"{module.strip('.').replace('.', '/')}.py")
            if (path in collector.contents or path in collector.remembered) and path not in self.imported:
                self.imported.add(path)
                self.show(self.scope.run_script(path, "python"))

    def _on_global_statement(self, node: Node) -> Value:
        self.frame.outer_names.update(map(self.spelling, node.named_children))
        return None

    _on_nonlocal_statement = _on_global_statement

    def _on_delete_statement(self, node: Node) -> Value:
        for child in node.named_children:
            if child.type == "identifier":
                self.bind(self.spelling(child), objects.named(self.spelling(child), self.scope))
            else:
                self.evaluate(child)
        return None

    def _on_assignment(self, node: Node) -> Value:
        self.run_only(node.child_by_field_name("type"))
        targets = []
        right: Node | None = node
        while right and right.type == "assignment":
            targets.append(right.child_by_field_name("left"))
            right = right.child_by_field_name("right")
        if right:
            self.saw_search = False
            value = self.evaluate(right)
            for target in targets:
                if self.saw_search and target:
                    self.from_search.update(self.words(target))
                self.assign(target, value)
        return None

    def _on_augmented_assignment(self, node: Node) -> Value:
        symbol = self.spelling(node.child_by_field_name("operator"))[:-1]
        self.assign(
            node.child_by_field_name("left"), self.binary(symbol, self.field(node, "left"), self.field(node, "right"))
        )
        return None

    def _on_named_expression(self, node: Node) -> Value:
        value = self.field(node, "value")
        self.assign(node.child_by_field_name("name"), value)
        return value

    def _on_as_pattern(self, node: Node) -> Value:
        value = self.evaluate(node.named_child(0))
        self.assign(node.child_by_field_name("alias"), value)
        return value

    def assign(self, target: Node | None, value: Value) -> None:
        if target is None:
            return
        if target.type == "identifier":
            self.bind(self.spelling(target), value)
        elif target.type == "attribute":
            self.store_attribute(
                self.field(target, "object"), self.spelling(target.child_by_field_name("attribute")), value
            )
            self._revive(target)
        elif target.type == "subscript":
            key = self.field(target, "subscript")
            for container in options_of(self.field(target, "value")):
                if type(container) is Ref and container.name in objects.VARIABLES and isinstance(key, str):
                    self.bind(key, value)
                else:
                    objects.store_item(container, key, value, self.scope)
            self._revive(target)
        elif target.type in ("as_pattern_target", "parenthesized_expression"):
            self.assign(target.named_child(0) if target.named_child_count else None, value)
        else:
            for index, child in enumerate(target.named_children):
                rest = child.type.startswith("list_splat")
                self.assign(child, [value] if rest else self.each(self._item, value, index))

    def store_attribute(self, owners: Value, name: str, value: Value) -> None:
        for owner in options_of(owners):
            if type(owner) is Ref:
                fields = owner.fields = owner.fields or {}
                # Replacing `os.system` in a branch that never runs must not hide the real one.
                stays = name in fields or owner.name not in (objects.INSTANCE, objects.CLASS)
                fields[name] = (
                    one_of([objects.attribute(owner, name, self.scope), value], self.scope) if stays else value
                )

    def _revive(self, target: Node) -> None:
        """The variable that holds a changed object now matters, even if it did not before."""
        self.live.update(words_in(self.source[target.start_byte : target.end_byte])[:1])

    # Branches and loops

    def _on_if_statement(self, node: Node) -> Value:
        narrowing = self.narrowing
        self._test(node.child_by_field_name("condition"))
        consequence = node.child_by_field_name("consequence")
        if self.narrowing != narrowing and self._ends_turn(consequence):
            narrowing = searches.ANY_NAME
        self.begin_branch()
        self.evaluate(consequence)
        self.end_branch()
        for alternative in node.children_by_field_name("alternative"):
            self.narrowing = self.narrowing and searches.ANY_NAME
            self.evaluate(alternative)
        self.narrowing = narrowing
        return None

    def _ends_turn(self, block: Node | None) -> bool:
        return bool(block and block.named_child_count and block.named_children[-1].type == "continue_statement")

    def _test(self, condition: Node | None) -> None:
        """Evaluate a condition. If it looks at what a search found, only some of that gets past."""
        self.saw_search = False
        self.run_only(condition)
        if condition and (
            self.saw_search or (self.from_search and self.from_search.intersection(self.words(condition)))
        ):
            self.narrowing = searches.patterns_of(self.spelling(condition)) or self.narrowing

    def _on_else_clause(self, node: Node) -> Value:
        self.begin_branch()
        self._search(node)
        self.end_branch()
        return None

    _on_except_clause = _on_case_clause = _on_try_statement = _on_else_clause
    _on_elif_clause = _on_if_statement

    def _on_while_statement(self, node: Node) -> Value:
        condition, body = self.field(node, "condition"), node.child_by_field_name("body")
        endless = isinstance(condition, int) and condition and _ENDS_OR_WAITS.isdisjoint(self.words(node))
        self._loop(body, [None], endless=bool(endless))
        return self.field(node, "alternative")

    def _on_for_statement(self, node: Node) -> Value:
        body = node.child_by_field_name("body")
        self._loop(body, self._turns(node, body), endless=False)
        return self.field(node, "alternative")

    def _turns(self, loop: Node, body: Node | None) -> Iterator[None]:
        """Bind the loop's variable to each element in turn, or to all at once where that is cheaper and as good."""
        elements = objects.elements(self.field(loop, "right"), self.scope) or [Ref("item")]
        size = body.end_byte - body.start_byte if body else 0
        if len(elements) > 1 and not (body and self.could_matter(body) and self.afford(size * len(elements))):
            elements = [one_of(elements, self.scope)]
        for element in elements:
            self.assign(loop.child_by_field_name("left"), element)
            yield

    def _loop(self, body: Node | None, turns: Iterable[None], *, endless: bool) -> None:
        outer, effects = self.scope.loop, self.count_effects()
        self.scope.loop = "endless" if endless else outer or "bounded"
        self.begin_branch()
        count = len([self.evaluate(body) for _ in turns])
        rebound = self.end_branch()
        # Where one turn stands for many, the next would act on the text that this one has changed.
        changed = count == 1 and any(isinstance(before, str) and is_known(before) for before in rebound.values())
        if changed and body and self.count_effects() > effects and self.afford(body.end_byte - body.start_byte):
            self.begin_branch()
            self.evaluate(body)
            self.end_branch()
        self.scope.loop = outer

    def _on_list_comprehension(self, node: Node) -> Value:
        clauses = [child for child in node.named_children if child.type.endswith("_clause")]
        outer, self.frame = self.frame, Frame(self.frame)
        results = list(self._comprehend(node, clauses))
        self.frame = outer
        return results

    _on_set_comprehension = _on_generator_expression = _on_list_comprehension

    def _on_dictionary_comprehension(self, node: Node) -> Value:
        pairs = objects.elements(self._on_list_comprehension(node), self.scope)
        return {text_of(self._item(pair, 0), self.scope): self._item(pair, 1) for pair in pairs}

    def _comprehend(self, node: Node, clauses: list[Node]) -> Iterator[Value]:
        if not clauses:
            yield self.field(node, "body")
        elif clauses[0].type == "if_clause":
            narrowing = self.narrowing
            self._test(clauses[0].named_child(0) if clauses[0].named_child_count else None)
            yield from self._comprehend(node, clauses[1:])
            self.narrowing = narrowing
        else:
            for _ in self._turns(clauses[0], node):
                yield from self._comprehend(node, clauses[1:])

    def could_matter(self, body: Node) -> bool:
        """Whether the order of a loop's turns could matter: it acts, or builds text or a list."""
        text = self.source[body.start_byte : body.end_byte]
        return (
            body.type != "block" or b"+=" in text or self.is_live(body) or not is_known(text.decode(errors="replace"))
        )
