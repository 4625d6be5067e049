"""`plangate wait`."""

import click

from plangate.cli import _options as options
from plangate.cli._outcome import finish
from plangate.cli._waiting import watching
from plangate.client import Client


@click.command("wait")
@click.argument("question_id", metavar="ID")
@click.option("--timeout", type=options.DURATION, help="Stop waiting after this long, and exit 11.")
@options.as_json
def command(question_id: str, timeout: int | None, as_json: bool) -> None:
    """Wait for a question to end, and exit as `ask` would. It never withdraws."""
    client, question = Client(), None
    with watching() as watch:
        question = client.wait(question_id, timeout=timeout, on_update=watch)
    if question is None or watch.interrupted:
        question = watch.question
        if question is None or question.proceed:  # An interrupted wait never says "go on".
            raise click.Abort
    finish(question, as_json=as_json)
