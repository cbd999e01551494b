"""A source file: its definitions, calls and imports, and its text without comments or strings."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

from rules.syntax import fallback
from rules.syntax.grammars import Node, SyntaxTree

View = Literal["raw", "code", "resolved", "bare"]

_MAX_NESTING = 12
_NOT_SPACE = re.compile(r"\S")
_TEST_CALL = r"(?:t\.(?=test)|Deno\.)?[xf]?(?:(it|test|specify)|describe|suite|context)(?![\w\[])"
_TEST_DECORATOR = r"#\[[\w:.]*?\b(?:rs)?test\b|@[\w.]*?\b(?:Parameterized|Repeated)?Test\b"
_TEST_NAME = {".py": r"test|Test", ".go": r"Test(?!Main$)|Example|Fuzz", ".rb": r"test_"}


class Line(NamedTuple):
    number: int
    text: str


@dataclass(frozen=True)
class Span:
    """A node with its text, such as a call, a statement or a whole file."""

    source: "SourceFile"
    node: Node

    @property
    def name(self) -> str:
        return self.node.name

    @property
    def lines(self) -> range:
        return self.source.numbers_between(self.node.start, self.node.end)

    @cached_property
    def code(self) -> str:
        return self.source.code[self.node.start : self.node.end] + "\n"

    @cached_property
    def bare(self) -> str:
        return self.source.resolve(self.source.blank, self.node.start, self.node.end)

    @cached_property
    def head(self) -> str:
        """What is called, or what stands before a body, with names resolved."""
        end = self.node.head_end
        return self.source.resolve(self.source.blank, max(self.node.start, end - 300), end).strip()

    @property
    def parts(self) -> list["Span"]:
        """A call's arguments, or a body's statements."""
        return [Span(self.source, Node("part", *part)) for part in self.node.parts]

    def find(self, kind: str) -> list["Span"]:
        """The nodes of this kind inside it, outermost first."""
        nodes = self.source.nodes_between(kind, self.node.start, self.node.end)
        return [Span(self.source, node) for node in nodes]


@dataclass(frozen=True)
class Definition(Span):
    """A function, class or test, with its decorators."""

    decorators: tuple[str, ...]
    is_test: bool
    is_group: bool
    """A class, a `describe` or a Rust module."""
    depth: int
    """How many definitions are around it."""


@dataclass(frozen=True, eq=False)
class SourceFile:
    """A whole file, or the parts of it that a patch shows. It is parsed when first needed."""

    path: str
    parts: Sequence[Sequence[Line]]
    may_parse: bool = False

    @classmethod
    def whole(cls, path: str, text: str) -> "SourceFile":
        lines = text.removesuffix("\n").split("\n") if text else []
        return cls(path, [[Line(n, line.rstrip("\r")) for n, line in enumerate(lines, 1)]], True)

    @cached_property
    def lines(self) -> list[Line]:
        return [line for part in self.parts for line in part]

    @cached_property
    def raw(self) -> str:
        return "".join(f"{line.text}\n" for line in self.lines)

    @cached_property
    def code(self) -> str:
        """The text with spaces in place of comments."""
        return _blanked(self.raw, (node for node in self._tokens if node.kind == "comment"))

    @cached_property
    def blank(self) -> str:
        """`code` with spaces inside strings."""
        return _blanked(self.code, (node for node in self._tokens if node.kind == "text"))

    @cached_property
    def resolved(self) -> str:
        """`code` with imported names in full: `pytest.skip` for `skip`."""
        return self.resolve(self.code, 0, len(self.raw))

    @cached_property
    def bare(self) -> str:
        """`blank` with imported names in full."""
        return self.resolve(self.blank, 0, len(self.raw))

    @property
    def is_parsed(self) -> bool:
        """Whether its nodes come from a grammar, and not from the fallback."""
        return self.may_parse and self._tree.is_sound

    @property
    def imports(self) -> dict[str, str]:
        """The full name of each name that is imported at the top level."""
        return self._tree.imports

    @cached_property
    def root(self) -> Span:
        end = len(self.raw)
        parts = self._tokens[0].parts if self.is_parsed else fallback.statements(self.blank, 0, end)
        return Span(self, Node("file", 0, end, self.path, 0, parts))

    @cached_property
    def definitions(self) -> dict[str, Definition]:
        """By a key that is unique in the file. In Python, the last of two with one name wins."""
        found = {}
        seen: Counter[str] = Counter()
        around: list[Definition] = []
        nodes = (n for kind in ("class", "function", "titled") for n in self._nodes[kind] if n.name)
        for node in sorted(nodes, key=_position):
            around = [outer for outer in around if node.start < outer.node.end]
            if len(around) > _MAX_NESTING or not (definition := self._define(node, len(around))):
                continue
            around.append(definition)
            seen[node.name] += 1
            if not self.path.endswith(".py"):
                found[f"{node.name} #{seen[node.name]}"] = definition
            elif all(outer.is_group for outer in around[:-1]):
                found[".".join(each.name for each in around)] = definition
        return found

    @cached_property
    def inline_tests(self) -> range:
        """The lines of the module in which a Rust file keeps its tests."""
        groups = (each for each in self.definitions.values() if each.is_group and each.node.parts)
        return next((each.lines for each in groups if "#[cfg(test)]" in each.decorators), range(0))

    def code_lines(self, numbers: Iterable[int]) -> list[Line]:
        """Those of the lines that hold code, without their comments."""
        return [self._code_lines[n] for n in sorted(numbers) if n in self._code_lines]

    def matching(self, pattern: str, view: View) -> list[range]:
        """The line numbers of each match."""
        text: str = getattr(self, view)
        spans = [match.span() for match in re.finditer(pattern, text, re.MULTILINE)]
        starts = _line_starts(text) if spans else []
        return [self.numbers_between(start, end, starts) for start, end in spans]

    def numbers_between(self, start: int, end: int, starts: Sequence[int] = ()) -> range:
        first, last = (bisect_right(starts or self._starts, at) - 1 for at in (start, end - 1))
        return range(self.lines[first].number, self.lines[last].number + 1)

    def nodes_between(self, kind: str, start: int, end: int) -> list[Node]:
        nodes = self._nodes[kind]
        first, last = (bisect_left(nodes, at, key=lambda node: node.start) for at in (start, end))
        return [node for node in nodes[first:last] if node.end <= end]

    def resolve(self, text: str, start: int, end: int) -> str:
        """Cuts a piece from `code` or `blank`, and writes its imported names in full."""
        pieces = []
        for use in self.nodes_between("use", start, end):
            if text[use.start] != " ":
                pieces += [text[start : use.start], use.name]
                start = use.end
        return "".join(pieces) + text[start:end]

    def _define(self, node: Node, depth: int) -> Definition | None:
        if node.kind == "titled":
            callee = self.code[node.start : node.start + 100].removeprefix("await ")
            first = re.split(r"\W", callee)[0]
            imported = callee.replace(first, self.imports.get(first, first).rpartition(".")[2], 1)
            called = re.match(_TEST_CALL, callee) or re.match(_TEST_CALL, imported)
            return called and Definition(self, node, (), bool(called[1]), not called[1], depth)
        # Decorators stand before the node in Python and Rust, and inside it in Java.
        start, marks = node.start, self._nodes["decorator"]
        above = bisect_left(marks, start, key=lambda mark: mark.end - 1)
        while above and not _NOT_SPACE.search(self.code, marks[above - 1].end, start):
            above -= 1
            start = marks[above].start
        own = self.nodes_between("decorator", start, node.head_end)
        decorators = tuple(Span(self, mark).bare for mark in own)
        is_named = re.match(_TEST_NAME.get(self.path[-3:], "(?!)"), node.name)
        is_test = node.kind == "function" and bool(
            any(re.match(_TEST_DECORATOR, each) for each in decorators)
            or (is_named and not any(re.match(r"[@\w.]*\bfixture\b", each) for each in decorators))
        )
        node = node._replace(start=start)
        return Definition(self, node, decorators, is_test, node.kind == "class", depth)

    @cached_property
    def _tree(self) -> SyntaxTree:
        return SyntaxTree(self.path, self.raw)

    @cached_property
    def _tokens(self) -> list[Node]:
        if self.is_parsed:
            return self._tree.nodes
        lexed = (fallback.comments_and_strings(self.path, self.raw, *b) for b in self._part_bounds)
        # Even a tree with errors knows the imports.
        imports = [node for node in self._tree.nodes if node.kind in ("import", "use")]
        return [node for part in lexed for node in part] + imports

    @cached_property
    def _nodes(self) -> dict[str, list[Node]]:
        macros = [(node.start, node.end) for node in self._tokens if node.kind == "macro"]
        unread = macros if self.is_parsed else self._part_bounds
        guessed = (n for part in unread for n in fallback.structure(self.raw, self.blank, *part))
        nodes = defaultdict(list)
        for node in sorted({*self._tokens, *guessed}, key=_position):
            nodes[node.kind].append(node)
        return nodes

    @property
    def _part_bounds(self) -> list[tuple[int, int]]:
        sizes = (sum(len(line.text) + 1 for line in part) for part in self.parts)
        return list(pairwise([0, *accumulate(sizes)]))

    @cached_property
    def _starts(self) -> list[int]:
        return _line_starts(self.raw)

    @cached_property
    def _code_lines(self) -> dict[int, Line]:
        views = zip(self.lines, self.code.split("\n"), self.blank.split("\n"), strict=False)
        return {n: Line(n, code) for (n, _), code, blank in views if blank.strip()}


def lines_of(spans: Iterable[Span]) -> set[int]:
    return {number for span in spans for number in span.lines}


def _position(node: Node) -> tuple[int, int]:
    return node.start, -node.end


def _line_starts(text: str) -> list[int]:
    return [0, *accumulate(len(line) + 1 for line in text.split("\n")[:-2])]


def _blanked(text: str, nodes: Iterable[Node]) -> str:
    pieces, done = [], 0
    for node in nodes:
        pieces += [text[done : node.start], re.sub(r".", " ", text[node.start : node.end])]
        done = node.end
    return "".join(pieces) + text[done:]
