"""A graph that drafts a plan, revises it on request, and applies it only once it is approved."""

import uuid
from typing import TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph

from plangate.integrations.langgraph import plan_gate, run


class State(TypedDict, total=False):
    plan: str
    notes: str


def draft(state: State) -> State:
    return {"plan": f"1. Add the column\n2. {state.get('notes') or 'Backfill'}"}


def apply(state: State) -> None:
    print(f"Applied:\n{state['plan']}")


def give_up(state: State) -> None:
    print(state["notes"])


builder = StateGraph(State).add_node(draft).add_node(apply).add_node(give_up)
builder.add_edge(START, "draft")
builder.add_node("gate", plan_gate(go_on="apply", revise="draft", failed="give_up"))
builder.add_edge("draft", "gate")
graph = builder.compile(checkpointer=InMemorySaver())

if __name__ == "__main__":
    config = {"configurable": {"thread_id": f"orders-{uuid.uuid4()}"}}
    run(graph, {"notes": ""}, config)
