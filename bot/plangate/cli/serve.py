"""`plangate serve`."""

import click


@click.command("serve")
def command() -> None:
    """Run the server, with settings from the environment or .env, until Ctrl-C or SIGTERM."""
    from plangate.server.process import serve
    from plangate.server.settings import Settings

    serve(Settings.load())
