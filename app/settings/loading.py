"""Reads a YAML file into a model, and says where it is wrong."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Annotated, Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from app.settings.yaml_lines import DocumentError, Location, read_document

MAX_BYTES = 256 * 1024
MAX_PROBLEMS = 10
MAX_CHARS = 300
ANY = "*"
"""In a setting's path: a name of the user's choosing, or a place in a list."""

Model = TypeVar("Model", bound=BaseModel)
Item = TypeVar("Item")


class SettingsError(Exception):
    """Settings cannot be used. The message names the file, the line and the key."""


def load_yaml(model: type[Model], content: bytes, name: str) -> Model:
    if len(content) > MAX_BYTES:
        raise SettingsError(f"{name} is larger than {MAX_BYTES // 1024} KB.")
    try:
        document = read_document(content)
        return model.model_validate(document.values)
    except DocumentError as error:
        problems = [(error.line, f"{error}.")]
    except ValidationError as error:
        found = error.errors(include_url=False, include_input=False)[:MAX_PROBLEMS]
        problems = [(document.line_of(each["loc"]), _describe(each, model)) for each in found]
    lines = (f"{name}, line {line}: {_printable(problem)}" for line, problem in sorted(problems))
    raise SettingsError("\n".join(lines))


def _describe(problem: ErrorDetails, model: type[BaseModel]) -> str:
    location = tuple(part for part in problem["loc"] if part != "[key]")
    key = _dotted(location) or "the file"
    match problem["type"]:
        case "extra_forbidden":
            meant = _suggestion(location, model)
            return f"{key} is not a setting." + (f" Did you mean {meant}?" if meant else "")
        case "model_type" | "dict_type":
            return f"{key} should hold `key: value` lines."
        case "missing":
            return f"{key} is missing."
    return f"{key}: {problem['msg'].removeprefix('Value error, ').rstrip('.')}."


def _suggestion(location: Location, model: type[BaseModel]) -> str | None:
    """Finds a similar key in the same section, or the same key in another."""
    *section, typed = location
    key, paths = str(typed)[:MAX_CHARS].strip().lower(), list(_paths(model))
    beside = [
        str(path[-1])
        for path in paths
        if len(path) == len(location)
        and all(step in (ANY, part) for step, part in zip(path, section, strict=False))
    ]
    elsewhere = [_dotted(path) for path in sorted(paths, key=len) if path[-1] == key]
    like = get_close_matches(key, beside, n=1)
    return next(iter(like if key in beside else elsewhere or like), None)


def _paths(kind: object, at: Location = ()) -> Iterator[Location]:
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        for name, field in kind.model_fields.items():
            yield (*at, name)
            yield from _paths(field.annotation, (*at, name))
    for inner in get_args(kind):
        yield from _paths(inner, (*at, ANY) if get_origin(kind) in (list, dict) else at)


def _dotted(location: Location) -> str:
    return ".".join(map(str, location))


def _printable(problem: str) -> str:
    """Shortens a message, and escapes invisible characters, which may be what is wrong."""
    cut = problem if len(problem) <= MAX_CHARS else f"{problem[: MAX_CHARS - 100]}…{problem[-99:]}"
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in cut)


class Section(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    """A section of a settings file. A misspelt key is an error, not a silent default."""

    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, given: object) -> object:
        """A setting with nothing after it, or with its lines commented out, has its default."""
        if not isinstance(given, dict):
            return {} if given is None else given
        known = cls.model_fields
        return {key: value for key, value in given.items() if value is not None or key not in known}


def variable(name: str) -> Any:
    """An optional field that is read from the environment as `name`, with no prefix."""
    return Field(None, validation_alias=name)


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


OneOrMany = Annotated[list[Item], BeforeValidator(_as_list)]
"""A list, for which people may also write a single item."""
