"""The agents. Each takes one task after another, and plays a few turns in it."""

import asyncio
import itertools
import random

from tests.chaos.record import AGENT, APPROVERS, Case
from tests.chaos.scene import Scene
from tests.chaos.scripts import SCRIPTS

_LONG_DEADLINE = 90


class Cast:
    """`agents` and `operators` hold one client for each replica."""

    def __init__(self, slack, agents, operators, seed):
        self.cases = []
        self.mishaps = []
        self.resting = False
        """Set it, and no new task is begun."""
        self._slack, self._agents, self._operators = slack, agents, operators
        self._seed = seed
        self._numbers = itertools.count(1)

    async def work(self):
        while not self.resting:
            thread_id = f"task-{next(self._numbers)}"
            try:
                async with asyncio.TaskGroup() as group:
                    await self._task(thread_id, random.Random(f"{self._seed}/{thread_id}"), group)
            except* Exception as failed:
                self.mishaps += [f"{thread_id} met {error!r}" for error in failed.exceptions]

    async def _task(self, thread_id, dice, group):
        quorum, replaces, revision = dice.choice([1, 1, 1, 2]), False, None
        for turn in itertools.count(1):
            [script] = dice.choices(SCRIPTS, [script.weight for script in SCRIPTS])
            case = _case(thread_id, turn, quorum, script, dice)
            clients = dice.choice(self._agents), dice.choice(self._operators)
            scene = Scene(case, self._slack, *clients, dice)
            await scene.ask()
            self.cases.append(case)
            scene.ended = group.create_task(scene.wait())
            if revision:
                act, earlier = revision
                act.acknowledge()
                replaces = _replaces(await earlier.ended, earlier.case)
            case.replaces = replaces
            if script.revised:
                group.create_task(script.play(scene))
                await asyncio.sleep(dice.uniform(0, 0.5))
                revision = case.act(AGENT, "api", "superseded"), scene
                continue
            ended = await _play(scene, script)
            # After a long plan, even a short one would wait for its attached diff.
            if ended.decision == "abandon" or script.long_plan or dice.random() < 0.6:
                return
            replaces, revision = _replaces(ended, case), None


async def _play(scene, script):
    if not script.needs_card or await scene.sees_card():
        await script.play(scene)
    ended, dice = await scene.ended, scene.random
    if scene.has_card and dice.random() < 0.15:
        await scene.press(dice.choice(APPROVERS), dice.choice(["Approve", "Abandon"]))
    keeps_key = ended.status in ("answered", "expired") and ended.decision != "abandon"
    if keeps_key and dice.random() < 0.15:
        await scene.ask()
    return ended


def _replaces(ended, case):
    """Whether the plan after this one takes the place of one that people may have read."""
    if ended.status == "undelivered":
        return case.replaces
    return ended.status in ("superseded", "withdrawn")


def _case(thread_id, turn, quorum, script, dice):
    steps = range(1, 400 if script.long_plan else dice.randint(2, 5))
    plan = "\n".join(f"Step {n} moves shard {dice.getrandbits(64)} to its new home" for n in steps)
    return Case(
        title=f"{thread_id}-turn-{turn}",
        plan=plan,
        thread_id=thread_id,
        quorum=quorum,
        fallback=dice.choice(["stop", "warn"]),
        timeout_seconds=dice.randint(2, 6) if script.short_deadline else _LONG_DEADLINE,
    )
