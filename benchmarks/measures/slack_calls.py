"""Slack calls for a plain ask and its approval, counted by the strict sandbox.

Nothing is timed, so the server runs in this process, in Socket Mode. Its approvers are a user group
and an email, so that it has something to look up. The first approval finds its caches cold. The
ones after it follow within the caches' minute, and each waits for its card and for the edit.
"""

from collections import Counter

from benchmarks.rig.bench import Bench, require
from benchmarks.rig.calls import ASK
from benchmarks.rig.figures import Figure
from benchmarks.rig.server import require_pressed
from tests.support.stack import ANA, Stack


async def measure(bench: Bench) -> list[Figure]:
    count = bench.size(20, quick=3)
    async with Stack(bench.new_folder(), PLANGATE_APPROVERS="S0SRE,cy@example.com") as stack:
        cold, warm = await _calls(stack, 1), await _calls(stack, count)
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


async def _calls(stack: Stack, count: int) -> Counter[str]:
    before = Counter(stack.slack.counts)
    for _ in range(count):
        question, card = await stack.posted(**ASK)
        await stack.slack.press(ANA, card, "Approve")
        require_pressed(await stack.ended(question))
        await stack.quiet()
        require(not card.buttons, "A settled card kept its buttons.")
    return Counter(stack.slack.counts) - before
