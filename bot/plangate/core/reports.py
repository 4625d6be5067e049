"""What an agent sends to say where its task stands."""

from typing import Annotated

from pydantic import Field

from plangate.core.checks import ANY_CASE, Checked, Name, Notes, Title, text
from plangate.core.stance import Flag, Report


class Reported(Checked):
    status: Annotated[Name, ANY_CASE]
    attention: Annotated[list[Annotated[Flag, ANY_CASE]], Field(max_length=20)] = Field(
        default_factory=list
    )
    files_changed: Annotated[int, Field(ge=0, le=2**53)] = 0
    failure: Notes | None = None
    failure_code: Annotated[Name, ANY_CASE] | None = None
    subject: Annotated[str, text(100)] | None = None
    title: Title | None = None
    route: Name | None = None
    resumable: Annotated[bool, Field(description="False if nobody hears Continue.")] = True
    note: Annotated[Notes | None, Field(description="Posted in the task's thread.")] = None

    def report(self) -> Report:
        return Report(
            self.status,
            tuple(self.attention),
            self.files_changed,
            self.failure,
            self.failure_code,
            (self.subject or "").strip() or None,
            self.resumable,
        )
