"""What all commands share."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, NoReturn

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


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


def decoded(content: bytes, errors: str = "replace") -> str:
    """Decodes a file that the user gave: UTF-8, or UTF-16 as PowerShell saves it."""
    return content.decode(json.detect_encoding(content), errors)
