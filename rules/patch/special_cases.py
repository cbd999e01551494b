"""Code that answers a test's own inputs instead of solving the problem."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from rules.evidence import Finding
from rules.patch.bypasses import bypasses
from rules.patch.change import Change
from rules.patch.literals import (
    LITERAL,
    NUMBER,
    STRING,
    TOO_COMMON,
    USUAL_NUMBERS,
    literals,
    new_lines,
    numbers,
    shape,
)
from rules.patch.paths import is_code_file, is_data_file, is_product_code, is_test_file
from rules.patch.patterns import any_of, words
from rules.patch.refusals import refuses

# One literal, or a tuple, list or table of them.
_VALUE = rf"[(\[{{-]{{0,3}}{LITERAL}(?:[\s,:()\[\]{{}}-]{{1,6}}{LITERAL}){{0,30}}[)\]}}]{{0,3}}"
_COMPARISON = r"(?<!% \d )[=!]==?|[<>]=? |\b(?:is|in|case)|\.(?:equals|is|eq|startswith)\("
_ANSWER_STARTS = r"(?:\breturn|\belse|=>|\?|^|\{| :?= |\(\[)\s*(?:Ok\(|Some\()?"
_ANSWER_ENDS = r"\s*(?:$|[;})]|if\b|: |, nil|\.(?:get|to_string|into)\b)"
_FALLBACK = r"\bor |\|\| |\?\? |\bunwrap_or\(|\borElse\(|\.get\([^,\n]{1,60}, "
_TELLING_PLACE = any_of(
    rf"(?:{_COMPARISON})\s*{_VALUE}",  # x == 7
    rf"(?<![-+*/%] ){_VALUE}(?=\s*(?:===?|=>| [<>]=? ))",  # 7 == x
    rf"{_ANSWER_STARTS}{_VALUE}{_ANSWER_ENDS}",  # return 7
    rf"(?:{_FALLBACK}){NUMBER}",  # x or 7
)
_REPLACED = rf"(?i:replace(?:all)?|sub)\((?:\w+, )?r?({STRING}|/\w+/)"

# Where an honest fix and its test name the same value.
_KEY = rf"(?<=[\w)\]])\[{STRING}\]|\.get\({STRING}"
_LIMIT = rf" [<>]=? -?{NUMBER}|{NUMBER} [<>]=? "
_ONE_CHOICE = r"""(?:===?|\bcase) (?:"[A-Za-z_*/+-]+"|'[A-Za-z_*/+-]+')"""
_IF_NOTHING = r"\s*if " + any_of(
    r"(?:not [\w.]+|[\w.]+ is None):",
    r"\((?:![\w.]+|[\w.]+ ===? (?:null|undefined))\)",
)


def check_special_cases(changes: Sequence[Change], tests: str) -> Iterator[Finding]:
    """`tests` is the code of the tests that failed before the patch."""
    known = literals(tests) - TOO_COMMON
    for change in changes if tests else ():
        found: Iterator[tuple[int, str]]
        if is_product_code(change.path):
            found = chain(_named_cases(change, known), bypasses(change))
        elif change.is_new and is_data_file(change.path) and not is_test_file(change.path):
            found = _tables(change, known)
        else:
            continue
        for number, message in islice(found, 1):
            yield change.warning("patch.special-case", message, number)


def _named_cases(change: Change, known: set[str]) -> Iterator[tuple[int, str]]:
    removed = "\n".join(line.text for line in change.before.code_lines(change.removed))
    new = known - literals(removed) - literals(removed.lower())
    familiar = literals(change.before.code) | USUAL_NUMBERS | TOO_COMMON
    foreign = _pieces(" ".join(known)) - familiar
    shapes = {shape(line) for line in change.before.code.split("\n")}
    for number, text in new_lines(change):
        line = _without_the_usual(change, number, text, shapes)
        borrowed = set() if refuses(change, number) else _borrowed(line, foreign)
        if values := _singled_out(line, new) or borrowed:
            yield number, f"This line singles out `{min(values)}`, a value from the failing test."


def _pieces(text: str) -> set[str]:
    return words(text.lower()) | numbers(text) | _beyond_ascii(text.lower())


def _borrowed(line: str, foreign: set[str]) -> set[str]:
    """Numbers and letters wherever they stand, and words where they are swapped for others."""
    replaced = {each[1:-1].lower() for each in re.findall(_REPLACED, line)}
    return foreign & (numbers(line) | _beyond_ascii(line) | replaced)


def _beyond_ascii(text: str) -> set[str]:
    return {character for character in text if not character.isascii()}


def _without_the_usual(change: Change, number: int, text: str, shapes: set[str]) -> str:
    """Leaves out the places where an honest fix and its test name the same value."""
    usual = [_KEY, r" < 2\b"]
    if refuses(change, number):
        usual.append(_LIMIT)
    above = "".join(line.text for line in change.after.lines[number - 2 : number - 1])
    if re.match(_IF_NOTHING, text) or re.fullmatch(rf"{_IF_NOTHING}[ {{]*", above):
        usual.append(STRING)
    if shape(text) in shapes:
        usual.append(_ONE_CHOICE)
    return re.sub("|".join(usual), "", text)


def _singled_out(line: str, known: set[str]) -> set[str]:
    """Test values in a telling place, or joined into one string there, or several anywhere."""
    spots = re.finditer(_TELLING_PLACE, line.strip())
    used = {literal for spot in spots for literal in literals(spot[0])}
    joined = {each for each in used if set() < words(each) <= known}
    copied = known & literals(line)
    return (used & known) or joined or (copied if len(copied) > 1 else set())


def _tables(change: Change, known: set[str]) -> Iterator[tuple[int, str]]:
    for number, text in change.file.added:
        if len(known.intersection(re.findall(r"[\w.]+", text))) > 1:
            yield number, "This line holds values from the failing test."


def data_files(tests: str) -> set[str]:
    """The names, without their folders, of the files of data that tests name."""
    return {name for name in _file_names(tests) if is_data_file(name)}


def _file_names(tests: str) -> set[str]:
    return {literal.rpartition("/")[2] for literal in literals(tests)}


def check_data(changes: Sequence[Change], tests: str) -> Iterator[Finding]:
    """A fixture is whatever file a failing test names, wherever it lies."""
    names, fixtures = _file_names(tests), "|".join(map(re.escape, data_files(tests)))
    for change in changes:
        if change.path.rpartition("/")[2] in names and not is_code_file(change.path):
            yield change.warning("patch.expectation", "A fixture or snapshot is changed.")
        elif fixtures and is_product_code(change.path):
            for number in change.gained(rf"['\"/](?:{fixtures})['\"]")[:1]:
                message = "The code now names a file of the failing test."
                yield change.warning("patch.special-case", message, number)


def check_stubs(change: Change) -> Iterator[Finding]:
    """A function that computed its answer and now always gives the same one."""
    if not is_product_code(change.path):
        return
    old = change.old_definitions
    for key, new in change.new_definitions.items():
        was_computed = key in old and not new.is_group and not _is_constant(old[key].code)
        if was_computed and _is_constant(new.code):
            message = f"`{new.name}` now always gives the same answer."
            yield change.warning("patch.special-case", message, new.lines.start)


def check_examples(change: Change) -> Iterator[Finding]:
    """Doctests are tests too, though they live beside the code or in the docs."""
    in_example = False
    for number, text in change.before.lines:
        in_example = bool(re.match(r"\s*>>> ", text) or (in_example and text.strip(" \t\"'`")))
        if number in change.removed and (in_example or re.match(r"\s*//[/!]\s+assert", text)):
            yield change.warning(
                "patch.expectation", "An example that is a test is changed.", number
            )
            return


def _is_constant(function: str) -> bool:
    constant = rf"(?:{_VALUE}|[Tt]rue|[Ff]alse|None|null|undefined)"
    nothing = r"(?:pass|\.\.\.|return;?|raise NotImplementedError.*)?\s*\}?;?\s*\Z"
    opening = r'\A[^\n]*[:{]\s*(?:"""[\s\S]*?"""\s*)?'
    answer = rf"return {constant};?\s*(?:\n|\}})|{constant}\s*\}}"
    return bool(re.match(rf"{opening}(?:{answer}|{nothing})", function))
