"""Slack approval for LangGraph: `review` and `plan_gate` pause a graph, and `run` resumes it."""

from plangate.integrations._extras import require
from plangate.integrations._verdicts import Verdict

with require("langgraph"):
    from plangate.integrations.langgraph._nodes import plan_gate, review
    from plangate.integrations.langgraph._runner import arun, run

__all__ = ["Verdict", "arun", "plan_gate", "review", "run"]
