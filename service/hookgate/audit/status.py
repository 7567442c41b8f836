"""How the log is doing, for health checks, metrics and the console."""

from msgspec import Struct


class AuditStatus(Struct, kw_only=True):
    """As this process last saw things. Each error is empty while all is well."""

    backlog: int
    """Records that this process has written and that are not yet indexed."""
    records: int
    size: int
    """About how many bytes the index holds."""
    free_bytes: int | None
    free_share: float | None
    """Of the disk or of Redis's `maxmemory`, from 0 to 1. None where no bound is known."""
    forward_lag: int
    """Indexed records that the SIEM has not yet taken."""
    journal_error: str
    index_error: str
    forward_error: str
    retention_error: str
