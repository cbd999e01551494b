"""`autofix schema`."""

import json
from enum import StrEnum
from typing import Annotated

import typer


class File(StrEnum):
    OPERATOR = "operator"
    REPOSITORY = "repository"


def schema(file: Annotated[File, typer.Argument(help="Whose YAML file.")]) -> None:
    """Print the JSON Schema of a settings file, for an editor."""
    from app.settings.operator import Settings
    from app.settings.repository import RepositoryConfig
    from app.settings.schema import json_schema

    model = Settings if file is File.OPERATOR else RepositoryConfig
    typer.echo(json.dumps(json_schema(model), indent=2))
