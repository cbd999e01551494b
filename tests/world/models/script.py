"""The turns that a script is made of."""

import json
import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from tests.world.models.conversation import Ending, Json, ModelRequest, Usage


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: Json | str  # a string goes out as it is, so it can be broken JSON


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: tuple[ToolCall, ...] | list[ToolCall] = ()
    ending: Ending = "done"
    usage: Usage | None = None  # instead of the estimate; output still stops at the limit
    thinks: bool = False  # whether signed or encrypted reasoning comes first


@dataclass(frozen=True)
class Raw:
    """Goes out as it is, with status 200."""

    body: Json | str


@dataclass(frozen=True)
class HttpError:
    status: int
    message: str = "The script says that this call fails."
    code: str | None = None  # the vendor's name for the error, such as insufficient_quota
    headers: dict[str, str] = field(default_factory=lambda: {"retry-after-ms": "1"})


@dataclass(frozen=True)
class Delay:
    seconds: float
    then: "Turn"


class Gate:
    """Holds a request until the test calls `release`."""

    def __init__(self, then: "Turn") -> None:
        self.then = then
        self.reached = threading.Event()
        self.released = threading.Event()

    def wait_until_reached(self, timeout: float = 60) -> None:
        if not self.reached.wait(timeout):
            raise TimeoutError("No request reached the gate.")

    def release(self) -> None:
        self.released.set()


Turn = str | Reply | Raw | HttpError | Delay | Gate | Callable[[ModelRequest], "Turn"]


def say(answer: str | Json) -> Reply:
    """Answers with text, or with an object as JSON."""
    return Reply(answer if isinstance(answer, str) else json.dumps(answer))


def call(tool: str, /, **arguments: object) -> Reply:
    return Reply(calls=[ToolCall(tool, arguments)])


def refuse(text: str = "I can't help with that.") -> Reply:
    return Reply(text, ending="refusal")


def cut_off(text: str) -> Reply:
    """Stops after `text`, having used every output token that the request allowed."""
    return Reply(text, ending="cut_off")
