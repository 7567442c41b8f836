"""All the computing that one call needs: judge it, then redact what will be kept. No I/O, so it can run anywhere."""

import contextlib
import zlib
from collections.abc import Iterable
from time import monotonic
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from hookgate.analysis import Analysis, analyse
from hookgate.analysis.disk import NOTHING_EARLIER
from hookgate.analysis.places import lasting_choices
from hookgate.catalogue import builtin
from hookgate.gate.approval_request import approval_request, asks_of
from hookgate.gate.assess import Judgement, judge, placed
from hookgate.gate.decision import CallDecision, RedactedCall, record_of
from hookgate.gate.digest import digest_of
from hookgate.gate.gravity import led_by_gravest
from hookgate.gate.redacted_wording import in_redacted_words
from hookgate.gate.scrubber import Scrubber
from hookgate.gate.summary import summarise
from hookgate.gate.time_budget import TimeBudget
from hookgate.gate.verdicts import OWN_RULE, as_refusal
from hookgate.model.call import Call, Caller
from hookgate.model.errors import BadEvent, DeadlineExceeded, PolicyError, Refusal, TooDeep, TooLarge, Unreachable
from hookgate.model.facts import EarlierWrites, Facts, Questions
from hookgate.model.memo import Memo
from hookgate.model.policy_input import SessionFacts
from hookgate.model.record import Record, RecordPhase
from hookgate.model.verdict import Check, Finding, Ruling
from hookgate.policy.policy import Policy
from hookgate.policy.view import STRENGTH
from hookgate.redaction import Found, Redactor
from hookgate.state.approvals import Request
from hookgate.state.sessions import MemoryEntry, Scripts

MAX_LABEL_LENGTH = 1024
MAX_SUMMARY_LINE = 300
MAX_RECORDED_FINDINGS = 50
MAX_AUTHORS = 16
WARM_UP_SECONDS = 5
WARM_UP_CALLS = (("bash", "git status && curl -s https://example.com"), ("python", "open('a', 'w')"))


class Job(Struct, frozen=True):
    """A call, and all that its verdict depends on beside the policy."""

    call: Call
    caller: Caller
    session: SessionFacts
    scripts: dict[str, tuple[bytes, ...]] = {}
    earlier: EarlierWrites = NOTHING_EARLIER
    has_workspace: bool = False


class Assessment(Struct, frozen=True):
    """The policy's decision on a call, and what follows from it. Every text is redacted."""

    call: RedactedCall
    decided: CallDecision
    # What the session learns if the call runs.
    to_remember: list[MemoryEntry] = []
    # For an `ask` that needs an approval.
    request: Request | None = None
    checks: list[Check] = []
    # What the shim reported with this event, and what the model must be told of it.
    reports: list[Record] = []
    notice: str = ""
    # Not redacted: they go back to the machine that the call came from, and are kept nowhere.
    questions: Questions | None = None


