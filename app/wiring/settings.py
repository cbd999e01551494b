"""Finds and reads the operator's settings, and the credentials that set-up has stored."""

import os
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from tempfile import NamedTemporaryFile

from pydantic import ValidationError

from app.settings.loading import SettingsError, load_yaml
from app.settings.operator import Settings, Variables

PREFIX = "AUTOFIX_"
MIN_SIMILARITY = 0.85
"""High, since Kubernetes sets variables such as AUTOFIX_REDIS_PORT, which are not typos."""


def read_variables() -> Variables:
    """Reads the environment, and the stored credentials unless the environment names an App."""
    _check_spelling(os.environ)
    try:
        variables = Variables()
        if variables.names_an_app():
            return variables
        return Variables(_env_file=variables.credentials_path)
    except ValidationError as error:
        problem = error.errors()[0]
        name = PREFIX + str(problem["loc"][0]).upper().removeprefix(PREFIX)
        raise SettingsError(f"{name}: {problem['msg'].removeprefix('Value error, ')}.") from None
    except OSError as error:
        raise SettingsError(f"Cannot read {error.filename}: {error.strerror}.") from None


def read_settings(variables: Variables) -> Settings:
    """Reads the operator's file, never from the working directory: that may be anybody's code."""
    path = variables.settings_path
    try:
        content = path.read_bytes() if variables.config or path.exists() else b""
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}.") from None
    settings = load_yaml(Settings, content, str(path))
    if any(":" in name for name in settings.model_names()):
        from app.wiring.providers import check_model_names  # Slow to import, for `autofix tool`.

        check_model_names(settings, path)
    return settings.model_copy(update={"public_url": settings.public_url or variables.public_url})


def store_credentials(path: Path, values: Mapping[str, object]) -> None:
    """Writes an env file atomically, which only its owner can read."""
    lines = (f"{PREFIX}{name.upper()}={value}".strip() for name, value in values.items() if value)
    with NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
        file.writelines(line.replace("\n", "\\n") + "\n" for line in lines)
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(path)


def _check_spelling(names: Iterable[str]) -> None:
    known = {
        str(field.validation_alias or name).upper(): "" if field.validation_alias else PREFIX
        for name, field in Variables.model_fields.items()
    }
    given = {name.upper() for name in names}
    for name in sorted(name for name in given if name.startswith(PREFIX)):
        for nearest in get_close_matches(name.removeprefix(PREFIX), known, 1, MIN_SIMILARITY):
            if (meant := known[nearest] + nearest) not in given:
                raise SettingsError(f"{name} is not a setting. Did you mean {meant}?")
