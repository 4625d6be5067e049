"""One question being played out: what its agent, the people in Slack and an operator can do."""

import asyncio
import time
from contextlib import suppress

from plangate.core.errors import AlreadySettled, InvalidValue, Unavailable
from tests.chaos.record import AGENT, APPROVERS, OPERATOR

_BUTTONS = {"Approve": "approve", "Abandon": "abandon"}
_ROUTES = {1: "default", 2: "pair"}


async def outlast(call):
    """Repeat `call` for as long as the server is away."""
    while True:
        try:
            return await call()
        except Unavailable:
            await asyncio.sleep(0.5)


class Scene:
    """Each act is written down before it is tried, and marked when it is acknowledged."""

    def __init__(self, case, slack, agent, operator, random):
        self.case, self.random = case, random
        self._slack, self._agent, self._operator = slack, agent, operator
        self._screen = None
        self.ended = None
        """The agent's wait, as a task."""

    async def ask(self):
        """The first call asks. A later one repeats it, as a resumed agent would."""
        case = self.case
        question = await outlast(
            lambda: self._agent.ask(
                case.plan,
                title=case.title,
                thread_id=case.thread_id,
                route=_ROUTES[case.quorum],
                fallback=case.fallback,
                timeout_seconds=case.timeout_seconds,
                key=case.title,
                wait=False,
            )
        )
        if case.question_id:
            case.heard.append(question.raw)
        else:
            case.question_id, case.deadline = question.question_id, question.deadline.timestamp()

    async def wait(self):
        question = await outlast(lambda: self._agent.wait(self.case.question_id))
        self.case.heard.append(question.raw)
        return question

    async def sees_card(self):
        """Wait for the open card, and keep it on a screen that misses later edits."""
        pause = 0.02
        while not self._screen and not self.ended.done():
            card = self._slack.card(f"plangate:{self.case.question_id}")
            if card and card.buttons:
                self._screen = card.copy()
            else:
                await asyncio.sleep(pause := min(pause * 2, 0.3))
        return self.has_card

    @property
    def has_card(self):
        return self._screen is not None

    async def press(self, who, label, *, binding=True):
        async def once():
            means = _BUTTONS[label] if who in APPROVERS else None
            act = self.case.act(who, "slack:button", means, binding=binding)
            return _noted(act, await self._slack.press(who, self._screen, label))

        await self._until_acked(once)

    async def fill_in_form(self, who):
        async def once():
            await self._slack.press(who, self._screen, "Request changes")
            form = self._slack.modal(who)
            if not form or form.callback_id != f"plangate:{self.case.question_id}":
                return False
            act = self.case.act(who, "slack:modal", "request_changes", self.new_notes())
            return _noted(act, await self._slack.submit(who, act.notes, view=form))

        await self._until_acked(once)

    async def type(self, who, text, means):
        """Typed once. It is for Slack to send it again, or for the server to find it."""
        act = self.case.act(who, "slack:reply", means, text if means == "request_changes" else "")
        typed = await self._slack.reply(who, self._screen, text)
        _noted(act, typed)
        if self.random.random() < 0.3:
            _noted(act, await self._slack.redeliver(typed))

    async def withdraw(self):
        act = self.case.act(AGENT, "api", "withdrawn")
        await self._call(act, lambda: self._agent.withdraw(self.case.question_id))

    async def operate(self, decision):
        act = self.case.act(OPERATOR, "api", decision, self.new_notes())
        said = {"decision": decision, "notes": act.notes, "confirm": decision == "abandon"}
        await self._call(act, lambda: self._operator.answer(self.case.question_id, **said))

    async def apply_batch(self, decision):
        act = self.case.act(OPERATOR, "batch", decision, self.new_notes())
        row = {"question_id": self.case.question_id, "decision": decision, "notes": act.notes}
        document = {"decisions_version": "plangate-decisions-v1", "decisions": [row]}

        async def apply():
            try:
                await self._operator.apply(document)
            except InvalidValue as refusal:
                raise AlreadySettled(str(refusal)) from None
            return await self._operator.get(self.case.question_id)

        await self._call(act, apply)

    async def near_deadline(self):
        await asyncio.sleep(self.case.deadline - time.time() - self.random.uniform(-0.02, 0.15))

    def new_notes(self):
        return f"not approved, see note {self.random.getrandbits(40)}"

    async def _call(self, act, call):
        with suppress(AlreadySettled):  # That says that something came first, and is held to it.
            self.case.heard.append((await outlast(call)).raw)
        act.acknowledge()

    async def _until_acked(self, once):
        """Slack shows a warning when a press gets no ack, and people then press again."""
        while not await once() and not self.ended.done():
            await asyncio.wait([self.ended], timeout=self.random.uniform(0.3, 1))


def _noted(act, result):
    if result.acked:
        act.acknowledge()
    return result.acked
