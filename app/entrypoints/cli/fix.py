"""`autofix fix`: the whole fix on a local checkout."""

from pathlib import Path
from typing import Annotated

import typer

from app.entrypoints.cli.trailing import trailing_command


def fix(
    context: typer.Context,
    path: Annotated[
        Path,
        typer.Argument(
            exists=True, file_okay=False, resolve_path=True, help="Where to run the command."
        ),
    ] = Path(),
    bug: Annotated[
        str, typer.Option(metavar="TEXT", help="Describes a bug that no command shows yet.")
    ] = "",
    hint: Annotated[str, typer.Option(metavar="TEXT", help="Advice for the model.")] = "",
    setup: Annotated[
        list[str] | None,
        typer.Option(metavar="CMD", help="Installs dependencies first. May be repeated."),
    ] = None,
    apply: Annotated[
        bool, typer.Option("--apply", help="Write a proven fix to the checkout.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="Show the conversation with the model.")
    ] = False,
) -> None:
    """Fix a failing command, or a described bug, in a sandbox, and prove the fix.

    \b
      autofix fix -- pytest -q
      autofix fix --bug "slugify() drops digits" --apply -- pytest -q
    """
    from asyncio import CancelledError

    from app.agent.budget import MemoryBudget
    from app.domain.fixing import FixResult, Outcome
    from app.entrypoints.cli.common import refuse
    from app.entrypoints.cli.fix_output import (
        NEXT_STEPS,
        TerminalJournal,
        exit_status,
        print_result,
    )
    from app.entrypoints.cli.local import interrupted, run_locally
    from app.fix import checkout, pipeline
    from app.fix.context import FixResources

    command = trailing_command(context)
    if not (command or bug.strip()):
        refuse("Give the failing command after --, as in `autofix fix -- pytest`, or use --bug.")

    next_steps = dict(NEXT_STEPS)

    async def job(resources: FixResources) -> FixResult:
        task = await checkout.local_task(path, setup or [], command, bug=bug.strip(), hint=hint)
        budget = MemoryBudget(resources.limits)
        try:
            result = await pipeline.fix(task, resources, budget, TerminalJournal(verbose=verbose))
        except CancelledError:
            return interrupted(await budget.spent())
        if result.outcome is Outcome.FIXED and apply:
            return await checkout.apply_fix(task.checkout, result)
        if result.outcome is Outcome.FIXED and not as_json:
            applying = checkout.save_fix(task.checkout, result)
            next_steps[Outcome.FIXED] = f"Your files are unchanged. To apply the fix: {applying}"
        return result

    def report(result: FixResult) -> None:
        print_result(result, as_json=as_json)
        if not as_json and result.outcome in next_steps:
            typer.echo(next_steps[result.outcome], err=True)

    raise typer.Exit(exit_status(run_locally(job, report)))
