"""Random histories, played on the real server and on the model, which must agree at every step.

`MODEL_EXAMPLES=500 MODEL_SEED=7 pytest tests/model --timeout=0` looks further.
"""

import hashlib
import os
from dataclasses import dataclass

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from plangate.sandbox import Message, Result
from tests.model.model import APPROVERS, OPERATOR, Model, Question
from tests.model.world import World
from tests.support import stack as support

HOUR = 3600
OUTCOME = ("status", "proceed", "decision", "notes", "answered_by", "answered_via", "approvals")
HEADLINES = {"approve": "Approved", "request_changes": "Changes requested", "abandon": "Abandoned"}
FAULTS = {
    "429": lambda faults, method: faults.rate_limit(method, retry_after=2),
    "500": lambda faults, method: faults.http_error(method, times=2),
    "500 after it landed": lambda faults, method: faults.http_error(method, landed=True),
    "lost reply": lambda faults, method: faults.lose_reply(method),
}

picks = st.integers(0, 5)
people = st.sampled_from([*APPROVERS, *APPROVERS, "U0CY"])
texts = st.sampled_from(["approve", "LGTM", "yes", "yes?", "not approved", "cancel", "aside: yes"])
asks = {
    "lane": st.integers(0, 2),
    "kind": st.sampled_from(["plan", "plan", "plan", "permission"]),
    "fallback": st.sampled_from(["stop", "warn"]),
    "hours": st.sampled_from([1, 3]),
}


@dataclass
class Asked:
    """A question in both worlds."""

    expected: Question
    question_id: str
    body: dict
    key: str
    screen: Message
    """Its card as first posted, on a screen that is never refreshed."""


