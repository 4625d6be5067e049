"""The server's memory over a million asks of mixed outcome. It is long, so it runs only by name.

Of every ten asks, two are approved by a press while their agent waits, three are approved through
the API, and one each is sent back, abandoned, withdrawn, superseded and left to its deadline. 32
clients make them in rounds of 5,000, and the outbox empties after each, so this looks for leaks and
not for the cost of a backlog. The resident size after the last round is compared with that after a
tenth of them; "flat" is taken to mean within a tenth. The ledger must hold exactly these outcomes.
"""

import sys
from functools import partial

from benchmarks.rig import calls, ledgers
from benchmarks.rig.bench import Bench, require
from benchmarks.rig.figures import Figure, ratio
from benchmarks.rig.load import Connection, connect, drive, until
from benchmarks.rig.server import Server, plangate
from benchmarks.rig.slack import Cards, stand_in

_IN_TEN = {
    "approve": 5,
    "request_changes": 1,
    "abandon": 1,
    "withdrawn": 1,
    "superseded": 1,
    "overdue": 1,
}
# One whose card was still queued at its deadline is undelivered.
_OUTCOMES = """
SELECT iif(status IN ('expired', 'undelivered'), 'overdue', coalesce(decision, status)), count(*)
FROM questions GROUP BY 1
"""


async def measure(bench: Bench) -> list[Figure]:
    rounds, each = bench.size((200, 5_000), quick=(10, 200))
    total, ledger, readings = rounds * each, bench.new_folder() / "plangate.db", []
    async with stand_in(bench) as slack, plangate(bench, slack, ledger) as server:
        for done in range(each, total + 1, each):
            await _round(server, each)
            if done % (total // 10) == 0:
                await _all_ended(server)
                readings.append(server.megabytes())
                print(f"{done:,} asks: {readings[-1]:.1f} MB", file=sys.stderr)
    outcomes = dict(ledgers.execute(ledger, _OUTCOMES))
    expected = {outcome: share * total // 10 for outcome, share in _IN_TEN.items()}
    require(outcomes == expected, f"The ledger holds {outcomes}, not {expected}.")
    name = f"memory after {total:,} mixed asks vs after {total // 10:,}"
    return [ratio(name, readings[-1], readings[0], "MB", at_most=1.1)]


async def _round(server: Server, asks: int) -> None:
    async with server.slack.cards() as cards, server.profiled():
        await drive(server.port, 32, range(asks // 10), partial(_ten_asks, server, cards))
        await server.drained()


async def _all_ended(server: Server) -> None:
    async def none_open() -> bool:
        return not await server.gauge("open_questions")

    await until(none_open, "the last deadlines")
    await server.drained()


async def _ten_asks(server: Server, cards: Cards, agent: Connection, _: int) -> None:
    async def ask(**fields: object) -> str:
        return (await agent.json(calls.ask(**fields)))["question_id"]

    await ask(timeout_seconds=2)
    await agent.send(calls.answer(await ask()))
    await agent.send(calls.answer(await ask()))
    await agent.send(calls.answer(await ask(), "request_changes", notes="Smaller batches."))
    await agent.send(calls.answer(await ask(), "abandon", confirm=True))
    await agent.send(calls.withdraw(await ask()))
    replaced = await agent.json(calls.ask())
    await agent.send(calls.answer(await ask(thread_id=replaced["thread_id"], plan="Roll back.")))
    async with connect(server.port) as presser:
        for _press in range(2):
            await server.cycle(cards, agent, presser)
