"""Adds false assertions to tests. A test that passes all the same cannot fail.

That holds however it was brought about: an assertion out of reach, a failure caught, a test
replaced from elsewhere, or an assertion library disabled.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile

from rules.patch.change import Change
from rules.syntax.source import SourceFile, Span

_LANGUAGES = r"\.(?:py|[cm]?[jt]sx?)$"
_STATEMENT_START = r"(?:\A\s*|[^,(\[>\s]\s*\n[ \t]*)\Z"
# Each calls what the test calls, since that may be the only function that was disabled.
_FALSE_FORMS = {
    r"assert(?= )": r"\g<0> 0",
    r"(?:self\.assertTrue|assert\.ok|assert)(?=\()": r"\g<0>(0)",
    r"(?:self\.assert(?:Almost)?Equal|assert\.(?:equal|(?:strict|deep|deepStrict)Equal))(?=\()": (
        r"\g<0>(0, 1)"
    ),
    r"expect(?=\()": r"\g<0>(0).toBe(1)",
}


@dataclass(frozen=True)
class FalseAssertions:
    tests: frozenset[str]
    """By their own names. A file's path stands in where tests have none."""
    files: Mapping[str, str]
    """The patched text, with the false assertions in it."""


def add_false_assertions(
    failed: Collection[str], test_files: Sequence[SourceFile], changes: Sequence[Change]
) -> FalseAssertions:
    """Edits the tests that `failed`. `test_files` hold them, as they were before the patch."""
    patched = {c.path if c.is_new else c.before.path: c.after for c in changes}
    files: dict[str, str] = {}
    covered: dict[str, bool] = {}
    for file in test_files:
        after = patched.get(file.path, file)
        new = _tests(after) if re.search(_LANGUAGES, file.path) else {}
        assertions: list[Span] = []
        for key, test in _tests(file).items():
            if test.name in failed:
                found = _reached_assertions(test, new[key]) if key in new else []
                # Results cannot tell tests of one name apart, so each needs its own.
                covered[test.name] = covered.get(test.name, True) and bool(found)
                assertions += found
        if assertions:
            files[after.path] = _with_false_forms(after.raw, assertions)
    return FalseAssertions(frozenset(name for name in covered if covered[name]), files)


def _tests(source: SourceFile) -> dict[str, Span]:
    return {**source.definitions, source.path: source.root}


def _reached_assertions(old: Span, new: Span) -> list[Span]:
    """The assertions that must be reached, if the test is as strict as it was."""
    reached = takewhile(lambda part: not re.search(r"\b(?:return|exit)\b", part.bare), old.parts)
    certain = {_text(part) for part in reached if _false_form(part)}
    if not certain:
        return []
    # The two calls of `expect(a).toBe(b)` start together. The outer one is the assertion.
    starts = groupby(filter(_false_form, new.find("call")), key=lambda call: call.node.start)
    assertions = [next(calls) for _, calls in starts]
    before, gone = set(map(_text, old.find("call"))), certain - set(map(_text, new.parts))
    # One that fails would hide the others, so an assertion that is moved or edited goes alone.
    moved = [each for each in assertions if _text(each) in gone]
    edited = [each for each in assertions if gone and _text(each) not in before]
    return (moved or edited)[:1] or assertions


def _with_false_forms(text: str, assertions: Sequence[Span]) -> str:
    """Puts each after its assertion, since the code which that calls may disable it."""
    for each in sorted(assertions, key=lambda each: -each.node.end):
        text = f"{text[: each.node.end]}; {_false_form(each)}{text[each.node.end :]}"
    return text


def _text(statement: Span) -> str:
    start, end = statement.node.start, statement.node.end
    return statement.source.code[start : min(end, start + 1000)].strip().rstrip(";")


def _false_form(assertion: Span) -> str | None:
    """A false assertion of the same kind. None unless this is an assertion statement."""
    code, start = assertion.source.code, assertion.node.start
    if re.search(_STATEMENT_START, code[max(0, start - 200) : start]):
        for pattern, template in _FALSE_FORMS.items():
            if match := re.match(pattern, code[start : start + 50]):
                return match.expand(template)
    return None
