"""Waiting for the workspace to change."""

import asyncio
import contextlib


class Changes:
    def __init__(self) -> None:
        self.version = 0
        self._changed = asyncio.Event()

    def note(self) -> None:
        self.version += 1
        self._changed.set()
        self._changed.clear()

    async def after(self, version: int, seconds: float) -> None:
        """Return once `version` is out of date, or `seconds` of real time have passed."""
        if version == self.version:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._changed.wait()
