"""The peer: awaithumans, through its production command, on its own SQLite and with no Slack."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from benchmarks.rig.bench import Bench
from benchmarks.rig.calls import ASK
from benchmarks.rig.load import HOST, json_request
from benchmarks.rig.processes import Listener, installed, listening

VERSION = "0.1.12"

_TOKEN = "benchmark-admin-token"
_TASK = {
    "task": ASK["title"],
    "payload": {"plan": ASK["plan"], "context": ASK["context"]},
    "payload_schema": {"type": "object"},
    "response_schema": {"type": "object", "properties": {"approved": {"type": "boolean"}}},
    "timeout_seconds": 3600,
}


def create() -> bytes:
    body = _TASK | {"idempotency_key": secrets.token_hex(16)}
    return json_request("POST", "/api/tasks", _TOKEN, body)


def complete(task_id: str) -> bytes:
    body = {"response": {"approved": True}}
    return json_request("POST", f"/api/tasks/{task_id}/complete", _TOKEN, body)


def poll(task_id: str) -> bytes:
    return json_request("GET", f"/api/tasks/{task_id}/poll?timeout=25", _TOKEN)


@asynccontextmanager
async def serving(bench: Bench) -> AsyncIterator[Listener]:
    program = await installed("awaithumans", f"awaithumans[server]=={VERSION}")
    folder = bench.new_folder()
    variables = {
        "AWAITHUMANS_DB_PATH": str(folder / "peer.db"),
        "AWAITHUMANS_PAYLOAD_KEY": secrets.token_urlsafe(32),
        "AWAITHUMANS_ADMIN_API_TOKEN": _TOKEN,
        "HOME": str(folder),
        # This version has no telemetry of its own. These are for the libraries under it.
        "DO_NOT_TRACK": "1",
        "OTEL_SDK_DISABLED": "true",
    }
    # Its default level logs each request, which would slow it.
    command = (program, "serve", "--host", HOST, "--port", "0", "--log-level", "warning")
    async with listening(
        *command, folder=folder, variables=variables, ready="/api/health"
    ) as listener:
        yield listener
