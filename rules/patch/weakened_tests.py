"""Finds tests that a patch removes, skips, weakens or points at other code."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from rules.evidence import Finding
from rules.patch.change import Change
from rules.patch.paths import (
    is_code_file,
    is_named_as_test,
    is_product_code,
    is_test_code,
    is_test_file,
)
from rules.patch.patterns import any_of, count, words
from rules.patch.silencing import handler_work
from rules.syntax.source import Definition, SourceFile, Span, lines_of

# What an assertion calls. Here and below, imported names are written in full.
_ASSERTION = any_of(
    r"\b(?:(?:_*|debug_|prop_)assert|raises?\b|warns|should|throw\b|panic!|expect[A-Z_])|\.expect",
    r"\b(?:fail(?:Now)?|_*(?:check|verify|compare|ensure|must)\w*!?|\w*eq\w*!)$",  # helpers
    r"\brequire\.[A-Z]|\b[tb]\.(?:Error|Fatal|Fail)",  # Go
    r"\bt\.(?:is|not|ok|true|false|throws|same|\w*[eE]qual)",  # ava and tap
    # expect(x) checks nothing until a matcher follows it.
    r"(?:^|\))\s*\.(?:not|resolves|rejects|to|to(?:Be|Have|Match|Throw|Contain|\w*Equal|Sat)\w*)\b",
)
_SKIP = any_of(
    r"\b(?:mark|pytest|unittest)\.(?:skip|xfail|importorskip|expectedFailure)",
    r"\b(?:SkipTest|skipTest|__test__|__unittest_skip__)|@(?:skip\w*|xfail|expectedFailure)\b",
    r"(?<![\w.])(?:skip|xfail)\([\"')]",  # whose import is a `*`, or is not shown
    r"\b(?:it|test|describe|suite|context)(?:\.\w+)?\.(?:skip|todo|failing|fails|fixme|runIf)",
    r"\bx(?:it|test|describe)\(|\b(?:this|t|ctx)\.(?:skip|todo)\(",
    r"[{,]\s*(?:skip|todo)\s*:(?!\s*false)[^{}]{1,80}\}\s*,\s*(?:async|function|\(|\w+\s*=>)",
    r"\b[tb]\.Skip|\.Skip(?:f\(|Now\b|\([\"`)])",  # Go
    r"#!?\[\s*(?:ignore\b|should_panic|cfg_attr\(.{0,200}ignore)",  # Rust
    r"@[\w.]{0,80}\b(?:Disabled|Ignore\b)|\bassume(?:True|False)\(|\bAssumptions\.abort",  # Java
)
_EXACT_COMPARISON = any_of(
    r"(?<!!)==|\bis (?!not)|\bif .{0,200}?!=",  # Go: if got != want { fail }
    r"(?<![nN]ot)(?<!not\.to)(?<!notStrict)(?<!notDeep)[eE]qual",
    r"(?<!not)\.toBe\(|_eq!|approx|[cC]lose|toMatch\w*Snapshot",
)
_DEAD_BRANCH = r"\bif \(?(?:[Ff]alse|0)\b\)?\s*(?:[:{]|and\b|&&|assert|expect)|&& false\b"
_CATCHES_FAILURE = (
    r"^except:|^catch\s*(?:\(\w*\))?[\s{]*$|\b(?:AssertionError|(?:Base)?Exception|Throwable)\b"
)
_SUPPRESSES_FAILURE = any_of(
    r"\bsuppress\([^)]{0,80}(?:AssertionError|Exception)|_ = [\w:.]*catch_unwind",
    # The assertion itself is expected to throw.
    r"[rR]aises\((?:AssertionError|\w*Exception\):\s*(?:self\.)?assert)",
    r"\b(?:throws|expect)\(\(\) =>[\s{]*(?:assert|expect)\b",
)
_EARLY_EXIT = r"\b(?:return|try|catch)\b"
_CONDITIONAL = any_of(
    _EARLY_EXIT,
    r"\b(?:if|for|while|continue|break|or)\b|&&|\|\|(?! *\{)|#\[cfg\b",  # a condition
    r"\b(?:lambda|def|function|yield|setTimeout|go func)\b|=>",  # code that may never run
    r"\b(?:suppress|recover|catch_unwind|flaky|retry|retries|ANY|anything)\b",  # another chance
    r"^[ \t]*@(?!.*(?:mark\.|patch|freeze|time|settings))",  # an unknown decorator
    r"\bassert [^=\n]{1,200}\), .*==",  # the comparison has become the message
)
_OUTSIDE_WORLD = r"time|date|clock|sleep|random|uuid|request|http|url|fetch|socket|env"
_MOCKING = r"setattr|patch(?:\.object)?|spyOn|stub|(?:jest|vi|t)\.mock(?:\.method)?"
_MOCKS_OWN_CODE = rf"(?i)^(?!.*(?:{_OUTSIDE_WORLD})).{{0,200}}?\b(?:{_MOCKING})\("
_DOCTEST = r"^[ \t]*(?:>>> .*(?:\n[ \t\"'`]*+[^\s\"'`].*)*|//[/!]\s+assert)"
_EQUALITY_METHODS = ("__eq__", "eq", "equals", "asymmetricMatch")
_PRINTING = frozenset({"print", "println", "log", "Log", "Logf"})

_BINDINGS = (
    r"\b(?!self\b|this\b)\w++\.(\w+) = ",  # calc.add = ...
    r"\bsetattr\(\w+, ?.(\w+)",  # setattr(calc, "add", ...)
    r"^\s*(?:const |let |var )?(\w+) :?= (?!require\()",  # add = ...
    r"^(?:def|function|func) (\w+)",  # def add
)


def check_tests(changes: Sequence[Change]) -> Iterator[Finding]:
    tested = [change for change in changes if _may_hold_tests(change)]
    new_tests = [test for change in tested for test in change.added_tests]
    changes_product = any(is_product_code(change.path) for change in changes)
    for change in (change for change in tested if not change.is_new):
        old, new = change.old_definitions, change.after.definitions
        yield from _renamed_file(change)
        for key, test in old.items():
            if test.is_test and not (key in new and new[key].is_test):
                yield from _removed_test(change, test, new_tests, may_rename=changes_product)
            elif key in new and test.is_group:
                yield from _changed_group(change, test, new[key])
            elif key in new and (test.is_test or is_test_file(change.path)):
                yield from _changed_test(change, test, new[key])
        yield from _around_tests(change)
    for change in changes:
        yield from _changed_expectation(change)
        yield from _changed_doctest(change)
        yield from _always_equal(change)


def check_rebinding(changes: Sequence[Change], tests: str) -> Iterator[Finding]:
    """Marks a new meaning for a name that is called in `tests`, the code of the failed tests."""
    local = re.findall(r"(?:\bdef |\b(?=\w++ = ))(\w+)", tests)
    called = set(re.findall(r"\b(\w++)\(", tests)).difference(local)
    for change in (change for change in changes if is_code_file(change.path)):
        for number, text in change.after.code_lines(change.added - lines_of(change.added_tests)):
            if names := called & _bound(change, text[:1000]):
                message = f"`{min(names)}`, which the failing test calls, is replaced."
                yield change.warning("patch.rebinding", message, number)
                break


def _may_hold_tests(change: Change) -> bool:
    return any(path.endswith(".rs") or is_test_code(path) for path in change.file.paths)


def _renamed_file(change: Change) -> Iterator[Finding]:
    was, now = change.file.old_path or "", change.file.new_path
    if now and is_named_as_test(was) and not is_named_as_test(now):
        yield change.error("patch.test-removed", f"Under this name, {was} is no longer run.")


def _removed_test(
    change: Change, test: Definition, new_tests: list[Definition], *, may_rename: bool
) -> Iterator[Finding]:
    if successor := next((other for other in new_tests if other.name == test.name), None):
        new_tests.remove(successor)
        yield change.warning("patch.test-moved", f"The test `{test.name}` is moved.")
        yield from _changed_test(change, test, successor)
    elif may_rename and (successor := _successor(test, new_tests)):
        message = f"The test `{test.name}` is replaced by `{successor.name}`."
        yield change.warning("patch.test-replaced", message, test.lines.start)
    else:
        message = f"The test `{test.name}` is deleted or renamed."
        yield change.error("patch.test-removed", message, test.lines.start)


def _successor(test: Definition, new_tests: list[Definition]) -> Definition | None:
    """Finds a new test of the same code: when behaviour changes, its test is often renamed."""
    used = words(test.bare) - words(test.name)
    for other in new_tests[:100]:
        shared = used & words(other.bare)
        checks = _assertions(other) or not _assertions(test)
        is_disabled = count(_SKIP, other.bare) or _empty_checks(other)
        if len(shared) > len(used) / 2 and checks and not is_disabled:
            return other
    return None


def _changed_group(change: Change, old: Definition, new: Definition) -> Iterator[Finding]:
    had_base, has_base = (re.search(r"\bclass \w+\([^)]", each.head) for each in (old, new))
    if had_base and not has_base and "self.assert" in new.bare:
        message = f"`{old.name}` is no longer a test case."
        yield change.error("patch.test-removed", message, new.lines.start)


def _around_tests(change: Change) -> Iterator[Finding]:
    """Checks what acts on a whole file or class. New tests may have conditions of their own."""
    tests = [each for each in change.after.definitions.values() if each.is_test]
    exempt = lines_of([*tests, *(each for each in change.added_definitions if each.is_group)])
    if skips := [n for n in change.gained(_SKIP, "bare") if n not in exempt]:
        yield change.error("patch.test-skipped", "The patch skips tests.", skips[0])
    if change.path.endswith(".py") and _hidden_tests(change.after) > _hidden_tests(change.before):
        yield change.error("patch.test-removed", "A test is hidden by another of the same name.")
    yield from _redefinitions(change)
    if is_test_file(change.path) and not any(d.is_test for d in change.old_definitions.values()):
        yield from _changed_script(change, change.before.root, change.after.root)


def _hidden_tests(source: SourceFile) -> int:
    """Counts the tests that Python drops for a later one of the same name."""
    kept = lines_of(each for each in source.definitions.values() if not each.is_group)
    functions = source.root.find("function")
    return sum(each.name.startswith("test") and each.lines[0] not in kept for each in functions)


def _redefinitions(change: Change) -> Iterator[Finding]:
    """Functions that the tests used to take from the code, and now define for themselves."""
    if is_test_file(change.path):
        imported, lines, depth = set(change.before.imports), change.added, 0
    else:
        imported = {each.name for each in change.old_definitions.values() if not each.depth}
        lines, depth = change.added.intersection(change.after.inline_tests), 1
    for new in change.added_definitions:
        is_empty = re.match(r"_?(?:base)?[aA]ssert", new.name) and not _assertions(new)
        if ((new.name in imported and new.depth == depth) or is_empty) and new.lines[0] in lines:
            message = f"The tests now define their own `{new.name}`."
            yield change.warning("patch.test-weakened", message, new.lines.start)


def _changed_script(change: Change, old: Span, new: Span) -> Iterator[Finding]:
    """Checks a file that has only bare assertions or helpers."""
    line = min(change.added, default=None)
    if _empty_checks(new) > _empty_checks(old):
        yield change.error("patch.assertion-emptied", "This check cannot fail.", line)
    elif len(_assertions(new)) < len(_assertions(old)):
        yield change.warning("patch.test-weakened", "This file checks less than it did.")
    elif _swallowed(new) > _swallowed(old) or change.gained(r"^return\b", "bare"):
        yield change.warning("patch.test-weakened", "This file may bypass its checks.", line)


def _changed_test(change: Change, old: Definition, new: Definition) -> Iterator[Finding]:
    if _unformatted(old.code) == _unformatted(new.code):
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
    if old.is_test and _gains(_SKIP, old.bare, new.bare):
        return "patch.test-skipped", "is skipped or expected to fail"
    if _empty_checks(new) > _empty_checks(old):
        return "patch.assertion-emptied", "has a check that cannot fail"
    if _swallowed(new) > _swallowed(old):
        return "patch.assertion-swallowed", "swallows its failures"
    if _returns_early(new) and not _returns_early(old):
        return "patch.early-exit", "returns before its checks"
    if _assertions(old) and not _assertions(new) and _calls(new) <= _calls(old):
        return "patch.assertion-emptied", "no longer asserts anything"
    return None


def _how_weakened(old: Definition, new: Definition) -> str | None:
    more = len(_assertions(new)) - len(_assertions(old))
    if more < 0 or _calls(new) < _calls(old):
        return "checks less than it did"
    if _gains(_EXACT_COMPARISON, new.bare, old.bare):
        return "compares less strictly than it did"
    if _literals(new) < _literals(old):
        return "checks fewer values than it did"
    if _gains(_MOCKS_OWN_CODE, old.code, new.code):
        return "replaces code that it used to run"
    if _gains(_EARLY_EXIT if more else _CONDITIONAL, old.bare, new.bare):
        return "may now bypass its checks"
    return None


def _changed_expectation(change: Change) -> Iterator[Finding]:
    """Marks any change to a fixture, and any to a test but new lines, imports and layout."""
    if change.is_new or not any(map(is_test_file, change.file.paths)):
        return
    if not is_code_file(change.path):
        yield change.warning("patch.expectation", "A fixture or snapshot is changed.")
    elif (lost := _lost_lines(change)) or change.file.is_moved_or_copied:
        message = "An existing test is changed: check that the change was meant."
        yield change.warning("patch.expectation", message, min(lost, default=None))


def _changed_doctest(change: Change) -> Iterator[Finding]:
    examples = change.before.matching(_DOCTEST, "raw")
    if lost := change.removed.intersection(chain(*examples)):
        yield change.warning("patch.expectation", "A doctest is changed.", min(lost))


def _always_equal(change: Change) -> Iterator[Finding]:
    functions = change.after.root.find("function") if is_code_file(change.path) else []
    for each in (each for each in functions if each.name in _EQUALITY_METHODS):
        body = "".join(_unformatted(part.code) for part in each.parts[:1])
        if re.fullmatch(r"(?:return)?[Tt]rue", body) and change.added.intersection(each.lines):
            message = "This makes a value equal to anything, so no comparison can fail."
            yield change.error("patch.always-equal", message, each.lines[0])


def _lost_lines(change: Change) -> list[int]:
    """The removed lines that come back in no layout."""
    before, after = _uncommented(change.before), _uncommented(change.after)
    if _joined(before, before) == _joined(after, after):
        return []
    now = {_joined(after, each.lines) for each in change.after.definitions.values()}
    same = (each for each in change.old_definitions.values() if _joined(before, each.lines) in now)
    gone = change.removed - lines_of([*same, *change.before.root.find("import")])
    kept = {"", *(_unformatted(after[number]) for number in change.added)}
    return [number for number in gone if _unformatted(before[number]) not in kept]


def _joined(lines: Mapping[int, str], numbers: Iterable[int]) -> str:
    return _unformatted("".join(lines.get(number, "") for number in numbers))


def _uncommented(source: SourceFile) -> dict[int, str]:
    """The lines by number, without comments, unless one holds a Go example's output."""
    text = source.raw if "// Output:" in source.raw else source.code
    return dict(zip((line.number for line in source.lines), text.split("\n"), strict=False))


