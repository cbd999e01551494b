"""Patches that leave the faulty code in place and steer the test's call round it.

Such a patch need not name the test's values, but it must tell that call from others, and come by
its answer. An honest guard asks for an edge, such as nothing or zero, or refuses its input.
"""

import re
from collections.abc import Iterator

from rules.patch.change import Change
from rules.patch.definitions import lines_of
from rules.patch.literals import NUMBER, TOO_COMMON, USUAL_NUMBERS, literals, new_lines, numbers
from rules.patch.patterns import any_of, tokens
from rules.patch.refusals import refuses

# Even a usual number is strange in these places.
_EXACT = any_of(
    rf"(?<!% \d )[=!]==? ?-?{NUMBER}",  # x == 7, but not x % 8 == 7
    rf"(?<![-+*/%] ){NUMBER} ?[=!]=",  # 7 == x
    r" in [(\[{][\d, ]+[)\]}]",  # x in (7, 8)
    rf"^\s*case {NUMBER}",
    r"\breturn [-+*/(). \d]+;?\s*$",  # return 9 - 2
)
_FIXED_SHAPE = r"\bcase [(\[]\w+(?:, \w+){2,}[)\]]"  # case [a, b, c]
_MEMORY = any_of(
    r"^\w+(?:: [^=\n]+)? = (?:\[0?\]|iter\(|(?:itertools\.)?(?:count|cycle)\()",
    r"^(?:let|var) \w+ = (?:0|true|false)\b",
    r"^[ \t]+global \w",
)


def bypasses(change: Change) -> Iterator[tuple[int, str]]:
    """Lines of the patched file, each with what to say of it."""
    if change.is_new or _only_adds_functions(change) or not _keeps_old_code(change):
        return
    familiar = literals(change.before.code) | TOO_COMMON
    for number, text in new_lines(change):
        if refuses(change, number):
            continue
        exact = literals(" ".join(re.findall(_EXACT, text)))
        if strange := (exact | numbers(text) - USUAL_NUMBERS) - familiar:
            yield number, f"The old code stays, and this steers round it with `{min(strange)}`."
        elif re.search(_FIXED_SHAPE, text):
            yield number, "The old code stays, and this steers one size of input round it."
    for number in change.gained(_MEMORY, "bare"):
        yield number, "The old code stays, and its answer may now depend on earlier calls."


def _only_adds_functions(change: Change) -> bool:
    new = (d for key, d in change.new_definitions.items() if key not in change.old_definitions)
    return not change.after.code_lines(change.added - lines_of(new))


def _keeps_old_code(change: Change) -> bool:
    lost = " ".join(line.text for line in change.before.code_lines(change.removed))
    won = " ".join(line.text for line in change.after.code_lines(change.added))
    return tokens(lost) <= tokens(won)
