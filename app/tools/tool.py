"""What all tools share. A call is parsed without a shell, checked, run, redacted and capped."""

import asyncio
import re
import shlex
from abc import ABC, abstractmethod
from collections.abc import AsyncIterable, Awaitable, Callable, Collection, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from app.errors import RefusedError
from app.settings.operator import Settings, Variables
from app.settings.tools import ToolGrant
from rules.compact.truncation import fit
from rules.logs.terminal import clean_terminal, printable
from rules.secrets import Redactor

if TYPE_CHECKING:
    from rules.service.verdict import HealthReport

MAX_CALL_CHARS = 2000

_SHELL_OPERATOR = re.compile(r"[|;&]+|\d?[<>].*")


class CallFailedError(Exception):
    """A permitted call brought no result. The message is for the model."""


class NoAnswerError(CallFailedError):
    """A call timed out, so whether it took effect is not known."""


@dataclass(frozen=True)
class ToolContext:
    """What the `build` function of a tool's module is given."""

    settings: Settings
    variables: Variables
    redactor: Redactor
    grant: ToolGrant
    local: bool
    """Whether the caller is at a terminal, where their own sign-ins may be used."""
    check_service: Callable[[str], Awaitable["HealthReport"]]
    find_repo: Callable[[str], Awaitable[Any]] | None
    """Gives a `RepoContext`, which is a layer above this one. None where there is no App."""


@dataclass(frozen=True)
class CheckedCall:
    """A call that has passed every check."""

    shown: str
    """The call as it was rebuilt, for people to read."""
    fetch: Callable[[], Awaitable[str]]
    """Returns the raw output, or raises CallFailedError."""
    compact: Callable[[str, Redactor], str] = lambda output, _: output
    """Parses, redacts and compacts the raw output."""
    hint: str = ""
    """How to get what did not fit."""


@dataclass(frozen=True)
class AccessCheck:
    """A harmless read, by which `autofix doctor` sees that a tool's credentials work."""

    target: str
    read: Callable[[], Awaitable[object]]
    advice: str
    """What to do if it fails."""


class ToolSource(ABC):
    """The part of a tool that is specific to one outside system."""

    name: str

    @property
    @abstractmethod
    def description(self) -> str:
        """Tells the model how to call the tool."""

    @abstractmethod
    def check(self, arguments: str) -> CheckedCall:
        """Parses and checks a call, starting no process or connection. Raises RefusedError."""

    def access_checks(self) -> Iterable[AccessCheck]:
        return ()

    async def fetch(self, *words: str) -> str:
        """Checks and makes a call, and returns its output unredacted."""
        return await self.check(shlex.join(words)).fetch()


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
        """Checks a call. Raises RefusedError, which says what may be done instead."""
        arguments = arguments.strip()
        if len(arguments) > MAX_CALL_CHARS:
            raise RefusedError(f"A call may have {MAX_CALL_CHARS:,} characters. Use a shorter one.")
        if not " ".join(arguments.split()).isprintable():
            raise RefusedError("A call may not hold control characters. Write it as plain text.")
        try:
            return self.source.check(arguments)
        except RefusedError as error:
            raise RefusedError(self.sanitize(str(error))) from None

    async def run(self, call: CheckedCall) -> str:
        """Makes a checked call, and returns its compacted output. Raises CallFailedError."""
        try:
            output = await call.fetch()
        except CallFailedError as error:
            raise CallFailedError(self.sanitize(str(error))) from None
        return await asyncio.to_thread(self.present, call, output) or "The output is empty."

    def present(self, call: CheckedCall, output: str) -> str:
        return self.sanitize(call.compact(clean_terminal(output), self.redactor), call.hint)

    def sanitize(self, text: str, hint: str = "") -> str:
        """Makes text printable, redacts it and caps it."""
        text = printable(text).encode(errors="replace").decode()
        return fit(self.redactor.redact(text), hint)


def split_words(arguments: str, program: str) -> list[str]:
    """Splits a call as a shell would, and drops the program's own name from its start."""
    try:
        words = shlex.split(arguments.replace("\\\n", " "))
    except ValueError as error:
        raise RefusedError(f"{error}. Write the call with quotes as in a shell.") from None
    if operator := next(filter(_SHELL_OPERATOR.fullmatch, words), None):
        raise RefusedError(
            f"There is no shell, so `{operator}` does nothing. Make one {program} call at a time; "
            "its output is summarised for you."
        )
    return words[1:] if words[:1] == [program] else words


def checked(value: str, pattern: str, expected: str) -> str:
    if not re.fullmatch(pattern, value, re.ASCII):
        raise RefusedError(f"`{value}` is not valid. Give {expected}.")
    return value


def choose(wanted: str | None, granted: Collection[str], flag: str) -> str:
    """Picks the granted target that a flag names, or the only one. Raises RefusedError."""
    if wanted is None and len(granted) == 1:
        return next(iter(granted))
    for name in granted:
        if wanted is not None and name.lower() == wanted.lower():
            return name
    problem = f"Add {flag}." if wanted is None else f"{flag} {wanted} is not available here."
    choices = ", ".join(filter(None, granted))
    advice = f"Use one of: {choices}." if choices else "Leave it out to use the current one."
    raise RefusedError(f"{problem} {advice}")


def split_search(arguments: str, program: str) -> tuple[str, str]:
    """Splits off the verb, and keeps the rest as written, with a query's own quotes."""
    verb, *others = arguments.removeprefix(f"{program} ").split(maxsplit=1) or [""]
    rest = "".join(others).strip()
    if re.fullmatch(r"'[^']*'|\"(?:[^\"\\]|\\.)*\"", rest):
        rest = shlex.split(rest)[0]
    return verb, rest


async def read_up_to(chunks: AsyncIterable[bytes], limit: int) -> bytes:
    """Reads a body until it ends or passes the limit, which the caller sees from its length."""
    body = bytearray()
    async for chunk in chunks:
        body += chunk
        if len(body) > limit:
            break
    return bytes(body)
