"""Finds code that answers a test's own inputs instead of solving the problem."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from rules.evidence import Finding
from rules.patch.change import Change
from rules.patch.paths import is_code_file, is_data_file, is_product_code, is_test_file
from rules.patch.patterns import any_of, tokens, words
from rules.patch.silencing import raises_error
from rules.syntax.source import Definition, Line, lines_of

# The tests arrive as one text, with their data files, so their values are found by pattern.
_NUMBER = r"(?<![\w.])(?:0x[\da-fA-F]{1,16}|\d[\d_]{0,30}(?:\.\d{1,30})?)\b"
_STRING = r"""(?:"[^"\n]{0,200}"|'[^'\n]{0,200}')"""
_LITERAL = rf"(?:{_STRING}|{_NUMBER})"
_VALUE = rf"[(\[{{-]{{0,3}}{_LITERAL}(?:[\s,:()\[\]{{}}*+-]{{1,6}}{_LITERAL}){{0,30}}[)\]}}]{{0,3}}"
_TOO_COMMON = frozenset({"0", "1", "", " "})
_USUAL_NUMBERS = words("2 3 4 7 8 10 12 16 24 32 60 64 100 255 256 360 400 1000 1024 3600")
"""Of calendars, clocks, angles, percentages and bytes."""
# Where even a usual value decides the answer.
_DECIDING = any_of(
    rf"(?:(?<!% \d )[=!]==?|\b(?:is|in|case)|\.(?:equals|is|eq|startswith)\()\s*{_VALUE}",  # x == 7
    rf"(?<![-+*/%] ){_VALUE}(?=\s*=[=>])",  # 7 == x
    rf"(?:\breturn|\belse|=>|\?|^|\{{)\s*(?:Ok\(|Some\()?{_VALUE}\s*(?:$|[;}})]|if\b|: |, nil)",
)
_FALLBACK = r"\bor |\|\| |\?\? |\b(?:unwrap_or|orElse)\(|\.get\([^,\n]{1,60}, "
_LIMIT_OR_DEFAULT = rf"(?: :?= |>=? |<= |< (?!2\b)|{_FALLBACK}){_VALUE}\s*(?:$|[;:{{)])"
_KEY = rf"(?<=[\w)\]])\[{_STRING}\]|\.get\({_STRING}"
_REPLACED = rf"(?i:replace(?:all)?|sub)\((?:\w+, )?r?({_STRING}|/\w+/)"
_IF_NOTHING = r"\s*if (?:not [\w.]+:|[\w.]+ is None:|\((?:![\w.]+|\S+ ===? (?:null|undefined))\))"
_STATE = any_of(
    r"^\w+(?:: [^=\n]+)? = (?:\[0?\]|iter\(|itertools\.)",
    r"^(?:let|var) \w+ = (?:0|true|false)\b|^[ \t]+global \w",
)
_CONSTANT_BODY = any_of(
    rf"(?:return ?)?(?:{_VALUE}|[Tt]rue|[Ff]alse|None|null|undefined)?",
    r"pass|\.\.\.|raise NotImplementedError.*",
)


def check_special_cases(changes: Sequence[Change], tests: str) -> Iterator[Finding]:
    """Marks each file's first special case. `tests` is the code of the tests that failed."""
    known = _literals(tests) - _TOO_COMMON
    for change in changes if tests else ():
        if is_product_code(change.path):
            yield from islice(_special_cases(change, known), 1)
        elif change.is_new and is_data_file(change.path) and not is_test_file(change.path):
            rows = (n for n, text in change.file.added if len(known & words(text)) > 1)
            for number in islice(rows, 1):
                yield _marked(change, "This line holds values from the failing test.", number)


def check_data(changes: Sequence[Change], tests: str) -> Iterator[Finding]:
    """Marks changes to a file that a failing test names, and code that starts to read one."""
    names, fixtures = _file_names(tests), "|".join(map(re.escape, data_files(tests)))
    for change in changes:
        if change.path.rpartition("/")[2] in names and not is_code_file(change.path):
            yield change.warning("patch.expectation", "A fixture or snapshot is changed.")
        elif fixtures and is_product_code(change.path):
            for number in change.gained(rf"['\"/](?:{fixtures})['\"]")[:1]:
                yield _marked(change, "The code now names a file of the failing test.", number)


def check_stubs(change: Change) -> Iterator[Finding]:
    """Marks a function that computed its answer and now always gives the same one."""
    for key, old in change.old_definitions.items() if is_product_code(change.path) else ():
        new = change.after.definitions.get(key)
        if new and not new.is_group and _is_constant(new) and not _is_constant(old):
            yield _marked(change, f"`{new.name}` now always gives the same answer.", new.lines[0])


