"""`autofix triage` and `autofix backtest`: explain failed jobs, from saved logs or from GitHub."""

import gzip
import json
import os
import sys
import zlib
from collections.abc import Callable, Iterator
from dataclasses import asdict, fields
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, NamedTuple, cast

import typer

from app.entrypoints.cli.common import AsJson, refuse, refusing
from app.report.causes import CAUSES
from rules.evidence import Cause, Failure, Finding, Triage, excerpt_parts

if TYPE_CHECKING:
    from app.domain.scorecard import Backtest


_ADDRESSES = ("https://", "http://")
_FINDINGS_SHOWN = 5
_LOGS_PER_WORKER = 25  # A process takes as long to warm up as about so many logs take.
_Render = Callable[[str, Triage | str], str]
"""From a log's name and its triage, or the reason why it has none, to what is printed."""


class _Output(NamedTuple):
    text: str
    error: str | None


def triage(
    logs: Annotated[
        list[str],
        typer.Argument(
            metavar="LOG...",
            help="A file, plain or .gz; - for standard input; or a run's or a job's address.",
        ),
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a log.")] = False,
) -> None:
    """Explain why each log's job failed. It uses no model."""
    render = _json_line if as_json else partial(_as_text, arguments=logs)
    all_read = True
    for output in _outputs(logs, render):
        if output.error:
            all_read = False
            typer.echo(f"autofix: {output.error}", err=True)
        typer.echo(output.text, nl=False)
    if not all_read:
        raise typer.Exit(2)


def backtest(
    repository: Annotated[str, typer.Argument(metavar="OWNER/REPO", help="Or its address.")],
    runs: Annotated[int, typer.Option(min=1, max=1000, help="How many failed runs to read.")] = 30,
    branch: Annotated[str | None, typer.Option(help="Only this branch's runs.")] = None,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Print a report, with each log's excerpt.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Triage a repository's recent failed runs. Needs only GH_TOKEN; writes nothing."""
    import asyncio

    from app.errors import UnavailableError
    from app.report.backtest import document

    if markdown and as_json:
        refuse("Choose --markdown or --json.")
    try:
        with refusing():
            found = asyncio.run(_run_backtest(repository, runs, branch))
    except UnavailableError as outage:
        typer.echo(f"Error: {outage}", err=True)
        raise typer.Exit(1) from None
    if as_json:
        typer.echo(json.dumps(_backtest_as_json(found)))
    else:
        typer.echo(document(found) if markdown else "\n".join(_backtest_as_text(found)))


def _outputs(names: list[str], render: _Render) -> Iterator[_Output]:
    files = _file_outputs([name for name in names if not name.startswith(_ADDRESSES)], render)
    for name in names:
        if name.startswith(_ADDRESSES):
            yield from (_output(job, result, render) for job, result in _explain_address(name))
        else:
            yield next(files)


def _file_outputs(names: list[str], render: _Render) -> Iterator[_Output]:
    """Explains files, in several processes if they are many. Text is cheapest to pass back."""
    explain = partial(_file_output, render=render)
    workers = min(len(names) // _LOGS_PER_WORKER, os.cpu_count() or 1)
    if workers < 2 or "-" in names:
        yield from map(explain, names)
        return
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(workers) as pool:
        yield from pool.map(explain, names, chunksize=4)


def _file_output(name: str, render: _Render) -> _Output:
    return _output(name, _explain_file(name), render)


def _output(name: str, result: Triage | str, render: _Render) -> _Output:
    return _Output(render(name, result), f"{name}: {result}" if isinstance(result, str) else None)


def _explain_file(name: str) -> Triage | str:
    """The log's triage, or the reason why it cannot be read."""
    from rules import triage as rules

    try:
        if name == "-":
            return rules.triage(sys.stdin.buffer)
        with (gzip.open if name.endswith(".gz") else open)(name, "rb") as log:
            return rules.triage(cast(BinaryIO, log))
    except rules.UnreadableLog as error:
        return str(error)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return "this is not a whole gzip file"
    except OSError as error:
        return error.strerror or str(error)


def _json_line(name: str, result: Triage | str) -> str:
    return json.dumps({"log": name, **_as_json(result)}, default=_fields) + "\n"


def _fields(record: Any) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in fields(record)}


def _as_json(result: Triage | str) -> dict[str, Any]:
    """An unreadable log keeps its line and every field, so that lines still match arguments."""
    if isinstance(result, str):
        unread = Triage((Failure(Cause.UNKNOWN, result),), excerpt=())
        return _as_json(unread) | {"failures": [], "error": result}
    main = result.failures[0]
    return {
        "cause": main.cause,
        "summary": main.summary,
        "fingerprint": main.fingerprint,
        "findings": [finding for failure in result.failures for finding in failure.findings],
        "excerpt": result.excerpt,
        "failures": result.failures,
        "command": result.command,
    }


def _as_text(name: str, result: Triage | str, arguments: list[str]) -> str:
    if isinstance(result, str):
        return ""
    heading = [] if arguments == [name] else [typer.style(f"==> {name} <==", bold=True)]
    return "".join(f"{line}\n" for line in [*heading, *_triage_as_text(result)])


def _triage_as_text(result: Triage) -> Iterator[str]:
    for failure in result.failures:
        yield from _failure_as_text(failure)
        yield ""
    if result.command:
        yield "Failed command: " + result.command.replace("\n", "\n  ") + "\n"
    if not result.excerpt:
        return
    width = len(str(result.excerpt[-1].line))
    for index, part in enumerate(excerpt_parts(result.excerpt)):
        if index:
            yield typer.style(f"{'':>{width}} ┆", dim=True)
        for line in part:
            yield f"{typer.style(f'{line.line:>{width}} │', dim=True)} {line.text}"
    yield ""


def _failure_as_text(failure: Failure) -> Iterator[str]:
    from rules.logs.terminal import printable  # A check's annotation has not been cleaned.

    verdict = typer.style(f"{CAUSES[failure.cause]}:", fg="red", bold=True)
    yield f"{verdict} {printable(failure.summary)}"
    for finding in failure.findings[:_FINDINGS_SHOWN]:
        yield from _finding_as_text(finding, alone=len(failure.findings) == 1)
    if more := len(failure.findings[_FINDINGS_SHOWN:]):
        yield f"  and {more} more; --json lists them"


def _finding_as_text(finding: Finding, *, alone: bool) -> Iterator[str]:
    # A failure's summary is its only finding's message.
    if words := "  ".join(filter(None, (finding.location, None if alone else finding.message))):
        yield f"  {words}"
    if finding.next:
        yield f"    next: {typer.style(finding.next, fg='cyan')}"


def _explain_address(address: str) -> list[tuple[str, Triage | str]]:
    """Each failed job's address with its triage, or else this address with what is wrong."""
    import asyncio

    from app.errors import RefusedError, UnavailableError
    from app.settings.loading import SettingsError

    try:
        return asyncio.run(_fetch_jobs(address))
    except (RefusedError, SettingsError, UnavailableError) as error:
        return [(address, str(error))]


async def _fetch_jobs(typed: str) -> list[tuple[str, Triage | str]]:
    from app.triage.backtest import observe_address
    from app.wiring.terminal import open_with_user_token

    async with open_with_user_token(typed) as (repo, address):
        seen = await observe_address(repo, address)
    explained: list[tuple[str, Triage | str]] = []
    for result, observations in seen:
        name, first = result.url or typed, observations[0]
        if first.gap:
            typer.echo(f"autofix: {name}: {first.gap}", err=True)
        failures = tuple(each.evidence.failures[0] for each in observations)
        explained.append((name, Triage(failures, first.evidence.excerpt, first.evidence.command)))
    return explained


async def _run_backtest(repository: str, runs: int, branch: str | None) -> "Backtest":
    from rich.console import Console

    from app.triage.backtest import backtest
    from app.wiring.terminal import open_with_user_token

    with Console(stderr=True).status("Listing runs") as status:
        async with open_with_user_token(repository) as (repo, _):
            return await backtest(
                repo, runs, branch, lambda done, of: status.update(f"Run {done + 1} of {of}")
            )


def _backtest_as_text(found: "Backtest") -> Iterator[str]:
    from app.report.backtest import frequency, overview

    for case in found.cases:
        incident = case.incident
        yield from _failure_as_text(incident.failure)
        last = f" Last: {incident.source.url}" if incident.source else ""
        for note in filter(None, (incident.gap, frequency(case) + last)):
            yield typer.style(f"  {note}", dim=True)
        yield ""
    yield typer.style(overview(found), bold=True)


def _backtest_as_json(found: "Backtest") -> dict[str, Any]:
    return {
        "repository": found.repository.full_name,
        "runs_seen": found.runs_seen,
        "runs_failed": found.runs_failed,
        "failures": [
            {
                **asdict(case.incident.failure),
                "occurrences": case.incident.occurrences,
                "flakes": case.flakes,
                "first_seen": case.incident.first_seen.isoformat(),
                "last_seen": case.incident.last_seen.isoformat(),
                "url": case.incident.source and case.incident.source.url,
                "gap": case.incident.gap,
            }
            for case in found.cases
        ],
    }
