"""A strict local Slack, for the demo and for tests."""

from plangate.sandbox.actions import Result
from plangate.sandbox.directory import Channel, Group, Person
from plangate.sandbox.errors import SandboxError
from plangate.sandbox.faults import Fault
from plangate.sandbox.server import Sandbox
from plangate.sandbox.surfaces import File, Message, View
from plangate.sandbox.workspace import Call

__all__ = [
    "Call",
    "Channel",
    "Fault",
    "File",
    "Group",
    "Message",
    "Person",
    "Result",
    "Sandbox",
    "SandboxError",
    "View",
]
