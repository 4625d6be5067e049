"""`plangate report`."""

from typing import Any

import click

from plangate.cli import _options as options
from plangate.cli._output import one_line, say, say_json, warn
from plangate.cli.status import standing
from plangate.client import Client
from plangate.core.decisions import fold
from plangate.core.stance import STATUSES


@click.command("report", epilog=f"STATUS is one of {', '.join(STATUSES)}.")
@click.argument("thread_id", metavar="THREAD")
@click.argument("status")
@click.option(
    "--attention",
    multiple=True,
    metavar="FLAG",
    help="What needs a person: plan, capability, question, permission or conflict. "
    "May be repeated.",
)
@click.option("--files-changed", type=int, metavar="N", help="How many files are left changed.")
@click.option("--failure", help="What went wrong.")
@click.option("--failure-code", metavar="CODE", help="rate_limit makes an error read as Waiting.")
@click.option("--subject", help='What is being made: Deploy gives "Deploy landed".')
@click.option("--title", help="The task's title.")
@click.option("--note", help="Text to post in the task's thread.")
@click.option(
    "--resumable/--no-resumable",
    default=True,
    help="Whether an ending offers Continue and Start over. By default it does.",
)
@options.route
@options.as_json
def command(thread_id: str, status: str, as_json: bool, **fields: Any) -> None:
    """Say how a task stands, in place of its last report. Creates the task if it is new."""
    if fold(status) not in STATUSES:
        warn(f"The status {status!r} reads as Agent stopped. Known: {', '.join(STATUSES)}.")
    task = Client().report(thread_id, status, **fields)
    if as_json:
        say_json(task.raw)
    else:
        say(one_line(f"{task.thread_id}: {standing(task)}"))
