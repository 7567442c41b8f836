"""Which secrets a call holds in its own text, and where each one goes. The policy is told kinds, never values."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from msgspec.structs import replace

from hookgate.analysis import Analysis
from hookgate.catalogue import Catalogue
from hookgate.gate.parcels import Parcel, parcels, parcels_of_code, remembered_code
from hookgate.model.call import Call
from hookgate.model.effects import Effects
from hookgate.model.limits import check_deadline
from hookgate.model.patterns import lazy_regex
from hookgate.model.policy_input import Secret
from hookgate.redaction import Found, Redactor, is_credential, kinds_in
from hookgate.redaction.names import kind_of_name
from hookgate.redaction.suspects import suspicion

_NAME_BEFORE = lazy_regex(r"""([\w.-]+)\\?["']?\s?[=:\n]\s?\\?["']?$""")
_BETWEEN_WORDS = lazy_regex(r"(?<=[A-Za-z]{2})\+(?=[A-Za-z]{2})")
_LONGEST_NAME = 48

_plain_redactor: Callable[[], Redactor] = cache(partial(Redactor, b""))


def outgoing(
    call: Call, analysis: Analysis, found: Found | None, catalogues: Sequence[Catalogue], tainted: bool, deadline: float
) -> tuple[list[Secret], list[Secret]]:
    """`input.secrets` and `input.suspects`. `found` is what redaction found in the call, if it has read it."""
    if found is None:
        found = _plain_redactor().found_in([call.args, call.scripts])
    leaving = list(dict.fromkeys(parcels(call, analysis)))
    if not (found or leaving):
        return [], []
    unplaced = {value: kind for value, kind in found.items() if is_credential(value, kind)}
    remembered = [] if call.scripts else remembered_code(analysis)
    for text in (text for text in remembered if "REDACTED_" in text):
        held = kinds_in(text, {}, look_again=True)
        unplaced |= {value: kind for value, kind in held if any(kind in each.issuers for each in catalogues)}
    written = [Parcel("\n".join(texts), "file", path, "body") for path, texts in analysis.written.items() if unplaced]
    secrets: dict[Secret, None] = {}
    for parcel in leaving + written:
        check_deadline(deadline)
        for value, kind in kinds_in(parcel.text, found, look_again=parcel.sink != "file"):
            secrets[_described(kind, parcel, catalogues, _is_named(value, parcel.text))] = None
            unplaced.pop(value, None)
    in_code = list(parcels_of_code(call, analysis.effects, remembered)) if unplaced else []
    for value, kind in unplaced.items():
        check_deadline(deadline)
        possible = [_described(kind, parcel, catalogues) for parcel in in_code if _may_hold(parcel, value)]
        nowhere = _described(kind, Parcel("", "", "", ""), catalogues)
        secrets |= dict.fromkeys([secret for secret in possible if secret.own] or possible or [nowhere])
    secrets |= dict.fromkeys(_in_variables(analysis.effects, catalogues))
    if not tainted:
        return list(secrets), []
    # Any long program has some string that looks random, so only a service's token counts in a remembered one.
    return list(secrets), _suspects([*leaving, *parcels_of_code(call, analysis.effects, [])], deadline)


def _in_variables(effects: Effects, catalogues: Sequence[Catalogue]) -> Iterator[Secret]:
    for flow in effects.flows:
        names = [flow.origin] if flow.source == "environment" and not flow.picks else flow.picks
        for name in (name.removesuffix("=") for name in names if flow.sink == "network" and kind_of_name(name)):
            parcel = Parcel("", "network", flow.target, "login" if flow.credential else "", command=flow.command)
            for kind in (kind for catalogue in catalogues for kind in catalogue.kinds_in_variable(name)):
                yield replace(_described(kind, parcel, catalogues), variable=name)


def _may_hold(parcel: Parcel, value: bytes) -> bool:
    return value.decode(errors="replace").partition("\n")[0] in parcel.text


def _described(kind: str, parcel: Parcel, catalogues: Sequence[Catalogue] = (), is_named: bool = False) -> Secret:
    issuers = [issuer for catalogue in catalogues for issuer in catalogue.issuers.get(kind, ())]
    own = parcel.sink == "network" and any(issuer.serves(parcel.target) for issuer in issuers)
    return Secret(
        kind=kind,
        service=issuers[0].service if issuers else "",
        sink=parcel.sink,
        target=parcel.target,
        part=parcel.part,
        # Many services take their key in the address, or in a field of the body.
        login=parcel.part == "login" or (own and (is_named or parcel.part != "body")),
        own=own,
        network=parcel.network,
        command=parcel.command,
    )


def _is_named(value: bytes, text: str) -> bool:
    """It stands once, as the value of a field such as `token` or `client_secret`."""
    secret = value.decode(errors="replace")
    start = text.find(secret)
    is_once = start >= 0 and text.find(secret, start + len(secret)) < 0
    name = _NAME_BEFORE.search(text[max(0, start - _LONGEST_NAME) : start]) if is_once else None
    return bool(name and name[1].islower() and kind_of_name(name[1]))


def _suspects(leaving: list[Parcel], deadline: float) -> list[Secret]:
    suspects: dict[Secret, None] = {}
    suspected = cache(_suspected)
    for parcel in leaving:
        check_deadline(deadline)
        if kind := suspected(parcel.text, parcel.part):
            suspects[_described(kind, parcel)] = None
    return list(suspects)


def _suspected(text: str, part: str) -> str:
    if part != "address":
        return suspicion(text, is_name=not part, is_body=part == "body")
    place, _, query = text.partition("#")[0].partition("?")
    kinds = suspicion(place, is_name=True), suspicion(_BETWEEN_WORDS.sub(" ", query))
    return "random" if "random" in kinds else max(kinds)
