"""A repository's own rules."""

import re
import shlex

import re2

from rules.catalog.findings import placeholders
from rules.catalog.rule import Rank, Rule
from rules.evidence import Cause
from rules.patterns import compiled, fields_of

MAX_PATTERN_CHARS = 1000
MAX_TEMPLATE_CHARS = 500
# RE2's worst case is the text's length times the program's size, and `.{999}` is short to type.
MAX_PROGRAM_SIZE = 2000
MAX_GROUPS = 20  # Each multiplies that worst case.

_TOO_COMPLEX = "the pattern is too complex; use smaller counts in {m,n}"


def custom_rule(
    name: str,
    pattern: str,
    cause: Cause,
    message: str,
    next: str | None = None,  # noqa: A002 - the key's name in autofix.yml
) -> Rule:
    """Builds a rule from autofix.yml. Raises ValueError, with a message for its author."""
    try:
        _check_name(name)
        _check_pattern(pattern)
        _check_template("message", message, pattern)
        if next is not None:
            _check_template("next", next, pattern)
            _check_command(next)
    except ValueError as error:
        raise ValueError(f"rule {name[:60]!r}: {error}") from None
    return Rule(
        id=name,
        tool=f"custom:{name}",
        cause=cause,
        pattern=pattern,
        message=(" ".join(message.split()),),
        next=(next,) if next else (),
        identity=("{file} {message}", "{message}"),
        rank=Rank.CUSTOM,
        in_code=cause is not Cause.INFRASTRUCTURE,
    )


def _check_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w .-]{0,59}", name):
        raise ValueError("a name is 1 to 60 letters, digits, spaces, dots and dashes")


def _check_pattern(pattern: str) -> None:
    if len(pattern) > MAX_PATTERN_CHARS:
        raise ValueError(f"the pattern is longer than {MAX_PATTERN_CHARS} characters")
    try:
        regex = compiled(pattern)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace").replace("(?m)", "", 1)
        if "too large" in reason:
            raise ValueError(_TOO_COMPLEX) from None
        raise ValueError(
            f"the pattern is not valid RE2, which has no look-around or back-references: {reason}"
        ) from None
    if regex.programsize > MAX_PROGRAM_SIZE:
        raise ValueError(_TOO_COMPLEX)
    if regex.groups > MAX_GROUPS:
        raise ValueError(f"the pattern has more than {MAX_GROUPS} groups; write (?:...) for some")
    if regex.search(b""):
        raise ValueError("the pattern matches an empty line, so it would match every log")
    outside_brackets = re.sub(r"\\[^n]|\[[^\]]*\]", "", pattern)
    if "\n" in pattern or r"\n" in outside_brackets:
        raise ValueError("the pattern holds a line break, but it is tried on one line at a time")
    if not {r"\A", r"\z", r"\C"}.isdisjoint(re.findall(r"\\.", pattern)):
        raise ValueError(r"the pattern holds \A, \z or \C; write ^, $ or . instead")


def _check_template(key: str, template: str, pattern: str) -> None:
    if not template.strip() or len(template) > MAX_TEMPLATE_CHARS:
        raise ValueError(f"{key} must be 1 to {MAX_TEMPLATE_CHARS} characters long")
    if unknown := placeholders(template) - fields_of(pattern):
        field = min(unknown)
        raise ValueError(f"{key} uses {{{field}}}, but the pattern has no (?P<{field}>...) group")


def _check_command(command: str) -> None:
    if "\n" in command.strip():
        raise ValueError("next has several lines; join its commands with &&")
    try:
        shlex.split(command)
    except ValueError as error:
        raise ValueError(f"next is not a shell command: {str(error).lower()}") from None
