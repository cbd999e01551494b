"""`autofix report`: tells a running Autofix of a deployment, or sends it a service's log."""

import json
from dataclasses import dataclass
from typing import Annotated

import typer

from app.entrypoints.cli.calling import calling
from app.entrypoints.cli.common import refuse

LOG_BYTES = 2 * 1024 * 1024


@dataclass(frozen=True)
class _Accepted:
    id: str


def report(
    service: Annotated[str, typer.Option(help="Its name in the settings, or owner/repository.")],
    url: Annotated[str, typer.Option(envvar="AUTOFIX_URL", help="Where Autofix listens.")],
    commit: Annotated[str | None, typer.Option(help="The commit that was deployed.")] = None,
    stage: Annotated[
        str | None, typer.Option(help="queue, fetch, build, start, health or release.")
    ] = None,
    message: Annotated[str | None, typer.Option(help="What went wrong.")] = None,
    log: Annotated[
        typer.FileBinaryRead | None, typer.Option(help="A log; - is standard input.")
    ] = None,
    log_url: Annotated[str | None, typer.Option(help="Where people can read the log.")] = None,
    success: Annotated[bool, typer.Option("--success", help="The deployment went well.")] = False,
    running: Annotated[
        bool, typer.Option("--running", help="--log is from the running service.")
    ] = False,
    key: Annotated[str | None, typer.Option("--id", help="Sent twice, it counts once.")] = None,
) -> None:
    """Report a deployment, or a running service's log. The token is in AUTOFIX_TOKEN."""
    if not url.strip():
        refuse("Give --url, or set AUTOFIX_URL.")
    content = log.read() if log else None
    if content and len(content) > LOG_BYTES:
        if running:
            refuse(f"Send at most {LOG_BYTES >> 20} MB of a running service's log at a time.")
        typer.echo(f"Sending the last {LOG_BYTES >> 20} MB of the log.", err=True)
    fields = {
        "service": service,
        "commit": commit,
        "stage": stage,
        "message": message,
        "log": None if content is None else _ending(content),
        "log_url": log_url,
        "status": "success" if success else None,
        "id": key,
    }
    given = {name: value for name, value in fields.items() if value is not None}
    path = "logs" if running else "incidents"
    calling(lambda client: client.call(_Accepted, "POST", path, body=given), url)
    typer.echo("Reported.", err=True)


def _ending(log: bytes) -> str:
    return log.decode(json.detect_encoding(log), "replace")[-LOG_BYTES:]
