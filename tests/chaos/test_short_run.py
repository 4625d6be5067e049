"""The chaos run in its short form, and proof that its verdict can object."""

import copy

import pytest

from tests.chaos.record import OUTSIDER
from tests.chaos.run import Options, Run
from tests.chaos.verdict import breaches


@pytest.mark.timeout(600)  # Only a breach takes long: its question waits for its deadline.
@pytest.mark.parametrize("database", ["sqlite", "postgres"])
async def test_kills_and_outages_break_no_promise(database):
    # Nothing is mounted, since a test that is killed could not take it away again.
    options = Options(database, questions=60, kills=2, minutes=4, mount=False)
    async with Run(options) as run:
        evidence = await run.play()

    assert [str(breach) for breach in breaches(evidence)] == []
    assert len(evidence.cases) >= options.questions
    assert run.tally["kills"] >= options.kills
    for forge, promise in FORGERIES.items():
        forged = copy.deepcopy(evidence)
        forge(forged, *_a_plain_approval(forged))
        assert promise in {breach.promise for breach in breaches(forged)}, forge.__name__


def _a_plain_approval(evidence):
    questions = {question["question_id"]: question for question in evidence.questions}
    return next(
        (case, question)
        for case in evidence.cases
        if (question := questions[case.question_id])["decision"] == "approve"
        and not evidence.cards[case.question_id][0].files
    )


def _tell_the_agent_otherwise(evidence, case, question):
    case.heard[0] = case.heard[0] | {"decision": "abandon"}


def _end_it_twice(evidence, case, question):
    evidence.events.append(
        {"type": "question.expired", "question_id": case.question_id, "data": {}}
    )


def _let_an_outsider_approve(evidence, case, question):
    question["approvals"] = [*question["approvals"], OUTSIDER]


def _approve_unasked(evidence, case, question):
    case.acts.clear()


def _acknowledge_an_earlier_abandon(evidence, case, question):
    case.act("U0BO", "slack:button", "abandon", began=1, acked=2)


def _forget_the_ask(evidence, case, question):
    evidence.questions.remove(question)


def _hide_a_step(evidence, case, question):
    [card] = evidence.cards[case.question_id]
    card.shown = card.shown.replace(case.plan.splitlines()[-1], "")


def _post_it_twice(evidence, case, question):
    evidence.cards[case.question_id] *= 2


def _leave_the_buttons(evidence, case, question):
    evidence.cards[case.question_id][0].buttons = ["Approve"]


FORGERIES = {
    _tell_the_agent_otherwise: "one outcome",
    _end_it_twice: "one outcome",
    _let_an_outsider_approve: "never by accident",
    _approve_unasked: "never by accident",
    _acknowledge_an_earlier_abandon: "nothing lost",
    _forget_the_ask: "nothing lost",
    _hide_a_step: "what you see",
    _post_it_twice: "the card",
    _leave_the_buttons: "the card",
}
