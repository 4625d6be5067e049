"""Slack calls for a plain ask and its approval, counted by the strict sandbox.

A real server in Socket Mode has a user group and an email as its approvers, so that it has
something to look up. The first approval finds its caches cold. The ones after it follow within the
caches' minute, and each waits for its card and for the edit.
"""

from collections import Counter

import aiohttp

from benchmarks.rig.bench import Bench, require
from benchmarks.rig.calls import ASK
from benchmarks.rig.figures import Figure
from benchmarks.rig.load import until
from benchmarks.rig.server import require_pressed
from plangate.sandbox import Sandbox
from tests.support.processes import ServerProcess
from tests.support.stack import ANA

_APPROVERS = {"PLANGATE_APPROVERS": "S0SRE,cy@example.com"}


async def measure(bench: Bench) -> list[Figure]:
    count = bench.size(20, quick=3)
    async with (
        Sandbox() as slack,
        aiohttp.ClientSession() as session,
        ServerProcess(slack, session, bench.new_folder(), **_APPROVERS) as server,
    ):
        cold, warm = await _calls(server, 1), await _calls(server, count)
    posts, updates = warm.pop("chat.postMessage"), warm.pop("chat.update")
    del cold["chat.postMessage"], cold["chat.update"]
    name = "for an ask and its approval"
    return [
        Figure(f"posts {name}", posts / count, at_most=1),
        Figure(f"updates {name}", updates / count, at_most=1),
        Figure(f"other calls {name}, caches warm", warm.total() / count, "", _of(warm), at_most=0),
        Figure(f"other calls {name}, caches cold", cold.total(), "", _of(cold)),
    ]


def _of(calls: Counter[str]) -> str:
    return ", ".join(sorted(calls))


async def _calls(server: ServerProcess, count: int) -> Counter[str]:
    async def is_drained() -> bool:
        await server.slack.settle()
        return "outbox_age_seconds 0.0\n" in (await server.request("GET", "/metrics")).text

    before = Counter(server.slack.counts)
    for _ in range(count):
        question, card = await server.posted(**ASK)
        await server.slack.press(ANA, card, "Approve")
        require_pressed(await server.ended(question))
        await until(is_drained, "the outbox to empty", 30)
        require(not card.buttons, "A settled card kept its buttons.")
    return Counter(server.slack.counts) - before
