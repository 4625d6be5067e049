"""Slack's end of Socket Mode."""

import asyncio
import itertools
import random
import secrets

from aiohttp import WSMsgType, web

from plangate.sandbox.changes import Changes
from plangate.sandbox.directory import APP_ID, Json

_MOST_SOCKETS = 10


class Sockets:
    def __init__(self, changes: Changes) -> None:
        self.ticket = secrets.token_hex(12)
        self.refusing = False
        self.hellos = 0
        self.open: dict[web.WebSocketResponse, web.Request] = {}
        self._changes = changes
        self._acks: dict[str, asyncio.Future[Json]] = {}
        self._numbers = itertools.count(1)
        self._random = random.Random(0)

    async def serve(self, request: web.Request) -> web.StreamResponse:
        if request.query.get("ticket") != self.ticket:
            raise web.HTTPUnauthorized(text="Get this address from apps.connections.open.")
        if self.refusing:
            raise web.HTTPServiceUnavailable(text="The sandbox was told to refuse sockets.")
        socket = web.WebSocketResponse(compress=False, timeout=1)
        await socket.prepare(request)
        if len(self.open) >= _MOST_SOCKETS:
            await socket.send_json({"type": "disconnect", "reason": "too_many_websockets"})
            return socket
        self.open[socket] = request
        try:
            await self._greet(socket)
            async for frame in socket:
                if frame.type is WSMsgType.TEXT:
                    self._take_ack(frame.json())
        finally:
            self.open.pop(socket, None)
            self._changes.note()
        return socket

    async def _greet(self, socket: web.WebSocketResponse) -> None:
        hello = {
            "type": "hello",
            "num_connections": len(self.open),
            "connection_info": {"app_id": APP_ID},
            "debug_info": {"host": "sandbox"},
        }
        await socket.send_json(hello)
        self.hellos += 1
        self._changes.note()

    def _take_ack(self, ack: Json) -> None:
        waiting = self._acks.pop(ack.get("envelope_id", ""), None)
        if waiting and not waiting.done():
            waiting.set_result(ack.get("payload") or {})

    async def send(self, envelope: Json) -> Json:
        """Send on any one socket and wait, without limit, for the ack's payload."""
        if not self.open:
            raise ConnectionError("no socket is open")
        envelope_id = f"envelope-{next(self._numbers)}"
        ack: asyncio.Future[Json] = asyncio.get_running_loop().create_future()
        self._acks[envelope_id] = ack
        try:
            socket = self._random.choice(list(self.open))
            await socket.send_json({"envelope_id": envelope_id, **envelope})
            return await ack
        finally:
            self._acks.pop(envelope_id, None)

    async def drop(self, *, abruptly: bool) -> None:
        dropped, self.open = self.open, {}
        for request in dropped.values():
            if abruptly and request.transport:
                request.transport.abort()
        await asyncio.gather(*(socket.close() for socket in dropped))

    async def ask_to_reconnect(self, reason: str) -> None:
        leaving, self.open = self.open, {}
        for socket in leaving:
            await socket.send_json({"type": "disconnect", "reason": reason})
