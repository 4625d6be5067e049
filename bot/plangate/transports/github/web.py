"""GitHub's REST API, with its failures sorted and its rate limits obeyed.

Every address is GITHUB_API_URL and a path made here. No redirect and no Link header is followed,
so nothing that GitHub or a proxy answers can lead the token elsewhere.
"""

import json
from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import NamedTuple, Self, TypeVar

import aiohttp
from pydantic import TypeAdapter

from plangate.core.clock import Clock
from plangate.core.masking import clean
from plangate.core.transport import RateLimited, TransportError, Unclear
from plangate.transports.github.failures import failure, limit_wait
from plangate.transports.github.timing import Reading

_T = TypeVar("_T")
_TIMEOUT = aiohttp.ClientTimeout(total=10)
_LIMITED = "GitHub has rate-limited GITHUB_TOKEN."


class Response(NamedTuple):
    status: int
    etag: str | None
    content: bytes
    reading: Reading

    def parsed(self, shape: TypeAdapter[_T]) -> _T:
        try:
            return shape.validate_python(json.loads(self.content))
        except ValueError:
            raise Unclear("The reply is not one of GitHub's. Check GITHUB_API_URL.") from None


class GitHubWeb:
    def __init__(self, token: str, api_url: str, clock: Clock) -> None:
        self.errors: Counter[tuple[str, str]] = Counter()
        self.clock = clock
        self.reading: Reading | None = None
        """The last look at GitHub's clock."""
        self._api_url = api_url.rstrip("/")
        self._headers = {
            "Authorization": f"Bearer {token}",
            "Accept": "application/vnd.github+json",
            "X-GitHub-Api-Version": "2022-11-28",
            "User-Agent": "plangate",
        }
        self._paused_until: datetime | None = None

    async def __aenter__(self) -> Self:
        self._session = aiohttp.ClientSession(
            headers=self._headers, timeout=_TIMEOUT, cookie_jar=aiohttp.DummyCookieJar()
        )
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._session.close()

    async def request(
        self, method: str, path: str, body: object = None, etag: str | None = None
    ) -> Response:
        """Raises only `TransportError`. While the token is rate-limited, GitHub is not called."""
        sent = self.clock.now()
        if self._paused_until and sent < self._paused_until:
            raise RateLimited(_LIMITED, self._paused_until)
        try:
            async with self._session.request(
                method,
                self._api_url + path,
                json=body,
                headers={"If-None-Match": etag} if etag else None,
                allow_redirects=False,
            ) as response:
                status, headers, content = response.status, response.headers, await response.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            self.errors[method, type(error).__name__] += 1
            kind = TransportError if isinstance(error, aiohttp.ClientConnectorError) else Unclear
            raise kind(f"GitHub could not be reached ({type(error).__name__}).") from None
        self.reading = reading = Reading(sent, _date(headers) or sent, self.clock.now())
        if status < 300 or (etag and status == HTTPStatus.NOT_MODIFIED):
            return Response(status, headers.get("ETag"), content, reading)
        self.errors[method, str(status)] += 1
        message = _message(content)
        if wait := limit_wait(status, headers, message, reading.theirs):
            self._paused_until = reading.received + wait
            raise RateLimited(_LIMITED, self._paused_until)
        raise failure(f"{method} {path.partition('?')[0]}", status, message)


def _date(headers: Mapping[str, str]) -> datetime | None:
    try:
        return parsedate_to_datetime(headers.get("Date", "")).replace(tzinfo=UTC)
    except ValueError:
        return None


def _message(content: bytes) -> str:
    """GitHub's own words for a refusal. A 422 keeps the telling ones in `errors`."""
    try:
        reply = json.loads(content)
        details = [one["message"] for one in reply.get("errors") or () if "message" in one]
        return clean(": ".join([reply["message"], *details])).text[:200]
    except (ValueError, TypeError, LookupError, AttributeError):
        return ""
