"""What the commands that call the API share."""

from collections.abc import Awaitable, Callable, Iterable
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from app.entrypoints.cli.common import refuse

if TYPE_CHECKING:
    from pydantic import BaseModel

    from app.entrypoints.client import Client

Value = TypeVar("Value")
InRepository = Annotated[
    str | None, typer.Option(metavar="OWNER/NAME", help="Only this repository.")
]

_WRONG_CALLS = (400, 404, 413)


def calling(use: Callable[["Client"], Awaitable[Value]], url: str | None = None) -> Value:
    import asyncio

    from app.entrypoints.client import ApiError, connect
    from app.settings.loading import SettingsError

    async def connected() -> Value:
        async with connect(url) as client:
            return await use(client)

    try:
        return asyncio.run(connected())
    except SettingsError as error:
        refuse(str(error))
    except ApiError as error:
        say([f"Error: {error}"], err=True)
        raise typer.Exit(2 if error.status in _WRONG_CALLS else 1) from None


def show(answer: "BaseModel", lines: Iterable[str], *, as_json: bool) -> None:
    say([answer.model_dump_json()] if as_json else lines)


def say(lines: Iterable[str], *, err: bool = False) -> None:
    from rules.logs.terminal import printable

    for line in lines:
        typer.echo(printable(line), err=err)
