"""Secrets and personal data that their own spelling gives away."""

import binascii
import re
from itertools import pairwise, permutations

import re2

from hookgate.redaction.detector import Detector, Match, Secret

# A token may follow an escaped newline or a percent-encoded separator, where there is no word boundary.
_START = r"(?:\b|_|\\[nrt]|%[0-9A-F]{2})"

MIXED = "|".join("".join(order) for order in permutations(["[a-z]", "[A-Z]", "[0-9]"]))
"""A small letter, a capital and a digit side by side, as nearly every random word has somewhere."""

AT_CUE = "@|%40"

_PROVIDER_TOKENS = {
    "age_key": r"AGE-SECRET-KEY-1[0-9A-Z]{20,}",
    "anthropic_key": r"sk-ant-[\w-]{16,}",
    "atlassian_token": r"AT[AC]TT3[\w=-]{20,}",
    "aws_key_id": r"(?:AKIA|ASIA|ABIA|ACCA)[0-9A-Z]{16,}",
    "azure_secret": r"[\w~.]{3}\dQ~[\w~.-]{30,}",
    "databricks_token": r"dapi[0-9a-f]{32}",
    "digitalocean_token": r"do[opr]_v1_[0-9a-f]{20,}",
    "docker_token": r"dckr_[po]at_[\w-]{20,}",
    "github_token": r"gh[pousr]_[0-9A-Za-z]{20,}|github_pat_\w{20,}",
    "gitlab_token": r"gl(?:pat|ptt|dt|rt|cbt|oas|soat|agent)-[\w-]{16,}",
    "google_key": r"AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|ya29\.[\w.-]{20,}|1//0[\w-]{30,}|AQ\.Ab[\w-]{30,}",
    "grafana_token": r"gl(?:sa|c)_[\w+/=]{30,}",
    "hookgate_token": r"hg_[\w-]{43,}",
    "huggingface_token": r"hf_[0-9A-Za-z]{30,}",
    "jwt": r"eyJ[\w-]{8,}\.[\w-]{2,}\.[\w.-]*[\w-]",
    "npm_token": r"npm_[0-9A-Za-z]{30,}",
    "openai_key": r"sk-(?:proj|svcacct|admin|or-v1)-[\w-]{16,}|sk-[0-9A-Za-z]{20,}[\w-]*",
    "password_hash": r"(?:2[aby]\$\d\d|[56y]\$[\w./=]+|argon2i?d?\$v=[\w$=,+/]+)\$[\w./+$]{20,}",
    "pypi_token": r"pypi-Ag[\w-]{20,}",
    "sendgrid_key": r"SG\.[\w-]{16,}\.[\w-]{16,}",
    "shopify_token": r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{20,}",
    "slack_token": r"(?:xox[a-z]|xapp)-[\w-]{10,}",
    "stripe_key": r"[sr]k_(?:live|test)_[0-9A-Za-z]{10,}|whsec_[\w+/=]{20,}",
    "telegram_token": r"(?:bot)?\d{8,10}:AA[\w-]{30,}",
    "terraform_token": r"[0-9A-Za-z]{14}\.atlasv1\.[\w=-]{20,}",
    "twilio_key": r"SK[0-9a-f]{32}",
    "vault_token": r"hv[sbr]\.[\w-]{20,}",
    "token": (
        r"(?:gsk_|xai-|pplx-|r8_|lin_api_|ntn_|sbp_|nfp_|pul-|key-|rubygems_|sntry[su]_|dp\.[a-z]{2}\.)[0-9A-Za-z]{30,}"
        r"|(?:PMAK|NRAK|tskey|sq0atp|sq0csp)-[\w-]{20,}"
    ),
}

# Each step of a count is a state of the automaton. So the cue leaves out a count that leads, and loosens the others.
_TOKEN_CUE = re.sub(
    r"\{[1-9][\d,]*\}", "+", "|".join(re.sub(r"^\[[^]]+\]\{\d+\}", "", shape) for shape in _PROVIDER_TOKENS.values())
)

