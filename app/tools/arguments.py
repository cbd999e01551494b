"""Reads a call's words. No shell ever sees them."""

import re
import shlex
from collections.abc import Collection

from app.errors import RefusedError

_SHELL_OPERATOR = re.compile(r"[|;&]+|\d?[<>].*")


def split_words(arguments: str, program: str) -> list[str]:
    """Split as a shell would, less the program's own name where the call opens with it."""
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
        raise RefusedError(f"`{value}` will not do. Give {expected}.")
    return value


def choose(wanted: str | None, granted: Collection[str], flag: str) -> str:
    """The one of several targets that a call is for."""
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
    """A verb, and the rest as it was written: a query's own quotes must survive."""
    verb, *others = arguments.removeprefix(f"{program} ").split(maxsplit=1) or [""]
    rest = "".join(others).strip()
    if re.fullmatch(r"'[^']*'|\"(?:[^\"\\]|\\.)*\"", rest):
        rest = shlex.split(rest)[0]
    return verb, rest
