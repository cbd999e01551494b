"""What a model may call, and how much of the result it sees."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from inspect import cleandoc
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic.json_schema import GenerateJsonSchema

from app.domain.llm import ToolSpec

Arguments = TypeVar("Arguments", bound=BaseModel)


class ToolError(Exception):
    """A call that cannot be carried out. The model reads the message and may try again."""


@dataclass(frozen=True)
class Tool(Generic[Arguments]):
    name: str
    arguments: type[Arguments]
    """Its docstring describes the tool to the model."""
    run: Callable[[Arguments], Awaitable[str]]
    independent: bool = False
    """Whether it changes nothing, so that it may run beside other such calls."""


class _WithoutTitles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def describe(name: str, arguments: type[BaseModel]) -> ToolSpec:
    schema = arguments.model_json_schema(schema_generator=_WithoutTitles)
    del schema["title"]
    description = " ".join(cleandoc(schema.pop("description", "")).split())
    return ToolSpec(name, description, schema)


def parse(arguments: type[Arguments], text: str) -> Arguments:
    try:
        return arguments.model_validate_json(text)
    except ValidationError as error:
        problems = (
            f"{'.'.join(map(str, problem['loc'])) or 'input'}: {problem['msg']}"
            for problem in error.errors()
        )
        raise ToolError(f"Invalid arguments. {'; '.join(problems)}") from None


def cut(text: str, max_chars: int) -> str:
    """Cuts out the middle: a command's start and end say what it did and how it ended."""
    if len(text) <= max_chars:
        return text
    half = max_chars // 2
    return f"{text[:half]}\n[... {len(text) - 2 * half:,} characters cut ...]\n{text[-half:]}"
