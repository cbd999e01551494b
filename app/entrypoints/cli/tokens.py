"""`autofix tokens`: makes, lists and revokes the API's tokens."""

import json
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from app.entrypoints.cli.common import AsJson, refuse, refusing

if TYPE_CHECKING:
    from app.store.access import TokenStore

Value = TypeVar("Value")


def commands() -> typer.Typer:
    group = typer.Typer(help="Make, list and revoke tokens for the API.", no_args_is_help=True)
    group.command()(create)
    group.command("list")(list_tokens)
    group.command()(revoke)
    return group


def create(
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
    typer.echo(_in_store(lambda store: store.create(token)))


def list_tokens(as_json: AsJson = False) -> None:
    """List the tokens. Their secrets are not kept."""
    tokens = _in_store(lambda store: store.all())
    if as_json:
        typer.echo(json.dumps([token.model_dump(mode="json") for token in tokens]))
        return
    for token in tokens:
        reach = " ".join(filter(None, (token.service, *token.repositories)))
        typer.echo(f"{token.name}\t{','.join(token.scopes)}\t{reach}\t{token.created_at.date()}")


def revoke(name: Annotated[str, typer.Argument(help="The token's name.")]) -> None:
    """Revoke a token. It stops working at once."""
    if not _in_store(lambda store: store.revoke(name)):
        refuse(f"There is no token named {name}.")


def _in_store(use: Callable[["TokenStore"], Awaitable[Value]]) -> Value:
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
