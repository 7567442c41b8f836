"""The audit log: a journal that verdicts wait for, an SQL index behind it, and the proof that both are whole."""

from hookgate.audit.chain import Entry
from hookgate.audit.log import AuditLog
from hookgate.audit.query import AuditQuery, Count, Page
from hookgate.audit.settings import AuditSettings
from hookgate.audit.status import AuditStatus

__all__ = ["AuditLog", "AuditQuery", "AuditSettings", "AuditStatus", "Count", "Entry", "Page"]
