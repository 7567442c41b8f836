"""Proof that a store or an export holds exactly the records that were written.

1. The checkpoint is signed by a trusted key, or by one that took over from it.
2. From the checkpoint's start, each record follows the one before it in its chain.
3. The walk ends at the checkpoint's end: the same heads, in the same order.
4. On its way it met the end of each checkpoint that was kept elsewhere, in the same order too.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import msgspec
from msgspec import Struct

from hookgate.audit import rows
from hookgate.audit.backfill import described
from hookgate.audit.chain import EMPTY, Entry, Head, decode_entry, extend_order, follows
from hookgate.audit.checkpoint import Checkpoint, Mark, read_checkpoint
from hookgate.audit.database import Connection, Database, Row
from hookgate.audit.entries import supplement
from hookgate.audit.indexer import stored_checkpoint
from hookgate.audit.losses import Loss
from hookgate.audit.sums import Sums
from hookgate.audit.terms import term_rows
from hookgate.model.errors import Conflict, HookgateError
from hookgate.model.record import RECORD_VERSION

MAX_PROBLEMS = 20
MAX_KEPT_KINDS = 5000
# The records that are decoded at once. So few stay in the processor's cache.
SLICE_RECORDS = 64
ATTEMPTS = 5


class Trust(Struct, frozen=True, forbid_unknown_fields=True):
    """What the verifier knows from elsewhere than the log itself."""

    keys: list[str] = []
    checkpoints: list[Checkpoint] = []


class Verification(Struct, kw_only=True):
    ok: bool
    records: int = 0
    chains: int = 0
    pruned: int = 0
    """Records that retention has removed."""
    signed_at: str = ""
    key: str = ""
    problems: list[str] = []
    """The first breaks found, in the log's order."""

    def for_one_tenant(self) -> "Verification":
        problems = [] if self.ok else ["The log has a break. A token for all tenants is told where."]
        return Verification(ok=self.ok, signed_at=self.signed_at, key=self.key, problems=problems)


class Walk:
    """Follows the chains from a mark, a line at a time."""

    def __init__(self, start: Mark, kept: Sequence[Checkpoint] = (), passed: Sequence[Loss] = ()) -> None:
        """The losses in `passed` are not reported: they cannot be mended, and must not stop retention for good."""
        self._passed = {(loss.chain, loss.first - 1, loss.last + 1) for loss in passed}
        self.heads = dict(start.heads)
        self.order = start.order
        self.records = 0
        self.problems: list[str] = []
        self._kept: dict[int, list[Checkpoint]] = {}
        for checkpoint in kept:
            self._kept.setdefault(checkpoint.end.records - start.records, []).append(checkpoint)
        self._compare_with_kept()

    def step(self, line: bytes, unit: str, number: int) -> Entry | None:
        self.records += 1
        try:
            entry = decode_entry(line)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            self.report(f"{unit} {number} is not a sealed record: {error}")
            return None
        head = self.heads.get(entry.chain, EMPTY)
        if entry.seq != head.seq + 1 or not follows(line, head.hash):
            if (entry.chain, head.seq, entry.seq) not in self._passed:
                self.report(f"{unit} {number}, record {entry.id}: {_explain(entry, head)}")
        elif entry.version > RECORD_VERSION:
            raise HookgateError("These records were written by a newer hookgate. Upgrade this one.")
        if entry.seq > head.seq:
            self.heads[entry.chain] = Head(entry.seq, entry.hash)
        self.order = extend_order(self.order, entry.hash)
        if self.records in self._kept:
            self._compare_with_kept()
        return entry

    def report(self, problem: str) -> None:
        if len(self.problems) < MAX_PROBLEMS:
            self.problems.append(problem)

    def require(self, checkpoint: Checkpoint) -> None:
        for name, head in checkpoint.end.heads.items():
            reached = self.heads.get(name, EMPTY)
            if reached.seq < head.seq:
                what = "is cut off" if reached.seq else "is missing"
                self.report(
                    f"Writer {name} {what}: the checkpoint of {checkpoint.time} covers {head.seq} of its records, "
                    f"and the log ends at {reached.seq}."
                )

    def _compare_with_kept(self) -> None:
        """The order covers every record so far. Heads alone would miss a whole writer that was slipped in."""
        for kept in self._kept.get(self.records, ()):
            if kept.end.order != self.order and not self.problems:
                self.report(f"The first {kept.end.records} records were rewritten since the checkpoint of {kept.time}.")


