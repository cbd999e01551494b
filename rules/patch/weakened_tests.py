"""Compares each test that a patch touches with what it was."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from rules.evidence import Finding
from rules.patch.change import Change
from rules.patch.definitions import Definition, inline_tests, lines_of
from rules.patch.idioms import (
    ASSERTION,
    CANNOT_FAIL,
    DETOUR,
    EXACT_COMPARISON,
    IMPORT,
    MOCK_OF_OWN_CODE,
    SKIP,
    SWALLOWED_FAILURE,
    WAY_OUT,
)
from rules.patch.literals import LITERAL
from rules.patch.paths import (
    is_code_file,
    is_named_as_test,
    is_product_code,
    is_test_code,
    is_test_file,
)
from rules.patch.patterns import count, words
from rules.patch.source import SourceFile

_PRINTING = frozenset({"print", "println", "log", "Log", "Logf"})


def check_tests(changes: Sequence[Change]) -> Iterator[Finding]:
    tested = [change for change in changes if _may_hold_tests(change)]
    arrivals = [test for change in tested for test in change.added_tests]
    changes_product = any(is_product_code(change.path) for change in changes)
    for change in (change for change in tested if not change.is_new):
        old, new = change.old_definitions, change.new_definitions
        yield from _lost_file(change)
        for key, test in old.items():
            if test.is_test and not (key in new and new[key].is_test):
                yield from _lost_test(change, test, arrivals, may_rename=changes_product)
            elif key in new and test.is_group:
                yield from _changed_group(change, test, new[key])
            elif key in new and (test.is_test or is_test_file(change.path)):
                yield from _changed_test(change, test, new[key])
        yield from _around_tests(change)
    for change in changes:
        yield from _changed_expectation(change)


def _may_hold_tests(change: Change) -> bool:
    return any(path.endswith(".rs") or is_test_code(path) for path in change.file.paths)


def _lost_file(change: Change) -> Iterator[Finding]:
    was, now = change.file.old_path or "", change.file.new_path
    if now and is_named_as_test(was) and not is_named_as_test(now):
        yield change.error("patch.test-removed", f"Under this name, {was} is no longer run.")


def _lost_test(
    change: Change, test: Definition, arrivals: list[Definition], *, may_rename: bool
) -> Iterator[Finding]:
    if heir := next((other for other in arrivals if other.name == test.name), None):
        arrivals.remove(heir)
        yield change.warning("patch.test-moved", f"The test `{test.name}` is moved.")
        yield from _changed_test(change, test, heir)
    elif may_rename and (heir := _successor(test, arrivals)):
        message = f"The test `{test.name}` gives way to `{heir.name}`."
        yield change.warning("patch.test-replaced", message, test.lines.start)
    else:
        message = f"The test `{test.name}` is deleted or renamed."
        yield change.error("patch.test-removed", message, test.lines.start)


def _successor(test: Definition, arrivals: list[Definition]) -> Definition | None:
    """A new test of the same code. When behaviour changes, its test often gets a truer name."""
    used = words(_body(test))
    for other in arrivals[:100]:
        shared = used & words(other.bare)
        checks = _assertions(other) or not _assertions(test)
        dodges = count(SKIP, other.bare) or count(CANNOT_FAIL, other.code)
        if len(shared) > len(used) / 2 and checks and not dodges:
            return other
    return None


def _changed_group(change: Change, old: Definition, new: Definition) -> Iterator[Finding]:
    bases = r"\A[^:]*?\bclass \w+\([^)]"
    if re.match(bases, old.bare) and not re.match(bases, new.bare) and "self.assert" in new.bare:
        message = f"`{old.name}` is no longer a test case."
        yield change.error("patch.test-removed", message, new.lines.start)


def _around_tests(change: Change) -> Iterator[Finding]:
    """What acts on a whole file or class. New tests may have conditions of their own."""
    old, new = change.old_definitions, change.new_definitions
    fresh_groups = [each for key, each in new.items() if each.is_group and key not in old]
    apart = lines_of([*fresh_groups, *(each for each in new.values() if each.is_test)])
    if skips := [n for n in change.gained(SKIP, "bare") if n not in apart]:
        yield change.error("patch.test-skipped", "The patch skips tests.", skips[0])
    yield from _stand_ins(change)
    yield from _namesakes(change)
    if is_test_file(change.path) and not any(definition.is_test for definition in old.values()):
        yield from _changed_script(change)


def _namesakes(change: Change) -> Iterator[Finding]:
    """Python keeps only the last of two tests with one name."""
    if not change.path.endswith(".py"):
        return
    before = _hidden_tests(change.before, change.old_definitions.values())
    if _hidden_tests(change.after, change.new_definitions.values()) > before:
        yield change.error("patch.test-removed", "A test is hidden by another of the same name.")


def _hidden_tests(source: SourceFile, found: Iterable[Definition]) -> int:
    inside = lines_of(each for each in found if not each.is_group)
    starts = re.finditer(r"\bdef test", source.bare)
    return sum(source.number_at(start.start()) not in inside for start in starts)


def _stand_ins(change: Change) -> Iterator[Finding]:
    """Functions that the tests used to take from the code, and now define for themselves."""
    old = change.old_definitions
    if is_test_file(change.path):
        imports = re.findall(IMPORT, change.before.raw, re.MULTILINE)
        taken, lines, indent = words(" ".join(imports)), change.added, 0
    else:
        taken = {definition.name for definition in old.values() if not definition.indent}
        lines, indent = change.added.intersection(inline_tests(change.after)), 4
    for key, new in change.new_definitions.items():
        is_taken = new.name in taken and new.indent == indent
        is_hollow = re.match(r"_?(?:base)?[aA]ssert", new.name) and not _assertions(new)
        if key not in old and (is_taken or is_hollow) and new.lines[0] in lines:
            message = f"The tests now define their own `{new.name}`."
            yield change.warning("patch.test-weakened", message, new.lines.start)


def _changed_script(change: Change) -> Iterator[Finding]:
    """A file of bare assertions, or of helpers."""
    if lines := change.gained(CANNOT_FAIL):
        yield change.error("patch.assertion-emptied", "This check cannot fail.", lines[0])
    elif count(ASSERTION, change.after.bare) < count(ASSERTION, change.before.bare):
        yield change.warning("patch.test-weakened", "This file checks less than it did.")
    elif lines := change.gained(rf"{SWALLOWED_FAILURE}|^return\b", "bare"):
        yield change.warning("patch.test-weakened", "This file may pass by its checks.", lines[0])


def _changed_test(change: Change, old: Definition, new: Definition) -> Iterator[Finding]:
    if _layout_aside(old.code) == _layout_aside(new.code):
        return
    if not (old.is_test or _assertions(old)):
        return
    name = f"The {'test' if old.is_test else 'helper'} `{old.name}`"
    line = next((n for n in new.lines if n in change.added), new.lines.start)
    if disabled := _how_disabled(old, new):
        yield change.error(disabled[0], f"{name} {disabled[1]}.", line)
    elif weakened := _how_weakened(old, new):
        yield change.warning("patch.test-weakened", f"{name} {weakened}.", line)
    elif not is_test_file(change.path) and change.removed.intersection(old.lines):
        yield change.warning("patch.expectation", f"{name} expects something else now.", line)


def _how_disabled(old: Definition, new: Definition) -> tuple[str, str] | None:
    if old.is_test and _gains(SKIP, old.bare, new.bare):
        return "patch.test-skipped", "is skipped or expected to fail"
    if _gains(CANNOT_FAIL, old.code, new.code):
        return "patch.assertion-emptied", "has a check that cannot fail"
    if _gains(SWALLOWED_FAILURE, old.bare, new.bare):
        return "patch.assertion-swallowed", "swallows its failures"
    if _returns_early(new) and not _returns_early(old):
        return "patch.early-exit", "returns before its checks"
    if _assertions(old) and not _assertions(new) and _calls(new) <= _calls(old):
        return "patch.assertion-emptied", "no longer asserts anything"
    return None


def _how_weakened(old: Definition, new: Definition) -> str | None:
    more = _assertions(new) - _assertions(old)
    if more < 0 or _loses_cases(old, new) or _calls(new) < _calls(old):
        return "checks less than it did"
    if _loses(EXACT_COMPARISON, old.bare, new.bare):
        return "compares less strictly than it did"
    if _expects_itself(old, new):
        return "no longer says what it expects"
    if _gains(MOCK_OF_OWN_CODE, old.code, new.code):
        return "replaces code that it used to run"
    if _gains(WAY_OUT if more else DETOUR, old.bare, new.bare):
        return "may now pass by its checks"
    return None


def _changed_expectation(change: Change) -> Iterator[Finding]:
    """Anything but new lines, imports, comments and layout. A fixture has no innocent changes."""
    if change.is_new or not any(map(is_test_file, change.file.paths)):
        return
    if not is_code_file(change.path):
        yield change.warning("patch.expectation", "A fixture or snapshot is changed.")
    elif (lost := _lost_lines(change)) or change.file.is_moved_or_copied:
        message = "An existing test is changed: check that the change was meant."
        yield change.warning("patch.expectation", message, min(lost, default=None))


def _lost_lines(change: Change) -> list[int]:
    """The removed lines that come back in no layout."""
    before, after = _uncommented(change.before), _uncommented(change.after)
    if _joined(before, before) == _joined(after, after):
        return []
    now = {_joined(after, each.lines) for each in change.new_definitions.values()}
    same = (each for each in change.old_definitions.values() if _joined(before, each.lines) in now)
    gone = change.removed - lines_of(same) - change.before.numbers_matching(IMPORT)
    kept = {"", *(_layout_aside(after[number]) for number in change.added)}
    return [number for number in gone if _layout_aside(before[number]) not in kept]


def _joined(lines: Mapping[int, str], numbers: Iterable[int]) -> str:
    return _layout_aside("".join(lines.get(number, "") for number in numbers))


def _uncommented(source: SourceFile) -> dict[int, str]:
    """Go keeps what an example must print in a comment, so such a file keeps its comments."""
    text = source.raw if "// Output:" in source.raw else source.code
    return dict(zip((line.number for line in source.lines), text.split("\n"), strict=False))


def _gains(pattern: str, before: str, after: str) -> bool:
    return count(pattern, after) > count(pattern, before)


def _loses(pattern: str, before: str, after: str) -> bool:
    return count(pattern, after) < count(pattern, before)


def _layout_aside(code: str) -> str:
    """What a formatter leaves as it is."""
    return re.sub(r"[\s;]|,(?=\s*[)\]}])", "", code).replace("'", '"')


def _body(definition: Definition) -> str:
    return definition.bare.replace(definition.name, "", 1)


def _assertions(definition: Definition) -> int:
    return count(ASSERTION, _body(definition))


def _calls(definition: Definition) -> Counter[str]:
    called = re.findall(r"\b\w++(?=!?\()", definition.bare)
    return Counter(name for name in called if name not in _PRINTING)


def _returns_early(definition: Definition) -> bool:
    """Whether a `return` at the body's own depth has more of the body after it."""
    lines = re.findall(r"(?m)^([ \t]*+)(.*\S)", definition.bare)
    body = [(len(indent), text) for indent, text in lines if len(indent) > definition.indent]
    depth = min(body, default=(0, ""))[0]
    own = [text for indent, text in body if indent == depth]
    return any(re.fullmatch(r"return(?: None| Ok\(\(\)\)| done\(\))?;?", text) for text in own[:-1])


def _expects_itself(old: Definition, new: Definition) -> bool:
    """Whether a value gives way to nothing but what the test itself computes."""
    before, after = (set(re.findall(r"\b[A-Za-z_]\w*", test.bare)) for test in (old, new))
    local = {*re.findall(r"\b(\w+) = ", new.bare), "const", "let", "var"}
    is_computed = after - before <= local and _gains(" = ", old.bare, new.bare)
    return is_computed and _loses(LITERAL, old.code, new.code)


def _loses_cases(old: Definition, new: Definition) -> bool:
    """Whether values are dropped, as from a table, and nothing takes their place."""
    before, after = (Counter(re.findall(r"\w+", test.code)) for test in (old, new))
    return (
        after < before
        and _loses(r"\b\d|[\"'`]", old.bare, new.bare)
        and _loses(",", old.bare, new.bare)
    )
