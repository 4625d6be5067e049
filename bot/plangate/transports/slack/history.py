"""Reading Slack back: missed replies, silent threads, and posts whose fate is unclear."""

from collections.abc import AsyncIterator, Sequence
from datetime import datetime, timedelta
from typing import Any

from plangate.core.questions import ChannelRef
from plangate.core.replies import Reply
from plangate.transports.slack.messages import reply_of, thread_key, thread_ts, time_of, ts_of
from plangate.transports.slack.web import Payload, SlackWeb

_PAGE = 999
_CLOCK_SKEW = timedelta(minutes=5)


async def _messages(
    web: SlackWeb, channel: str, parent: str | None, **arguments: Any
) -> AsyncIterator[Payload]:
    method = "conversations.replies" if parent else "conversations.history"
    async for page in web.pages(method, channel=channel, ts=parent, limit=_PAGE, **arguments):
        for message in page["messages"]:
            yield message


async def replies_since(web: SlackWeb, card: ChannelRef) -> list[Reply]:
    me = await web.identity()
    messages = _messages(web, card.channel, thread_ts(card.thread), oldest=ts_of(card.at))
    replies = [reply_of(message, card.channel, me.user_id) async for message in messages]
    return sorted(filter(None, replies), key=lambda reply: reply.at)


async def silent_threads(web: SlackWeb, cards: Sequence[ChannelRef]) -> set[str]:
    """One page of the channel's history gives the latest reply of up to 999 threads."""
    channel = cards[0].channel
    since = {thread_ts(card.thread): card.at for card in cards}
    span = {"oldest": min(since, key=time_of), "latest": max(since, key=time_of), "inclusive": True}
    silent: set[str] = set()
    pages_left = len(cards) // 2  # In a busy channel, reading the threads is cheaper.
    async for page in web.pages("conversations.history", channel=channel, limit=_PAGE, **span):
        silent |= {
            thread_key(channel, message["ts"])
            for message in page["messages"]
            if message["ts"] in since and _is_silent(message, since[message["ts"]])
        }
        if (pages_left := pages_left - 1) <= 0:
            break
    return silent


def _is_silent(parent: Payload, since: datetime) -> bool:
    latest = parent.get("latest_reply")
    return time_of(latest) <= since if latest else not parent.get("reply_count")


async def own_message(
    web: SlackWeb, channel: str, parent: str | None, callback_id: str, since: datetime
) -> Payload | None:
    """The bot's message with this callback id. Another app can copy the id, not the sender."""
    me = await web.identity()
    oldest = ts_of(since - _CLOCK_SKEW)
    async for message in _messages(web, channel, parent, oldest=oldest, include_all_metadata=True):
        marks = (message.get("metadata") or {}).get("event_payload") or {}
        if marks.get("callback_id") == callback_id and message.get("bot_id") == me.bot_id:
            return message
    return None
