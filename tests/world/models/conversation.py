"""A request and its answer, in terms that all wire formats share."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from starlette.responses import Response

CHARACTERS_PER_TOKEN = 4

Json = dict[str, Any]
Ending = Literal["done", "cut_off", "refusal"]


class InvalidRequestError(Exception):
    """The vendor would answer 400."""


@dataclass(frozen=True)
class Usage:
    """Token counts. The three kinds of input do not overlap."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0

    @property
    def all_input(self) -> int:
        return self.input + self.cache_read + self.cache_write


@dataclass
class ModelRequest:
    wire: Literal["anthropic", "responses", "chat"]
    body: Json
    system: str
    messages: list[Json]
    tools: list[str]
    tool_results: list[str]
    max_tokens: int | None
    caches: bool = True
    path: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    usage: Usage | None = None  # what was charged, once answered

    @property
    def model(self) -> str:
        return self.body["model"]

    @property
    def text(self) -> str:
        """Every string of the system prompt and the messages, for `in` to search."""
        return "\n".join([self.system, *_strings(self.messages)])


@dataclass(frozen=True)
class IssuedCall:
    id: str
    name: str
    arguments: str  # JSON, unless it was cut off or the script says otherwise


@dataclass(frozen=True)
class Answer:
    id: str
    text: str
    calls: list[IssuedCall]
    ending: Ending
    usage: Usage
    thinks: bool


def count_tokens(text: str) -> int:
    return math.ceil(len(text) / CHARACTERS_PER_TOKEN)


def text_of(content: str | list[Json] | None) -> str:
    if isinstance(content, list):
        return "\n".join(part.get("text", "") for part in content)
    return content or ""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise InvalidRequestError(complaint)


def check_fields(value: Json, required: str, optional: str, where: str = "") -> None:
    """`required` and `optional` are names with spaces between them."""
    for name in required.split():
        require(name in value, f"{where}{name}: Field required")
    for name in value:
        known = name in f"{required} {optional}".split()
        require(known, f"{where}{name}: Extra inputs are not permitted")


def check_past_call(call: Json) -> None:
    """OpenAI checks the name of a call that it is sent back. vLLM and llama.cpp parse the rest."""
    require(re.fullmatch(r"[a-zA-Z0-9_-]+", call["name"]), "Invalid 'name': no match of pattern.")
    require(isinstance(json.loads(call["arguments"]), dict), "Invalid 'arguments': no object.")


def objects_in(value: Any) -> Iterator[Json]:
    """Every JSON object at any depth."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from objects_in(item)


def without_cache_marks(value: Any) -> Any:
    def unmarked(node: Json) -> Json:
        return {key: item for key, item in node.items() if key != "cache_control"}

    return json.loads(json.dumps(value), object_hook=unmarked)


def check_strict_schema(schema: Json, *, all_required: bool) -> None:
    """Constrained decoding needs closed objects; OpenAI also wants no optional property."""
    for node in objects_in(schema):
        if node.get("type") != "object":
            continue
        closed = node.get("additionalProperties") is False
        require(closed, "Invalid schema: 'additionalProperties' must be supplied and be false.")
        missing = sorted(set(node.get("properties", ())) - set(node.get("required", ())))
        require(not (all_required and missing), f"Invalid schema: 'required' lacks {missing}.")


def event_stream(events: Iterable[Json], last: str = "") -> Response:
    frames = [
        (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
        for event in events
    ]
    return Response("".join(frames) + last, media_type="text/event-stream")


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
