"""Records as OCSF 1.5 events: API Activity, with the Security Control profile on verdicts."""

from collections.abc import Iterable
from datetime import datetime
from itertools import compress
from operator import attrgetter
from typing import Any

import msgspec

from hookgate.audit.chain import Entry
from hookgate.audit.entries import success_of
from hookgate.audit.stories import outcome_of
from hookgate.model.record import NO_DIGEST

OCSF_VERSION = "1.5.0"
API_ACTIVITY = 6003
OTHER = 99
PRODUCT = {"name": "hookgate", "vendor_name": "hookgate"}
ACTIVITIES = {"pre": "Tool Call", "post": "Tool Result", "event": "Gate Event"}
CONTROL = {
    "allow": {"action_id": 1, "action": "Allowed", "disposition_id": 1, "disposition": "Allowed"},
    "ask": {"action_id": 2, "action": "Denied", "disposition_id": 14, "disposition": "Delayed"},
    "deny": {"action_id": 2, "action": "Denied", "disposition_id": 2, "disposition": "Blocked"},
}
SEVERITIES = {"": (1, "Informational"), "allow": (1, "Informational"), "ask": (2, "Low"), "deny": (3, "Medium")}
STATUSES = {None: 0, True: 1, False: 2}
UNMAPPED = (
    *("agent", "run", "cwd", "home", "decision", "rule", "findings", "approval", "approver", "answer", "outcome"),
    *("scripts", "summary", "truncated", "device", "chain", "seq", "hash"),
)


class _Line(Entry, kw_only=True, gc=False):
    """A record or a checkpoint, which belongs to no chain."""

    chain: str = ""
    seq: int = 0
    hash: str = ""


_decode = msgspec.json.Decoder(_Line).decode
_encoder = msgspec.json.Encoder()
_unmapped = attrgetter(*UNMAPPED)


def ocsf_line(line: bytes) -> bytes:
    return _encoder.encode(_event(_decode(line)))


def ocsf_lines(records: Iterable[Entry]) -> bytes:
    return _encoder.encode_lines(map(_event, records))


def _event(record: Entry) -> dict[str, Any]:
    unmapped = _unmapped(record)
    severity_id, severity = SEVERITIES[record.decision]
    metadata: dict[str, Any] = {
        "version": OCSF_VERSION,
        "product": PRODUCT,
        "uid": record.id,
        "tenant_uid": record.tenant,
        "original_time": record.time,
    }
    actor: dict[str, Any] = {"app_name": record.agent or record.host or "hookgate"}
    event: dict[str, Any] = {
        "category_uid": 6,
        "category_name": "Application Activity",
        "class_uid": API_ACTIVITY,
        "class_name": "API Activity",
        "activity_id": OTHER,
        "activity_name": ACTIVITIES[record.phase],
        "type_uid": API_ACTIVITY * 100 + OTHER,
        "time": int(datetime.fromisoformat(record.time).timestamp() * 1000),
        "severity_id": severity_id,
        "severity": severity,
        "message": record.reason or record.tool,
        "metadata": metadata,
        "actor": actor,
        "src_endpoint": {"name": record.token or "hookgate", "svc_name": record.host or "hookgate"},
        "api": {"operation": record.tool, "request": {"uid": record.call_id or record.id, "data": record.args}},
        "unmapped": dict(compress(zip(UNMAPPED, unmapped, strict=True), unmapped)),
    }
    if record.session:
        actor["session"] = {"uid": record.session}
    if record.initiator:
        actor["user"] = {"name": record.initiator}
    if record.run:
        metadata["correlation_uid"] = record.run
    if record.decision:
        metadata["profiles"] = ["security_control"]
        policy = {"name": record.rule or "hookgate", "version": record.policy}
        event.update(CONTROL[record.decision], policy=policy)
    if record.phase == "post":
        event["status_id"] = STATUSES[success_of(record.host, outcome_of(record))]
        if record.error:
            event["status_detail"] = record.error
    if record.outcome in ("ran", "failed"):
        event["unmapped"]["succeeded"] = record.succeeded
    if record.effects != NO_DIGEST:
        event["unmapped"]["effects"] = record.effects
    return event
