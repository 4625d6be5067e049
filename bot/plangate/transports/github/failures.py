"""What each of GitHub's refusals means for the caller, and the cure for those that need one."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from plangate.core.transport import Refused, TransportError, Unclear

_SHORTEST_WAIT, _UNSTATED_WAIT, _LONGEST_WAIT = 1, 60, 3_600
_LIMIT_WORDS = ("rate limit", "abuse", "too quickly")
_CURES = {
    401: "Put a current token in GITHUB_TOKEN, and restart the server.",
    403: (
        "Let GITHUB_TOKEN read and write the repository's issues and pull requests, "
        "and check that the issue is not locked and the repository not archived."
    ),
    404: (
        "Check the issue's number, the route's repository and GITHUB_API_URL, "
        "and that GITHUB_TOKEN may see the repository."
    ),
    410: "The issue was deleted, or issues are turned off. Ask on another, with a new thread_id.",
    422: "Check that the issue takes comments, or ask on another, with a new thread_id.",
}
_MOVED = (
    "Redirects are not followed. If the repository was renamed or the issue transferred, "
    "use the new name; otherwise check GITHUB_API_URL."
)


class GitHubRefused(Refused):
    def __init__(self, message: str, http_status: int) -> None:
        super().__init__(message)
        self.http_status = http_status


def limit_wait(
    status: int, headers: Mapping[str, str], message: str, their_time: datetime
) -> timedelta | None:
    """How long to keep away, if this reply is a rate limit."""
    if status not in (403, 422, 429):
        return None
    if (seconds := _number(headers.get("Retry-After"))) is None:
        reset = _number(headers.get("X-RateLimit-Reset"))
        if reset and headers.get("X-RateLimit-Remaining") == "0":
            seconds = reset - int(their_time.timestamp())
        elif status == 429 or any(words in message.lower() for words in _LIMIT_WORDS):
            seconds = _UNSTATED_WAIT
        else:
            return None
    return timedelta(seconds=min(max(seconds, _SHORTEST_WAIT), _LONGEST_WAIT))


def _number(header: str | None) -> int | None:
    return int(header) if header and header.isdecimal() and len(header) < 20 else None


def failure(call: str, status: int, message: str) -> TransportError:
    """The error for any other reply that is no success. An unknown one is worth another try."""
    said = f"GitHub answered {call} with HTTP {status}" + (f" ({message})." if message else ".")
    if status >= 500:
        return Unclear(said)
    cure = _MOVED if status < 400 else _CURES.get(status)
    return GitHubRefused(f"{said} {cure}", status) if cure else TransportError(said)
