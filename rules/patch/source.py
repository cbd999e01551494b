"""A file's text, with views that leave out comments and strings so that rules see only code."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Literal

from rules.patch.model import Line
from rules.patch.paths import JAVASCRIPT
from rules.patch.patterns import any_of, matches

View = Literal["raw", "code", "bare"]

_DOUBLE = r'"(?>(?:[^"\\\n]|\\.){0,2000})"'
_SINGLE = r"'(?>(?:[^'\\\n]|\\.){0,2000})'"
# To Python and JavaScript a lone carriage return ends a comment, though git sees one line.
_SLASHES = r"(?P<comment>//[^\n\r\u2028\u2029]*|/\*[\s\S]*?(?:\*/|\Z))"
_COMMENT_OR_STRING = {
    "*.{py,pyi,pth}": any_of(
        r"(?P<comment>#[^\n\r]*)",
        r"(?P<triple>\"\"\"|''')(?:\\[\s\S]|[^\\])*?(?:(?P=triple)|\Z)",
        _DOUBLE,
        _SINGLE,
    ),
    f"*.{JAVASCRIPT} *.{{vue,svelte}}": any_of(
        _SLASHES,
        _DOUBLE,
        _SINGLE,
        r"(?<!\\)`(?>(?:[^`\\]|\\[\s\S])*)`",
        # A regular expression: a slash where no value has ended, so that it cannot divide.
        r"(?:(?<=[(,=:!])|(?<=[,=:&|n] ))/(?>(?:[^/\\\n]|\\.){1,300})/",
    ),
    "*.rs": any_of(
        _SLASHES,
        r'r(?P<fence>#{1,4})"[\s\S]*?(?:"(?P=fence)|\Z)',
        r'\br"[^"]*+"',
        r'(?<!\\)"(?>(?:[^"\\]|\\[\s\S])*)"',
        r"'(?:[^'\\\n]|\\.)'",  # a character, and not a lifetime
    ),
    "*.{go,java,kt,scala,cs,php,swift,c,cc,cpp,h}": any_of(_SLASHES, _DOUBLE, _SINGLE, r"`[^`]*+`"),
    "*.json": r'(?P<comment>(?<=\s)#[^"\n]*)',  # in a script of package.json
    "*": any_of(r"(?P<comment>(?<!\S)#.*)", _DOUBLE),
}


class SourceFile:
    """A whole file, or the parts of it that a patch shows. All views have the same offsets."""

    def __init__(self, path: str, parts: Sequence[Sequence[Line]]) -> None:
        self.path = path
        self._parts = ["".join(f"{line.text}\n" for line in part) for part in parts]
        self.lines = [line for part in parts for line in part]
        self.raw = "".join(self._parts)
        self._starts = [0, *accumulate(len(line.text) + 1 for line in self.lines)]

    @classmethod
    def whole(cls, path: str, text: str) -> "SourceFile":
        lines = text.removesuffix("\n").split("\n") if text else []
        return cls(path, [[Line(n, line.rstrip("\r")) for n, line in enumerate(lines, 1)]])

    @cached_property
    def code(self) -> str:
        """Without comments."""
        return self._blanked(strings=False)

    @cached_property
    def bare(self) -> str:
        """Without comments or the insides of strings."""
        return self._blanked(strings=True)

    def code_lines(self, numbers: Iterable[int]) -> list[Line]:
        """Those of the lines that hold code, without their comments."""
        return [self._code_lines[n] for n in sorted(numbers) if n in self._code_lines]

    @cached_property
    def _code_lines(self) -> dict[int, Line]:
        views = zip(self.lines, self.code.split("\n"), self.bare.split("\n"), strict=False)
        return {n: Line(n, code) for (n, _), code, bare in views if bare.strip()}

    def numbers_of(self, match: re.Match[str]) -> range:
        """The lines that a match in any of the views touches."""
        return range(self.number_at(match.start()), self.number_at(match.end() - 1) + 1)

    def numbers_matching(self, pattern: str, view: View = "code") -> set[int]:
        found = re.finditer(pattern, getattr(self, view), re.MULTILINE)
        return {number for match in found for number in self.numbers_of(match)}

    def number_at(self, offset: int) -> int:
        return self.lines[min(bisect_right(self._starts, offset), len(self.lines)) - 1].number

    def offset_of(self, index: int) -> int:
        return self._starts[index]

    def _blanked(self, *, strings: bool) -> str:
        def blank(match: re.Match[str]) -> str:
            if match["comment"]:
                return _spaces(match[0])
            return match[0][0] + _spaces(match[0][1:]) if strings else match[0]

        syntax = next(each for kind, each in _COMMENT_OR_STRING.items() if matches(self.path, kind))
        return "".join(re.sub(syntax, blank, part) for part in self._parts)


def _spaces(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))
