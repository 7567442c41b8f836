"""The index's tables, and the little that differs between SQLite and PostgreSQL."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import lru_cache
from itertools import chain
from typing import Any, ClassVar

from hookgate.audit.migrations import MIGRATIONS, SCHEMA_VERSION
from hookgate.model.errors import HookgateError, StoreError

LOCK_WAIT_SECONDS = 5
MAX_ROWS_PER_STATEMENT = 512
SCAN_ROWS = 10_000

Row = tuple[Any, ...]


class Connection(ABC):
    """Takes SQL with `?` for its parameters."""

    dialect: ClassVar[dict[str, str]]

    @abstractmethod
    def run(self, sql: str, parameters: Sequence[object] = ()) -> list[Row]: ...

    @abstractmethod
    def begin(self) -> None:
        """Start a transaction that no other writer runs beside."""

    @abstractmethod
    def begin_snapshot(self) -> None:
        """Start a transaction that only reads, sees one moment, and holds up no writer."""

    @abstractmethod
    def has_schema(self) -> bool: ...

    @abstractmethod
    def reclaim_space(self) -> None: ...

    @abstractmethod
    def close(self) -> None: ...

    def insert(self, table: str, rows: Sequence[Row], on_conflict: str = "") -> None:
        """Many rows to a statement, as each statement contends for the GIL. Few sizes, so that they stay prepared."""
        done = 0
        while left := len(rows) - done:
            count = min(1 << left.bit_length() - 1, MAX_ROWS_PER_STATEMENT)
            parameters = list(chain.from_iterable(rows[done : done + count]))
            self.run(_insertion(table, len(rows[0]), count, on_conflict), parameters)
            done += count

    @abstractmethod
    def scan(self, table: str) -> Iterator[list[Row]]:
        """Every row, some at a time. Use it inside a transaction."""

    def get(self, name: str) -> str:
        rows = self.run("SELECT value FROM audit_meta WHERE name = ?", (name,))
        return str(rows[0][0]) if rows else ""

    def put(self, name: str, value: str) -> None:
        self.insert("audit_meta", [(name, value)], "ON CONFLICT (name) DO UPDATE SET value = excluded.value")

    @contextmanager
    def transaction(self, *, snapshot: bool = False) -> Iterator[None]:
        (self.begin_snapshot if snapshot else self.begin)()
        try:
            yield
            self.run("COMMIT")
        except BaseException:
            with suppress(Exception):  # the failure may have ended the transaction already
                self.run("ROLLBACK")
            raise


class Database(ABC):
    """Lends connections to threads. It connects on first use, so a server starts while its database is down."""

    shared: ClassVar[bool]
    """Whether replicas on other machines use the same one."""

    def __init__(self) -> None:
        self._idle: list[Connection] = []

    @abstractmethod
    def require_in_place(self) -> None:
        """Raises StoreError if the index was removed from under its connections."""

    @abstractmethod
    def _connect(self) -> Connection: ...

    @abstractmethod
    def _errors(self) -> AbstractContextManager[None]:
        """Turns the driver's errors into StoreError."""

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        connection = None
        try:
            with self._errors():
                self.require_in_place()
                try:
                    connection = self._idle.pop()
                except IndexError:
                    connection = self._connect()
                    _migrate(connection)
                yield connection
        except BaseException as error:
            if connection:
                connection.close()
            if isinstance(error, StoreError):
                self.close()  # what broke one connection has usually broken the others
            raise
        self._idle.append(connection)

    def close(self) -> None:
        idle, self._idle = self._idle, []
        with suppress(IndexError):
            while True:
                idle.pop().close()


@lru_cache(maxsize=256)
def _insertion(table: str, columns: int, rows: int, on_conflict: str) -> str:
    values = ",".join([f"({','.join('?' * columns)})"] * rows)
    return f"INSERT INTO {table} VALUES {values} {on_conflict}"


def stored_version(connection: Connection) -> int:
    """0 for an empty database."""
    if not connection.has_schema():
        return 0
    version = connection.get("version")
    if not version.isdecimal() or not int(version):
        raise HookgateError(f"The audit index is damaged: its version is {version!r}. Restore a backup.")
    if int(version) > SCHEMA_VERSION:
        raise HookgateError(f"The audit index has format {version}, which needs a newer hookgate. Upgrade this one.")
    return int(version)


def _migrate(connection: Connection) -> None:
    if stored_version(connection) < SCHEMA_VERSION:
        with connection.transaction():
            for step in MIGRATIONS[stored_version(connection) :]:  # another process may have been first
                for statement in step.format_map(connection.dialect).split(";"):
                    connection.run(statement)
            connection.put("version", str(SCHEMA_VERSION))