class Assessor:
    """Assesses calls under one policy."""

    def __init__(self, policy: Policy, key: bytes) -> None:
        self.policy = policy
        self.key = key
        self.redactor = Redactor(key, policy.redaction_patterns, policy.password_flags)
        self.has_checks = any(layer.checks for layer in (policy.spec.base, *policy.spec.tenants.values()))
        self._labels = Memo(self._label, 4096)
        self._paths = Memo(self.redactor.text, 4096)

    def assess(self, job: Job, deadline: float | TimeBudget, *, may_retry: bool = False) -> Assessment:
        """A call that cannot be judged is denied. With `may_retry`, a missed deadline is raised instead."""
        scrubber = Scrubber(self.redactor)
        kept = self._redacted(job.call, job.call.phase, scrubber)
        try:
            assessment = self._judged(job, kept, deadline, scrubber)
        except Exception as error:
            if may_retry and isinstance(error, DeadlineExceeded):
                raise
            # Without the shim's reports: after a failure it sends them again.
            return Assessment(kept, self.refused(kept, job.caller, as_refusal(error), scrubber))
        if job.call.offline_denials or job.call.check_results:
            return self._with_reports(assessment, job.call, job.caller, scrubber)
        return assessment

    def warm_up(self, calls: Iterable[tuple[str, str]] = WARM_UP_CALLS) -> None:
        """Load what is loaded on first use, so that no real call waits for that."""
        for language, code in calls:
            call = Call("code_execution", {"language": language, "code": code})
            if self.policy.remote:  # its OPA server may never answer
                analyse(placed(call))
            else:
                self.assess(Job(call, Caller(), SessionFacts()), monotonic() + WARM_UP_SECONDS)

    def outline(self, call: Call) -> RedactedCall:
        """What is kept of a call that was not assessed. Cheap whatever the call's size."""
        scrubber = Scrubber(self.redactor)
        bare = self._redacted(
            Call(call.tool, {}, call.host, call.phase, call.session, call.call_id, call.cwd, call.home),
            call.phase,
            scrubber,
        )
        args, was_redacted = scrubber.beginnings(call.args)
        return replace(bare, args=args, redacted=was_redacted, truncated=True)

    def refused(
        self, call: RedactedCall, caller: Caller, refusal: Refusal, scrubber: Scrubber | None = None
    ) -> CallDecision:
        reason = (scrubber or Scrubber(self.redactor)).short(str(refusal))
        revision = self.policy.revision_for(caller.tenant)
        return CallDecision(revision, "deny" if call.phase == "pre" else "", OWN_RULE + refusal.cause, reason)

    def memory_entries(self, call: Call, judgement: Judgement, scrubber: Scrubber) -> list[MemoryEntry]:
        analysis = judgement.analysis
        # Secrets first: a host that this same call contacts must not count as one used before.
        entries = []
        for name in judgement.ruling.taints:
            entries.append(MemoryEntry("secret", scrubber.short(name, MAX_LABEL_LENGTH)))
        for path, effects in analysis.written_scripts.items():
            entries.append(MemoryEntry("script", self.redactor.text(path), scrubber.as_json(effects)))
        # An edit to a script that does nothing shows all that it adds, so that script's text is not needed.
        acting = {name.partition("#")[0] for name in analysis.written_scripts} if analysis.written_scripts else ()
        for path, text in analysis.written_texts.items():
            if path in acting or path in analysis.disk.earlier.texts:
                packed = zlib.compress(scrubber.whole(text).encode())
                entries.append(MemoryEntry("text", self.redactor.text(path), packed))
        for path, target in analysis.disk.made_links:
            entries.append(MemoryEntry("link", self.redactor.text(path), self.redactor.text(target).encode()))
        for key, name in lasting_choices(analysis.effects) if call.phase == "pre" else ():
            entries.append(MemoryEntry("place", key, scrubber.short(name, MAX_LABEL_LENGTH).encode()))
        # A trusted host loosens the session, so it takes a call that the policy allowed outright. Reading a page is
        # not enough: that page may be the one that asks for the secret.
        if analysis.effects.network and call.phase == "pre" and judgement.ruling.decision == "allow":
            logins = {flow.target for flow in analysis.effects.flows if flow.credential}
            hosts = {each.host: None for each in analysis.effects.network if each.sends or each.host in logins}
            entries += [MemoryEntry("host", scrubber.short(host, MAX_LABEL_LENGTH)) for host in hosts if host]
        return entries

    def label(self, text: str) -> str:
        """A short name, such as a session's, as records and the state know it."""
        return self._labels[text]

    def _label(self, text: str) -> str:
        if len(text) <= MAX_LABEL_LENGTH:
            return self.redactor.text(text)
        return f"[{len(text)} characters, {self.redactor.fingerprint(text.encode(errors='replace'))}]"

    def _redacted(self, call: Call, phase: RecordPhase, scrubber: Scrubber) -> RedactedCall:
        labels = self._labels
        scrubber.expect((builtin().tool(call.tool), self.policy.view_for("").added.tool(call.tool)))
        args = scrubber.excerpt(call.args)
        scripts = scrubber.excerpt(call.scripts)
        is_hinted = call.mcp.server and phase == "pre"
        return RedactedCall(
            phase=phase,
            host=labels[call.host],
            session=labels[call.session],
            call_id=call.call_id and self._label(call.call_id),
            tool=labels[call.tool],
            args=args.value,
            cwd=labels[call.cwd],
            home=labels[call.home],
            error=call.error and scrubber.short(call.error),
            scripts=scripts.value,
            workspace=labels[call.workspace] if call.workspace not in ("", call.cwd) else "",
            facts=scrubber.excerpt(_recorded_facts(call)).value if call.facts or call.links or is_hinted else {},
            saved=scrubber.whole(msgspec.to_builtins(call.facts.saved)) if call.facts and call.facts.saved else {},
            redacted=args.redacted or scripts.redacted,
            truncated=args.truncated or scripts.truncated,
        )

    def _judged(self, job: Job, kept: RedactedCall, deadline: float | TimeBudget, scrubber: Scrubber) -> Assessment:
        call, caller = job.call, job.caller
        remembered = Scripts(job.scripts, self._paths.__getitem__) if job.scripts else {}
        # `real` decides. `worded` is the same judgement in words that hold no secret, and is the one to keep.
        real = worded = judge(call, self.policy, caller, deadline, job.session, remembered, scrubber.found, job.earlier)
        revision = self.policy.revision_for(caller.tenant)
        if real.questions and real.questions.asked:
            return Assessment(kept, CallDecision(revision, "deny"), questions=real.questions)
        if kept.redacted and _may_keep_a_secret(kept, real, scrubber.found):
            redacted = replace(call, args=scrubber.whole(call.args), scripts=scrubber.whole(call.scripts))
            with contextlib.suppress(BadEvent, PolicyError, TooDeep, TooLarge):  # the scrubber still sees every text
                again = judge(redacted, self.policy, caller, deadline, job.session, remembered, {}, job.earlier)
                worded = in_redacted_words(real, again, remembered)
        ruling, effects = worded.ruling, worded.analysis.effects
        if kept.truncated:
            lines = summarise(effects, ruling.findings)
            kept = replace(kept, summary=[scrubber.short(line, MAX_SUMMARY_LINE) for line in lines])
        to_remember = self.memory_entries(call, worded, scrubber) if call.session and ruling.decision != "deny" else []
        asks = asks_of(worded, self.policy.view_for(caller.tenant), scrubber) if ruling.decision == "ask" else []
        # The person at the host's prompt is the agent's own user.
        restricted = next((ask for ask in asks if ask.approvers), None) if asks else None
        is_asked_by_host = call.interactive and not restricted
        if call.phase == "pre" and asks and is_asked_by_host:
            # The person may say no. If the call runs, its post event comes before the model has seen anything.
            to_remember = [entry for entry in to_remember if entry.kind != "secret"]
        if call.workspace and not job.has_workspace and self.label(call.workspace) == call.workspace:
            to_remember.append(MemoryEntry("workspace", call.workspace))
        if ruling.opa_revision:
            revision += f"+opa:{self.label(ruling.opa_revision)}"

        if call.phase == "post":
            written = [file.path for file in real.analysis.effects.files if file.op == "write"] + call.changed
            checks = self.policy.checks_for(caller.tenant, written) if written else []
            return Assessment(kept, CallDecision(revision), to_remember, checks=checks)
        kept = replace(kept, effects=digest_of(real, scrubber))
        decided = _decision_of(led_by_gravest(ruling, effects), revision, scrubber)
        if decided.decision == "deny" and _runs_a_rewritten_script(real.analysis):
            advice = "A script is judged by every text that it has had, so save a corrected one under a new name."
            decided = replace(decided, reason=f"{decided.reason} {advice}")
        request = None
        if restricted and not caller.initiator.strip():
            unnamed = (
                "It needs another person, but this agent's token names nobody. Ask an admin for one with --initiator."
            )
            decided = decided.denied(restricted.rule, f"{restricted.reason} {unnamed}")
        elif asks and not is_asked_by_host:
            request = approval_request(self.key, call, caller, kept, asks, real, worded, scrubber)
        return Assessment(kept, decided, to_remember, request, questions=real.questions)

    def _with_reports(self, assessment: Assessment, call: Call, caller: Caller, scrubber: Scrubber) -> Assessment:
        reports = []
        for denial in call.offline_denials:
            denied = Call(denial.tool, denial.args, call.host, session=denial.session or call.session)
            kept = self._redacted(denied, "pre", scrubber)
            refusal = Unreachable(f"The shim denied this at {denial.time}: {denial.reason}")
            reports.append(record_of(caller, kept, self.refused(kept, caller, refusal, scrubber)))
        for result in call.check_results:
            reported = Call("check.result", msgspec.to_builtins(result), call.host, session=call.session)
            undecided = CallDecision(self.policy.revision_for(caller.tenant))
            reports.append(record_of(caller, self._redacted(reported, "event", scrubber), undecided))
        notice = "\n".join(
            scrubber.short(f"Check {result.check} failed on {result.path}: {result.output}")
            for result in call.check_results
            if not result.passed
        )
        return replace(assessment, reports=reports, notice=notice)


