"""`plangate withdraw`."""

import click

from plangate.cli import _options as options
from plangate.cli._outcome import sentence
from plangate.cli._output import say, say_json
from plangate.client import Client


@click.command("withdraw")
@click.argument("question_id", metavar="ID")
@options.as_json
def command(question_id: str, as_json: bool) -> None:
    """Take an open question back. It is an error if it has ended another way."""
    question = Client().withdraw(question_id)
    if as_json:
        say_json(question.raw)
    else:
        say(sentence(question))
