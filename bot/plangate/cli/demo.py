"""`plangate demo`."""

import click

from plangate.cli._options import DURATION


@click.command("demo")
@click.option(
    "--timeout",
    "timeout_seconds",
    type=DURATION,
    default="4h",
    show_default=True,
    help="How long each card waits. Try 20s to see one expire.",
)
def command(timeout_seconds: int) -> None:
    """Run a local stand-in for Slack, the real server and an example agent, until Ctrl-C.

    It reads none of your settings, talks only to this machine, and leaves no files.
    """
    if not 1 <= timeout_seconds <= 30 * 86_400:
        raise click.BadParameter("Give a duration from 1s to 30d.", param_hint="--timeout")
    from plangate.cli._demo.stage import run

    run(timeout_seconds)
