"""The policy as one tenant meets it: the base, that tenant's layer, and the locks between them."""

from collections.abc import Callable, Iterator
from time import monotonic
from typing import Any, Protocol

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from hookgate.model.errors import PolicyError, Refusal
from hookgate.model.limits import check_deadline
from hookgate.model.verdict import Approvers, Check, EffectRef, Finding, Ruling, Severity
from hookgate.policy.environments import Environments
from hookgate.policy.exemptions import Exemptions
from hookgate.policy.patterns import PatternSet
from hookgate.policy.regex_rules import RegexRules
from hookgate.policy.spec import UNLOCKED, Layer, Mode, PolicySpec, RuleInfo
from hookgate.policy.subjects import Subjects
from hookgate.policy.team_catalogue import catalogue_of, families_of

SHADOW = "shadow"
SAVED = "saved"
# The rule of a shadow finding that says that the shadow rules themselves failed.
SHADOW_FAILURE = "hookgate.policy"
SHADOW_SECONDS = 0.25
UNREAD_RULE = "remote-code.unread"

STRENGTH = {"allow": 0, "warn": 1, "ask": 2, "deny": 3}

Ask = Callable[[dict[str, Any], float], Any]


class Engine(Protocol):
    def query(self, layer: Layer, entrypoint: str, lists_of: str) -> Ask:
        """One of a layer's queries, with the lists of the tenant `lists_of`, or with the base's for ""."""


class Query(Struct, frozen=True):
    ask: Ask
    rule: str = ""
    locked_only: bool = False


class Shared(Struct, frozen=True):
    """The base's patterns, compiled once for all tenants."""

    rules: RegexRules
    exemptions: Exemptions
    check_paths: list[PatternSet]

    @classmethod
    def of(cls, layer: Layer) -> "Shared":
        paths = [PatternSet("path", check.paths) for check in layer.checks]
        return cls(RegexRules(layer.rules), Exemptions(layer.exemptions), paths)


def shadow_deadline(deadline: float) -> float:
    """Shadow work gets part of the time that is left, so that it cannot make the real verdict late."""
    now = monotonic()
    return now + min(SHADOW_SECONDS, (deadline - now) / 2)


