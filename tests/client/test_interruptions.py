"""Interruptions at moments that only a scripted server can hit every time."""

import asyncio
import signal
import threading
from functools import partial

import anyio
import pytest

from plangate import AsyncClient, Client
from tests.client.scripted import HANG_UP, approved, problem, question

WITHDRAWN = question(status="withdrawn")


def ctrl_c():
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)


def calls(scripted):
    return [f"{seen.method} {seen.path.removeprefix('/v1/questions')}" for seen in scripted.seen]


@pytest.fixture(autouse=True)
def _ctrl_c_is_heard():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def stall():
    """A reply that does something and then hangs until the test ends.

    Python handles a signal that lands just before a blocking call only once the call returns. So
    a second signal, which does nothing, keeps breaking the main thread out of such calls.
    """
    over = threading.Event()

    def reply(action):
        action()
        while not over.wait(0.05):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGURG)
        return HANG_UP

    before = signal.signal(signal.SIGURG, lambda *_: None)
    yield lambda action: partial(reply, action)
    over.set()
    signal.signal(signal.SIGURG, before)


def test_an_interrupted_ask_withdraws(connect, scripted, stall):
    scripted.play(question(), stall(ctrl_c), WITHDRAWN)
    with pytest.raises(KeyboardInterrupt):
        connect(scripted.url).ask("plan")
    assert calls(scripted) == ["POST ", "GET /q_1", "POST /q_1/withdraw"]


def test_an_ask_interrupted_before_its_reply_is_found_by_its_key(connect, scripted, stall):
    scripted.play(stall(ctrl_c), question(), WITHDRAWN)
    with pytest.raises(KeyboardInterrupt):
        connect(scripted.url).ask("plan")
    assert calls(scripted) == ["POST ", "POST ", "POST /q_1/withdraw"]
    assert len({seen.headers["Idempotency-Key"] for seen in scripted.seen[:2]}) == 1


def test_an_answer_that_beat_the_withdrawal_is_passed_on(connect, scripted, stall):
    scripted.play(question(), stall(ctrl_c), problem(409, "already_settled"), approved())
    updates = []
    with pytest.raises(KeyboardInterrupt):
        connect(scripted.url).ask("plan", on_update=updates.append)
    assert updates[-1].decision == "approve"


def test_a_failed_withdrawal_does_not_hide_the_interruption(connect, scripted, stall, fake_time):
    scripted.play(question(), stall(ctrl_c), HANG_UP)
    with pytest.raises(KeyboardInterrupt):
        connect(scripted.url, time=fake_time).ask("plan")
    assert calls(scripted)[-1] == "POST /q_1/withdraw"


def test_an_interrupted_wait_never_withdraws(connect, scripted, stall):
    scripted.play(question(), stall(ctrl_c))
    with pytest.raises(KeyboardInterrupt):
        connect(scripted.url).wait("q_1")
    assert calls(scripted) == ["GET /q_1", "GET /q_1"]


def test_a_callback_that_raises_leaves_no_question_behind(scripted):
    scripted.play(question(), WITHDRAWN)
    with pytest.raises(ZeroDivisionError):
        Client(scripted.url, "secret").ask("plan", on_update=lambda _: 1 / 0)
    assert calls(scripted) == ["POST ", "POST /q_1/withdraw"]


async def test_a_scope_that_cancels_every_await_still_withdraws(scripted, stall):
    loop, ended = asyncio.get_running_loop(), asyncio.Event()
    with anyio.CancelScope() as scope:
        scripted.play(question(), stall(lambda: loop.call_soon_threadsafe(scope.cancel)), WITHDRAWN)
        async with AsyncClient(scripted.url, "secret") as client:
            await client.ask("plan", on_update=lambda q: q.is_open or ended.set())
    await asyncio.wait_for(ended.wait(), 10)
    assert calls(scripted)[-1] == "POST /q_1/withdraw"
