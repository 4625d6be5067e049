"""Every message, indexed so that no look-up grows with their number."""

from bisect import bisect_left
from collections import defaultdict
from operator import attrgetter

from plangate.sandbox.surfaces import Message

by_ts = attrgetter("ts")


class History:
    """Each list is in order of `ts`, and is the index itself: read it, don't change it."""

    def __init__(self) -> None:
        self._all: dict[tuple[str, str], Message] = {}
        self._timelines: defaultdict[str, list[Message]] = defaultdict(list)
        self._replies: defaultdict[tuple[str, str], list[Message]] = defaultdict(list)
        self._cards: defaultdict[str, list[Message]] = defaultdict(list)
        self._ephemerals: defaultdict[str, list[Message]] = defaultdict(list)

    def get(self, channel: str, ts: str) -> Message | None:
        return self._all.get((channel, ts))

    def timeline(self, channel: str) -> list[Message]:
        return self._timelines.get(channel, [])

    def replies(self, channel: str, ts: str) -> list[Message]:
        return self._replies.get((channel, ts), [])

    def cards(self, callback_id: str) -> list[Message]:
        return self._cards.get(callback_id, [])

    def ephemerals(self, user: str) -> list[Message]:
        return self._ephemerals.get(user, [])

    def add(self, message: Message) -> None:
        if not message.visible_to:
            self._all[message.channel, message.ts] = message
        for index in self._indexes(message):
            index.insert(bisect_left(index, message.ts, key=by_ts), message)

    def remove(self, message: Message) -> None:
        self._all.pop((message.channel, message.ts), None)
        for index in self._indexes(message):
            del index[bisect_left(index, message.ts, key=by_ts)]

    def _indexes(self, message: Message) -> list[list[Message]]:
        if message.visible_to:
            return [self._ephemerals[message.visible_to]]
        indexes = []
        if message.thread_ts:
            indexes.append(self._replies[message.channel, message.thread_ts])
        if not message.thread_ts or message.subtype == "thread_broadcast":
            indexes.append(self._timelines[message.channel])
        if message.callback_id:
            indexes.append(self._cards[message.callback_id])
        return indexes
