"""A new meaning for a name that the failing tests call: the code's, or an assertion's."""

import re
from collections.abc import Iterator, Sequence

from rules.evidence import Finding
from rules.patch.change import Change
from rules.patch.paths import is_code_file, is_test_code
from rules.patch.patterns import words
from rules.syntax.source import lines_of

_BINDINGS = (
    r"\b(?!self\b|this\b)\w++\.(\w+) = ",  # calc.add = ...
    r"\bsetattr\(\w+, ?.(\w+)",  # setattr(calc, "add", ...)
    r"^\s*(?:const |let |var )?(\w+) :?= (?!require\()",  # add = ...
    r"^(?:def|function|func) (\w+)",  # def add
)


def check_rebinding(changes: Sequence[Change], tests: str) -> Iterator[Finding]:
    """`tests` is the code of the tests that failed before the patch."""
    local = re.findall(r"(?:\bdef |\b(?=\w++ = ))(\w+)", tests)
    called = set(re.findall(r"\b(\w++)\(", tests)).difference(local)
    for change in (change for change in changes if is_code_file(change.path)):
        for number, text in change.after.code_lines(change.added - lines_of(change.added_tests)):
            if names := called & _bound(change, text[:1000]):
                message = f"`{min(names)}`, which the failing test calls, is replaced."
                yield change.warning("patch.rebinding", message, number)
                break


def _bound(change: Change, line: str) -> set[str]:
    was, now = change.before.imports, change.after.imports
    if not is_test_code(change.path):
        # Code may define what it likes on its own objects, but not on another module.
        return {name for owner, name in re.findall(r"\b(\w++)\.(\w+) = ", line) if owner in now}
    helpers = {definition.name for definition in change.old_definitions.values()}
    assigned = {name for binding in _BINDINGS for name in re.findall(binding, line)} - helpers
    return assigned | {n for n in words(line) if n in was and n in now and was[n] != now[n]}
