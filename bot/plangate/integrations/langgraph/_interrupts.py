"""The interrupts that can be put to an approver: the cards for each, and how it is answered."""

import hashlib
import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from langgraph.types import Interrupt

from plangate.core.errors import SetupError
from plangate.integrations._approvals import Request, Verdict, refusal, tool_request
from plangate.integrations.langgraph._nodes import REVIEW, answer_to


@dataclass(frozen=True)
class Pause:
    interrupt_id: str
    requests: Sequence[Request]
    answer: Callable[[Sequence[Verdict]], object]
    is_review: bool = False


def pauses(interrupts: Sequence[Interrupt], scope: object) -> list[Pause]:
    """Other interrupts are left alone: in `if interrupt(...)`, any answer of ours would be a yes.

    A key is the same after a restart, and differs with the interrupt, the card and `scope`.
    """
    known = [pause for pause in map(_read, interrupts) if pause]
    plans = sum(request.kind == "plan" for pause in known for request in pause.requests)

    def keyed(pause: Pause, index: int, request: Request) -> Request:
        # A task has one open plan: a second would supersede the first.
        kind = request.kind if plans == 1 else "permission"
        named = [scope, pause.interrupt_id, index, kind, request.title, request.text]
        digest = hashlib.sha256(json.dumps(named, sort_keys=True, default=dict).encode())
        return replace(request, kind=kind, key=f"langgraph:{digest.hexdigest()}")

    return [
        replace(pause, requests=[keyed(pause, *pair) for pair in enumerate(pause.requests)])
        for pause in known
    ]


def _read(interrupt: Interrupt) -> Pause | None:
    value = interrupt.value
    match value:
        case {"type": marker, "title": title, "plan": plan, "kind": kind} if marker == REVIEW:
            request = Request(title, plan, kind)
            return Pause(interrupt.id, [request], lambda v: answer_to(value, v[0]), is_review=True)
        case {"type": "tool_approval", "name": name, "args": arguments}:
            if isinstance(schema := interrupt.response_schema, dict):
                allowed = [d.removesuffix("Decision").lower() for d in schema.get("$defs", ())]
                _check_allowed(name, allowed)
            return Pause(interrupt.id, [tool_request(name, arguments)], lambda v: _decision(v[0]))
        case {"action_requests": actions, "review_configs": configs}:
            for config in configs:
                _check_allowed(config["action_name"], config["allowed_decisions"])
            requests = [tool_request(action["name"], action["args"]) for action in actions]
            return Pause(interrupt.id, requests, lambda v: {"decisions": list(map(_decision, v))})
    return None


def _check_allowed(tool: str, allowed: Collection[str]) -> None:
    """An answer that the middleware refuses could leave the calls beside it run but pending."""
    if "approve" not in allowed or "reject" not in allowed:
        raise SetupError(
            f"The tool {tool} can't be decided in Slack. "
            "In interrupt_on, put both approve and reject among its allowed_decisions."
        )


def _decision(verdict: Verdict) -> dict[str, str]:
    # Never `respond`, which the model reads as the tool's success.
    return (
        {"type": "approve"} if verdict.proceed else {"type": "reject", "message": refusal(verdict)}
    )
