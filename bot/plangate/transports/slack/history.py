"""Reading Slack back: missed replies, silent threads, and posts whose fate is unclear."""

from collections.abc import AsyncIterator, Sequence
from datetime import datetime, timedelta
from typing import Any

from plangate.core.questions import ChannelRef
from plangate.core.replies import Reply
from plangate.core.transport import MessageGone, TransportError
from plangate.transports.slack.messages import (
    is_tombstone,
    reply_of,
    thread_key,
    thread_ts,
    time_of,
    ts_of,
)
from plangate.transports.slack.web import Payload, SlackWeb

_PAGE = 999
_INSTANT = timedelta(microseconds=1)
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
    oldest = ts_of(card.at - _INSTANT)
    messages = [
        one async for one in _messages(web, card.channel, thread_ts(card.thread), oldest=oldest)
    ]
    replies = [reply_of(message, card.channel, me.user_id) for message in messages]
    typed = sorted((reply for reply in replies if reply and not reply.from_bot), key=lambda r: r.at)
    if not typed and not any(one["ts"] == card.ref and not is_tombstone(one) for one in messages):
        raise MessageGone("The card was deleted, so the silence in its thread means nothing.")
    return typed


async def is_gone(web: SlackWeb, channel: str, parent: str) -> bool:
    """Whether a thread is known to exist no more."""
    try:
        await web.call("conversations.replies", channel=channel, ts=parent, limit=1)
    except TransportError as error:
        return isinstance(error, MessageGone)
    return False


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
    """Whether the card itself is the thread's last message."""
    last = parent.get("latest_reply") or (None if parent.get("reply_count") else parent["ts"])
    return last == ts_of(since) and not is_tombstone(parent)


async def own_message(
    web: SlackWeb, channel: str, parent: str | None, callback_id: str, since: datetime
) -> Payload | None:
    """The bot's message with this callback id. Another app can copy the id, not the sender."""
    me = await web.identity()
    oldest = ts_of(since - _CLOCK_SKEW)
    messages = _messages(web, channel, parent, oldest=oldest, include_all_metadata=True)
    try:
        async for message in messages:
            marks = (message.get("metadata") or {}).get("event_payload") or {}
            if marks.get("callback_id") == callback_id and message.get("bot_id") == me.bot_id:
                return message
    except MessageGone:  # A post to a thread that is gone lands in the channel.
        return await own_message(web, channel, None, callback_id, since) if parent else None
    return None
