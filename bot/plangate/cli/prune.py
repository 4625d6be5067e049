"""`plangate prune`."""

import click

from plangate.cli import _options as options
from plangate.cli._output import count, say, say_json
from plangate.client import Client


def _age(_ctx: click.Context, _param: click.Parameter, text: str) -> int:
    """Elsewhere a bare number counts seconds. Here, 90 meant as days would delete everything."""
    if text.strip().isdigit():
        raise click.BadParameter(f"{text!r} has no unit. For days, write {text.strip()}d.")
    return options.seconds(text)


@click.command("prune")
@click.option(
    "--older-than",
    callback=_age,
    metavar="DURATION",
    required=True,
    help="Keep whatever is newer than this, like 90d.",
)
@options.dry_run
@options.as_json
def command(older_than: int, dry_run: bool, as_json: bool) -> None:
    """Delete old tasks with their questions and events, for good. Nothing open is deleted.

    It takes an operator's token.
    """
    report = Client().prune(older_than, dry_run=dry_run)
    if as_json:
        say_json(report.raw)
        return
    verb = "Dry run: would delete" if report.dry_run else "Deleted"
    say(
        f"{verb} {count(report.tasks, 'task')}, "
        f"{count(report.questions, 'question')} and {count(report.events, 'event')}."
    )
