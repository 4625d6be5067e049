"""`plangate ask`."""

from typing import Any

import click

from plangate.cli import _options as options
from plangate.cli._files import read_plan
from plangate.cli._outcome import finish
from plangate.cli._waiting import watching
from plangate.client import Client


@click.command("ask")
@click.argument("title", required=False)
@click.option("--plan", "plan_file", type=options.INPUT, help="The plan, in Markdown; - is stdin.")
@click.option(
    "--question",
    "prompts",
    multiple=True,
    help="Ask for an answer in place of a decision. May be repeated.",
)
@click.option(
    "--kind",
    type=click.Choice(["plan", "permission", "questions"], case_sensitive=False),
    help="A plan supersedes the task's open plan. A permission is drawn verbatim, as code.",
)
@options.thread
@options.route
@options.timeout
@options.fallback
@options.requested_by
@options.context
@options.key
@options.no_wait
@options.as_json
def command(
    plan_file: str | None, prompts: tuple[str, ...], no_wait: bool, as_json: bool, **fields: Any
) -> None:
    """Ask for a decision on a plan, or for answers, and wait. Ctrl-C or SIGTERM withdraws.

    \b
    Exit status:
       0  proceed
      10  abandoned
      11  still open
      12  expired, withdrawn, superseded or undelivered
      13  changes requested; the notes are on stdout
    """
    if (plan_file is None) == (not prompts):
        raise click.UsageError("Give either --plan FILE (- is stdin) or --question TEXT.")
    plan = None if plan_file is None else read_plan(plan_file)
    client, question = Client(), None
    with watching() as watch:
        question = client.ask(
            plan, questions=prompts or None, wait=not no_wait, on_update=watch, **fields
        )
    if question is None or watch.interrupted:
        question = watch.withdrawn()
    finish(question, as_json=as_json)
