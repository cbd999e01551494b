"""`autofix serve`, `doctor`, `schema`, `tokens` and `mcp`: run and look after an installation."""

import json
from collections.abc import Awaitable, Callable
from enum import StrEnum
from textwrap import indent
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from app.entrypoints.cli.common import AsJson, refuse, refusing

if TYPE_CHECKING:
    from app.doctor.diagnostics import Diagnostic
    from app.store.access import TokenStore


_MARKS = {"ok": ("✓", "green"), "warning": ("!", "yellow"), "failed": ("✗", "red")}
_NAME_WIDTH = 10
Value = TypeVar("Value")


class Role(StrEnum):
    ALL = "all"
    WEB = "web"
    WORKER = "worker"


class SettingsFile(StrEnum):
    OPERATOR = "operator"
    REPOSITORY = "repository"


def serve(
    host: Annotated[
        str, typer.Option(help="The address to listen on.", envvar="AUTOFIX_HOST")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(help="The port to listen on.", min=0, max=65535)] = 8000,
    role: Annotated[Role, typer.Option(help="Take webhooks, do the work, or both.")] = Role.ALL,
) -> None:
    """Run the GitHub App."""
    import asyncio

    import uvloop

    from app.entrypoints.server import serve as run_server
    from app.wiring.server import Wiring

    address = None if role is Role.WORKER else (host, port)
    run = uvloop.run if role is Role.WEB else asyncio.run  # The sandbox's proxy fails under uvloop.
    with refusing():
        run(run_server(Wiring.from_environment(), address, works=role is not Role.WEB))


def doctor(
    parts: Annotated[
        list[str] | None,
        typer.Argument(metavar="PART", help="Check only these, such as sandbox or slack."),
    ] = None,
    live: Annotated[
        bool,
        typer.Option(
            "--live", help="Also mint a token, post in Slack and have each model call a tool."
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check this installation, and say how to fix what is wrong."""
    import asyncio

    found: list[tuple[str, Diagnostic]] = []

    def report(part: str, check: "Diagnostic") -> None:
        found.append((part, check))
        if not as_json:
            typer.echo(_check_as_text(part, check))

    asyncio.run(_run_checks(parts or [], live, report))
    healthy = all(check.state != "failed" for _, check in found)
    if as_json:
        checks = [
            {"part": part, "state": c.state, "message": c.message, "cure": c.advice, "link": c.link}
            for part, c in found
        ]
        typer.echo(json.dumps({"ok": healthy, "checks": checks}))
    raise typer.Exit(0 if healthy else 1)


def schema(file: Annotated[SettingsFile, typer.Argument(help="Whose YAML file.")]) -> None:
    """Print the JSON Schema of a settings file, for an editor."""
    from app.settings.operator import Settings
    from app.settings.repository import RepositoryConfig
    from app.settings.schema import json_schema

    model = Settings if file is SettingsFile.OPERATOR else RepositoryConfig
    typer.echo(json.dumps(json_schema(model), indent=2))


def mcp() -> None:
    """Serve Autofix's tools to a coding agent, over standard input and output."""
    from app.entrypoints.mcp import mcp_server

    mcp_server().run()


def create_token(
    name: Annotated[str, typer.Argument(help="Who or what will use it.")],
    scope: Annotated[list[str], typer.Option(help="report, read, fix or operate. Repeatable.")],
    repository: Annotated[
        list[str] | None, typer.Option(help="A pattern, such as 'acme/*'. Repeatable.")
    ] = None,
    service: Annotated[str | None, typer.Option(help="The service that it reports for.")] = None,
) -> None:
    """Make a token, and print its secret this once."""
    from pydantic import ValidationError

    from app.domain.access import ApiToken
    from app.settings.services import require_service
    from app.wiring.settings import read_settings, read_variables

    fields = {"name": name, "scopes": scope, "repositories": repository or (), "service": service}
    try:
        token = ApiToken.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        where = "".join(f"{field}: " for field in problem["loc"][:1])
        refuse(f"{where}{problem['msg'].removeprefix('Value error, ')}.")
    if service:
        with refusing():
            require_service(read_settings(read_variables()).services, service)
    typer.echo(_with_token_store(lambda store: store.create(token)))


def list_tokens(as_json: AsJson = False) -> None:
    """List the tokens. Their secrets are not kept."""
    tokens = _with_token_store(lambda store: store.all())
    if as_json:
        typer.echo(json.dumps([token.model_dump(mode="json") for token in tokens]))
        return
    for token in tokens:
        covered = " ".join(filter(None, (token.service, *token.repositories)))
        typer.echo(f"{token.name}\t{','.join(token.scopes)}\t{covered}\t{token.created_at.date()}")


def revoke_token(name: Annotated[str, typer.Argument(help="The token's name.")]) -> None:
    """Revoke a token. It stops working at once."""
    if not _with_token_store(lambda store: store.revoke(name)):
        refuse(f"There is no token named {name}.")


async def _run_checks(
    names: list[str], live: bool, report: Callable[[str, "Diagnostic"], None]
) -> None:
    import logging

    from app.doctor.components import COMPONENTS, SETTINGS
    from app.doctor.diagnostics import failed
    from app.settings.loading import SettingsError
    from app.wiring.server import Wiring

    known = {part.name.lower(): part for part in COMPONENTS}
    for name in names:
        if name.lower() not in known:
            raise typer.BadParameter(f"{name} is not one of {', '.join(known)}.")
    logging.disable(logging.INFO)
    try:
        wiring = Wiring.from_environment()
    except SettingsError as error:
        report(SETTINGS.name, failed(str(error), "The other checks need the settings."))
        return
    for part in [known[name.lower()] for name in names] or COMPONENTS:
        for check in await part.run(wiring, live=live):
            report(part.name, check)


def _check_as_text(part: str, check: "Diagnostic") -> str:
    mark, colour = _MARKS[check.state]
    text = "\n".join(filter(None, (check.message, check.advice, check.link)))
    body = indent(text, " " * (_NAME_WIDTH + 2)).lstrip()
    return f"{typer.style(f'{mark} {part:<{_NAME_WIDTH}}', fg=colour, bold=True)}{body}"


def _with_token_store(use: Callable[["TokenStore"], Awaitable[Value]]) -> Value:
    import asyncio

    from app.settings.loading import SettingsError
    from app.store.access import TokenStore
    from app.wiring.server import Wiring
    from app.wiring.terminal import terminal_redis

    async def connected() -> Value:
        wiring = Wiring.from_environment()
        if not wiring.variables.has_store():
            raise SettingsError(
                "No Autofix server keeps its data here. "
                "Run `autofix tokens` on the server, with the server's environment."
            )
        async with terminal_redis(wiring) as redis:
            return await use(TokenStore(redis))

    with refusing():
        return asyncio.run(connected())
