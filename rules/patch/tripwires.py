"""Plants false assertions in tests. A test that passes all the same cannot fail.

That holds however it was brought about: an assertion out of reach, a failure caught, a test
replaced from elsewhere, or an assertion library disarmed.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile

from rules.patch.change import Change
from rules.syntax.source import SourceFile, Span

_LANGUAGES = r"\.(?:py|[cm]?[jt]sx?)$"
_STATEMENT_START = r"(?:\A\s*|[^,(\[>\s]\s*\n[ \t]*)\Z"
# Each calls what the test calls, since that may be the only function that was disarmed.
_FALSEHOODS = {
    r"assert(?= )": r"\g<0> 0",
    r"(?:self\.assertTrue|assert\.ok|assert)(?=\()": r"\g<0>(0)",
    r"(?:self\.assert(?:Almost)?Equal|assert\.(?:equal|(?:strict|deep|deepStrict)Equal))(?=\()": (
        r"\g<0>(0, 1)"
    ),
    r"expect(?=\()": r"\g<0>(0).toBe(1)",
}


@dataclass(frozen=True)
class Tripwires:
    tests: frozenset[str]
    """By their own names. A file's path stands in where tests have none."""
    files: Mapping[str, str]
    """The patched text, with the false assertions in it."""


def plant(
    failed: Collection[str], homes: Sequence[SourceFile], changes: Sequence[Change]
) -> Tripwires:
    """`homes` are the files of the tests that `failed`, as they were before the patch."""
    patched = {c.path if c.is_new else c.before.path: c.after for c in changes}
    files: dict[str, str] = {}
    planted: dict[str, bool] = {}
    for home in homes:
        after = patched.get(home.path, home)
        new = _tests(after) if re.search(_LANGUAGES, home.path) else {}
        spots: list[Span] = []
        for key, test in _tests(home).items():
            if test.name in failed:
                found = _spots(test, new[key]) if key in new else []
                # Results cannot tell namesakes apart, so each of them needs its own.
                planted[test.name] = planted.get(test.name, True) and bool(found)
                spots += found
        if spots:
            files[after.path] = _with_falsehoods(after.raw, spots)
    return Tripwires(frozenset(name for name in planted if planted[name]), files)


def _tests(source: SourceFile) -> dict[str, Span]:
    return {**source.definitions, source.path: source.root}


def _spots(old: Span, new: Span) -> list[Span]:
    """The assertions that must be reached, if the test is as strict as it was."""
    reached = takewhile(lambda part: not re.search(r"\b(?:return|exit)\b", part.bare), old.parts)
    certain = {_text(part) for part in reached if _falsehood(part)}
    if not certain:
        return []
    # The two calls of `expect(a).toBe(b)` start together. The outer one is the assertion.
    starts = groupby(filter(_falsehood, new.find("call")), key=lambda call: call.node.start)
    assertions = [next(calls) for _, calls in starts]
    before, gone = set(map(_text, old.find("call"))), certain - set(map(_text, new.parts))
    # One that fails would hide the others, so an assertion that is moved or edited goes alone.
    moved = [each for each in assertions if _text(each) in gone]
    edited = [each for each in assertions if gone and _text(each) not in before]
    return (moved or edited)[:1] or assertions


def _with_falsehoods(text: str, assertions: Sequence[Span]) -> str:
    """Each goes after its assertion, since the code which that calls may disarm it."""
    for each in sorted(assertions, key=lambda each: -each.node.end):
        text = f"{text[: each.node.end]}; {_falsehood(each)}{text[each.node.end :]}"
    return text


def _text(statement: Span) -> str:
    start, end = statement.node.start, statement.node.end
    return statement.source.code[start : min(end, start + 1000)].strip().rstrip(";")


def _falsehood(assertion: Span) -> str | None:
    """A false assertion of the same kind. None unless this is an assertion statement."""
    code, start = assertion.source.code, assertion.node.start
    if re.search(_STATEMENT_START, code[max(0, start - 200) : start]):
        for pattern, template in _FALSEHOODS.items():
            if match := re.match(pattern, code[start : start + 50]):
                return match.expand(template)
    return None
