"""`plangate list`."""

from collections.abc import Iterable
from itertools import islice

import click

from plangate.cli import _options as options
from plangate.cli._output import moment, say_json_list, to_json
from plangate.cli._tables import say_table
from plangate.client import Client, Question

_STATUSES = ["open", "answered", "expired", "superseded", "withdrawn", "undelivered"]


@click.command("list")
@click.option("--status", type=click.Choice(_STATUSES, case_sensitive=False), help="Only these.")
@options.only_thread
@click.option("--limit", type=click.IntRange(1, 2**31), metavar="N", help="Only the first N.")
@click.option(
    "--document",
    is_flag=True,
    help="Write the open questions as a batch to fill in for `plangate apply`.",
)
@options.as_json
def command(
    status: str | None, thread_id: str | None, limit: int | None, document: bool, as_json: bool
) -> None:
    """List questions, oldest first."""
    if document and status not in (None, "open"):
        raise click.UsageError("A batch holds only open questions. Leave --status out.")
    found = Client().list(status="open" if document else status, thread_id=thread_id)
    questions = islice(found, limit)
    if document:
        print(to_json(_batch(questions), indent=2))
    elif as_json:
        say_json_list(question.raw for question in questions)
    else:
        rows = (
            (
                q.question_id,
                q.decision or q.status,
                q.kind,
                q.thread_id,
                moment(q.created_at),
                q.title,
            )
            for q in questions
        )
        say_table(("Id", "Status", "Kind", "Task", "Asked", "Title"), rows, empty="No questions.")


def _batch(questions: Iterable[Question]) -> object:
    """Decisions are left blank, so that applying the document unread decides nothing."""
    rows = [
        {"question_id": q.question_id, "title": q.title or q.thread_id}
        | ({"digest": q.digest} if q.digest else {})
        | {"decision": "", "notes": ""}
        for q in questions
    ]
    return {"decisions_version": "plangate-decisions-v1", "decisions": rows}
