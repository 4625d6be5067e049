"""An AI agent or a CI job asks, a person decides in Slack, the agent goes on."""

from plangate.core.decisions import normalize_decision

__all__ = ["normalize_decision"]
