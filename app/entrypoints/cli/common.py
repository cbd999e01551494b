"""What all commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, NoReturn

import typer


def refuse(message: str) -> NoReturn:
    """Ends a command whose arguments, input or settings are wrong, with status 2."""
    typer.echo(f"Error: {message}", err=True)
    raise typer.Exit(2)


@contextmanager
def refusing() -> Iterator[None]:
    """Ends the command with `refuse` on a RefusedError or a SettingsError."""
    from app.errors import RefusedError
    from app.settings.loading import SettingsError

    try:
        yield
    except (RefusedError, SettingsError) as error:
        refuse(str(error))


AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
