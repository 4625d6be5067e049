"""Whether a person is among a route's approvers.

A transaction can't call out. So work that meets a name which is not known yet is undone, the name
is looked up, and the work runs again. A person who is listed by their own id needs no lookup.
"""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, TypeVar

from plangate.core.transport import Refused, Transport, TransportError
from plangate.ledger.ledger import Ledger
from plangate.ledger.transaction import Transaction

_T = TypeVar("_T")
_log = logging.getLogger(__name__)

# An approver and a requester can both be looked up inside Slack's three seconds.
_LOOKUP_SECONDS = 1.4


class _NotLookedUp(Exception):
    def __init__(self, names: Sequence[str], channel: str) -> None:
        self.names = names
        self.channel = channel


class Rights:
    """What is known of one person, for the length of one answer or one list."""

    def __init__(self, transport: Transport, person: str) -> None:
        self.transport = transport
        self.person = person
        self._known: dict[str, bool | None] = {person: True}
        self._outage: TransportError | None = None

    def among(self, names: Sequence[str], channel: str) -> bool | None:
        """None if it could not be read, which must never give the person a right."""
        found = [self._known[name] for name in names if name in self._known]
        if any(found):
            return True
        if len(found) < len(names):
            raise _NotLookedUp(names, channel)
        return None if None in found else False

    async def look_up(self, names: Sequence[str], channel: str) -> bool | None:
        """`among`, outside a transaction."""
        if not any(self._known.get(name) for name in names):
            unknown = [name for name in names if name not in self._known]
            await asyncio.gather(*(self._look_up(name, channel) for name in unknown))
        return self.among(names, channel)

    async def _look_up(self, name: str, channel: str) -> None:
        try:
            async with asyncio.timeout(_LOOKUP_SECONDS):
                self._known[name] = await self.transport.is_among(self.person, name, channel)
        except (TransportError, TimeoutError) as error:
            self._known[name] = None
            why = f"The approver {name} could not be looked up. {error}".strip()
            _log.warning(why)
            if not isinstance(error, Refused):
                self._outage = TransportError(why)

    def wait_out_outage(self) -> None:
        """Raise if a lookup failed for a passing reason. For input that will be offered again."""
        if self._outage:
            raise self._outage

    async def write(
        self, ledger: Ledger, work: Callable[[Transaction], Coroutine[Any, Any, _T]]
    ) -> _T:
        """`ledger.write`, for work that calls `among`."""
        while True:
            try:
                return await ledger.write(work)
            except _NotLookedUp as missing:
                await self.look_up(missing.names, missing.channel)
