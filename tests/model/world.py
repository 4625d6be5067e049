"""The real server and the sandbox, driven one blocking step at a time, as Hypothesis needs."""

import asyncio
import logging
import tempfile
from contextlib import ExitStack
from logging.handlers import BufferingHandler
from pathlib import Path

from plangate.ledger.reader import Reader
from tests.model.model import APPROVERS
from tests.support.stack import Stack

_PAIR = {"channel": "C0PROD", "approvers": list(APPROVERS), "quorum": 2, "allow_warn": True}
_PATIENCE_SECONDS = 30
# The model moves in whole hours, so the seconds that are skipped here never reach a deadline.
_SKIP_SECONDS = 1


class World:
    def __init__(self):
        with ExitStack() as opened:
            folder = Path(opened.enter_context(tempfile.TemporaryDirectory()))
            self._runner = opened.enter_context(asyncio.Runner())
            self.bugs = _errors_logged(opened)
            self.stack = Stack(folder, policy={"routes": {"pair": _PAIR}})
            self.do(self.stack.__aenter__())
            opened.callback(lambda: self.do(self.stack.__aexit__()))
            self.close = opened.pop_all().close
        self.slack = self.stack.slack
        self.slack.ack_timeout = _PATIENCE_SECONDS  # A busy machine must not lose an ack.

    def do(self, work):
        return self._runner.run(asyncio.wait_for(work, _PATIENCE_SECONDS * 2))

    def until(self, check):
        """Hurry the clock through back-offs, and say whether the async `check` came to hold."""

        async def hurry():
            for attempt in range(600):
                if await check():
                    return True
                await asyncio.sleep(min(0.002 * (attempt + 1), 0.05))
                self.stack.clock.advance(_SKIP_SECONDS if attempt % 3 == 2 else 0)
            return False

        return self.do(hurry())

    async def is_quiet(self):
        await self.slack.settle()
        return await self.stack.server.service.ledger.read(Reader.oldest_job) is None

    async def is_connected(self):
        return self.slack.sockets and (await self.stack.request("GET", "/readyz")).status == 200


def _errors_logged(opened):
    handler, logger = BufferingHandler(capacity=10**6), logging.getLogger("plangate")
    handler.setLevel(logging.ERROR)
    logger.addHandler(handler)
    opened.callback(logger.removeHandler, handler)
    return handler.buffer