def verify_export(lines: Iterable[bytes], trust: Trust) -> Verification:
    """With no trusted key this shows only that the file is consistent with the key that it names."""
    numbered = text_lines(lines)
    _, first = next(numbered, (0, b""))
    checkpoint = read_checkpoint(first)
    if checkpoint is None or checkpoint.line() != first:
        problem = (
            "The file does not start with an unaltered checkpoint. Only a JSON Lines export with no filter, "
            "made from the store or by a token for all tenants, can be verified."
        )
        return Verification(ok=False, problems=[problem])
    walk = _begin(checkpoint, trust)
    for number, line in numbered:
        walk.step(line, "Line", number)
    return _conclude(walk, checkpoint, trust.checkpoints)


def verify_index(database: Database, trust: Trust) -> Verification:
    for _ in range(ATTEMPTS):
        with database.connection() as connection, connection.transaction(snapshot=True):
            checkpoint, strays = _survey(connection)
            sums, last_described = Sums(connection), described(connection, checkpoint or Checkpoint())
        if checkpoint is None:
            empty = not strays and not trust.checkpoints
            return Verification(ok=empty, problems=[] if empty else ["The store has no checkpoint."])
        walk = _begin(checkpoint, trust)
        if strays:
            walk.report("The store holds records outside those that its checkpoint covers: they were inserted.")
        _walk_index(database, checkpoint, walk, sums, last_described)
        result = _conclude(walk, checkpoint, trust.checkpoints)
        if result.ok:  # a record that is missing or altered throws the sums off too
            result.problems = list(sums.problems())
            result.ok = not result.problems
        with database.connection() as connection:
            latest = stored_checkpoint(connection)
        if result.ok or latest is None or latest.start == checkpoint.start:
            return result
    raise Conflict("Retention kept removing records while they were being verified. Try again.")


