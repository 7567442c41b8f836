"""A call's story: who answered for it, and whether it ran. Later records tell that, and name the call by a link."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

import msgspec

from hookgate.audit.chain import Answer, Entry, Outcome
from hookgate.audit.database import Connection
from hookgate.audit.rows import ERA_RECORDS, key

ERAS = 16
"""A call waits for this many eras, about 250,000 records, so that hosts which send no results fill nothing up."""
HOST_USER = "the host's user"
ANSWERS: dict[str, Answer] = {"approval.grant": "granted", "approval.refuse": "refused"}

_encode = msgspec.json.Encoder(order="sorted").encode


class Story(NamedTuple):
    outcome: Outcome = ""
    answer: Answer = ""
    approver: str = ""


UNTOLD = Story()
NOT_RUN = Story("not-run")
_story = lru_cache(maxsize=64)(Story)  # Nearly all calls have one of a few.


def call_link(entry: Entry) -> int:
    """The same for a call and its result: the host's call id or, where it sends none, the tool and arguments."""
    return _link(entry.tenant, entry.session, entry.call_id or (entry.tool, entry.args))


def outcome_of(result: Entry) -> Outcome:
    return "failed" if result.error else "ran"


def answerer(event: Entry) -> str:
    """Who granted or refused. In 0.1.0, an e-mail address among the arguments was redacted."""
    return event.initiator or str(event.args.get("decided_by") or event.token)


def links_of(entry: Entry) -> tuple[int, ...]:
    """Those under which a call waits, or those that a later record may answer, the likelier first."""
    if entry.phase == "event":
        if entry.tool == "ask.answer":
            return (_link(entry.tenant, entry.args.get("record")),)
        return (_link(entry.tenant, entry.approval),) if entry.tool in ANSWERS else ()
    if entry.phase == "post":
        return (link := call_link(entry), ~link) if entry.call_id else (call_link(entry),)
    if entry.decision == "allow":
        return (call_link(entry),)
    link = call_link(entry)
    # It was stopped, and a retry is another call. Only a call id can show that the host ran it all the same.
    stopped = (~link,) if entry.call_id else ()
    if entry.decision != "ask":
        return stopped
    own = _verdict_link(entry, entry.device.record if entry.device else entry.id)
    if entry.approval:
        return own, *stopped, _link(entry.tenant, entry.approval)
    return link, _link(entry.tenant, entry.id), own


def _verdict_link(entry: Entry, record: object) -> int:
    return _link(call_link(entry), entry.tool, entry.args, record)


def _revised_links(entry: Entry) -> tuple[int, ...]:
    """Those under which an earlier `ask` or `allow` of this call waits, which facts replaced. None lifts a denial."""
    revised = entry.facts.get("revises")
    return (_verdict_link(entry, revised), call_link(entry)) if revised else ()


def _uses_grant(call: Entry) -> bool:
    return call.decision == "allow" and bool(call.approval)


class Stories:
    """Takes records in the log's order. The result does not depend on how they are batched, so it can be verified."""

    def __init__(self) -> None:
        self.told: dict[int, Story] = {}
        self.waiting: dict[int, list[int]] = {}

    def take(self, position: int, entry: Entry, links: Sequence[int]) -> None:
        if entry.phase == "pre":
            if revised := _revised_links(entry):
                self._revise(position, *revised)
            if _uses_grant(entry):
                self.waiting.pop(_link(entry.tenant, entry.approval), None)
            for link in links:
                self.waiting.setdefault(link, []).append(position)
            if entry.decision != "allow":
                self.told[position] = Story("not-run", "refused", key(entry.approver)) if entry.approver else NOT_RUN
            elif entry.approval:
                self.told[position] = Story("", "granted", key(entry.approver))
            return
        is_event, horizon = entry.phase == "event", _horizon(position)
        # A grant leaves its calls waiting until it is used, as it may be taken back.
        is_grant = is_event and ANSWERS.get(entry.tool) == "granted"
        for link in links:
            calls = self.waiting.get(link, []) if is_grant else self._pop(link, is_event)
            is_answered = False
            for call in calls:
                if call >= horizon:
                    self.told[call] = _continued(self.told.get(call, UNTOLD), entry, was_stopped=link != links[0])
                    is_answered = True
            if is_answered:
                return

    def _revise(self, position: int, asked: int, allowed: int) -> None:
        """It is the agent's word, so a call that was allowed still waits for a result, and may have run."""
        horizon = _horizon(position)
        if asks := [call for call in self._pop(asked, True) if call >= horizon]:
            self.told |= dict.fromkeys(asks, Story("not-run", "revised"))
        elif (calls := self.waiting.get(allowed)) and calls[-1] >= horizon:
            self.told.setdefault(calls[-1], Story("", "revised"))

    def _pop(self, link: int, every: bool) -> list[int]:
        calls = self.waiting.get(link, [])
        return self.waiting.pop(link, []) if every or len(calls) < 2 else [calls.pop()]

    def finished(self, position: int) -> Iterator[tuple[int, Story]]:
        """Hand over, and forget, the stories that no record from `position` on can change."""
        horizon = _horizon(position)
        self.waiting = {link: calls for link, calls in self.waiting.items() if calls[-1] >= horizon}
        for call in [call for call in self.told if call < horizon]:
            yield call, self.told.pop(call)


