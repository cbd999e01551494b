"""`autofix tool`: one of the investigator's tools, exactly as the model gets it."""

from typing import Annotated

import typer

from app.entrypoints.cli.common import refuse
from app.entrypoints.cli.saved import read_saved
from app.wiring.tools import TOOLS


def tool(
    name: Annotated[str, typer.Argument(metavar="NAME", help=", ".join(TOOLS))],
    arguments: Annotated[str, typer.Argument(metavar='"ARGS"', help="The call, in quotes.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only check the call.")] = False,
    saved: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="FILE",
            help="Take the tool's output from a file; - is standard input.",
        ),
    ] = None,
) -> None:
    """Run one read-only tool of the investigator, exactly as the model gets it.

    \b
      autofix tool kubectl "get pods -n shop"
      autofix tool az "aks show -g shop -n main" --dry-run
      autofix tool kubectl "get pods -o json" --from pods.json
    """
    import asyncio

    from app.errors import RefusedError
    from app.settings.loading import SettingsError
    from app.tools.tool import CallFailedError
    from app.wiring.terminal import terminal_tool

    if name not in TOOLS:
        raise typer.BadParameter(f"{name} is not one of {', '.join(TOOLS)}.")

    async def use() -> str:
        async with terminal_tool(name) as chosen:
            call = chosen.check(arguments)
            if dry_run:
                return chosen.redactor.redact(call.shown)
            if saved:
                return chosen.present(call, read_saved(saved))
            return await chosen.run(call)

    try:
        typer.echo(asyncio.run(use()))
    except SettingsError as error:
        refuse(str(error))
    except (RefusedError, CallFailedError) as error:
        label = "Refused" if isinstance(error, RefusedError) else "Error"
        typer.echo(f"{label}: {error}", err=True)
        raise typer.Exit(1) from None
