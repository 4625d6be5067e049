"""Slack's rate limits, on the injected clock."""

import math
from collections import defaultdict, deque

from plangate.core.clock import Clock

# Slack allows about one post a second in a channel, "with bursts" of no stated size.
_POSTS_IN_A_CHANNEL = (5, 5.0)


class Rates:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._calls: defaultdict[str, deque[float]] = defaultdict(deque)

    def wait_for(self, method: str, per_minute: int, channel: object) -> int:
        """Count a call and return 0, or return the seconds until it would be allowed."""
        limits = {method: (per_minute, 60.0)}
        if method == "chat.postMessage":
            limits[f"{method} {channel}"] = _POSTS_IN_A_CHANNEL
        now = self._clock.now().timestamp()
        wait = 0.0
        for key, (most, seconds) in limits.items():
            calls = self._calls[key]
            while calls and calls[0] <= now - seconds:
                calls.popleft()
            if len(calls) >= most:
                wait = max(wait, calls[0] + seconds - now)
        if not wait:
            for key in limits:
                self._calls[key].append(now)
        return math.ceil(wait)
