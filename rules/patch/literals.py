"""The numbers and strings that code spells out."""

import re
from collections.abc import Iterator
from math import prod

from rules.patch.change import Change
from rules.patch.definitions import inline_tests
from rules.patch.model import Line

NUMBER = r"(?<![\w.])(?:0x[\da-fA-F]{1,16}|\d[\d_]{0,30}(?:\.\d{1,30})?)\b"
STRING = r"""(?:"[^"\n]{0,200}"|'[^'\n]{0,200}')"""
LITERAL = rf"(?:{STRING}|{NUMBER})"
TOO_COMMON = frozenset({"0", "1", "", " "})
USUAL_NUMBERS = frozenset(
    map(str, (2, 3, 4, 7, 8, 10, 12, 16, 24, 32, 60, 64, 100, 255, 256, 360, 400, 1000, 1024, 3600))
)
"""Of calendars, clocks, angles, percentages and bytes."""

_CONSTANT = rf"^\s*(?:const |let |var )?([A-Z_][A-Z_\d]*) = ({NUMBER});?\s*$"
_ARITHMETIC = r"(?<![\w.])(?<![-*/%] )\d{1,9}(?: [+*] \d{1,9}){1,5}\b(?!\.| [*/%])"


def new_lines(change: Change) -> Iterator[Line]:
    """With the patch's own constants spelt out. Correcting a line's constant makes no new line."""
    corrected = {shape(line.text) for line in change.before.code_lines(change.removed)}
    added = change.after.code_lines(change.added.difference(inline_tests(change.after)))
    lines = [line for line in added if shape(line.text) not in corrected]
    constants = dict(pair for line in lines for pair in re.findall(_CONSTANT, line.text))
    for number, text in lines:
        spelt_out = re.sub(r"\w+", lambda word: constants.get(word[0], word[0]), text[:1000])
        yield Line(number, re.sub(_ARITHMETIC, _worked_out, spelt_out))


def _worked_out(arithmetic: re.Match[str]) -> str:
    """Units, such as `24 * 60`, stay as they are."""
    terms = [term.split(" * ") for term in arithmetic[0].split(" + ")]
    if len(terms) == 1 and USUAL_NUMBERS.issuperset(terms[0]):
        return arithmetic[0]
    return str(sum(prod(map(int, factors)) for factors in terms))


def literals(code: str) -> set[str]:
    return {_spelt_plainly(literal) for literal in re.findall(LITERAL, code)}


def numbers(code: str) -> set[str]:
    """Those that stand outside strings."""
    return literals(re.sub(STRING, "", code))


def _spelt_plainly(literal: str) -> str:
    if literal.startswith("0x"):
        return str(int(literal, 16))
    if literal[0].isdigit():
        return re.sub(r"_|\.0+$", "", literal)
    return literal.strip("\"'")


def shape(line: str) -> str:
    return "".join(re.sub(LITERAL, "0", line).split())
