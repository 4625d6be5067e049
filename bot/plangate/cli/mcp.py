"""`plangate mcp`."""

import click

from plangate.cli import _options as options


@click.command("mcp")
@click.option("--route", metavar="NAME", help="Use only this route; otherwise the model may pick.")
@options.requested_by
def command(route: str | None, requested_by: str | None) -> None:
    """Serve the MCP tools on stdio. They ask, wait, withdraw and report; none can answer."""
    from plangate.integrations.mcp._server import create_server

    create_server(route=route, requested_by=requested_by).run()
