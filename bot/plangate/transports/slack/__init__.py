"""Slack: a Bolt app for what comes in, and the Web API for what goes out."""
