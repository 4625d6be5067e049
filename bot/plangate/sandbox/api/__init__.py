"""Slack's Web API: each method takes the workspace and the call's arguments."""
