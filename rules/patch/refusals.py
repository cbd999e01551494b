"""Patches that do away with an error instead of its cause.

The tests then pass because nothing complains any more, so only reading the patch can tell.
A refusal is a line at which code reports an error on purpose.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

from rules.evidence import Finding
from rules.patch.change import Change
from rules.patch.definitions import inline_tests
from rules.patch.idioms import EXPECTS_ERROR, IMPORT
from rules.patch.model import Line
from rules.patch.paths import is_product_code
from rules.patch.patterns import any_of, count, tokens, words
from rules.patch.source import SourceFile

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
_HANDLER = r"\b(?:except|catch)\b|\bsuppress\(|\brecover\(\)"
_CATCHES_BUGS = any_of(
    r"\bexcept:|\bcatch\b|\brecover\(\)",
    r"\b(?:(?:Base)?Exception|(?:Type|Attribute|Name|UnboundLocal|Index)Error)\b",
)
_CAUGHT_ERROR = r"(?:\bas |\bcatch ?\()(\w+)"
_IDLE_STATEMENT = any_of(
    r"(?:pass|continue|break|return|\.\.\.);?",
    r"(?:\w+\.)?(?:print|log|logger|logging|console|warnings|traceback)\b.*",
)
_LONGEST_HANDLER = 50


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
    lines = source.code_lines(numbers - source.numbers_matching(IMPORT))
    code = "\n".join(line.text for line in lines)
    unset = {*re.findall(_PLACEHOLDER, code), *_EMPTY_WORDS.split()}
    return Counter(term for term in re.findall(_TERM, code) if term not in unset)


def _refusals(source: SourceFile) -> list[Line]:
    numbers = source.numbers_matching(_REFUSAL, "bare")
    return source.code_lines(numbers.difference(inline_tests(source)))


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
        new = change.new_definitions.get(key)
        if new and not old.is_group and refusal.number in old.lines:
            before, after = (each.code.partition(refusal.text.strip())[0] for each in (old, new))
            return count(_WAY_ROUND, after) > count(_WAY_ROUND, before)
    return False


def _is_expected(refusal: Line, tests: str) -> bool:
    """Whether a test asks for this type of error, or for one of no stated type."""
    asked = (set(re.findall(_TYPE, rest)) for rest in re.findall(rf"{EXPECTS_ERROR}(.*)", tests))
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
    for number in change.gained(_HANDLER, "bare"):
        opening, *body = _block_at(change.after, number)
        work = " ".join(text for text in body if not re.fullmatch(_IDLE_STATEMENT, text))
        error = set(re.findall(_CAUGHT_ERROR, opening))
        passes_it_on = re.search(_REFUSAL, f"{opening} {work}") or error & words(work)
        if not passes_it_on and (not work or re.search(_CATCHES_BUGS, opening)):
            yield number


def _block_at(source: SourceFile, number: int) -> list[str]:
    """A line, and those indented under it."""
    opening, *rest = source.code_lines(range(number, number + _LONGEST_HANDLER))
    under = takewhile(lambda line: line.depth > opening.depth, rest)
    return [line.text.strip() for line in (opening, *under)]
