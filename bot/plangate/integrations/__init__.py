"""Adapters for agents and frameworks. Each loads its framework only when it is itself imported."""
