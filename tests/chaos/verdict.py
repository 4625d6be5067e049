"""Judges a run's evidence against the promises. It imports nothing from the server."""

import hashlib
from collections import defaultdict
from datetime import datetime
from typing import NamedTuple

from tests.chaos.record import OPERATOR

ENDINGS = ("answered", "expired", "superseded", "withdrawn", "undelivered")
OUTCOME = (
    *("question_id", "status", "proceed", "decision", "notes", "approvals"),
    *("answered_by", "answered_via", "settled_at", "digest"),
)
HEADLINES = {
    "approve": "Approved",
    "request_changes": "Changes requested",
    "abandon": "Abandoned",
    **{status: status.capitalize() for status in ENDINGS},
}
_NAMES = {"U0ANA": "@Ana", "U0BO": "@Bo", OPERATOR: OPERATOR}
_WAYS = {
    "slack:button": "with the button",
    "slack:reply": "in a reply",
    "slack:modal": "in the form",
    "api": "through the API",
    "batch": "in a batch",
}
# In this many seconds, a reply must have been found and a card posted, whatever went wrong.
_LONGEST_OUTAGE = 45


class Breach(NamedTuple):
    promise: str
    question_id: str | None
    what: str

    def __str__(self):
        return f"{self.promise}: {self.question_id or 'the run'}: {self.what}"


def breaches(evidence):
    found = [Breach("no mishap", None, mishap) for mishap in evidence.mishaps]
    questions = {question["question_id"]: question for question in evidence.questions}
    events = defaultdict(list)
    for event in evidence.events:
        events[event["question_id"]].append(event)
    for case in evidence.cases:
        question = questions.pop(case.question_id, None)
        about = case.question_id
        if question is None:
            found.append(Breach("nothing lost", about, "the ask is not in the ledger"))
            continue
        cards = evidence.cards.get(case.question_id, [])
        checks = {
            "one outcome": _one_outcome(case, question, events[case.question_id]),
            "never by accident": _never_by_accident(case, question),
            "nothing lost": _nothing_lost(case, question),
            "what you see": _what_you_see(case, question, cards),
            "the card": _card(question, cards, evidence.headlines.get(case.title, set())),
        }
        found += [Breach(name, about, what) for name, check in checks.items() for what in check]
    # An undelivered question frees its key, so an ask whose reply was lost may rightly make two.
    return found + [
        Breach("one outcome", question_id, "a key made a second one")
        for question_id, question in questions.items()
        if question["status"] != "undelivered"
    ]


def ending(question):
    return question["decision"] or question["status"]


def _time(question, name):
    return datetime.fromisoformat(question[name]).timestamp()


def _summary(question):
    by = question["answered_by"]
    return ending(question) + (f" by {by} via {question['answered_via']}" if by else "")


def _causes(case, question):
    """The acts that would explain the ledger's ending."""
    acts = [act for act in case.acts if act.means == ending(question)]
    if question["status"] != "answered":
        return acts
    said = (question["answered_by"], question["answered_via"], question["notes"])
    latest = min(case.deadline, _time(question, "settled_at") + 0.001)
    return [act for act in acts if (act.who, act.via, act.notes) == said and act.began <= latest]


def _one_outcome(case, question, events):
    endings = [event for event in events if event["type"].removeprefix("question.") in ENDINGS]
    told = [event["data"].get("decision") or event["type"].partition(".")[2] for event in endings]
    if told != [ending(question)]:
        yield f"the ledger has {ending(question)}, and the endings in its events are {told}"
    if not case.heard:
        yield "the agent never heard an ending"
    for heard in case.heard:
        if differing := [name for name in OUTCOME if heard[name] != question[name]]:
            yield (
                f"a caller was told {_summary(heard)}, but the ledger has {_summary(question)} "
                f"(they differ in {', '.join(differing)})"
            )


def _never_by_accident(case, question):
    status, approvals = question["status"], question["approvals"]
    if status in ("expired", "undelivered"):
        if _time(question, "settled_at") < case.deadline:
            yield f"it was {status} before its deadline"
    elif status != "open" and not _causes(case, question):
        yield f"nobody did what the ledger has: {_summary(question)}"
    if status != "answered" and (question["decision"] or question["answered_by"]):
        yield f"it is {status}, yet has {_summary(question)}"
    if strangers := set(approvals) - {act.who for act in case.acts if act.means == "approve"}:
        yield f"{sorted(strangers)} never approved"
    enough = OPERATOR in approvals or len(set(approvals)) >= case.quorum
    if enough != (question["decision"] == "approve"):
        yield f"it has {ending(question)} with the approvals {approvals} of {case.quorum}"
    warned = status == "expired" and case.fallback == "warn" and not question["problem"]
    if question["proceed"] != (question["decision"] == "approve" or warned):
        yield f"proceed is {question['proceed']} after {ending(question)}"


def _nothing_lost(case, question):
    """An acknowledged act took effect, unless what ended the question could have come first."""
    causes = _causes(case, question)
    for act in case.acts:
        counted = act in causes or (act.means == "approve" and act.who in question["approvals"])
        if counted or not (act.means and act.binding):
            continue
        what = f"{act.means} by {act.who} via {act.via}"
        if act.acked and act.acked < case.deadline:
            if not any(cause.began < act.acked for cause in causes):
                yield f"{what} was acknowledged first, but the ledger has {_summary(question)}"
        elif act.via == "slack:reply" and question["status"] == "expired":
            early = case.deadline - act.began
            if early > _LONGEST_OUTAGE or (early > 0.05 and question["proceed"]):
                yield f"{what}, typed {early:.1f} s before the deadline, was never read"


def _what_you_see(case, question, cards):
    digest = f"sha256:{hashlib.sha256(case.plan.encode()).hexdigest()}"
    if (question["plan"], question["digest"]) != (case.plan, digest):
        yield "the ledger has another plan or digest than was asked"
    for card in cards[:1]:
        if digest[:19] not in card.shown:
            yield "the card does not show the digest"
        approved_in_slack = (
            question["decision"] == "approve" and question["answered_by"] != OPERATOR
        )
        if all(line in card.shown for line in case.plan.splitlines()):
            continue
        whole = [at for at, text in card.files if case.plan in text]
        if not whole and question["status"] != "undelivered":
            yield "the whole plan is neither on the card nor in its thread"
        elif approved_in_slack and min(whole) > _time(question, "settled_at"):
            yield "it was approved before the whole plan could be read"


def _card(question, cards, headlines):
    if len(cards) > 1 or not (cards or question["status"] == "undelivered"):
        yield f"it has {len(cards)} cards"
    if question["status"] == "undelivered" and question["timeout_seconds"] > _LONGEST_OUTAGE:
        yield f"it was not delivered in {question['timeout_seconds']} s"
    if not cards or question["status"] == "open":
        return
    card, headline = cards[0], HEADLINES[ending(question)]
    if lies := headlines - {"Approval needed", "Undelivered", headline}:
        yield f"it once showed {sorted(lies)}, but the ledger has {ending(question)}"
    if question["status"] == "answered":
        headline += f" by {_NAMES.get(question['answered_by'])} {_WAYS[question['answered_via']]}"
    if f" {headline} " not in card.shown or question["notes"] not in card.shown:
        yield f"it does not show {headline!r} with its notes: {card.shown[:200]!r}"
    if card.buttons:
        yield f"it still has the buttons {card.buttons}"
    if question["channel_ref"] != card.ts:
        yield f"it is {card.ts}, but the ledger names {question['channel_ref']}"
