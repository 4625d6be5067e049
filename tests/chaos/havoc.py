"""Everything that goes wrong in a run."""

import asyncio
import itertools
import signal
from collections import Counter

import aiohttp

_METHODS = (
    *("chat.postMessage", "chat.postMessage", "chat.update", "chat.update", "chat.postEphemeral"),
    *("conversations.history", "conversations.replies", "files.completeUploadExternal", "*"),
)


class SlackHavoc:
    def __init__(self, slack, random):
        self._slack, self._random = slack, random
        self._tally = Counter()
        self._faults = []

    @property
    def tally(self):
        """Counts the calls that met a fault, not the faults that were planned."""
        return sum((Counter({name: fault.hits}) for name, fault in self._faults), self._tally)

    async def run(self, cases, gap, calm):
        """One trouble for each `gap` questions, so that a slow machine meets no more of them."""
        troubles = [self._limit, self._fail, self._lose_replies, self._drop_sockets, self._jumble]
        async with asyncio.TaskGroup() as self._releases:
            while not calm.is_set():
                self._random.shuffle(troubles)
                for trouble in itertools.takewhile(lambda _: not calm.is_set(), troubles):
                    await trouble()
                    await asyncio.sleep(self._random.uniform(0.1, 0.6))
                    await _reach(cases, len(cases) + self._random.randint(0, 2 * gap), calm.is_set)
            self._slack.faults.clear()

    def _some_calls(self):
        return {"method": self._random.choice(_METHODS), "times": self._random.randint(1, 4)}

    async def _limit(self):
        method = self._random.choice(_METHODS)
        self._faults.append(("429s", self._slack.faults.rate_limit(method, retry_after=1)))

    async def _fail(self):
        landed = self._random.random() < 0.5
        self._faults.append(
            ("500s", self._slack.faults.http_error(**self._some_calls(), landed=landed))
        )

    async def _lose_replies(self):
        fault = self._slack.faults.lose_reply("chat.postMessage", times=self._random.randint(1, 4))
        self._faults.append(("posts whose reply was lost", fault))

    async def _drop_sockets(self):
        self._tally["lost sockets"] += self._slack.sockets
        self._slack.refuse_sockets()
        await self._slack.drop_sockets(abruptly=self._random.random() < 0.5)
        await asyncio.sleep(self._random.choice([0, 0, 0.3]))
        self._slack.allow_sockets()

    async def _jumble(self):
        def order(held):
            self._tally["events reordered and repeated"] += len(held)
            return self._random.sample(held * 2, len(held) * 2)

        self._slack.hold_events()
        await asyncio.sleep(self._random.uniform(0.1, 0.5))
        self._releases.create_task(self._slack.release_events(order))
        await asyncio.sleep(0)


class MachineHavoc:
    """Kills servers as the questions go by, and now and then takes their database away."""

    def __init__(self, servers, disk, postgres, random):
        self.tally = Counter()
        self.mishaps = []
        self._servers, self._disk, self._postgres = servers, disk, postgres
        self._random = random

    async def run(self, cases, questions, kills):
        marks = sorted(self._random.randrange(questions) for _ in range(kills))
        for number, mark in enumerate(marks):
            await asyncio.sleep(self._random.uniform(0.1, 0.6))
            # A slow machine falls behind the marks, and must still get work done between kills.
            await _reach(cases, max(mark, len(cases) + questions // kills // 4))
            if self._disk and number % 10 == 0:
                await self._fill_disk()
            if self._postgres and number % 10 == min(5, kills - 1):
                await self._crash_postgres()
            everyone = self._random.random() < 0.1
            await self._kill(self._servers if everyone else [self._random.choice(self._servers)])
        await _reach(cases, questions)

    async def revive(self):
        await asyncio.gather(*(self._revive(server) for server in self._servers))

    async def _revive(self, server):
        while not await _is_ready(server):
            if server.process and server.process.returncode not in (None, -signal.SIGKILL):
                last = server.log.read_text().splitlines()[-1:]
                self.mishaps.append(f"a server exited with {server.process.returncode}: {last}")
            if not server.process or server.process.returncode is not None:
                await server.start(ready=False)
            await asyncio.sleep(0.1)

    async def _kill(self, victims):
        for server in victims:
            self.tally["kills"] += await server.stop(signal.SIGKILL) == -signal.SIGKILL
        await self.revive()

    async def _fill_disk(self):
        await asyncio.to_thread(self._disk.fill, self._servers)
        await asyncio.sleep(self._random.uniform(1, 2))
        felt = not all([await _is_ready(server) for server in self._servers])
        await asyncio.to_thread(self._disk.free, self._servers)
        self.tally[f"full disks ({self._disk.name})"] += 1
        self.tally["full disks that made a server unready"] += felt
        if self._postgres and not (self._postgres.folder / "data" / "postmaster.pid").exists():
            await asyncio.to_thread(self._postgres.start)  # It gives up if its log finds no room.
        await self.revive()

    async def _crash_postgres(self):
        await asyncio.to_thread(self._postgres.stop)
        await asyncio.sleep(self._random.uniform(0, 1))
        await asyncio.to_thread(self._postgres.start)
        self.tally["crashes of PostgreSQL"] += 1
        await self.revive()


async def _reach(cases, count, give_up=lambda: False):
    while len(cases) < count and not give_up():  # noqa: ASYNC110
        await asyncio.sleep(0.05)


async def _is_ready(server):
    try:
        return (await server.request("GET", "/readyz")).status == 200
    except aiohttp.ClientError:
        return False
