"""The values of GitHub's expressions: how they convert and compare, and the functions on them.

A value is what JSON can hold, with every number a float, or else one that is not known here.
"""

import json
import math
import operator
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import chain

from app.domain.recipe import DEFERRED

MAX_CHARS = 64 * 1024
UNKNOWN = object()
"""A value that only GitHub had, such as another job's output."""

COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_DECIMAL = re.compile(r"[-+]?((\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?|Infinity)", re.ASCII)
_HEX_OR_OCTAL = re.compile(r"0x[0-9a-fA-F]{1,16}|0o[0-7]{1,21}")


@dataclass(frozen=True)
class PartialContext:
    """A context of which some keys are known. `rest` gives the value of any other."""

    known: Mapping[str, object]
    rest: Callable[[str], object] = lambda _: UNKNOWN


class Filtered(list[object]):
    """What `.*` gives. A key after it is looked up in each of the items."""


def is_known(value: object) -> bool:
    """Whether it is known now, and not only as its step runs."""
    return value is not UNKNOWN and not (isinstance(value, str) and DEFERRED.search(value))


def is_true(value: object) -> bool:
    """GitHub's truthiness: an empty list or object is true, and NaN is not."""
    if isinstance(value, float):
        return not (value == 0 or math.isnan(value))
    return _is_collection(value) or bool(value)


def to_text(value: object) -> str:
    """Converts as GitHub does. Raises TypeError for an unknown value."""
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float() if not math.isfinite(value):
            return json.dumps(value)
        case float():
            return f"{value or 0:.15G}"
        case list():
            return "Array"
        case dict() | PartialContext():
            return "Object"
    raise TypeError("The value is not known.")


def to_number(value: object) -> float:
    if isinstance(value, float | bool | None):
        return float(value or 0)
    if not isinstance(value, str):
        return math.nan
    text = value.strip() or "0"
    if _HEX_OR_OCTAL.fullmatch(text):
        return float(int(text, 0))
    return float(text) if _DECIMAL.fullmatch(text) else math.nan


def compare(left: object, symbol: str, right: object) -> object:
    if not (is_known(left) and is_known(right)):
        return UNKNOWN
    if isinstance(left, str) and isinstance(right, str):
        return COMPARISONS[symbol](left.upper(), right.upper())
    if _is_collection(left) and left is right:
        return COMPARISONS[symbol](0, 0)
    return COMPARISONS[symbol](to_number(left), to_number(right))


def member(value: object, key: object) -> object:
    if value is UNKNOWN or not is_known(key):
        return UNKNOWN
    if isinstance(value, Filtered):
        found = (member(item, key) for item in value)
        return Filtered(item for item in found if item is not None)
    if isinstance(value, list):
        index = to_number(key)
        return value[int(index)] if 0 <= index < len(value) else None
    name = to_text(key)
    known = value.known if isinstance(value, PartialContext) else value
    if isinstance(known, Mapping):
        for candidate, item in known.items():
            if candidate.lower() == name.lower():
                return item
    return value.rest(name) if isinstance(value, PartialContext) else None


def members(value: object) -> object:
    """`value.*`"""
    found = Filtered()
    for one in value if isinstance(value, Filtered) else [value]:
        if one is UNKNOWN or isinstance(one, PartialContext):
            return UNKNOWN
        if isinstance(one, dict | list):
            found += one.values() if isinstance(one, dict) else one
    return found


def call(name: str, arguments: list[object]) -> object:
    """Calls a function. Raises TypeError, ValueError or IndexError for an invalid call."""
    # These two pass a value on, so it may be a deferred one.
    if name == "format":
        return _format(*arguments)
    if name == "case":
        return _case(*arguments)
    if name not in _FUNCTIONS or not all(map(is_known, arguments)):
        return UNKNOWN
    return _FUNCTIONS[name](*arguments)


def joined(texts: Iterable[str]) -> str:
    """Concatenates, or raises ValueError past a limit, since values can repeat one another."""
    whole = ""
    for text in texts:
        whole += text
        if len(whole) > MAX_CHARS:
            raise ValueError("The text is too long.")
    return whole


def _is_collection(value: object) -> bool:
    return isinstance(value, list | dict | PartialContext)


def _format(template: object, *values: object) -> str:
    def filled(piece: str) -> str:
        if piece in ("{{", "}}"):
            return piece[0]
        return to_text(values[int(piece[1:-1])]) if piece[0] in "{}" else piece

    return joined(map(filled, re.findall(r"\{\{|\}\}|\{\d+\}|[^{}]+|.", to_text(template))))


def _case(*arguments: object) -> object:
    for condition, value in zip(arguments[:-1:2], arguments[1::2], strict=True):
        if not is_known(condition):
            return UNKNOWN
        if is_true(condition):
            return value
    return arguments[-1]


def _contains(haystack: object, needle: object) -> object:
    if not isinstance(haystack, list):
        return _on_texts(str.__contains__)(haystack, needle)
    matches = [compare(item, "==", needle) for item in haystack]
    return True in matches or (UNKNOWN if UNKNOWN in matches else False)


def _on_texts(test: Callable[[str, str], bool]) -> Callable[[object, object], bool]:
    def tested(text: object, part: object) -> bool:
        are_plain = not (_is_collection(text) or _is_collection(part))
        return are_plain and test(to_text(text).upper(), to_text(part).upper())

    return tested


def _join(items: object, separator: object = ",") -> str:
    if not isinstance(items, list):
        return "" if _is_collection(items) else to_text(items)
    between = "," if _is_collection(separator) else to_text(separator)
    texts = chain.from_iterable((between, to_text(item)) for item in items)
    return joined(texts).removeprefix(between)


def _to_json(value: object) -> str:
    text = joined(json.JSONEncoder(indent=2, ensure_ascii=False).iterencode(value))
    return re.sub(r"(?m)(?<=\d)\.0(?=,?$)", "", text)  # GitHub writes 20, not 20.0


_FUNCTIONS: dict[str, Callable[..., object]] = {
    # Only steps up to the first failure are replayed.
    "success": lambda: True,
    "always": lambda: True,
    "failure": lambda: False,
    "cancelled": lambda: False,
    "contains": _contains,
    "startswith": _on_texts(str.startswith),
    "endswith": _on_texts(str.endswith),
    "join": _join,
    "tojson": _to_json,
    "fromjson": lambda text: json.loads(to_text(text), parse_int=float),
}
