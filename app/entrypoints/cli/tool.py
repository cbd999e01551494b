"""`autofix tool`: one of the investigator's tools, exactly as the model gets it."""

from contextlib import nullcontext
from enum import StrEnum
from typing import Annotated

import typer

from app.entrypoints.cli.common import refuse, refusing
from app.entrypoints.cli.saved import read_saved


class ToolName(StrEnum):
    KUBECTL = "kubectl"
    AZ = "az"
    HTTP = "http"
    GITHUB = "github"
    BITBUCKET = "bitbucket"
    JIRA = "jira"
    CONFLUENCE = "confluence"
    DIAGNOSE = "diagnose"
    NOTES = "notes"


def tool(
    name: Annotated[ToolName, typer.Argument(metavar="NAME", help=", ".join(ToolName))],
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

    async def use() -> str:
        async with terminal_tool(name) as chosen:
            call = chosen.check(arguments)
            if dry_run:
                return chosen.redactor.redact(call.shown)
            if saved:
                return chosen.present(call, read_saved(saved))
            # Only these two use Redis, whose client is slow to import.
            with refusing() if name in (ToolName.GITHUB, ToolName.DIAGNOSE) else nullcontext():
                return await chosen.run(call)

    try:
        typer.echo(asyncio.run(use()))
    except SettingsError as error:
        refuse(str(error))
    except (RefusedError, CallFailedError) as error:
        label = "Refused" if isinstance(error, RefusedError) else "Error"
        typer.echo(f"{label}: {error}", err=True)
        raise typer.Exit(1) from None