_KEY_LINE = re2.compile(
    rb"""(?:[\s"',]|\\+[nr"]|\\\n)*(?:(?:Proc-Type|DEK-Info|Version|Comment): [\w,.-]+|([0-9A-Za-z+/=]+))"""
)
_SHORTEST_FULL_LINE = 16
_SERVICE_ACCOUNTS = frozenset({b"git", b"root", b"ubuntu", b"ec2-user", b"noreply", b"no-reply"})
_NOT_PEOPLE = (b".png", b".jpg", b".svg", b".webp", b".js", b".service", b".timer", b".gserviceaccount.com")
_NEARBY = 300
_SEPARATOR = re.compile(rb"[\n;|]|&&")
_ABOUT_ACCESS = re2.compile(
    rb"(?i:\b(?:grant|revoke) .* (?:to|from) )"
    rb"|(?:^|\s)--?(?i:members?|assignee|role\w*|clusterrole|principal|grantee)\b"
    rb"|\b(?:user|group|serviceAccount):\s*$|(?i:[ /-]iam[ -]|rolebinding|role-?assignment|/collaborators|/memberships)"
    rb"|\b(?:access|members?|owners?|collaborators?|acl|permissions?|ad user)[ :](?:add|remove|create|delete|ch|rm)\b"
    rb"|\b(?:add|remove|create|delete)[_-](?:user[_-]to[_-]group|member|owner|permission|collaborator)"
)
_CLASSES = bytes(
    1 if chr(byte).islower() else 2 if chr(byte).isupper() else 3 if chr(byte).isdigit() else 0 for byte in range(256)
)
_SYLLABLES = re2.compile(rb"[A-Z]?[a-z]*[aeiou][a-z]*")
_PUBLIC_PREFIXES = (b"sha1-", b"sha256-", b"sha384-", b"sha512-", b"H4sI", b"AAAA", b"REDACTED_", b"toolu_", b"call_")
_IN_WORDS = re2.compile(rb"[a-z]+\d{0,2}(?:[_.-]+(?:[a-z]+\d{0,3}|[A-Z]+|[xX0]+|123\d*))+|AKIA\w*EXAMPLE")
_STAND_IN = re2.compile(
    rb"(?i)(?:(?:your|my|test|dummy|fake|example|placeholder|change|me|here|api|key|token|secret)[_-]?)+"
)
_HEX = re2.compile(rb"(?:[0-9a-fA-F]{2})+")
_FROM_URL_SAFE = bytes.maketrans(b"-_", b"+/")


def _key_body(header: Match, kind: str) -> Secret | None:
    """The lines of base64 after a key's header. Commands put between the header and the footer stay readable."""
    start, end = 0, header.end()
    while line := _KEY_LINE.match(header.string, end):
        if body := line[1]:
            if body == b"REDACTED":
                break
            if body.islower() and (b"/" in body or (body.isalpha() and len(body) < _SHORTEST_FULL_LINE)):
                break
            start = start or line.start(1)
        end = line.end()
    return Secret(start, end, kind) if start else None


def _mailbox(match: Match, kind: str) -> Secret | None:
    """The name before the `@`. The domain stays, because it may be the host that a command contacts."""
    if match[1] in _SERVICE_ACCOUNTS or match[0].endswith(_NOT_PEOPLE):
        return None
    data, start, end = match.string, match.start(), match.end()
    before = data[max(0, start - _NEARBY) : start + 1].replace(b"\\\n", b" ")
    statement = _SEPARATOR.split(before)[-1] + b" " + _SEPARATOR.split(data[end : end + _NEARBY], maxsplit=1)[0]
    # An auditor must see who was given access, or lost it.
    return None if _ABOUT_ACCESS.search(statement) else Secret(*match.span(1), kind)


def _card(match: Match, kind: str) -> Secret | None:
    digits = [byte - ord("0") for byte in reversed(match[1]) if byte not in b" -"]
    luhn = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return None if luhn % 10 else Secret(*match.span(1), kind)


