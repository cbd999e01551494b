"""What all tools share: a call is checked, then run, and its output made fit for a model."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Protocol

from app.errors import RefusedError
from rules.compact.fitting import fit
from rules.logs.terminal import clean_terminal, printable
from rules.secrets import Redactor

MAX_CALL_CHARS = 2000


class CallFailedError(Exception):
    """A permitted call brought no result. The message is for the model."""


class NoAnswerError(CallFailedError):
    """Its time ran out, so whether it took effect is not known."""


@dataclass(frozen=True)
class CheckedCall:
    """A call that has passed every check."""

    shown: str
    """The call as it was rebuilt, for people to read."""
    fetch: Callable[[], Awaitable[str]]
    """Returns the raw output, or raises CallFailedError."""
    compact: Callable[[str, Redactor], str]
    """Parses, redacts and compacts the raw output."""
    rest: str
    """How to get what did not fit."""


class ToolSource(Protocol):
    """One outside system."""

    @property
    def name(self) -> str: ...

    @property
    def description(self) -> str: ...

    def check(self, arguments: str) -> CheckedCall:
        """Starts no process and opens no connection. Raises RefusedError."""


@dataclass(frozen=True)
class ReadTool:
    """A source as the model gets it. Results and errors alike are redacted and capped."""

    source: ToolSource
    redactor: Redactor

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def description(self) -> str:
        return self.source.description

    def check(self, arguments: str) -> CheckedCall:
        """Raises RefusedError, which says what may be done instead."""
        arguments = arguments.strip()
        if len(arguments) > MAX_CALL_CHARS:
            raise RefusedError(f"A call may have {MAX_CALL_CHARS:,} characters. Use a shorter one.")
        if not " ".join(arguments.split()).isprintable():
            raise RefusedError("A call may not hold control characters. Write it as plain text.")
        try:
            return self.source.check(arguments)
        except RefusedError as error:
            raise RefusedError(self._sendable(str(error))) from None

    async def run(self, call: CheckedCall) -> str:
        """Raises CallFailedError."""
        try:
            output = await call.fetch()
        except CallFailedError as error:
            raise CallFailedError(self._sendable(str(error))) from None
        return await asyncio.to_thread(self.present, call, output) or "The output is empty."

    def present(self, call: CheckedCall, output: str) -> str:
        return self._sendable(call.compact(clean_terminal(output), self.redactor), call.rest)

    def _sendable(self, text: str, rest: str = "") -> str:
        text = printable(text).encode(errors="replace").decode()
        return fit(self.redactor.redact(text), rest)