def tell(connection: Connection, first: int, entries: Sequence[Entry | None]) -> None:
    """Bring the stored stories up to date with the records from position `first` on."""
    linked = [(position, entry, links_of(entry)) for position, entry in enumerate(entries, first) if entry]
    offered: set[int] = set()
    sought: set[int] = set()
    for _, entry, links in linked:
        if entry.phase == "pre":
            offered.update(links)
            sought.update(_revised_links(entry))
            if _uses_grant(entry):
                sought.add(_link(entry.tenant, entry.approval))
        elif entry.phase == "post" and links[0] in offered:
            offered.remove(links[0])
        else:
            sought.update(links)
    stories = Stories()
    eras = range(_horizon(first) // ERA_RECORDS, first // ERA_RECORDS + 1)
    if sought:
        wanted = f"era IN ({','.join(map(str, eras))}) AND link IN ({','.join(map(str, sought))})"
        earlier = connection.run(
            "SELECT link, w.pos, outcome, answer, approver FROM audit_waiting w"
            f" LEFT JOIN audit_stories s ON s.pos = w.pos WHERE {wanted} ORDER BY w.pos"
        )
        for link, call, *story in earlier:
            stories.waiting.setdefault(link, []).append(call)
            if story[0] is not None:
                stories.told[call] = Story(*story)
        connection.run(f"DELETE FROM audit_waiting WHERE {wanted}")
    for position, entry, links in linked:
        stories.take(position, entry, links)
    connection.run("DELETE FROM audit_waiting WHERE era < ?", (eras.start,))
    connection.insert(
        "audit_waiting",
        [(call // ERA_RECORDS, link, call) for link, calls in stories.waiting.items() for call in calls],
    )
    connection.insert("audit_stories", [(call, *story) for call, story in stories.told.items() if call >= first])
    connection.insert(
        "audit_stories",
        [(call, *story) for call, story in stories.told.items() if call < first],
        "ON CONFLICT (pos) DO UPDATE SET outcome = excluded.outcome, answer = excluded.answer,"
        " approver = excluded.approver",
    )


def _continued(story: Story, entry: Entry, *, was_stopped: bool) -> Story:
    if entry.phase == "post":
        # A host that asks its own user tells us nothing of a yes, but that the call ran. The desktop runner does tell.
        if story == NOT_RUN and entry.host != "desktop" and not was_stopped:
            return Story(outcome_of(entry), "granted", key(entry.initiator or HOST_USER))
        return _story(outcome_of(entry), "" if story.answer == "revised" else story.answer, story.approver)
    if entry.tool in ANSWERS:
        return Story(story.outcome, ANSWERS[entry.tool], key(answerer(entry)))
    person = key(str(entry.args.get("person") or HOST_USER))
    if entry.args.get("granted"):
        return Story("" if story.outcome == "not-run" else story.outcome, "granted", person)
    return Story(story.outcome, "refused", person)


def _horizon(position: int) -> int:
    return max(0, position // ERA_RECORDS - ERAS + 1) * ERA_RECORDS


def _link(*parts: object) -> int:
    return int.from_bytes(blake2b(_encode(parts), digest_size=8).digest(), signed=True)
