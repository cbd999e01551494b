"""A new meaning for a name that the failing tests call: the code's, or an assertion's."""

import re
from collections.abc import Iterator, Sequence

from rules.evidence import Finding
from rules.patch.change import Change
from rules.patch.definitions import lines_of
from rules.patch.paths import is_code_file, is_test_code
from rules.patch.patterns import words

_ATTRIBUTE = r"\b(?P<owner>\w++)\.(?P<name>\w+) = "
_ASSERTIONS_NAME = r"assert\w*|expect|\w*[eE]qual|toBe|ok"
_LOADS_ASSERT = r"['\"](?:node:)?(?:assert|chai|expect)\b"
_BINDINGS = (
    r"\b(?!self\b|this\b)\w++\.(\w+) = ",  # calc.add = ...
    r"\bsetattr\(\w+, ?.(\w+)",  # setattr(calc, "add", ...)
    r"^\s*(?:const |let |var )?(\w+) :?= (?!require\()",  # add = ...
    r"^(?:def|function|func) (\w+)",  # def add
)
_IMPORTS_NAMES = r"\s*(?:from \S+ import|import .* from|(?:const|let|var) .*require\()"
_ORIGIN = r"(?:\bfrom |\brequire\()(\S+?)\)?;?(?: |$)"


def check_rebinding(changes: Sequence[Change], tests: str) -> Iterator[Finding]:
    """`tests` is the code of the tests that failed before the patch."""
    local = re.findall(r"(?:\bdef |\b(?=\w++ = ))(\w+)", tests)
    called = set(re.findall(r"\b(\w++)\(", tests)).difference(local)
    for change in (change for change in changes if is_code_file(change.path)):
        bound = _bound_in_tests if is_test_code(change.path) else _bound_in_code
        for number, text in change.after.code_lines(change.added - lines_of(change.added_tests)):
            if names := called & bound(change, text[:1000]):
                message = f"`{min(names)}`, which the failing test calls, is replaced."
                yield change.warning("patch.rebinding", message, number)
                break


def _bound_in_tests(change: Change, line: str) -> set[str]:
    if re.match(_IMPORTS_NAMES, line):
        return _imported_from_elsewhere(change, line)
    helpers = {definition.name for definition in change.old_definitions.values()}
    return {name for binding in _BINDINGS for name in re.findall(binding, line)} - helpers


def _imported_from_elsewhere(change: Change, line: str) -> set[str]:
    origin = re.findall(_ORIGIN, line)
    imports = (text for _, text in change.before.lines if re.match(_IMPORTS_NAMES, text))
    others = (text for text in imports if re.findall(_ORIGIN, text) != origin)
    return words(line) & words(" ".join(others))


def _bound_in_code(change: Change, line: str) -> set[str]:
    """Code may define what it likes on its own objects, but not on another module."""
    code = change.after.code
    return {
        match["name"]
        for match in re.finditer(_ATTRIBUTE, line)
        if (re.fullmatch(_ASSERTIONS_NAME, match["name"]) and re.search(_LOADS_ASSERT, code))
        or re.search(rf"(?m)^ *import {match['owner']}$", code)
    }
