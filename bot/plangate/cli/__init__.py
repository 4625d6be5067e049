"""The command line. Each public module here is one command, and holds it as `command`."""

from plangate.cli._main import main

__all__ = ["main"]
