"""`autofix fix` and `autofix prove`: work on a local checkout, with no GitHub and no Redis."""

import shlex
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand

from app.entrypoints.cli.common import AsJson, decoded, refuse, refusing

if TYPE_CHECKING:
    from app.domain.fix import FixResult
    from app.fix.context import FixResources


_Folder = Annotated[
    Path,
    typer.Argument(
        exists=True, file_okay=False, resolve_path=True, help="Where to run the command."
    ),
]
_Setup = Annotated[
    list[str] | None,
    typer.Option(metavar="CMD", help="Installs dependencies first. May be repeated."),
]
_TRAILING_WORDS = "autofix.trailing"
_Job = Callable[["FixResources"], Awaitable["FixResult"]]


class TrailingCommand(TyperCommand):
    """A command that may end in `-- COMMAND...`, whose first word must not be read as PATH."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        ctx.meta[_TRAILING_WORDS] = args[split + 1 :]
        if split == len(args) > 0 and not (args[0].startswith("-") or Path(args[0]).is_dir()):
            meant = f"{ctx.command_path} -- {shlex.join(args)}"
            refuse(f"{args[0]} is not a folder. A command goes after --, as in `{meant}`.")
        return super().parse_args(ctx, args[:split])

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- COMMAND...]"]


def fix(
    context: typer.Context,
    path: _Folder = Path(),
    bug: Annotated[
        str, typer.Option(metavar="TEXT", help="Describes a bug that no command shows yet.")
    ] = "",
    hint: Annotated[str, typer.Option(metavar="TEXT", help="Advice for the model.")] = "",
    setup: _Setup = None,
    apply: Annotated[
        bool, typer.Option("--apply", help="Write a proven fix to the checkout.")
    ] = False,
    as_json: AsJson = False,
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

    from app.agent.meter import MemoryBudget
    from app.domain.fix import Outcome
    from app.entrypoints.cli.fix_output import NEXT_STEPS, TerminalJournal, print_result
    from app.fix import checkout, pipeline

    command = _trailing_command(context)
    if not (command or bug.strip()):
        refuse("Give the failing command after --, as in `autofix fix -- pytest`, or use --bug.")

    next_steps = dict(NEXT_STEPS)

    async def job(resources: "FixResources") -> "FixResult":
        task = await checkout.local_task(path, setup or [], command, bug=bug.strip(), hint=hint)
        budget = MemoryBudget(resources.limits)
        try:
            result = await pipeline.fix(task, resources, budget, TerminalJournal(verbose=verbose))
        except CancelledError:
            return _interrupted(await budget.spent())
        if result.outcome is Outcome.FIXED and apply:
            return await checkout.apply_fix(task.checkout, result)
        if result.outcome is Outcome.FIXED and not as_json:
            applying = checkout.save_fix(task.checkout, result)
            next_steps[Outcome.FIXED] = f"Your files are unchanged. To apply the fix: {applying}"
        return result

    def report(result: "FixResult") -> None:
        print_result(result, as_json=as_json)
        if not as_json and result.outcome in next_steps:
            typer.echo(next_steps[result.outcome], err=True)

    _run_locally(job, report)


def prove(
    context: typer.Context,
    patch: Annotated[
        typer.FileBinaryRead,
        typer.Option(metavar="FILE", help="A unified diff or a mailed patch; - is standard input."),
    ],
    path: _Folder = Path(),
    setup: _Setup = None,
    as_json: AsJson = False,
) -> None:
    """Validate a patch, and prove in a sandbox that it fixes a failing command.

    With no command, only validate. The checkout is never changed.

    \b
      autofix prove --patch fix.patch -- pytest -q
      git diff main..topic | autofix prove --patch -
    """
    from app.entrypoints.cli.fix_output import TerminalJournal, print_result
    from app.fix.checkout import local_task, prove_on_checkout
    from rules.patch import PatchFormatError
    from rules.patch.validator import MAX_PATCH_CHARS

    saved = patch.read(4 * (MAX_PATCH_CHARS + 2))

    async def job(resources: "FixResources") -> "FixResult":
        text = decoded(saved, "surrogateescape")
        task = await local_task(path, setup or [], _trailing_command(context))
        return await prove_on_checkout(text, task, resources, TerminalJournal())

    try:
        _run_locally(job, partial(print_result, as_json=as_json, with_patch=False))
    except (PatchFormatError, UnicodeDecodeError) as error:
        refuse(f"{patch.name} cannot be used: {error}.")


def _trailing_command(context: typer.Context) -> str | None:
    """The command as a shell script. A single word already is one, such as `'make && ./test'`."""
    words: list[str] = context.meta[_TRAILING_WORDS]
    return (words[0].strip() if len(words) == 1 else shlex.join(words)) or None


def _run_locally(job: _Job, report: Callable[["FixResult"], None]) -> NoReturn:
    """Runs a job, reports its result, deletes its workspaces and exits."""
    import asyncio

    from app.entrypoints.cli.fix_output import exit_status
    from app.entrypoints.signals import on_stop_signal

    async def run() -> "FixResult":
        async with AsyncExitStack() as cleanup:
            # A task of its own, so that a signal cancels the job and never the clean-up.
            work = asyncio.create_task(_result_of(job, cleanup))
            on_stop_signal(work.cancel)
            result = await work
            report(result)
        return result

    with refusing():
        raise typer.Exit(exit_status(asyncio.run(run())))


def _interrupted(cost_usd: float = 0) -> "FixResult":
    from app.domain.fix import FixResult, Outcome

    return FixResult(outcome=Outcome.CANCELLED, reason="The run was stopped.", cost_usd=cost_usd)


async def _result_of(job: _Job, cleanup: AsyncExitStack) -> "FixResult":
    import asyncio

    from app.domain.fix import FixResult, Outcome, RunEnded
    from app.wiring.fix import open_fix_resources
    from app.wiring.settings import read_settings, read_variables
    from rules.secrets import Redactor
    from sandbox.protocol import SandboxError

    variables = read_variables()
    settings = read_settings(variables)
    redactor = Redactor(variables.secrets())
    resources = open_fix_resources(
        settings, variables, redactor, limits=settings.limits, local=True
    )
    try:
        return await job(await cleanup.enter_async_context(resources))
    except RunEnded as ended:
        return FixResult(outcome=ended.outcome, reason=ended.reason)
    except SandboxError as error:
        return FixResult(outcome=Outcome.FAILED, reason=str(error))
    except asyncio.CancelledError:
        return _interrupted()
