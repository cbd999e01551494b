"""`autofix diagnose`: a service's verdict, live or from saved output."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from app.entrypoints.cli.common import refuse, refusing
from app.entrypoints.cli.saved import read_saved

if TYPE_CHECKING:
    from rules.service.verdict import HealthReport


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
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Say how a service is doing, and what to run next. No model."""
    if saved and not service:
        checkup = _of_files(saved, logs)
    elif service and not (saved or logs):
        checkup = _live(service)
    else:
        refuse("Give either a service's name, or --from FILE [--logs FILE].")
    typer.echo(json.dumps(asdict(checkup)) if as_json else checkup.text)
    if checkup.verdict == "failing":
        raise typer.Exit(1)


def _of_files(saved: str, logs: str | None) -> "HealthReport":
    from rules.secrets import Redactor
    from rules.service.facts import UnreadableState
    from rules.service.output import groups_of, read_state, without_times
    from rules.service.verdict import assess_health

    if saved == logs == "-":
        refuse("Only one of --from and --logs can be standard input.")
    try:
        condition = read_state(read_saved(saved))
    except UnreadableState as error:
        refuse(f"{saved}: {error}")
    log, redactor = without_times(read_saved(logs)) if logs else "", Redactor()
    return assess_health(condition, redactor, logs=groups_of(log, redactor))


def _live(name: str) -> "HealthReport":
    import asyncio

    from app.tools.tool import CallFailedError
    from app.wiring.terminal import terminal_checkup

    with refusing():
        try:
            return asyncio.run(terminal_checkup(name))
        except CallFailedError as error:
            refuse(f"{name} cannot be diagnosed. {error}")
