from contextlib import AsyncExitStack

import aiohttp
import pytest

from plangate.ledger import postgres as postgres_module
from plangate.sandbox import Sandbox
from tests.operations.relay import Relay
from tests.support.processes import ServerProcess


@pytest.fixture
async def relay(postgres):
    """To an empty database. Name it before `start`, so that it outlives the servers."""
    async with Relay(postgres.emptied_database()) as relay:
        yield relay


@pytest.fixture
def quick_heartbeat(monkeypatch):
    """For servers in this process. Real processes keep the real times."""
    monkeypatch.setattr(postgres_module, "_HEARTBEAT_SECONDS", 0.05)


@pytest.fixture
async def slack():
    async with Sandbox() as slack:
        yield slack


@pytest.fixture
async def process(slack, tmp_path):
    """Makes a `ServerProcess`, which the test starts, and which is killed at its end."""

    async def kill(server):
        if server.process:
            await server.__aexit__()

    async with aiohttp.ClientSession() as session, AsyncExitStack() as running:

        def process(door="socket", **variables):
            server = ServerProcess(slack, session, tmp_path, door, **variables)
            running.push_async_callback(kill, server)
            return server

        yield process
