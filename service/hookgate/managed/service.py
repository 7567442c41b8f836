"""Google's service, through its SDK. Replies come back as plain JSON, and every failure as one sentence."""

import os
import re
import time
import warnings
from collections.abc import Callable, Iterator
from io import BytesIO
from typing import IO, Any, Self, TypeVar
from urllib.parse import quote

from hookgate.gemini import GeminiError, GeminiSettings, api_key, gemini_errors, make_client
from hookgate.hosts.urls import is_loopback
from hookgate.managed.events import Listener, Notice, ignore
from hookgate.model.errors import HookgateError

T = TypeVar("T")
Json = dict[str, Any]

GOOGLE_URL = "https://generativelanguage.googleapis.com"
KEY_HEADER = "x-goog-api-key"
MAX_QUOTA_WAITS = 5
QUOTA_SECONDS = 60
MAX_QUOTA_SECONDS = 120
READ_PAUSES = (0.5, 2.0)

_RETRY_IN = re.compile(r"retry in (?:(\d+)h)?(?:(\d+)m(?!s))?(?:([\d.]+)s)?", re.IGNORECASE)
_PER_MINUTE = re.compile(r"per.?minute", re.IGNORECASE)
_LONGER_QUOTA = re.compile(r"per.?day|daily|limit: 0\b", re.IGNORECASE)
_ID = re.compile(r"[\w][\w.:=~+-]*", re.ASCII)


class Service:
    def __init__(self, settings: GeminiSettings | None = None, on_event: Listener = ignore) -> None:
        self._settings = settings = settings or GeminiSettings()
        self.is_local = bool(settings.gemini_url and is_loopback(settings.gemini_url))
        self.tell = on_event
        self._client = make_client(settings)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".* is experimental")
            self.interactions: Any = self._client.interactions
            self.agents: Any = self._client.agents
            self.environments: Any = self._client.environments
            self.triggers: Any = self._client.triggers

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def send(self, method: Callable[..., Any], /, *args: Any, **fields: Any) -> Json:
        """For a request that must not take effect twice. Only a quota's refusal, which starts nothing, is retried."""
        return _plain(self.past_quota(lambda: once(method, *args, **fields)))

    def read(self, method: Callable[..., Any], /, *args: Any, **fields: Any) -> Json:
        """For a request that is safe to repeat."""
        return _plain(self._repeated(lambda: once(method, *args, **fields)))

    def pages(self, method: Callable[..., Any], key: str, /, *args: Any) -> Iterator[Json]:
        seen: set[str] = set()
        token = None
        while True:
            page = self.read(method, *args, page_token=token)
            yield from page.get(key) or []
            if not (token := page.get("next_page_token")):
                return
            if token in seen:
                raise GeminiError("Gemini's list goes round in a circle of pages.", 200)
            seen.add(token)

    def stream(self, interaction: str, last_event_id: str | None) -> Iterator[Json]:
        with gemini_errors(), self.interactions.get(interaction, stream=True, last_event_id=last_event_id) as events:
            yield from map(_plain, events)

    def download(self, sandbox: str, path: str) -> bytes | None:
        """None if the sandbox is there and the file is not."""
        content = BytesIO()
        return content.getvalue() if self.download_into(content, sandbox, path) else None

    def download_into(self, file: IO[bytes], sandbox: str, path: str) -> bool:
        """Whether the path exists. A folder comes whole, as a tar archive."""
        try:
            self._repeated(lambda: once(self._fetch, file, sandbox, path))
        except GeminiError as error:
            if error.status != 404:
                raise
            if self.read(self.environments.get, sandbox).get("status") == "expired":
                raise GeminiError(f"The sandbox {sandbox} has expired.", 404) from error
            return False
        return True

    def _fetch(self, file: IO[bytes], sandbox: str, path: str) -> None:
        """Not through the SDK: it cannot send `recursive`, without which a folder comes with no subfolders."""
        import httpx2
        from google.genai.errors import APIError

        base = (self._settings.gemini_url or os.environ.get("GOOGLE_GEMINI_BASE_URL") or GOOGLE_URL).rstrip("/")
        url = httpx2.URL(f"{base}/v1beta/environments/{checked_id(sandbox)}/files/{quote(path.strip('/'))}")

        def keep_key_at_home(request: httpx2.Request) -> None:
            """On a redirect, httpx2 drops only `Authorization`."""
            if request.url.origin != url.origin:
                request.headers.pop(KEY_HEADER, None)

        with (
            httpx2.Client(
                headers={KEY_HEADER: api_key()},
                timeout=self._settings.request_seconds,
                follow_redirects=True,
                event_hooks={"request": [keep_key_at_home]},
            ) as client,
            client.stream("GET", url, params={"alt": "media", "recursive": "true"}) as response,
        ):
            APIError.raise_for_response(response)
            file.seek(0)
            file.truncate()
            file.writelines(response.iter_bytes())

    def upload(self, sandbox: str, path: str, text: str) -> None:
        file = {"environment": sandbox, "path": path, "file": text.encode(), "overwrite": True}
        self._repeated(lambda: once(self.environments.files.upload, **file))

    def past_quota(self, request: Callable[[], T]) -> T:
        for _ in range(MAX_QUOTA_WAITS):
            try:
                return request()
            except GeminiError as error:
                if (seconds := quota_wait(error)) is None:
                    raise
                self.tell(Notice(f"Gemini's per-minute quota is used up. Waiting {seconds:.0f} s."))
                time.sleep(seconds)
        return request()

    def _repeated(self, request: Callable[[], T]) -> T:
        for pause in READ_PAUSES:
            try:
                return self.past_quota(request)
            except GeminiError as error:
                if not error.transient or error.status == 429:
                    raise
                time.sleep(pause)
        return self.past_quota(request)


def once(method: Callable[..., T], /, *args: Any, **fields: Any) -> T:
    with gemini_errors():
        return method(*args, **fields)


def checked_id(text: str) -> str:
    """The SDK puts an id into the request's path as it is."""
    if not _ID.fullmatch(bare := text.strip().removeprefix("environments/")):
        raise HookgateError(f"{text!r} is not an id.")
    return bare


def quota_wait(error: GeminiError) -> float | None:
    """The seconds until a per-minute quota lets the request through. None for any other failure."""
    said = str(getattr(error.__cause__, "body", None) or error.__cause__)
    if error.status != 429 or _LONGER_QUOTA.search(said):
        return None
    header = getattr(getattr(error.__cause__, "response", None), "headers", {}).get("retry-after", "")
    if header.isdecimal():
        seconds = float(header)
    elif (advice := _RETRY_IN.search(said)) and any(advice.groups()):
        seconds = sum(float(part or 0) * size for part, size in zip(advice.groups(), (3600, 60, 1), strict=True))
    elif "quota_exceeded" in said and not _PER_MINUTE.search(said):  # Google's code for the daily quota
        return None
    else:
        seconds = QUOTA_SECONDS
    return seconds if seconds <= MAX_QUOTA_SECONDS else None


def _plain(reply: Any) -> Json:
    """Empty for what the SDK hands over unparsed, such as the half of an event that ends a broken stream."""
    if not hasattr(reply, "model_dump"):
        return {}
    plain = reply.model_dump(mode="json", by_alias=True, exclude_none=True, warnings=False)
    return plain if isinstance(plain, dict) else {}
