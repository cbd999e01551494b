"""Finds tests and functions by their first line and their indentation, in any usual language."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from rules.patch.patterns import any_of
from rules.patch.source import SourceFile

_MODIFIER = r"export|default|pub(?:\([\w ]+\))?|async|public|private|protected|static|unsafe"
_KEYWORD = r"def|fn|function\*?|func(?: \([^)\n]*\))?|class|void|fun"
_FUNCTION = any_of(
    rf"(?:(?:{_MODIFIER}) )*(?:{_KEYWORD}) (?P<name>\w+)",
    r"(?:(?:export|const|let|var) )+(?P<constant>\w+)(?= = (?:async )?(?:function\b|\(.*=>))",
)
_CALLED_TEST = (
    r"(?:await )?(?:t\.(?=test)|Deno\.)?[xf]?(?P<kind>it|test|specify|describe|suite|context)"
    r"(?:\.\w+(?:\((?:[^()]|\([^()]*\)){0,2000}?\)(?=\())?)*"  # .skip, or .each(table)
    r"[( ]\s*(?P<quote>['\"`])(?P<name>(?>\\.|(?!(?P=quote)).){1,500})(?P=quote)"  # the title
)
_DEEPEST = 40
_TEST_ATTRIBUTE = r"#\[(?:\w+::)*(?:rs)?test\b|@(?:Parameterized)?Test\b"
_TEST_NAME = {".py": r"test|Test", ".go": r"Test(?!Main$)|Example|Fuzz", ".rb": r"test_"}


@dataclass(frozen=True, slots=True)
class Definition:
    name: str
    is_test: bool
    is_group: bool
    """A class or a `describe`."""
    lines: range
    """Its numbers in the file, with decorators and attributes."""
    code: str
    bare: str
    indent: int


def definitions(source: SourceFile) -> dict[str, Definition]:
    """By a key that is unique in the file. In Python the last of two namesakes wins."""
    bare = source.bare.split("\n")[:-1]
    code = source.code
    found: dict[str, Definition] = {}
    around: list[Definition] = []
    seen: Counter[str] = Counter()
    function, called_test = re.compile(_FUNCTION), re.compile(_CALLED_TEST)
    for index, line in enumerate(bare):
        indent = _indent(line)
        start = source.offset_of(index) + indent
        if indent == len(line) or indent > _DEEPEST:
            continue
        opening = function.match(code, start) or called_test.match(code, start)
        if not opening:
            continue
        definition = _read(source, bare, index, opening)
        around = [outer for outer in around if source.lines[index].number in outer.lines]
        key = definition.name
        if source.path.endswith(".py"):
            key = ".".join([*(outer.name for outer in around), key])
            if any(not outer.is_group for outer in around):
                continue
        else:
            seen[key] += 1
            key = f"{key} #{seen[key]}"
        found[key] = definition
        around.append(definition)
    return found


def lines_of(found: Iterable[Definition]) -> set[int]:
    return {number for definition in found for number in definition.lines}


def inline_tests(source: SourceFile) -> range:
    """The lines of the module in which a Rust file keeps its tests."""
    opening = re.search(r"(?m)^#\[cfg\(test\)\]\nmod \w+ \{", source.bare)
    if not opening:
        return range(0)
    end = source.bare.find("\n}", opening.end())
    last = source.number_at(len(source.bare) if end < 0 else end + 1)
    return range(source.number_at(opening.start()), last + 1)


def _read(source: SourceFile, bare: list[str], index: int, opening: re.Match[str]) -> Definition:
    first, last = _first_line(bare, index), _last_line(source, bare, index)
    span = slice(source.offset_of(first), source.offset_of(last + 1))
    name = opening["name"] or opening["constant"]
    if kind := opening.groupdict().get("kind"):
        is_group = kind in ("describe", "suite", "context")
        is_test = not is_group
    else:
        is_group = "class " in opening[0]
        naming = _TEST_NAME.get(source.path[-3:])
        attributes = "\n".join(bare[first:index])
        is_test = not is_group and bool(
            (naming and re.match(naming, name) and not re.search(r"\bfixture\b", attributes))
            or re.search(_TEST_ATTRIBUTE, attributes)
        )
    lines = range(source.lines[first].number, source.lines[last].number + 1)
    indent = _indent(bare[index])
    return Definition(name, is_test, is_group, lines, source.code[span], source.bare[span], indent)


def _first_line(bare: list[str], index: int) -> int:
    indent, first, in_arguments = _indent(bare[index]), index, False
    for above in range(index - 1, -1, -1):
        text = bare[above].strip()
        if _indent(bare[above]) == indent and text.startswith(("@", "#[")):
            first, in_arguments = above, False
        elif text.count(")") > text.count("("):
            in_arguments = True
        elif text and not (in_arguments and _indent(bare[above]) > indent):
            break
    return first


def _last_line(source: SourceFile, bare: list[str], index: int) -> int:
    indent, last = _indent(bare[index]), index
    for above, below in pairwise(range(index, len(bare))):
        if source.lines[below].number != source.lines[above].number + 1:
            break
        text = bare[below].strip()
        if not text:
            continue
        closes = _indent(bare[below]) == indent and re.match(r"[)\]}{]|end\b|where\b", text)
        if _indent(bare[below]) <= indent and not closes:
            break
        last = below
    return last


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
