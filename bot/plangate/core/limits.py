"""Limits that the server enforces, and that agents check first without loading its models."""

LARGEST_BODY = 2**20
LONGEST_PLAN = 200_000
LONGEST_TITLE = 300
