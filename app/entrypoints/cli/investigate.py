"""`autofix ask`, `tool` and `diagnose`: the investigator and its tools, in a terminal."""

import gc
import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.entrypoints.cli.common import AsJson, decoded, refuse, refusing
from app.wiring.tools import TOOLS

if TYPE_CHECKING:
    from app.domain.chat import Investigation
    from rules.service.verdict import HealthReport

MAX_FILE_BYTES = 128 * 1024 * 1024


def ask(
    question: Annotated[
        list[str] | None, typer.Argument(metavar="QUESTION", help="What you want to know.")
    ] = None,
    channel: Annotated[
        str | None, typer.Option(metavar="ID", help="Use only this Slack channel's tools.")
    ] = None,
    draft_notes: Annotated[
        bool,
        typer.Option("--draft-notes", help="Draft the team's notes, with QUESTION as the focus."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Find out why something is failing, with tools that only read.

    \b
      autofix ask "why is checkout failing in UAT?"
      autofix ask --draft-notes
    """
    import asyncio

    from app.domain.fix import RunEnded
    from app.report.answers import for_terminal
    from app.settings.loading import SettingsError

    text = " ".join(question or []).strip()
    if not (text or draft_notes):
        refuse('Give a question, as in `autofix ask "why is checkout failing?"`.')
    try:
        if draft_notes:
            paths = list(map(str, asyncio.run(_draft(text, channel))))
            typer.echo(json.dumps({"notes": paths}) if as_json else "\n".join(paths))
            typer.echo("Correct these, and move them up into the knowledge folder.", err=True)
        else:
            found = asyncio.run(_answer(text, channel))
            typer.echo(found.model_dump_json() if as_json else for_terminal(found))
            raise typer.Exit(int(found.needs_person))
    except (SettingsError, OSError) as error:
        refuse(str(error))
    except RunEnded as ending:
        typer.echo(ending.reason, err=True)
        raise typer.Exit(1) from None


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
                return chosen.present(call, _read_saved(saved))
            return await chosen.run(call)

    try:
        typer.echo(asyncio.run(use()))
    except SettingsError as error:
        refuse(str(error))
    except (RefusedError, CallFailedError) as error:
        label = "Refused" if isinstance(error, RefusedError) else "Error"
        typer.echo(f"{label}: {error}", err=True)
        raise typer.Exit(1) from None


def diagnose(
    service: Annotated[str | None, typer.Argument(help="Its name in the settings.")] = None,
    saved: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="FILE",
            help="Output of `kubectl get -o json` or `docker inspect`; - is standard input.",
        ),
    ] = None,
    logs: Annotated[str | None, typer.Option(metavar="FILE", help="Its log, with --from.")] = None,
    as_json: AsJson = False,
) -> None:
    """Say how a service is doing, and what to run next. No model."""
    if saved and not service:
        report = _diagnose_files(saved, logs)
    elif service and not (saved or logs):
        report = _diagnose_live(service)
    else:
        refuse("Give either a service's name, or --from FILE [--logs FILE].")
    typer.echo(json.dumps(asdict(report)) if as_json else report.text)
    if report.verdict == "failing":
        raise typer.Exit(1)


async def _answer(text: str, channel: str | None) -> "Investigation":
    from getpass import getuser

    from app.domain.access import Audited
    from app.domain.chat import Question
    from app.report import answers
    from app.wiring.investigator import terminal_investigator

    async with terminal_investigator(channel, _show_call) as (investigator, context):
        await context.record(Audited.QUESTION, text, "allowed")
        found = await investigator.answer(Question(text, getuser()), context)
        await context.record(Audited.ANSWER, answers.answer_text(found), answers.usage_line(found))
        return found


async def _draft(focus: str, channel: str | None) -> list[Path]:
    from app.domain.access import Audited
    from app.wiring.investigator import terminal_investigator

    async with terminal_investigator(channel, _show_call, drafting=True) as (investigator, context):
        await context.record(Audited.QUESTION, f"Draft the notes. {focus}".rstrip(), "allowed")
        return await investigator.draft_notes(focus, context)


def _show_call(looked_at: list[str]) -> None:
    from rules.logs.terminal import printable

    typer.secho(printable(looked_at[-1]), dim=True, err=True)


def _diagnose_files(saved: str, logs: str | None) -> "HealthReport":
    from rules.secrets import Redactor
    from rules.service.facts import UnreadableState
    from rules.service.output import groups_of, read_state, without_times
    from rules.service.verdict import assess_health

    if saved == logs == "-":
        refuse("Only one of --from and --logs can be standard input.")
    try:
        status = read_state(_read_saved(saved))
    except UnreadableState as error:
        refuse(f"{saved}: {error}")
    log, redactor = without_times(_read_saved(logs)) if logs else "", Redactor()
    return assess_health(status, redactor, logs=groups_of(log, redactor))


def _diagnose_live(name: str) -> "HealthReport":
    import asyncio

    from app.tools.tool import CallFailedError
    from app.wiring.terminal import check_service_in_terminal

    with refusing():
        try:
            return asyncio.run(check_service_in_terminal(name))
        except CallFailedError as error:
            refuse(f"{name} cannot be diagnosed. {error}")


def _read_saved(name: str) -> str:
    """Reads a file for `--from`. `-` is standard input."""
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        refuse(f"{name}: {error.strerror}.")
    if len(content) > MAX_FILE_BYTES:
        refuse(f"{name} is larger than {MAX_FILE_BYTES >> 20} MB. Save one namespace at a time.")
    # What is parsed from it lives until the command ends. Looking for garbage in it would take
    # most of the command's time.
    gc.disable()
    return decoded(content)
