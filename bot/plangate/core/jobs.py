"""A row of the outbox. It says what to draw, never what to write: drawing reads the current state."""

from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum
from typing import Literal

from plangate.core.notices import Notice, Seat


class Urgency(IntEnum):
    """Under a rate limit, the lowest goes first."""

    ENDED = 0
    OPEN = 1
    STATUS = 2


@dataclass(slots=True)
class Job:
    kind: Literal["post", "notice", "part", "redraw", "tell"]
    thread_id: str
    transport: str
    channel: str
    created_at: datetime
    turn: int = 0
    """The question that it is about, or 0 for the task itself."""
    urgency: int = Urgency.OPEN
    notice: Notice | None = None
    seat: Seat | None = None
    attempted_at: datetime | None = None
    """Stored before a post is sent, so that whoever takes over knows to look for it first."""
    id: int = 0
