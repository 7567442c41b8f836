"""The redacted digest of a call's effects, which its record keeps for auditors to search by."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import starmap
from operator import itemgetter
from time import monotonic
from typing import Any

from hookgate.analysis import analyse
from hookgate.gate.assess import Judgement, judge
from hookgate.gate.scrubber import Scrubber
from hookgate.hosts.urls import is_loopback_host
from hookgate.model.call import Call
from hookgate.model.record import NO_DIGEST, Digest, Record, RecordedAction
from hookgate.model.verdict import EffectRef, Finding
from hookgate.policy.live import LivePolicy
from hookgate.policy.policy import Policy
from hookgate.policy.settings import PolicySettings
from hookgate.redaction import Redactor
from hookgate.redaction.names import kind_of_name

MAX_LISTED = 200
MAX_CHARS = 300
SHORTEST_PIECE = 8
OLDER_RECORD_SECONDS = 10
# Which files and commands hold secrets is the policy's to say.
SENDS_SECRET_RULE = "exfiltration.secret"
SENDS_PRIVATE_RULE = "exfiltration.private-data"
SENDS_AFTER_TAINT_RULE = "taint.new-host"

_ACT = itemgetter("verb", "service", "kind", "name", "environment")


def digest_of(judgement: Judgement, scrubber: Scrubber, *, partial: bool = False) -> Digest:
    document = judgement.input
    files, network, actions = document["files"], document["network"], document["actions"]
    if not (files or network or actions or document["secrets"] or partial):
        return NO_DIGEST
    # What changes comes first, so that no padding with reads can push it out.
    if len(files) > MAX_LISTED:
        files = sorted(files, key=lambda file: file["op"] in ("read", "list", "use"))
    if len(actions) > MAX_LISTED:
        actions = sorted(actions, key=lambda action: (action["verb"] == "read", action["environment"] != "production"))
    paths = list({file["path"]: None for file in files if file["path"]})
    hosts = list({each["host"]: None for each in network if each["host"] and not each["listens"]}) if network else []
    acts = list(dict.fromkeys(map(_ACT, actions))) if actions else []
    if len(paths) > MAX_LISTED or len(hosts) > MAX_LISTED or len(acts) > MAX_LISTED:
        paths, hosts, acts, partial = paths[:MAX_LISTED], hosts[:MAX_LISTED], acts[:MAX_LISTED], True
    if scrubber.found:
        hosts = [_without_pieces(host, scrubber.found) for host in hosts]
        if pieces := _hidden_pieces([*paths, *(act[3] for act in acts)], document, scrubber):
            paths = [_without(pieces, path) for path in paths]
            acts = [(*act[:3], _without(pieces, act[3]), act[4]) for act in acts]
    # One pass over all the text nearly always finds nothing.
    text = "\n".join([*paths, *hosts, *[part for act in acts for part in act[1:]]] if acts else paths + hosts)
    if scrubber.short(text, MAX_CHARS) is not text:
        paths, hosts = ([scrubber.short(each, MAX_CHARS) for each in texts] for texts in (paths, hosts))
        acts = [tuple(scrubber.short(part, MAX_CHARS) for part in act) for act in acts]
    findings = judgement.ruling.findings
    may_send = document["secrets"] or document["flows"] or findings
    sent = list(dict.fromkeys(_secrets_sent(document, findings))) if may_send else []
    return Digest(hosts, paths, list(starmap(RecordedAction, acts)), sent, partial)


def digest_of_older(key: bytes, record: Record) -> Digest:
    """As far as the record's text allows: it is redacted, may be cut, and lacks its session's memory."""
    scripts = {path: body for path, body in record.scripts.items() if isinstance(body, str)}
    call = Call(record.tool, record.args, record.host, cwd=record.cwd, home=record.home, scripts=scripts)
    policy = _builtin_policy()
    try:
        judgement = judge(call, policy, deadline=monotonic() + OLDER_RECORD_SECONDS)
    except Exception:  # one record that cannot be read must not hold up those after it
        return Digest(partial=True)
    return digest_of(judgement, Scrubber(_redactor(key)), partial=record.truncated)


def _secrets_sent(document: dict[str, Any], findings: list[Finding]) -> Iterator[str]:
    """A login has not left unless it is another service's, and nor has what stays on this machine."""
    for secret in document["secrets"]:
        is_at_home = secret["login"] and (secret["own"] or not secret["service"])
        if secret["sink"] in ("network", "tool") and not (is_at_home or is_loopback_host(secret["target"])):
            yield secret["kind"]
    named = {(finding.rule, finding.effect) for finding in findings}
    for index, flow in enumerate(document["flows"]):
        if flow["sink"] != "network":
            continue
        is_variable = flow["source"] == "environment"
        kinds = list(filter(None, map(kind_of_name, _settings(flow))))
        if (SENDS_SECRET_RULE, EffectRef("flows", index)) in named:
            yield "environment" if is_variable else "secret_file" if flow["source"] == "file" else "stored_secret"
        elif (SENDS_PRIVATE_RULE, EffectRef("flows", index)) in named:
            yield from kinds or ["credential" if is_variable else "private_data"]
        elif kinds and not (flow["credential"] or is_loopback_host(flow["target"])):
            yield from kinds
    if any(finding.rule == SENDS_AFTER_TAINT_RULE for finding in findings):
        yield "suspected"


def _settings(flow: dict[str, Any]) -> list[str]:
    if flow["picks"]:
        return [pick.removesuffix("=") for pick in flow["picks"]]
    return [flow["origin"]] if flow["source"] == "environment" else []


def _hidden_pieces(names: list[str], document: dict[str, Any], scrubber: Scrubber) -> list[str]:
    """What these hold of a secret that the record hides. Taken for a name, it has lost the place that gave it away."""
    secrets = [secret.decode(errors="replace") for secret in scrubber.found]
    all_names, all_secrets = "\n".join(names), "\n".join(secrets)
    parts = dict.fromkeys(part for name in names for part in name.split("/") if len(part) >= SHORTEST_PIECE)
    pieces = [secret for secret in secrets if secret in all_names] + [part for part in parts if part in all_secrets]
    # What the record shows anyway must stay searchable, or calling a path a password would hide it.
    shown = repr(scrubber.whole([document["args"], document["cwd"], document["home"]])) if pieces else ""
    return [piece for piece in pieces if piece not in shown]


def _without(pieces: list[str], name: str) -> str:
    for piece in pieces:
        name = name.replace(piece, "redacted")
    return name


def _without_pieces(host: str, secrets: Iterable[bytes]) -> str:
    """A host is in lower case and ends at a slash, so redaction would not know a secret in it again."""
    lowered = [secret.decode(errors="replace").lower() for secret in secrets if len(secret) >= SHORTEST_PIECE]
    return ".".join(
        "redacted" if len(part) >= SHORTEST_PIECE and any(part in each or each in part for each in lowered) else part
        for part in host.split(".")
    )


_redactor = cache(Redactor)


@cache
def _builtin_policy() -> Policy:
    return LivePolicy(PolicySettings(), analyse).current
