"""The ways in which a question is played out. Each one leads to an ending."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

from tests.chaos.record import APPROVERS, OUTSIDER


def _anyone(scene):
    return scene.random.choice(APPROVERS)


async def _approve(scene):
    await asyncio.gather(
        *(scene.press(who, "Approve") for who in scene.random.sample(APPROVERS, scene.case.quorum))
    )


async def _approve_twice_alone(scene):
    """Short of a quorum, one person's second press must add nothing."""
    who = _anyone(scene)
    await scene.press(who, "Approve")
    await scene.press(who, "Approve")
    await _object(scene)


async def _type_yes(scene):
    for who in scene.random.sample(APPROVERS, scene.case.quorum):
        word = scene.random.choice(["approve", "LGTM", "yes"])
        await scene.type(who, word, None if scene.case.replaces else "approve")
    if scene.case.replaces:
        await scene.fill_in_form(_anyone(scene))


async def _object(scene):
    await scene.type(_anyone(scene), scene.new_notes(), "request_changes")


async def _fill_in_form(scene):
    await scene.fill_in_form(_anyone(scene))


async def _abandon(scene):
    await scene.press(_anyone(scene), "Abandon")


async def _withdraw(scene):
    await scene.withdraw()


async def _operate(scene):
    await scene.operate(scene.random.choice(["approve", "request_changes", "abandon"]))


async def _apply_batch(scene):
    await scene.apply_batch(scene.random.choice(["approve", "request_changes"]))


async def _race(scene):
    rivals = [_approve, _object, _fill_in_form, _abandon, _withdraw, _operate, _apply_batch]
    await asyncio.gather(*(rival(scene) for rival in scene.random.sample(rivals, 3)))


async def _make_noise(scene):
    """None of this may count."""
    await asyncio.gather(
        scene.press(OUTSIDER, scene.random.choice(["Approve", "Abandon"])),
        scene.type(OUTSIDER, "approve", None),
        scene.type(_anyone(scene), scene.random.choice(["ok?", "LGTM!", "aside: approve"]), None),
    )


async def _make_noise_then_object(scene):
    await _make_noise(scene)
    await _object(scene)


async def _race_the_deadline(scene):
    await scene.near_deadline()
    await scene.random.choice([_approve, _object, _operate])(scene)


async def _approve_a_long_plan(scene):
    """Approve is turned down until the file is posted, so they press until it works."""
    while not scene.ended.done():
        for who in APPROVERS:
            await scene.press(who, "Approve", binding=False)
        await asyncio.wait([scene.ended], timeout=0.5)


async def _approve_if_shown(scene):
    if scene.random.random() < 0.5 and await scene.sees_card():
        await _approve(scene)


class Script(NamedTuple):
    weight: int
    play: Callable
    needs_card: bool = True
    short_deadline: bool = False
    long_plan: bool = False
    revised: bool = False
    """Whether the agent sends its next plan while this one is being played."""


SCRIPTS = (
    Script(22, _approve),
    Script(4, _approve_twice_alone),
    Script(10, _type_yes),
    Script(8, _object),
    Script(5, _fill_in_form),
    Script(3, _abandon),
    Script(3, _withdraw, needs_card=False),
    Script(3, _operate, needs_card=False),
    Script(2, _apply_batch, needs_card=False),
    Script(15, _race),
    Script(4, _make_noise_then_object),
    Script(5, _make_noise, short_deadline=True),
    Script(6, _race_the_deadline, short_deadline=True),
    Script(2, _approve_a_long_plan, long_plan=True),
    Script(8, _approve_if_shown, needs_card=False, revised=True),
)
