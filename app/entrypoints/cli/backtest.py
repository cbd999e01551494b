"""`autofix backtest`: what Autofix would have said of a repository's recent failures."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.entrypoints.cli.common import AsJson, refuse, refusing
from app.entrypoints.cli.triage import failure_as_text

if TYPE_CHECKING:
    from app.domain.scorecard import Backtest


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
            found = asyncio.run(_run(repository, runs, branch))
    except UnavailableError as outage:
        typer.echo(f"Error: {outage}", err=True)
        raise typer.Exit(1) from None
    if as_json:
        typer.echo(json.dumps(_as_json(found)))
    else:
        typer.echo(document(found) if markdown else "\n".join(_as_text(found)))


async def _run(repository: str, runs: int, branch: str | None) -> "Backtest":
    from rich.console import Console

    from app.triage.backtest import backtest
    from app.wiring.terminal import visiting

    with Console(stderr=True).status("Listing runs") as status:
        async with visiting(repository) as (visit, _):
            return await backtest(
                visit, runs, branch, lambda done, of: status.update(f"Run {done + 1} of {of}")
            )


def _as_text(found: "Backtest") -> Iterator[str]:
    from app.report.backtest import frequency, overview

    for case in found.cases:
        incident = case.incident
        yield from failure_as_text(incident.failure)
        last = f" Last: {incident.source.url}" if incident.source else ""
        for note in filter(None, (incident.gap, frequency(case) + last)):
            yield typer.style(f"  {note}", dim=True)
        yield ""
    yield typer.style(overview(found), bold=True)


def _as_json(found: "Backtest") -> dict[str, Any]:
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
