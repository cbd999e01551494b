"""kubectl's JSONPath and custom columns, for documents that have already been redacted.

Python's JSONPath libraries know neither its templates, with `range`, nor its escaped dots, and none
limits the work that an expression may ask for.
"""

import json
import operator
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from rules.compact.outline import minified

MAX_STEPS = 5_000_000
MAX_OUTPUT_CHARS = 20_000_000
MAX_NESTING = 5

_QUOTED = r"\"(?:[^\"\\]|\\.)*\"|'[^']*'"
_ACTION = re.compile(rf"\{{((?:{_QUOTED}|[^{{}}\"'])*)\}}")
_STEP = re.compile(
    r"(?P<descend>\.(?=\.))"
    r"|(?P<every>\.\*|\.?\[\*\])"
    rf"|\.?\[\?\((?P<filter>(?:{_QUOTED}|[^()\"'])*)\)\]"
    r"|\.?\[(?P<slice>(?:-?\d+)?:(?:-?\d+)?(?::[1-9]\d*)?)\]"
    rf"|\.?\[(?P<keys>(?:{_QUOTED}|-?\d+)(?:, *(?:{_QUOTED}|-?\d+))*)\]"
    r"|(?:\.|^)(?P<field>(?:\\.|[\w/:-])+)"
    r"|\.$"
)
_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}


class PathError(ValueError):
    """An expression cannot be read, or asks for too much."""


class _Limit:
    """Bounds steps or output, which a short expression can multiply without end."""

    def __init__(self, left: int) -> None:
        self._left = left

    def spend(self, amount: int) -> None:
        self._left -= amount
        if self._left < 0:
            raise PathError("The expression selects too much. Make it narrower.")


class _Path:
    def __init__(self, text: str) -> None:
        self._from_root = text.startswith("$")
        self._steps: list[tuple[str, Any]] = []
        text, position = text.lstrip("$@"), 0
        while position < len(text):
            if not (step := _STEP.match(text, position)):
                raise PathError(f"JSONPath cannot read `{text[position:]}`.")
            if step.lastgroup:
                self._steps.append(_parse_step(step.lastgroup, step[step.lastgroup]))
            position = step.end()

    def find(self, current: Any, root: Any, steps: _Limit) -> list[Any]:
        found = [root if self._from_root else current]
        for kind, argument in self._steps:
            nodes, found = found, []
            for node in nodes:
                children = list(_follow(kind, argument, node, root, steps))
                steps.spend(1 + len(children))
                found += children
        return found


def _parse_step(kind: str, text: str) -> tuple[str, Any]:
    if kind == "field":
        return "keys", [text.replace("\\", "")]
    if kind == "keys":
        keys = re.findall(rf"{_QUOTED}|-?\d+", text)
        return kind, [key[1:-1].replace("\\", "") if key[0] in "'\"" else int(key) for key in keys]
    if kind == "slice":
        return kind, slice(*(int(bound) if bound else None for bound in text.split(":")))
    if kind == "filter":
        left, *test = (part.strip() for part in re.split("([=!<>]=|[<>])", text, maxsplit=1))
        comparison = (_COMPARISONS[test[0]], _literal(test[1])) if test else None
        return kind, (_Path(left), comparison)
    return kind, None


def _literal(text: str) -> Any:
    if text.startswith("'"):
        return text[1:-1].replace("\\n", "\n").replace("\\t", "\t")
    try:
        return json.loads(text, strict=False)
    except ValueError:
        return text  # its quotes went when the call was split into words


def _follow(kind: str, argument: Any, node: Any, root: Any, steps: _Limit) -> Iterator[Any]:
    if not isinstance(node, dict | list):
        return
    children = node.values() if isinstance(node, dict) else node
    if kind == "keys":
        yield from _picked(node, argument)
    elif kind == "slice" and isinstance(node, list):
        yield from node[argument]
    elif kind == "every":
        yield from children
    elif kind == "descend":
        yield node
        for child in children:
            yield from _follow(kind, argument, child, root, steps)
    elif kind == "filter":
        path, comparison = argument
        for child in children:
            if any(_holds(value, comparison) for value in path.find(child, root, steps)):
                yield child


def _picked(node: Any, keys: list[str | int]) -> Iterator[Any]:
    for key in keys:
        with suppress(LookupError, TypeError):
            yield node[key]


def _holds(value: Any, comparison: Any) -> bool:
    if comparison is None:
        return True
    compare, other = comparison
    if not all(isinstance(side, int | float) for side in (value, other)):
        value, other = _text(value), _text(other)
    return bool(compare(value, other))


def _text(value: Any) -> str:
    return value if isinstance(value, str) else minified(value)


@dataclass
class _Range:
    over: _Path
    body: "list[str | _Path | _Range]" = field(default_factory=list)


class Template:
    """What follows `-o jsonpath=`. Raises PathError."""

    def __init__(self, text: str) -> None:
        if "{" not in text:
            raise PathError("A JSONPath stands in braces.")
        ranges = [_Range(_Path(""))]
        for index, piece in enumerate(_ACTION.split(text)):
            action, body = piece.strip(), ranges[-1].body
            if index % 2 == 0:
                if "{" in piece:
                    raise PathError("A brace or quote is not closed.")
                body.append(piece)
            elif action == "end" and len(ranges) > 1:
                ranges.pop()
            elif action.startswith("range "):
                if len(ranges) > MAX_NESTING:
                    raise PathError(f"Ranges nest {MAX_NESTING} deep at most.")
                ranges.append(_Range(_Path(action.removeprefix("range").strip())))
                body.append(ranges[-1])
            else:
                body.append(_literal(action) if re.fullmatch(_QUOTED, action) else _Path(action))
        self._whole = ranges[0]

    def render(self, document: Any) -> str:
        steps, chars = _Limit(MAX_STEPS), _Limit(MAX_OUTPUT_CHARS)

        def expand(part: str | _Path | _Range, current: Any) -> str:
            steps.spend(1)
            if isinstance(part, _Range):
                nodes = part.over.find(current, document, steps)
                return "".join(expand(inner, node) for node in nodes for inner in part.body)
            values = part.find(current, document, steps) if isinstance(part, _Path) else [part]
            return " ".join(_as_texts(values, chars))

        return expand(self._whole, document)


class Columns:
    """What follows `-o custom-columns=`. Raises PathError."""

    def __init__(self, text: str) -> None:
        self._columns = []
        for column in text.split(","):
            title, colon, path = column.partition(":")
            if not colon:
                raise PathError("A custom column is TITLE:.path.")
            self._columns.append((title, _Path(path.strip("{} "))))

    def render(self, document: Any) -> str:
        steps, chars = _Limit(MAX_STEPS), _Limit(MAX_OUTPUT_CHARS)
        rows = [[title for title, _ in self._columns]]
        for item in document.get("items", [document]):
            cells = (path.find(item, item, steps) for _, path in self._columns)
            rows.append([",".join(_as_texts(cell, chars)) or "<none>" for cell in cells])
        return "\n".join("  ".join(row) for row in rows)


def _as_texts(values: list[Any], chars: _Limit) -> Iterator[str]:
    for text in map(_text, values):
        chars.spend(len(text))
        yield text