class Promises(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.world = World()
        self.do, self.stack, self.slack = self.world.do, self.world.stack, self.world.slack
        self.model = Model()
        self.lanes = [self.model.new_task(quorum) for quorum in (1, 1, 2)]
        self.asked: list[Asked] = []
        self.typed: list[Result] = []

    def teardown(self):
        self.world.close()

    def pick(self, number):
        """Mostly an open question, since little can happen to the others."""
        still_open = [one for one in self.asked if one.expected.status == "open"]
        among = still_open if still_open and number < 4 else self.asked
        return among[-1 - number % len(among)]

    def post(self, path, body=None, **options):
        return self.do(self.stack.request("POST", f"/v1/{path}", body, **options))

    # Agents

    @initialize(**asks)
    def first_ask(self, **ask):
        self.ask(**ask)

    @rule(**asks)
    def ask(self, lane, kind, fallback, hours):
        if self.lanes[lane].abandoned:
            self.lanes[lane] = self.model.new_task(self.lanes[lane].quorum)
        task, number = self.lanes[lane], len(self.asked)
        body = {
            "plan": f"Move shard {number} to its new home",
            "thread_id": task.thread_id,
            "route": "pair" if task.quorum == 2 else "default",
            "kind": kind,
            "fallback": fallback,
            "timeout_seconds": hours * HOUR,
        }
        self.ask_anew(task, body, f"key-{number}")

    @rule(**asks)
    def ask_more(self, **ask):
        """Rules are drawn evenly, and most of the others use questions up."""
        self.ask(**ask)

    def ask_anew(self, task, body, key):
        expected = self.model.ask(task, body["kind"], body["fallback"], body["timeout_seconds"])
        response = self.post("questions", body, headers={"Idempotency-Key": key})
        assert response.status == 201, response.text
        question_id = response.json["question_id"]
        assert self.world.until(self.world.is_quiet)
        screen = self.slack.card(f"plangate:{question_id}").copy()
        self.asked.append(Asked(expected, question_id, body, key, screen))

    @rule(pick=picks, changed=st.booleans())
    def repeat_an_ask(self, pick, changed):
        key = self.pick(pick).key
        one = [other for other in self.asked if other.key == key][-1]
        task = one.expected.task
        body = one.body | ({"title": "Changed"} if changed else {})
        if not task.abandoned and not one.expected.keeps_key:
            self.ask_anew(task, one.body, key)
            return
        response = self.post("questions", body, headers={"Idempotency-Key": key})
        if task.abandoned or changed:
            code = "task_abandoned" if task.abandoned else "key_conflict"
            assert (response.status, response.json["code"]) == (409, code)
        else:
            assert (response.status, response.json["question_id"]) == (200, one.question_id)

    @rule(pick=picks)
    def withdraw(self, pick):
        one = self.pick(pick)
        response = self.post(f"questions/{one.question_id}/withdraw")
        assert response.status == (200 if self.model.withdraw(one.expected) else 409)

    # People

    @rule(pick=picks, who=people, label=st.sampled_from(["Approve"] * 4 + ["Abandon"]))
    def press(self, pick, who, label):
        one = self.pick(pick)
        assert self.do(self.slack.press(who, one.screen, label)).acked
        self.model.decide(one.expected, who, "slack:button", label.lower())

    @rule(pick=picks, who=people, text=texts)
    def fill_in_the_form(self, pick, who, text):
        one = self.pick(pick)
        self.slack.close_modal(who)
        assert self.do(self.slack.press(who, one.screen, "Request changes")).acked
        counts = self.model.decide(one.expected, who, "slack:modal", "request_changes", text)
        assert bool(self.slack.modal(who)) == counts
        if counts:
            assert self.do(self.slack.submit(who, text)).acked

    @rule(pick=picks, who=people, text=texts)
    def type_a_reply(self, pick, who, text):
        one = self.pick(pick)
        self.typed.append(self.do(self.slack.reply(who, one.screen, text)))
        self.model.type(one.expected.task, who, text)

    @rule(pick=picks)
    def slack_repeats_an_event(self, pick):
        if self.typed:
            self.do(self.slack.redeliver(self.typed[pick % len(self.typed)]))

    # Operators

    @rule(pick=picks, decision=st.sampled_from(list(HEADLINES)), confirm=st.booleans())
    def answer_as_operator(self, pick, decision, confirm):
        one, said = self.pick(pick), {"decision": decision, "notes": "Why", "confirm": confirm}
        response = self.post(f"questions/{one.question_id}/answer", said, token=support.OPERATOR)
        if decision == "abandon" and not confirm:
            assert response.status == 422
        else:
            counts = self.model.decide(one.expected, OPERATOR, "api", decision, "Why")
            assert response.status == (200 if counts else 409)

    @rule(rows=st.dictionaries(picks, st.sampled_from(["approve", "request_changes"]), max_size=3))
    def apply_a_batch(self, rows):
        rows = {self.pick(n).question_id: (self.pick(n).expected, said) for n, said in rows.items()}
        decisions = [{"question_id": id, "decision": said} for id, (_, said) in rows.items()]
        document = {"decisions_version": "plangate-decisions-v1", "decisions": decisions}
        response = self.post("decisions", document, token=support.OPERATOR)
        assert response.status == (200 if self.model.apply_batch(rows.values()) else 422)

    # Time and trouble

    @rule(hours=st.sampled_from([1, 2]))
    def let_time_pass(self, hours):
        self.stack.clock.advance(hours * HOUR)
        self.model.let_pass(hours * HOUR)

    @rule(
        pick=picks, replies=st.lists(st.tuples(people, texts), max_size=2), hours=st.integers(0, 1)
    )
    def be_down(self, pick, replies, hours):
        """What is typed meanwhile is never delivered, so it must be found in the thread."""
        one = self.pick(pick)
        self.do(self.stack.stop())
        self.slack.hold_events()
        for who, text in replies:
            self.typed.append(self.do(self.slack.reply(who, one.screen, text)))
            self.model.type(one.expected.task, who, text)
        self.do(self.slack.release_events(lambda held: []))
        self.let_time_pass(hours)
        self.do(self.stack.start())

    @rule(pick=picks, who=people, text=texts, abruptly=st.booleans())
    def lose_the_socket(self, pick, who, text, abruptly):
        self.slack.refuse_sockets()
        self.do(self.slack.drop_sockets(abruptly=abruptly))
        self.type_a_reply(pick, who, text)
        self.slack.allow_sockets()
        assert self.world.until(self.world.is_connected)

    @rule(
        fault=st.sampled_from(list(FAULTS)),
        method=st.sampled_from(["chat.postMessage", "chat.update", "conversations.replies"]),
    )
    def slack_will_fail(self, fault, method):
        FAULTS[fault](self.slack.faults, method)

    @rule(fallback=asks["fallback"])
    def slack_refuses_the_card(self, fallback):
        task = self.model.new_task(1)
        self.slack.faults.clear()
        self.slack.faults.error("chat.postMessage", "not_in_channel")
        question = self.do(self.stack.ask(thread_id=task.thread_id, fallback=fallback))
        assert self.world.until(self.world.is_quiet)
        ended = self.do(self.stack.get(question))
        assert (ended["status"], ended["proceed"]) == ("undelivered", False)

    # The promises

    @invariant()
    def server_and_model_agree(self):
        expected = {
            one.question_id: {name: getattr(one.expected, name) for name in OUTCOME}
            for one in self.asked
        }

        async def stored():
            listed = await self.stack.call("GET", "/v1/questions?limit=1000")
            delivered = [q for q in listed["items"] if q["status"] != "undelivered"]
            return {q["question_id"]: {name: q[name] for name in OUTCOME} for q in delivered}

        async def agree():
            return await stored() == expected and await self.world.is_quiet()

        assert self.world.until(agree), self.do(stored())
        assert self.do(stored()) == expected
        events = self.do(self.stack.events())
        for one in self.asked:
            self.has_one_ending(one, events)
            self.card_tells_the_truth(one)
        assert not self.world.bugs

    def has_one_ending(self, one, events):
        endings = [
            e for e in events if e["question_id"] == one.question_id and "proceed" in e["data"]
        ]
        status = one.expected.status
        assert [e["type"] for e in endings] == ([] if status == "open" else [f"question.{status}"])
        digest = hashlib.sha256(one.body["plan"].encode()).hexdigest()
        assert all(e["data"]["digest"] == f"sha256:{digest}" for e in endings)

    def card_tells_the_truth(self, one):
        [card], expected = self.slack.cards(f"plangate:{one.question_id}"), one.expected
        assert one.body["plan"] in card.shown
        assert bool(card.buttons) == (expected.status == "open")
        if expected.status != "open":
            headline = HEADLINES.get(expected.decision, expected.status.capitalize())
            assert card.text.startswith(headline)
            assert f" {headline} " in card.shown
            assert expected.notes in card.shown
        elif expected.task.quorum > 1:
            assert f"{len(expected.approvals)} of 2 approvals" in card.shown


def test_the_server_does_what_the_model_does():
    run_state_machine_as_test(
        seed(int(os.environ.get("MODEL_SEED", "1")))(Promises),
        settings=settings(
            max_examples=int(os.environ.get("MODEL_EXAMPLES", "8")),
            stateful_step_count=30,
            database=None,
            deadline=None,
            # Each replay of a failing history waits long for the server to agree.
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