def _random(match: Match, kind: str) -> Secret | None:
    word = match[1]
    if len(word) > 200 or word.startswith(_PUBLIC_PREFIXES) or not {1, 2} <= set(word.translate(_CLASSES)):
        return None
    # Base64 of a text may be a command on its way to a shell.
    return Secret(*match.span(1), kind) if _is_jumbled(word) and not decoded(word) else None


def _is_jumbled(word: bytes) -> bool:
    """It changes between capitals, small letters and digits more often than a name, or nearly so and spells nothing."""
    rate, size = change_rate(word), len(word)
    if rate <= 0.18 or len(set(word)) < 14:
        return False
    # Base64 writes zero bytes, as of a command in UTF-16, with A.
    return rate > 0.27 or (
        word.count(b"A") < size / 6
        and word.translate(_CLASSES).count(0) < size / 10
        and sum(len(syllables) for syllables in _SYLLABLES.findall(word) if len(syllables) > 2) < 0.3 * size
    )


def change_rate(word: bytes) -> float:
    """How often it goes between capitals, small letters and digits, other than by starting a word with a capital."""
    return sum(a != b and 0 not in (a, b) and (a, b) != (2, 1) for a, b in pairwise(word.translate(_CLASSES))) / len(
        word
    )


def is_credential(value: bytes, kind: str) -> bool:
    """Not an e-mail address, nor a token's prefix with words or a filler after it, as in a manual."""
    if kind not in SHAPED_KINDS or value.startswith(b"REDACTED_"):
        return kind != "email" and not _STAND_IN.fullmatch(value)
    return len(set(value)) >= len(value[:40]) // 4 and not _IN_WORDS.fullmatch(value)


def decoded(word: bytes) -> bytes:
    """The text that a word spells in hex or base64, or nothing."""
    if _HEX.fullmatch(word):
        plain = binascii.a2b_hex(word)
    else:
        word = word.rstrip(b"=")
        plain = binascii.a2b_base64(word[: len(word) - (len(word) % 4 == 1)].translate(_FROM_URL_SAFE) + b"==")
    return plain if plain.isascii() else b""


SHAPES = [
    Detector("private_key", r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----|Private-Lines: \d+", _key_body),
    Detector("private_key", r"LS0tLS1CRUdJTi[0-9A-Za-z+/]{0,16}(?:UFJJVkFURS|BSSVZBVEUg|QUklWQVRF)[0-9A-Za-z+/=]+"),
    *(Detector(kind, f"{_START}(?P<secret>{shape})", cue=_TOKEN_CUE) for kind, shape in _PROVIDER_TOKENS.items()),
    Detector(
        "webhook",
        r"(?:hooks\.slack\.com/[a-z]+|discord(?:app)?\.com/api/webhooks|office\.com/webhookb2)/(?P<secret>[\w/@-]{16,})",
    ),
]

SHAPED_KINDS = frozenset(detector.kind for detector in SHAPES) - {"token"}

# These yield to a finding that knows more about the same text.
LOOSE_SHAPES = [
    Detector(
        "email",
        r"(?:^|\\n|[^\w/.%+\\-])([\w][\w.%+-]*)(?:@|%40)[A-Za-z0-9][A-Za-z0-9.-]*\.[A-Za-z]{2,}\b",
        _mailbox,
        hint=r"\w(?:@|%40)[A-Za-z0-9.-]+\.[A-Za-z]{2}",
        cue=AT_CUE,
    ),
    Detector(
        "card",
        r"(?:^|[^\w./-])((?:4\d|5[1-5]|2[2-7]|35|6[0245])\d\d(?:[ -]?\d{4}){3}|3[0468-9]\d\d[ -]?\d{6}[ -]?\d{4}"
        r"|3[47]\d\d[ -]?\d{6}[ -]?\d{5})\b",
        _card,
        hint=r"\d{4}[ -]?\d{4}[ -]?\d\d[ -]?\d\d",
    ),
    Detector(
        "secret",
        r"""(?:^|[\s"'=:,(\[>])-{0,2}([\w+][\w+/-]{23,}=*)""",
        _random,
        hint=f"{MIXED}|[a-z][A-Z]+[a-z][A-Z]",
    ),
]