def text_lines(lines: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """Numbered lines, without what an editor may have added: a BOM, CRs and empty lines."""
    lines = iter(lines)
    first = next(lines, b"")
    if first.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise HookgateError("The file is in UTF-16, as PowerShell's `>` writes it. Save it as UTF-8.")
    for number, line in enumerate(chain([first.removeprefix(b"\xef\xbb\xbf")], lines), 1):
        if line := line.strip():
            yield number, line


def _begin(checkpoint: Checkpoint, trust: Trust) -> Walk:
    walk = Walk(checkpoint.start, trust.checkpoints)
    if not checkpoint.is_genuine():
        walk.report("The checkpoint's signature is not valid: it was altered.")
    elif trust.keys and not checkpoint.descends_from(trust.keys):
        walk.report(f"The checkpoint is signed by {checkpoint.key}, which is not the trusted key or its successor.")
    for other in trust.checkpoints:
        if not other.is_genuine():
            walk.report(f"The signature of the kept checkpoint of {other.time} is not valid.")
        elif not (checkpoint.descends_from([other.key]) or other.descends_from([checkpoint.key])):
            walk.report(f"The kept checkpoint of {other.time} and this log are signed by unrelated keys.")
    return walk


def _conclude(walk: Walk, checkpoint: Checkpoint, kept: Sequence[Checkpoint]) -> Verification:
    for required in (checkpoint, *kept):
        walk.require(required)
    for name, head in walk.heads.items():
        signed = checkpoint.end.heads.get(name, EMPTY)
        if head.seq > signed.seq:
            walk.report(f"The records of writer {name} after seq {signed.seq} were inserted: nobody signed them.")
        elif head.seq == signed.seq and head != signed:
            walk.report(f"The records of writer {name} were rewritten: they do not end in the signed hash.")
    if not walk.problems and walk.order != checkpoint.end.order:
        walk.report("Records of different writers were reordered.")
    return Verification(
        ok=not walk.problems,
        records=walk.records,
        chains=len(walk.heads),
        pruned=checkpoint.start.records,
        signed_at=checkpoint.time,
        key=checkpoint.key,
        problems=walk.problems,
    )


def _explain(entry: Entry, head: Head) -> str:
    if entry.seq > head.seq + 1:
        return f"seq {head.seq + 1} to {entry.seq - 1} of writer {entry.chain} were removed or moved from before it."
    if entry.seq <= head.seq:
        return f"it was inserted or moved: it has seq {entry.seq}, and writer {entry.chain} had reached {head.seq}."
    return "it was edited: its hash does not match its content and the record before it."


def _survey(connection: Connection) -> tuple[Checkpoint | None, bool]:
    """The checkpoint, and whether any row lies outside it."""
    bounds = [f"(SELECT {end}(pos) FROM audit_{table})" for table in ("lines", "records") for end in ("min", "max")]
    (positions,) = connection.run(f"SELECT {', '.join(bounds)}")
    checkpoint = stored_checkpoint(connection)
    covered = range(checkpoint.start.records + 1, checkpoint.end.records + 1) if checkpoint else range(0)
    return checkpoint, any(position is not None and position not in covered for position in positions)


def _walk_index(database: Database, checkpoint: Checkpoint, walk: Walk, sums: Sums, last_described: int) -> None:
    """Also checks the columns that queries filter on, since a change there would hide a record as well."""
    with database.connection() as connection:
        misfiled = f"SELECT pos FROM audit_terms WHERE block <> pos / {rows.BLOCK_RECORDS} LIMIT 1"
        for (position,) in connection.run(misfiled):
            walk.report(f"Position {position}: the index of its effects was edited.")
    index, first, last = _Index(), checkpoint.start.records + 1, checkpoint.end.records
    for block in range(first // rows.BLOCK_RECORDS, last // rows.BLOCK_RECORDS + 1):
        bounds = (max(first, block * rows.BLOCK_RECORDS), min(last, (block + 1) * rows.BLOCK_RECORDS - 1))
        with database.connection() as connection:
            lines = connection.run("SELECT * FROM audit_lines WHERE pos BETWEEN ? AND ? ORDER BY pos", bounds)
            index.load(connection, block, bounds)
            terms = connection.run(
                "SELECT * FROM audit_terms WHERE block = ? AND pos BETWEEN ? AND ?",
                (block, bounds[0], min(bounds[1], last_described)),
            )
            expected: list[Row] = []
            for start in range(0, len(lines), SLICE_RECORDS):
                entries = _walk_lines(walk, lines[start : start + SLICE_RECORDS], index)
                if not walk.problems:
                    supplement(connection, entries)
                    positions = range(min(entries), min(max(entries), last_described) + 1)
                    told = list(map(entries.get, positions))
                    sums.tell(positions.start, told)
                    expected += term_rows(positions.start, told)
        if not walk.problems:
            sums.tally([index.rows[position] for position, _ in lines], index.kinds)
            if edited := set(terms).symmetric_difference(expected):
                walk.report(f"Position {min(row[2] for row in edited)}: the index of its effects was edited.")


def _walk_lines(walk: Walk, lines: list[Row], index: "_Index") -> dict[int, Entry]:
    entries = {}
    for position, line in lines:
        known = len(walk.problems)
        entry = walk.step(line.encode() if isinstance(line, str) else line, "Position", position)
        if entry and known == len(walk.problems) and not index.finds(position, entry):
            walk.report(f"Position {position}, record {entry.id}: its index was edited, so queries may miss it.")
        elif entry:
            entries[position] = entry
    return entries


class _Index:
    """The stored rows through which queries reach the records of one block."""

    def __init__(self) -> None:
        self.rows: dict[int, Row] = {}
        self.kinds: dict[int, Row] = {}
        """Those whose fields match their id. Each ends in its first and its last position."""
        self._period = range(0)

    def load(self, connection: Connection, block: int, bounds: tuple[int, int]) -> None:
        found = connection.run("SELECT * FROM audit_records WHERE pos BETWEEN ? AND ?", bounds)
        self.rows = {row[0]: row for row in found}
        if len(self.kinds) > MAX_KEPT_KINDS:
            self.kinds.clear()
        if wanted := ",".join(str(int(kind)) for kind in {row[2] for row in found}.difference(self.kinds)):
            kinds = connection.run(f"SELECT * FROM audit_kinds WHERE kind IN ({wanted})")
            self.kinds |= {row[0]: row for row in kinds if rows.kind_id(row[1:-2]) == row[0]}
        times = connection.run("SELECT earliest, latest FROM audit_blocks WHERE block = ?", (block,))
        self._period = range(times[0][0], times[0][1] + 1) if times else range(0)

    def finds(self, position: int, entry: Entry) -> bool:
        try:
            row = rows.record_row(position, entry)
            kind = self.kinds[row[2]]
            return row == self.rows[position] and kind[-2] <= position <= kind[-1] and row[1] in self._period
        except (KeyError, TypeError, ValueError):
            return False