class View:
    def __init__(self, spec: PolicySpec, tenant: str, shared: Shared, engine: Engine) -> None:
        self._base = base = spec.base
        self._layer = layer = spec.tenants.get(tenant) or Layer()
        self.revision = f"{base.revision}+{layer.revision}" if layer.revision else base.revision
        self._locked = base.locks()
        self.entries = base.entries + layer.entries
        self.added = catalogue_of(base, layer)
        # A tenant's entry could pass a call off as a harmless one, so locked rules also see it read without them.
        self.added_for_locks = catalogue_of(base) if base.locked and families_of(layer) else None
        self.environments = Environments(base, layer)
        # A tenant's lists could hide a loss from a locked rule.
        self.lists = base.lists if base.locked else spec.lists_for(layer)
        self._shared, self._own = shared, Shared.of(layer)
        self._regex_rules = [part.rules for part, source in ((shared, base), (self._own, layer)) if source.rules]
        self._all_shadow = (layer.mode or base.mode) == SHADOW
        self._enforced: list[Query] = []
        if spec.version == 1:
            self._enforced.append(Query(_unread_code))
        self._shadowed: list[Query] = []
        lists_of = tenant if layer.lists else ""
        # A tenant's lists could loosen a locked rule, so that rule is also asked with the base's lists alone.
        ask_twice = bool(lists_of and base.locked)
        for entrypoint, isolated in base.entrypoints.items():
            may_be_locked = isolated in self._locked if isolated else bool(base.locked)
            rule = "" if isolated == UNLOCKED else isolated
            self._add(Query(engine.query(base, entrypoint, lists_of), rule), may_be_locked and not ask_twice)
            if ask_twice and may_be_locked:
                self._add(Query(engine.query(base, entrypoint, ""), rule, locked_only=True), True)
        for entrypoint, rule in layer.entrypoints.items():
            self._add(Query(engine.query(layer, entrypoint, lists_of), rule), False)

    def _add(self, query: Query, may_be_locked: bool) -> None:
        if query.rule:
            mode = self._mode(query.rule, query.rule in self._locked)
        else:
            mode = "shadow" if self._all_shadow and not may_be_locked else "enforce"
        if mode != "off":
            (self._shadowed if mode == SHADOW else self._enforced).append(query)

    def evaluate(self, input: dict[str, Any], deadline: float) -> Ruling:
        found: list[Finding] = []
        taints: list[Finding] = []
        for rules in self._regex_rules:
            found += rules.findings(input, deadline)
        for query in self._enforced:
            answer = query.ask(input, deadline)
            if answer != []:
                self._take(answer, query, input, found, taints)
        ruling = self._settle(found, taints, input, deadline) if found or taints else Ruling()
        return self._with_shadow(ruling, input, deadline) if self._shadowed else ruling

    def with_locked_findings(self, ruling: Ruling, other: Ruling) -> Ruling:
        """`other` is of another reading of the same call, whose effects have other indexes."""
        known = {(one.rule, one.decision) for one in ruling.findings if not one.lifted_by}
        missed = [
            replace(one, effect=None)
            for one in other.findings
            if one.rule in self._locked and not one.lifted_by and (one.rule, one.decision) not in known
        ]
        return ruling_of(ruling.findings + missed, ruling.taints + other.taints)

    def _with_shadow(self, ruling: Ruling, input: dict[str, Any], deadline: float) -> Ruling:
        deadline = shadow_deadline(deadline)
        for query in self._shadowed:
            found: list[Finding] = []
            taints: list[Finding] = []
            try:
                self._take(query.ask(input, deadline), query, input, found, taints)
                more = self._settle(found, taints, input, deadline)
            except Refusal as error:
                ruling.findings.append(shadow_failure(query.rule, error))
            else:
                # Each finding follows the setting of its own id, whichever query it came from.
                ruling = ruling_of(ruling.findings + more.findings, ruling.taints + more.taints)
        return ruling

    def _take(
        self, answer: Any, query: Query, input: dict[str, Any], found: list[Finding], taints: list[Finding]
    ) -> None:
        if not isinstance(answer, list):
            raise PolicyError("The policy's findings are undefined, or are not a set. Check that all of it is loaded.")
        for item in answer:
            finding, is_taint = _finding(item, input)
            if is_taint:
                taints.append(finding)
            elif not query.locked_only or finding.rule in self._locked:
                found.append(finding)

    def _settle(self, found: list[Finding], taints: list[Finding], input: dict[str, Any], deadline: float) -> Ruling:
        subjects = Subjects(input)
        locked = self._locked
        findings: list[Finding] = []
        for finding in found:
            check_deadline(deadline)
            findings += self._apply(finding, finding.rule in locked, input["tenant"], subjects)
        # Any lock covers every taint, also one whose id is not declared.
        kept = [one for taint in taints for one in self._apply(taint, bool(locked), input["tenant"], subjects)]
        return ruling_of(findings, [taint.reason for taint in kept if not taint.lifted_by])

    def _apply(self, finding: Finding, locked: bool, tenant: str, subjects: Subjects) -> Iterator[Finding]:
        mode = self._mode(finding.rule, locked)
        if mode == "off":
            return
        if mode in ("warn", "ask", "deny"):
            finding = replace(finding, decision=mode)
        exemption = self._shared.exemptions.lifting(finding, tenant, subjects)
        if exemption is None and not locked:
            exemption = self._own.exemptions.lifting(finding, tenant, subjects)
        if exemption is not None:
            yield replace(finding, lifted_by=f"exception:{exemption.id}")
        elif _is_undoable_ask(finding) and (self._base.allow_saved or (self._layer.allow_saved and not locked)):
            yield replace(finding, lifted_by=SAVED)
        elif mode == SHADOW or (self._all_shadow and not locked):
            yield replace(finding, lifted_by=SHADOW)
        else:
            yield finding

    def _mode(self, rule: str, locked: bool) -> Mode:
        setting = self._layer.settings.get(rule)
        if setting is None or (locked and setting.mode != "deny"):
            setting = self._base.settings.get(rule)
        mode = setting.mode if setting else "enforce"
        return "shadow" if mode == "enforce" and self._all_shadow and not locked else mode

    def approvers(self, rule: str) -> list[Approvers]:
        """A layer adds to the base's, so that no tenant can let its people approve their own agents."""
        return [one.approvers for one in self._base.approvers + self._layer.approvers if one.rule == rule]

    def rules(self) -> list[RuleInfo]:
        locked = self._locked
        declared = self._base.declared + self._layer.declared
        return [replace(one, mode=self._mode(one.id, one.id in locked), locked=one.id in locked) for one in declared]

    def checks(self, written_paths: list[str]) -> list[Check]:
        # A failed check denies the agent's next call, which shadow mode must not.
        if self._all_shadow:
            return []
        pairs = zip(
            self._base.checks + self._layer.checks, self._shared.check_paths + self._own.check_paths, strict=True
        )
        return [
            Check(check.id, path, [path if word == "{path}" else word for word in check.command], check.timeout)
            for check, patterns in pairs
            for path in written_paths
            if patterns.matching(path)
        ]


