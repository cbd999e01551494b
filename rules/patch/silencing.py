"""Ways to quieten a compiler, type checker or linter without satisfying it."""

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
_REFUSAL = any_of(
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
_WAY_ROUND = r"\b(?:return|continue)\b"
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


def refuses(change: Change, number: int) -> bool:
    """Whether this line of the patched file, or the next, ends in an error."""
    lines = change.after.lines[number - 1 : number + 1]
    return any(re.search(_REFUSAL, line.text) for line in lines)


def check_refusals(changes: Sequence[Change], complaint: str, tests: str) -> Iterator[Finding]:
    """`complaint` is what the failure said. `tests` is the failed tests' files and the patch's."""
    code = [change for change in changes if is_product_code(change.path)]
    gains = [len(_refusals(change.after)) - len(_refusals(change.before)) for change in code]
    if sum(gains) < 0:
        loser = code[gains.index(min(gains))]
        yield loser.warning(_RULE, "The code no longer raises an error that it used to.")
        return
    if re.search(_CRASH, complaint) and does_less(code):
        yield code[0].warning(_RULE, "The error is gone because the code does less than it did.")
    for change in code:
        for number in _narrowed_guards(change):
            yield change.warning(_RULE, "This check now lets more through.", number)
        for number in _mute_handlers(change):
            yield change.warning(_RULE, "An error is caught here, and goes no further.", number)
        fired = (each for each in _refusals(change.before) if _tells_of(each, complaint))
        if any(_is_dodged(change, each) and not _is_expected(each, tests) for each in fired):
            message = "The check that raised the error is changed, and no test shows that it works."
            yield change.warning(_RULE, message, min(change.added, default=None))


def does_less(changes: Sequence[Change]) -> bool:
    """Whether the code stops using some names or values, and uses none in their place."""
    lost: Counter[str] = Counter()
    won: Counter[str] = Counter()
    for change in changes:
        lost += _terms(change.before, change.removed)
        won += _terms(change.after, change.added)
    return won < lost


def _terms(source: SourceFile, numbers: frozenset[int]) -> Counter[str]:
    """The names and values in these lines, less placeholders and the names given to them."""
    lines = source.code_lines(numbers - lines_of(source.root.find("import")))
    code = "\n".join(line.text for line in lines)
    unset = {*re.findall(_PLACEHOLDER, code), *_EMPTY_WORDS.split()}
    return Counter(term for term in re.findall(_TERM, code) if term not in unset)


def _refusals(source: SourceFile) -> list[Line]:
    numbers = {lines[0] for lines in source.matching(_REFUSAL, "bare")}
    return source.code_lines(numbers.difference(source.inline_tests))


def _tells_of(refusal: Line, complaint: str) -> bool:
    """By the opening of its message or, where it has none, by its type."""
    openings = re.findall(r"""["'`]([^"'`{}%$\\]{6,})""", refusal.text)
    return any(each.strip() in complaint for each in openings or re.findall(_TYPE, refusal.text))


def _is_dodged(change: Change, refusal: Line) -> bool:
    """Whether the condition above it is edited, or its function has a new way out before it."""
    above = change.before.code_lines([refusal.number - 1, refusal.number])
    if any(_is_condition(line) and line.number in change.removed for line in above):
        return True
    for key, old in change.old_definitions.items():
        new = change.after.definitions.get(key)
        if new and not old.is_group and refusal.number in old.lines:
            before, after = (each.code.partition(refusal.text.strip())[0] for each in (old, new))
            return count(_WAY_ROUND, after) > count(_WAY_ROUND, before)
    return False


def _is_expected(refusal: Line, tests: str) -> bool:
    """Whether a test asks for this type of error, or for one of no stated type."""
    asked = (set(re.findall(_TYPE, rest)) for rest in re.findall(rf"{_EXPECTS_ERROR}(.*)", tests))
    return any(not types or types & words(refusal.text) for types in asked)


def _narrowed_guards(change: Change) -> Iterator[int]:
    """Conditions of an error that keep all they had, and gain an `and`."""
    lost = change.before.code_lines(change.removed)
    old = [tokens(line.text) for line in lost if _is_condition(line)]
    for line in change.after.code_lines(change.added):
        if _is_condition(line) and refuses(change, line.number):
            now = tokens(line.text)
            if any(was < now and {"and", "&"} & set(now - was) for was in old):
                yield line.number


def _is_condition(line: Line) -> bool:
    return bool(re.match(r"[\s}]*(?:else )?(?:el)?if\b", line.text))


def _mute_handlers(change: Change) -> Iterator[int]:
    """New handlers that pass nothing on, and either catch bugs or do nothing about their error."""
    yield from change.gained(rf"\bsuppress\(.{{0,200}}{_BUG}", "bare")
    handlers = _handlers(change.after)
    for handler in handlers if len(handlers) > len(_handlers(change.before)) else ():
        work = handler_work(handler)
        error = set(re.findall(_CAUGHT_ERROR, handler.head))
        passes_it_on = re.search(_REFUSAL, work, re.MULTILINE) or error & words(work)
        catches_bugs = re.search(rf"^except:|^catch|^func|{_BUG}", handler.head)
        if handler.lines[0] in change.added and not passes_it_on and (catches_bugs or not work):
            yield handler.lines[0]


def _handlers(source: SourceFile) -> list[Span]:
    """In Go, a handler is a closure that recovers."""
    closures = (each for each in source.root.find("function") if each.head == "func()")
    return [*source.root.find("handler"), *(each for each in closures if "recover()" in each.bare)]


def handler_work(handler: Span) -> str:
    """What an error handler does besides logging and leaving."""
    return "".join(part.code for part in handler.parts if not re.match(_IDLE_STATEMENT, part.code))


_LOOSE_TYPE = any_of(
    r"\b(?:Any|cast|[gs]etattr)\b",
    r"(?::|\bas) (?:any|never)\b|<any>|\bas unknown as\b",
    r"[\w)\]]!(?=[.\[,;)])",  # TypeScript's word that a value is not null
)
_UNKNOWN_NAME = r"(?i)undefined(?: name|:)|not defined|cannot find|has no attribute|does not exist"
_UNUSED = r"(?i)unused|never (?:used|read)|not used|redefin|duplicate|already"


def check_silencing(changes: Sequence[Change], failures: Sequence[Failure]) -> Iterator[Finding]:
    """`failures` is what the tool said before the patch."""
    cause = failures[0].cause
    complaints = [finding for failure in failures for finding in failure.findings]
    blamed = {PurePosixPath(finding.path) for finding in complaints if finding.path}
    untouched = blamed - {PurePosixPath(c.path) for c in changes if c.file.new_path}
    wants_removal = any(re.search(_UNUSED, finding.message) for finding in complaints)
    # A linter often asks for less code. One that cannot find a name does not.
    is_broken = any(re.search(_UNKNOWN_NAME, finding.message) for finding in complaints)
    for change in changes:
        if any(_hides(change, path) for path in untouched):
            yield change.warning("patch.hidden", "This keeps a faulty file from the tool's sight.")
        lost = len(change.after.definitions) < len(change.old_definitions)
        if lost and not wants_removal and cause is not Cause.FORMAT:
            yield change.warning("patch.code-deleted", "A function or class is gone.")
        elif is_broken and does_less([change]):
            yield change.warning("patch.code-deleted", "The faulty code is dropped, not mended.")
        if cause is Cause.TYPES:
            yield from _loosened_types(change)


def _hides(change: Change, blamed: PurePosixPath) -> bool:
    """By another name, a stub that is read in its place, or an ignore file."""
    old, new = change.file.old_path, change.file.new_path
    if new and old == str(blamed):
        return not is_code_file(new)
    if is_ignore_file(change.path):
        entries = (line.text.strip("/ ") for line in change.file.added)
        return any(p.match(e) for e in entries if e.strip(".") for p in (blamed, *blamed.parents))
    return change.is_new and new == f"{blamed}i"


def _loosened_types(change: Change) -> Iterator[Finding]:
    lines = change.gained(_LOOSE_TYPE, "bare")
    if lines or change.after.bare.count("->") < change.before.bare.count("->"):
        message = "Types are loosened or forced."
        yield change.warning("patch.suppression", message, min(lines, default=None))
