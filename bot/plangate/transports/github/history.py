"""Reading comments back. A page that has not changed costs none of the hourly requests."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from http import HTTPStatus

from pydantic import TypeAdapter

from plangate.core.questions import ChannelRef
from plangate.transports.github.comments import Comment, CommentPayload
from plangate.transports.github.failures import GitHubRefused
from plangate.transports.github.issues import Issue
from plangate.transports.github.timing import Listing, Reading
from plangate.transports.github.web import GitHubWeb

_PAGE = 100
_PAGES_KEPT = 1_000
_MARGIN = timedelta(minutes=5)
_COMMENTS = TypeAdapter(list[CommentPayload])


class History:
    def __init__(self, web: GitHubWeb) -> None:
        self._web = web
        self._pages: dict[str, tuple[str, list[Comment]]] = {}
        self._ahead = timedelta()
        """Roughly how far GitHub's clock is ahead. It is kept still, since an ETag is per URL."""

    async def of_issue(self, issue: Issue, since: datetime) -> Listing:
        """All that was written from `since` on, and perhaps more."""
        listing = await self._list(f"/repos/{issue.repository}/issues/{issue.number}", since)
        assert listing
        return listing

    async def silent_threads(self, cards: Sequence[ChannelRef]) -> set[str]:
        """From one listing of the whole repository: where the card stands with no reply after."""
        since = min(card.at for card in cards)
        # In a busy repository, reading the issues one by one is cheaper.
        listing = await self._list(f"/repos/{cards[0].channel}/issues", since, len(cards) // 2)
        if listing is None:
            return set()
        written = {str(comment.id): comment.created_at for comment in listing.comments}
        last_reply = {c.number: c.created_at for c in listing.comments if c.is_reply}

        def is_silent(card: ChannelRef) -> bool:
            last = last_reply.get(Issue.named(card.thread).number)
            return card.ref in written and (last is None or last < written[card.ref])

        return {card.thread for card in cards if is_silent(card)}

    async def is_deleted(self, card: ChannelRef, listing: Listing) -> bool:
        if any(str(comment.id) == card.ref for comment in listing.comments):
            return False
        try:
            await self._web.request("GET", f"/repos/{card.channel}/issues/comments/{card.ref}")
        except GitHubRefused as refusal:
            if refusal.http_status != HTTPStatus.NOT_FOUND:
                raise
            return True
        return False

    async def _list(self, of: str, since: datetime, most: int | None = None) -> Listing | None:
        """None if it has more than `most` pages."""
        began, ahead = self._web.clock.now(), self._ahead
        path = f"{of}/comments?since={since + ahead - _MARGIN:%Y-%m-%dT%H:%M:%SZ}&per_page={_PAGE}"
        comments: dict[int, Comment] = {}
        page = 0
        while most is None or page < most:
            page += 1
            found, reading = await self._page(f"{path}&page={page}")
            if abs(reading.theirs - reading.received - ahead) > _MARGIN / 2:
                self._ahead = reading.theirs - reading.received
                if page == 1 and self._ahead < ahead:  # It began too late, and may lack some.
                    return await self._list(of, since, most)
            known = len(comments)
            comments |= {comment.id: comment for comment in found}
            if len(found) < _PAGE or len(comments) == known:
                return Listing([comments[id] for id in sorted(comments)], began, reading)
        return None

    async def _page(self, path: str) -> tuple[list[Comment], Reading]:
        etag, comments = self._pages.get(path, (None, []))
        response = await self._web.request("GET", path, etag=etag)
        if response.status != HTTPStatus.NOT_MODIFIED:
            etag, comments = response.etag, list(map(Comment.of, response.parsed(_COMMENTS)))
        self._pages.pop(path, None)
        if etag:
            self._pages[path] = etag, comments
        if len(self._pages) > _PAGES_KEPT:
            del self._pages[next(iter(self._pages))]
        return comments, response.reading
