"""`autofix prove`: validates and proves anyone's patch on a local checkout."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from app.entrypoints.cli.trailing import trailing_command


def prove(
    context: typer.Context,
    patch: Annotated[
        typer.FileBinaryRead,
        typer.Option(metavar="FILE", help="A unified diff or a mailed patch; - is standard input."),
    ],
    path: Annotated[
        Path,
        typer.Argument(
            exists=True, file_okay=False, resolve_path=True, help="Where to run the command."
        ),
    ] = Path(),
    setup: Annotated[
        list[str] | None,
        typer.Option(metavar="CMD", help="Installs dependencies first. May be repeated."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Validate a patch, and prove in a sandbox that it fixes a failing command.

    With no command, only validate. The checkout is never changed.

    \b
      autofix prove --patch fix.patch -- pytest -q
      git diff main..topic | autofix prove --patch -
    """
    from app.domain.fixing import FixResult
    from app.entrypoints.cli.common import refuse
    from app.entrypoints.cli.fix_output import TerminalJournal, exit_status, print_result
    from app.entrypoints.cli.local import run_locally
    from app.fix.checkout import local_task, prove_on_checkout
    from app.fix.context import FixResources
    from rules.patch import PatchFormatError
    from rules.patch.safety import MAX_PATCH_CHARS

    saved = patch.read(4 * (MAX_PATCH_CHARS + 2))

    async def job(resources: FixResources) -> FixResult:
        text = saved.decode(json.detect_encoding(saved), "surrogateescape")
        task = await local_task(path, setup or [], trailing_command(context))
        return await prove_on_checkout(text, task, resources, TerminalJournal())

    try:
        result = run_locally(job, partial(print_result, as_json=as_json, with_patch=False))
    except (PatchFormatError, UnicodeDecodeError) as error:
        refuse(f"{patch.name} cannot be used: {error}.")
    raise typer.Exit(exit_status(result))
