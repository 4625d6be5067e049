"""Testing an agent of your own, with no Slack account: `pytest examples/test_my_agent.py`."""

import pytest

from plangate import Client

pytest_plugins = ["plangate.testing"]


def migrate(route=None):
    """The agent under test. It revises its plan until the plan is approved or dropped."""
    plan = "Add the column"
    while True:
        question = Client().ask(plan, thread_id="orders-412", route=route)
        if question.decision != "request_changes":
            return plan if question.proceed else None
        plan += f"\n{question.notes}"


def test_notes_reach_the_next_plan(approver):
    approver.request_changes("Backfill in batches")
    approver.approve()
    assert migrate() == "Add the column\nBackfill in batches"


def test_abandon_stops_it(approver):
    approver.abandon()
    assert migrate() is None


def test_silence_stops_it(approver):
    approver.let_expire()
    assert migrate() is None


class TestProduction:
    @pytest.fixture
    def plangate_policy(self):
        route = {"channel": "C0PROD", "approvers": ["U0ANA", "U0BO"], "quorum": 2}
        return {"routes": {"production": route}}

    def test_two_people_approve(self, approver):
        approver.approve()
        assert migrate(route="production")
        assert approver.questions[0].approvals == ["U0ANA", "U0BO"]