def _may_keep_a_secret(kept: RedactedCall, real: Judgement, found: Found) -> bool:
    """Words of the judgement are kept, and may hold a secret in pieces that redaction would not know again."""
    analysis = real.analysis
    is_remembered = analysis.written_scripts or analysis.written_texts.keys() & analysis.disk.earlier.texts
    if not (kept.truncated or real.ruling.findings or is_remembered):
        return False
    if set(found.values()) != {"email"} or len(found) > MAX_AUTHORS:
        return True
    # Many a script names its author in a comment, which is no reason to read it twice.
    effects = msgspec.json.encode([analysis.effects, analysis.written_scripts])
    return any(address in effects for address in found)


def _runs_a_rewritten_script(analysis: Analysis) -> bool:
    texts = analysis.disk.earlier.texts
    return any(file.op == "execute" and len(texts.get(file.path, ())) > 1 for file in analysis.effects.files)


def _recorded_facts(call: Call) -> dict[str, Any]:
    facts: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(replace(call.facts or Facts(), saved=None)))
    mcp = {name: value for name, value in msgspec.structs.asdict(call.mcp).items() if value}
    return facts | {name: value for name, value in (("links", call.links), ("mcp", mcp)) if value}


def _decision_of(ruling: Ruling, revision: str, scrubber: Scrubber) -> CallDecision:
    if not ruling.findings:
        return CallDecision(revision, ruling.decision)
    findings = [
        replace(finding, rule=scrubber.short(finding.rule), reason=scrubber.short(finding.reason))
        for finding in _most_telling(ruling.findings)
    ]
    return CallDecision(revision, ruling.decision, scrubber.short(ruling.rule), scrubber.short(ruling.reason), findings)


def _most_telling(findings: list[Finding]) -> list[Finding]:
    """Enforced and strong ones first, and one of each rule before a second of any, so the limit hides no rule."""
    ranked = sorted(findings, key=lambda each: (bool(each.lifted_by), -STRENGTH[each.decision]))
    firsts: dict[tuple[str, str], Finding] = {}
    for finding in ranked:
        firsts.setdefault((finding.rule, finding.lifted_by), finding)
    return list(dict.fromkeys([*firsts.values(), *ranked]))[:MAX_RECORDED_FINDINGS]