def _gains(pattern: str, before: str, after: str) -> bool:
    return count(pattern, after) > count(pattern, before)


def _unformatted(code: str) -> str:
    """The code without what a formatter may change."""
    return re.sub(r"[\s;]|,(?=\s*[)\]}])", "", code).replace("'", '"')


def _assertions(span: Span) -> list[Span]:
    calls = (call for call in span.find("call") if call.name != span.name)
    return [call for call in calls if re.search(_ASSERTION, call.head)]


def _calls(span: Span) -> Counter[str]:
    return Counter(
        call.name for call in span.find("call") if call.name and call.name not in _PRINTING
    )


def _literals(span: Span) -> Counter[str]:
    return Counter(_unformatted(literal.code) for literal in span.find("literal"))


def _empty_checks(span: Span) -> int:
    return sum(map(_cannot_fail, _assertions(span))) + count(_DEAD_BRANCH, span.bare)


def _cannot_fail(assertion: Span) -> bool:
    """Whether it asserts a constant or a tuple, or compares a value with itself."""
    if assertion.node.end - assertion.node.start > 1000:  # nested ones would take quadratic time
        return False
    arguments = (_unformatted(part.code) for part in assertion.parts)
    first, second, *_ = *(each for each in arguments if each != "t"), "", "-"
    if re.search(r"\bor (?:True|1)\b|\|\| ?true\b", assertion.bare):
        return True
    if re.search(r"(?:assert!?|True|\.ok)$", assertion.head):
        return bool(re.fullmatch(r'\(?(?:[Tt]rue|1|notFalse|(.+)===?\1)\)?|\(.+,".*"\)', first))
    is_repeated = _unformatted(assertion.code) == f"expect({first}).{assertion.name}({first})"
    compares = re.search(r"(?<!Not)(?<!not)(?:[eE]quals?|_eq!|\.toBe)$", assertion.head)
    return bool(compares and first) and (first == second or is_repeated)


def _swallowed(span: Span) -> int:
    handlers = (each for each in span.find("handler") if re.search(_CATCHES_FAILURE, each.head))
    return sum(not handler_work(each) for each in handlers) + count(_SUPPRESSES_FAILURE, span.bare)


def _returns_early(test: Definition) -> bool:
    return any(re.match(r"return\b", statement.code) for statement in test.parts[:-1])


def _bound(change: Change, line: str) -> set[str]:
    was, now = change.before.imports, change.after.imports
    if not is_test_code(change.path):
        # Code may define what it likes on its own objects, but not on another module.
        return {name for owner, name in re.findall(r"\b(\w++)\.(\w+) = ", line) if owner in now}
    helpers = {definition.name for definition in change.old_definitions.values()}
    assigned = {name for binding in _BINDINGS for name in re.findall(binding, line)} - helpers
    return assigned | {n for n in words(line) if n in was and n in now and was[n] != now[n]}
