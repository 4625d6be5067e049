"""A plan of 200,000 characters against one of 20,000, its diff included.

A task's first plan is posted and sent back. The clock runs from sending its revision, in which
every tenth line differs, until the stand-in has the last of the new card, the whole plan and the
diff. Each plan is new text, so no cache helps.
"""

import time
from functools import partial
from itertools import count
from statistics import median

from benchmarks.rig import calls
from benchmarks.rig.bench import Bench, require
from benchmarks.rig.figures import Figure, ratio
from benchmarks.rig.load import in_turn
from benchmarks.rig.plans import two_revisions
from benchmarks.rig.server import Server, plangate
from benchmarks.rig.slack import stand_in

_UPLOADED = "files.completeUploadExternal"
_seeds = count()


async def measure(bench: Bench) -> list[Figure]:
    async with stand_in(bench) as slack, plangate(bench, slack) as server:
        await _revise(server, 20_000)  # To warm it up.
        sides = (partial(_revise, server, characters) for characters in (200_000, 20_000))
        samples = await in_turn(bench.size(5, quick=1), *sides)
    name = "a plan of 200,000 characters vs one of 20,000, with its diff"
    return [ratio(name, *map(median, samples), "ms", at_most=12)]


async def _revise(server: Server, characters: int) -> float:
    plan, revision = two_revisions(characters, next(_seeds))
    first = await server.call(calls.ask(plan=plan))
    await server.drained()
    await server.call(calls.answer(first["question_id"], "request_changes", notes="Again."))
    await server.drained()
    ask, before = (
        calls.ask(plan=revision, thread_id=first["thread_id"]),
        await server.slack.counts(),
    )
    async with server.profiled():
        started = time.time()
        await server.call(ask)
        await server.drained()
    require((await server.slack.counts() - before)[_UPLOADED], "The plan was not attached.")
    return (await server.slack.last_call_at("chat.postMessage", _UPLOADED) - started) * 1000
