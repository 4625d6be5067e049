"""Gates through HTTP."""

import pytest

from tests.support.cases import cases
from tests.support.stack import ANA, CHANNEL

RISKY = {"phase": "implement", "risk_class": "high"}


def block(on_block, fallback="stop", **more):
    return {"block_on_risk": "high", "on_block": on_block, "on_block_fallback": fallback, **more}


async def gate(stack, settings=None, headers=None, **claims):
    body = RISKY | {"settings": settings} | claims
    return await stack.call("POST", "/v1/gates", body, headers=headers)


async def test_the_reference_cases(stack):
    for given, expect in cases("gates"):
        response = await stack.request("POST", "/v1/gates", given)
        if expect == "error":
            assert response.status == 422, given
            continue
        fired = response.json["gate"]
        assert (fired and {key: fired[key] for key in ("gate_id", "action")}) == expect, given


async def test_without_a_block_nothing_fires_and_nobody_is_disturbed(stack):
    assert await gate(stack) == {"gate": None, "question": None, "proceed": True, "trace": None}
    await stack.quiet()
    assert not stack.slack.messages(CHANNEL)


@pytest.mark.parametrize(
    ("settings", "proceed", "words"),
    [
        (block("stop"), False, "stopped the agent"),
        (block("warn"), True, "with a warning"),
        (block("ask", "stop", ask_timeout_seconds=0), False, "stopped the agent"),
        (block("ask", "warn", ask_timeout_seconds=0), True, "with a warning"),
    ],
)
async def test_a_gate_that_asks_nobody_posts_one_notice(stack, settings, proceed, words):
    results = [await gate(stack, settings, {"Idempotency-Key": "k"}) for _ in range(2)]
    assert results[0] == results[1]
    assert (results[0]["question"], results[0]["proceed"]) == (None, proceed)
    await stack.quiet()
    [root] = stack.slack.messages(CHANNEL)
    [notice] = stack.slack.thread(root)
    assert words in notice.shown
    assert "high risk" in notice.shown


async def test_an_interactive_ask_waits_the_routes_timeout_and_then_stops(stack):
    result = await gate(stack, block("ask", "warn"), {"Idempotency-Key": "k"}, interactive=True)
    question = result["question"]
    assert (result["gate"]["action"], result["proceed"]) == ("ask", False)
    assert (question["kind"], question["fallback"]) == ("gate", "stop")
    assert question["timeout_seconds"] == 86_400
    card = await stack.card(question)
    assert all(words in card.shown for words in ("block_on_risk", "own claim: high risk"))

    await stack.slack.press(ANA, card, "Approve")
    again = await gate(stack, block("ask", "warn"), {"Idempotency-Key": "k"}, interactive=True)
    assert (again["proceed"], again["question"]["question_id"]) == (True, question["question_id"])


@pytest.mark.parametrize("fallback", ["stop", "warn"])
async def test_with_nobody_at_the_terminal_the_fallback_applies(stack, fallback):
    question = (await gate(stack, block("ask", fallback)))["question"]
    await stack.card(question)
    stack.clock.advance(30)
    ended = await stack.ended(question)
    assert (ended["status"], ended["proceed"]) == ("expired", fallback == "warn")


async def test_the_stricter_of_the_servers_block_and_the_callers_stands(start):
    stack = await start(policy={"decision_engine": block("ask", "warn", ask_timeout_seconds=77)})

    async def outcome(settings):
        result = await gate(stack, settings)
        question = result["question"] or {}
        return result["gate"]["action"], question.get("fallback"), question.get("timeout_seconds")

    servers = ("ask_timeout", "warn", 77)
    assert await outcome({"block_on_risk": "off"}) == servers
    assert await outcome(block("warn")) == servers
    assert await outcome(block("ask", "warn", ask_timeout_seconds=1)) == servers
    assert await outcome(block("ask", "stop")) == ("ask_timeout", "stop", 30)
    assert await outcome(block("stop")) == ("stop", None, None)


async def test_a_trace_is_returned_and_posted_in_the_thread(stack):
    result = await gate(stack, block("stop", surface_traces=True), phase="Deploy", thread_id="t")
    [step] = result["trace"]
    assert (result["gate"], result["proceed"], step["fired"]) == (None, True, False)
    assert "no gate belongs to phase 'deploy'" in step["reason"]
    await stack.quiet()
    [root] = stack.slack.messages(CHANNEL)
    assert step["reason"] in stack.slack.thread(root)[0].shown


async def test_an_unknown_word_is_refused_and_never_waved_through(stack):
    for claim in ({"risk_class": "critical"}, {"confidence_band": "certain"}):
        response = await stack.request("POST", "/v1/gates", RISKY | claim)
        assert response.status == 422
        assert "'low', 'medium' or 'high'" in response.json["detail"]


async def test_a_gate_obeys_its_routes_rules(start):
    route = {"channel": "C0PROD", "approvers": [ANA], "max_timeout": "1m"}
    stack = await start(policy={"routes": {"prod": route}})
    for settings in (block("ask", "warn"), block("ask", ask_timeout_seconds=61)):
        body = RISKY | {"route": "prod", "settings": settings}
        assert (await stack.request("POST", "/v1/gates", body)).status == 422


async def test_no_gate_lets_an_abandoned_task_go_on(stack):
    await stack.answer(await stack.ask(thread_id="t"), decision="abandon", confirm=True)
    response = await stack.request("POST", "/v1/gates", {"phase": "plan", "thread_id": "t"})
    assert (response.status, response.json["code"]) == (409, "task_abandoned")