def _unread_code(input: dict[str, Any], deadline: float) -> list[dict[str, Any]]:
    """The pack in a bundle of format 1 has no rule for code that analysis gave up reading, and would let it run."""
    return [
        {"decision": "ask", "rule": UNREAD_RULE, "reason": one["reason"], "effect": {"kind": "opaque", "index": index}}
        for index, one in enumerate(input["opaque"])
        if one["kind"] == "unread"
    ]


def shadow_failure(rule: str, error: Refusal) -> Finding:
    return Finding("deny", rule or SHADOW_FAILURE, f"Failed in shadow mode: {error}", lifted_by=SHADOW)


def _finding(item: Any, input: dict[str, Any]) -> tuple[Finding, bool]:
    """One element of the policy's answer, and whether it is a taint."""
    if not isinstance(item, dict) or item.get("decision") not in ("deny", "ask", "warn", "taint"):
        raise PolicyError("The policy gave a finding with no decision. Add to deny, ask or warn, not to findings.")
    is_taint = item["decision"] == "taint"
    decision: Severity = "warn" if is_taint else item["decision"]
    rule, reason, undoable = str(item.get("rule")), str(item.get("reason")), item.get("undoable") is True
    return Finding(decision, rule, reason, _effect(item, input), undoable=undoable), is_taint


def _is_undoable_ask(finding: Finding) -> bool:
    return finding.undoable and finding.decision == "ask"


def _effect(item: dict[str, Any], input: dict[str, Any]) -> EffectRef | None:
    """A finding that names no real effect is about the whole call."""
    try:
        effect = msgspec.convert(item.get("effect"), EffectRef)
    except msgspec.ValidationError:
        return None
    return effect if 0 <= effect.index < len(input[effect.kind]) else None


def ruling_of(findings: list[Finding], taints: list[str]) -> Ruling:
    """Enforced findings come first, the strongest at the head."""
    kept = sorted(dict.fromkeys(findings), key=lambda one: (bool(one.lifted_by), -STRENGTH[one.decision]))
    secrets = list(dict.fromkeys(taints))
    if kept and not kept[0].lifted_by and kept[0].decision != "warn":
        return Ruling(kept[0].decision, kept[0].rule, kept[0].reason, kept, secrets)
    return Ruling(findings=kept, taints=secrets)
