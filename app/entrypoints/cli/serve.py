"""`autofix serve`."""

from enum import StrEnum
from typing import Annotated

import typer

from app.entrypoints.cli.common import refuse


class Role(StrEnum):
    ALL = "all"
    WEB = "web"
    WORKER = "worker"


def serve(
    host: Annotated[
        str, typer.Option(help="The address to listen on.", envvar="AUTOFIX_HOST")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(help="The port to listen on.", min=0, max=65535)] = 8000,
    role: Annotated[Role, typer.Option(help="Take webhooks, do the work, or both.")] = Role.ALL,
) -> None:
    """Run the GitHub App."""
    import asyncio

    import uvloop

    from app.entrypoints.server import serve as run_server
    from app.settings.loading import SettingsError
    from app.wiring.server import Wiring

    address = None if role is Role.WORKER else (host, port)
    run = uvloop.run if role is Role.WEB else asyncio.run  # The sandbox's proxy fails under uvloop.
    try:
        run(run_server(Wiring.from_environment(), address, works=role is not Role.WEB))
    except SettingsError as error:
        refuse(str(error))
