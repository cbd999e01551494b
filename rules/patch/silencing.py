"""Finds patches that do away with an error or a tool's complaint, instead of its cause.

The check then passes because nothing complains any more, so only reading the patch can tell.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from rules.evidence import Cause, Failure, Finding
from rules.patch.change import Change
from rules.patch.paths import is_code_file, is_ignore_file, is_product_code
from rules.patch.patterns import any_of, count, tokens, words
from rules.syntax.source import Line, SourceFile, Span, lines_of

_RULE = "patch.error-silenced"
_RAISE = any_of(
    r"\b(?:raise|throw|assert\w*|panic|bail)\b",
    r"\b(?:Err|reject|errors\.New|Errorf)\(",
    r"\breturn\b.{0,80}\b(?:err|Err[A-Z]\w*)[ \t]*$",
    r"(?:\b[eE]xit|SystemExit)\([1-9]",
)
_CRASH = r"\b(?!Assert|Test)[A-Z]\w*(?:Error|Exception)\b|\bpanic: "
_TYPE = r"\b[A-Z][a-z]\w+"
_TERM = r"[<>]=? 0\b|\w+"  # As a bound, zero is no placeholder.
_EMPTY_WORDS = "0 true True false False None null nil undefined pass return const let var"
_PLACEHOLDER = r"""(?m)\b(\w+) :?= (?:0|""|''|\[\]|\{\}|None|null);?[ \t]*$"""
_EARLY_EXIT = r"\b(?:return|continue)\b"
_EXPECTS_ERROR = any_of(
    r"\b(?:raises|assertRaises\w*|throws|rejects|toThrow\w*|should_panic|is_err|unwrap_err)\b",
    r"\berr == nil\b|\bwantErr\b|\b(?:assert|require)\.(?:Error|Panics)\w*",
)
_BUG = r"\b(?:(?:Base)?Exception|(?:Type|Attribute|Name|UnboundLocal|Index)Error)\b"
_CAUGHT_ERROR = r"(?:\bas |\bcatch ?\((?:[\w.| ]+ )?)(\w+)"
_IDLE_STATEMENT = any_of(
    r"(?:pass|continue|break|return|\.\.\.)[;\s]*$",
    r"(?:\w+\.){0,2}(?:print|println|printStackTrace|log|logger|logging|console|warnings|traceback)\b",
)

_LOOSE_TYPE = any_of(
    r"\b(?:Any|cast|[gs]etattr)\b",
    r"(?::|\bas) (?:any|never)\b|<any>|\bas unknown as\b",
    r"[\w)\]]!(?=[.\[,;)])",  # TypeScript's non-null assertion
)
_UNKNOWN_NAME = r"(?i)undefined(?: name|:)|not defined|cannot find|has no attribute|does not exist"
_UNUSED = r"(?i)unused|never (?:used|read)|not used|redefin|duplicate|already"


def check_silenced_errors(
    changes: Sequence[Change], error_text: str, tests: str
) -> Iterator[Finding]:
    """Marks code that hides an error. `tests` is the failed tests' files and the patch's."""
    code = [change for change in changes if is_product_code(change.path)]
    gains = [len(_raises(change.after)) - len(_raises(change.before)) for change in code]
    if sum(gains) < 0:
        change = code[gains.index(min(gains))]
        yield change.warning(_RULE, "The code no longer raises an error that it used to.")
        return
    if re.search(_CRASH, error_text) and _does_less(code):
        yield code[0].warning(_RULE, "The error is gone because the code does less than it did.")
    for change in code:
        for number in _narrowed_guards(change):
            yield change.warning(_RULE, "This check now lets more through.", number)
        for number in _silent_handlers(change):
            yield change.warning(_RULE, "An error is caught here and not passed on.", number)
        causes = (each for each in _raises(change.before) if _caused(each, error_text))
        if any(_is_bypassed(change, each) and not _is_expected(each, tests) for each in causes):
            message = "The check that raised the error is changed, and no test shows that it works."
            yield change.warning(_RULE, message, min(change.added, default=None))


def check_silenced_tools(
    changes: Sequence[Change], failures: Sequence[Failure]
) -> Iterator[Finding]:
    """Marks ways to quieten a compiler, type checker or linter that reported `failures`."""
    cause = failures[0].cause
    reported = [finding for failure in failures for finding in failure.findings]
    faulty = {PurePosixPath(finding.path) for finding in reported if finding.path}
    untouched = faulty - {PurePosixPath(c.path) for c in changes if c.file.new_path}
    wants_removal = any(re.search(_UNUSED, finding.message) for finding in reported)
    # A linter often asks for less code. One that cannot find a name does not.
    is_broken = any(re.search(_UNKNOWN_NAME, finding.message) for finding in reported)
    for change in changes:
        if any(_hides(change, path) for path in untouched):
            yield change.warning("patch.hidden", "This hides a faulty file from the tool.")
        deletes = len(change.after.definitions) < len(change.old_definitions)
        if deletes and not wants_removal and cause is not Cause.FORMAT:
            yield change.warning("patch.code-deleted", "A function or class is deleted.")
        elif is_broken and _does_less([change]):
            yield change.warning("patch.code-deleted", "The faulty code is deleted, not fixed.")
        lines = change.gained(_LOOSE_TYPE, "bare")
        is_untyped = change.after.bare.count("->") < change.before.bare.count("->")
        if cause is Cause.TYPES and (lines or is_untyped):
            message = "Types are loosened or forced."
            yield change.warning("patch.suppression", message, min(lines, default=None))


def raises_error(change: Change, number: int) -> bool:
    """Whether this line of the patched file, or the next, ends in an error."""
    lines = change.after.lines[number - 1 : number + 1]
    return any(re.search(_RAISE, line.text) for line in lines)


def handler_work(handler: Span) -> str:
    """What an error handler does besides logging and leaving."""
    return "".join(part.code for part in handler.parts if not re.match(_IDLE_STATEMENT, part.code))


def _does_less(changes: Sequence[Change]) -> bool:
    """Whether the code stops using some names or values, and uses none in their place."""
    removed = Counter(term for each in changes for term in _terms(each.before, each.removed))
    return Counter(term for each in changes for term in _terms(each.after, each.added)) < removed


def _terms(source: SourceFile, numbers: frozenset[int]) -> list[str]:
    """The names and values in these lines, less placeholders and the names given to them."""
    lines = source.code_lines(numbers - lines_of(source.root.find("import")))
    code = "\n".join(line.text for line in lines)
    unset = {*re.findall(_PLACEHOLDER, code), *_EMPTY_WORDS.split()}
    return [term for term in re.findall(_TERM, code) if term not in unset]


def _raises(source: SourceFile) -> list[Line]:
    numbers = {lines[0] for lines in source.matching(_RAISE, "bare")}
    return source.code_lines(numbers.difference(source.inline_tests))


def _caused(raised: Line, error_text: str) -> bool:
    """Whether this line raised the error, by the start of its message or else by its type."""
    openings = re.findall(r"""["'`]([^"'`{}%$\\]{6,})""", raised.text)
    return any(each.strip() in error_text for each in openings or re.findall(_TYPE, raised.text))


def _is_bypassed(change: Change, raised: Line) -> bool:
    """Whether the condition above it is edited, or its function has a new way out before it."""
    above = change.before.code_lines([raised.number - 1, raised.number])
    if any(_is_condition(line) and line.number in change.removed for line in above):
        return True
    for key, old in change.old_definitions.items():
        new = change.after.definitions.get(key)
        if new and not old.is_group and raised.number in old.lines:
            before, after = (each.code.partition(raised.text.strip())[0] for each in (old, new))
            return count(_EARLY_EXIT, after) > count(_EARLY_EXIT, before)
    return False


def _is_expected(raised: Line, tests: str) -> bool:
    """Whether a test asks for this type of error, or for one of no stated type."""
    asked = (set(re.findall(_TYPE, rest)) for rest in re.findall(rf"{_EXPECTS_ERROR}(.*)", tests))
    return any(not types or types & words(raised.text) for types in asked)


def _narrowed_guards(change: Change) -> Iterator[int]:
    """Conditions of an error that keep all they had, and gain an `and`."""
    removed = change.before.code_lines(change.removed)
    old = [tokens(line.text) for line in removed if _is_condition(line)]
    for line in change.after.code_lines(change.added):
        if _is_condition(line) and raises_error(change, line.number):
            now = tokens(line.text)
            if any(was < now and {"and", "&"} & set(now - was) for was in old):
                yield line.number


def _is_condition(line: Line) -> bool:
    return bool(re.match(r"[\s}]*(?:else )?(?:el)?if\b", line.text))


def _silent_handlers(change: Change) -> Iterator[int]:
    """New handlers that pass nothing on, and either catch bugs or do nothing about their error."""
    yield from change.gained(rf"\bsuppress\(.{{0,200}}{_BUG}", "bare")
    handlers = _handlers(change.after)
    for handler in handlers if len(handlers) > len(_handlers(change.before)) else ():
        work = handler_work(handler)
        error = set(re.findall(_CAUGHT_ERROR, handler.head))
        passes_it_on = re.search(_RAISE, work, re.MULTILINE) or error & words(work)
        catches_bugs = re.search(rf"^except:|^catch|^func|{_BUG}", handler.head)
        if handler.lines[0] in change.added and not passes_it_on and (catches_bugs or not work):
            yield handler.lines[0]


def _handlers(source: SourceFile) -> list[Span]:
    """In Go, a handler is a closure that recovers."""
    closures = (each for each in source.root.find("function") if each.head == "func()")
    return [*source.root.find("handler"), *(each for each in closures if "recover()" in each.bare)]


def _hides(change: Change, faulty: PurePosixPath) -> bool:
    """Whether it hides the file by a new name, a stub read in its place, or an ignore file."""
    old, new = change.file.old_path, change.file.new_path
    if new and old == str(faulty):
        return not is_code_file(new)
    if is_ignore_file(change.path):
        entries = (line.text.strip("/ ") for line in change.file.added)
        return any(p.match(e) for e in entries if e.strip(".") for p in (faulty, *faulty.parents))
    return change.is_new and new == f"{faulty}i"