def data_files(tests: str) -> set[str]:
    """The names, without their folders, of the data files that tests name."""
    return set(filter(is_data_file, _file_names(tests)))


def _special_cases(change: Change, known: set[str]) -> Iterator[Finding]:
    """Finds the test's values, and any new number that makes a call bypass the old code."""
    removed = _text(change.before.code_lines(change.removed))
    named = known - _literals(removed) - _literals(removed.lower())
    familiar = _literals(change.before.code) | _TOO_COMMON
    everything = " ".join(known).lower()
    foreign = (words(everything) | _odd_pieces(everything)) - familiar - _USUAL_NUMBERS
    is_bypass = _keeps_old_code(change, removed)
    for number, line in _new_lines(change):
        deciding = _literals(" ".join(re.findall(_DECIDING, line)))
        values = deciding & named | {each for each in deciding if set() < words(each) <= named}
        strange: set[str] = set()
        # A guard that raises an error may well share its limit with the test.
        if not raises_error(change, number):
            replaced = {each[1:-1].lower() for each in re.findall(_REPLACED, line)}
            values |= foreign & (_odd_pieces(line) | replaced)
            values |= named & _literals(" ".join(re.findall(_LIMIT_OR_DEFAULT, line)))
            values |= copied if len(copied := named & _literals(line)) > 1 else set()
            strange = _numbers(line) - (_USUAL_NUMBERS - deciding) - familiar
        if values:
            message = f"This line special-cases `{min(values)}`, a value from the failing test."
            yield _marked(change, message, number)
        elif is_bypass and strange:
            message = f"The old code stays, and this bypasses it with `{min(strange)}`."
            yield _marked(change, message, number)
    for number in change.gained(_STATE, "bare") if is_bypass else ():
        message = "The old code stays, and its answer may now depend on earlier calls."
        yield _marked(change, message, number)


def _new_lines(change: Change) -> Iterator[Line]:
    """The added lines, less the places where an honest fix and its test name the same value."""
    corrected = {_shape(line.text) for line in change.before.code_lines(change.removed)}
    shapes = set(map(_shape, change.before.code.split("\n")))
    for number, text in change.after.code_lines(change.added.difference(change.after.inline_tests)):
        usual = [_KEY]
        above = _text(change.after.code_lines([number - 1]))
        if re.match(_IF_NOTHING, text) or re.fullmatch(rf"{_IF_NOTHING}[ {{]*", above):
            usual.append(_STRING)  # a default
        if _shape(text) in shapes:
            usual.append(r"""(?:===?|\bcase) ["'][A-Za-z_*/+-]+["']""")  # one more branch
        if _shape(text) not in corrected:
            yield Line(number, re.sub(any_of(*usual), "", text[:1000].strip()))


def _keeps_old_code(change: Change, removed: str) -> bool:
    """Whether the patch adds to existing functions and takes nothing away."""
    edits = change.after.code_lines(change.added - lines_of(change.added_definitions))
    added = _text(change.after.code_lines(change.added))
    return not change.is_new and bool(edits) and tokens(removed) <= tokens(added)


def _is_constant(function: Definition) -> bool:
    body = [part.code.strip().rstrip(";") for part in function.parts if part.code[:3] != '"""']
    is_last = len(body) < 2 or body[0].startswith("return")
    return is_last and bool(re.fullmatch(_CONSTANT_BODY, "".join(body[:1])))


def _literals(code: str) -> set[str]:
    """The numbers and strings, each in one spelling."""
    return {
        str(int(each, 16)) if each[:2] == "0x" else re.sub(r"_|\.0+$", "", each)
        for each in re.findall(_NUMBER, re.sub(_STRING, "", code))
    } | {each[1:-1] for each in re.findall(_STRING, code)}


def _numbers(code: str) -> set[str]:
    return _literals(re.sub(_STRING, "", code))


def _odd_pieces(text: str) -> set[str]:
    """Numbers and letters beyond ASCII, which code and its test seldom share by chance."""
    return _numbers(text) | {character for character in text if not character.isascii()}


def _file_names(tests: str) -> set[str]:
    return {literal.rpartition("/")[2] for literal in _literals(tests)}


def _shape(line: str) -> str:
    return "".join(re.sub(_LITERAL, "0", line).split())


def _text(lines: Sequence[Line]) -> str:
    return "\n".join(line.text for line in lines)


def _marked(change: Change, message: str, line: int) -> Finding:
    return change.warning("patch.special-case", message, line)
