"""The words under which a call is found by what it did, in lower case.

Paths and hosts end in a slash and start with their widest part, so that one range of terms holds all that lies below.
"""

import posixpath
from collections.abc import Sequence
from functools import lru_cache, partial

from hookgate.audit.chain import Entry
from hookgate.audit.database import Row
from hookgate.audit.rows import BLOCK_RECORDS, key

USED_EXCEPTION = "lifted:exception"
LOOKS = ("read", "reveal")
"""The verbs that change nothing."""


def term(name: str, value: str) -> str:
    return key(f"{name}:{value.lower()}")


def host_term(host: str) -> str:
    return term("host", "/".join(reversed(host.strip(".").split("."))) + "/")


def path_term(path: str) -> str:
    return term("path", path.rstrip("/") + "/")


def as_recorded(path: str) -> str:
    """A path that a person typed, in the form that effects have."""
    return posixpath.normpath(path.replace("\\", "/"))


def term_rows(first: int, entries: Sequence[Entry | None]) -> list[Row]:
    return [
        (position // BLOCK_RECORDS, each, position)
        for position, entry in enumerate(entries, first)
        if entry and entry.phase == "pre"
        for each in _terms(entry)
    ]


def _terms(entry: Entry) -> set[str]:
    effects, terms = entry.effects, set()
    for path in effects.paths:
        terms.add(path_term(path))
        terms.update(map(_name_term, filter(None, path.removeprefix(entry.cwd + "/").split("/"))))
    for host in effects.hosts:
        terms.add(host_term(host))
    for action in effects.actions:
        terms.update(_action_terms(action.verb, action.environment))
    for kind in effects.secrets:
        terms.update((term("secret", kind), term("secret", "any")))
    if entry.decision != "allow":
        terms.add(term("decision", entry.decision))
    if entry.rule:
        terms.add(term("finding", entry.rule))
    for finding in entry.findings:
        terms.add(term("finding", finding.rule))
        if finding.lifted_by.startswith("exception"):
            terms.add(USED_EXCEPTION)
    return terms


_name_term = lru_cache(maxsize=1024)(partial(term, "name"))


@lru_cache(maxsize=256)
def _action_terms(verb: str, environment: str) -> list[str]:
    terms = [term("action", verb)]
    if environment:
        terms += (term("environment", environment), term("action", f"{verb} in {environment}"))
        if verb not in LOOKS:
            terms.append(term("changes", environment))
    return terms
