"""A CI log as clean, numbered lines, and the ways to search them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count, islice, repeat

from rules.logs.signals import SIGNAL, STRONG_SIGNAL, LineKind, kind_of, without_digits
from rules.logs.terminal import clean_terminal
from rules.patterns import matching_lines

_TRAVIS_MARK = re.compile(r"travis_(?:fold|time):(?:start|end):[^\s\x1b]*\r?")
_GITLAB_MARK = re.compile(r"section_(?:start|end):\d+:[^\s\x1b]*\r?")

# Each prefix opens with a literal newline, which is several times faster to search for than ^.
_TIME = r"\d{4}-\d\d-\d\dT\d\d:\d\d:[\d.]+Z"
_GH_COLUMNS = re.compile(r"\n[^\t\n]{1,300}+\t[^\t\n]{1,300}+\t")
_GH_SIGNATURE = re.compile(rf"\t[^\t\n]{{1,300}}+\t\ufeff?{_TIME}(?<=\.\d{{7}}Z)")
_PREFIXES = re.compile(
    rf"\n(?=[\d#\[\ufeff])(?>(?:(?:\ufeff?{_TIME}(?: \d\d[OE](?:\+|(?= |$)))?"  # Actions, GitLab
    rf"|\[{_TIME}\]"  # Jenkins
    r"|#\d+ \d+\.\d+"  # BuildKit
    r")(?: |$|(?<=\+)))+)",
    re.MULTILINE,
)
_CLOCK = re.compile(r"\n\d\d:\d\d:\d\d(?: {1,2}|$)", re.MULTILINE)  # Jenkins, as its pages show it
_NARROW_CLOCK = re.compile(r"\n\d\d:\d\d:\d\d(?: |$)", re.MULTILINE)
_BUILDKIT_RECAP = re.compile(r"\n > \[.*:(?:\n(?!------| > \[).*){1,100}")
_COMPOSE_PREFIX = re.compile(r"\n[\w.-]{1,80}[-_]\d+ +\|(?: |$)", re.MULTILINE)
_COMPOSE_SIGNATURE = re.compile(r"  \| (?<=\d  \| )")

_LONGEST_GAP = 10
_LINES_PER_SEARCH = 500
_FLOOD = 1000


@dataclass(frozen=True, slots=True, order=True)
class Chunk:
    """Consecutive lines of a log."""

    position: int
    first_line: int
    text: str


class Log:
    """The lines that are not blank. `numbers[i]` is where `lines[i]` stands in the file."""

    def __init__(self, chunks: Iterable[Chunk]) -> None:
        self.numbers: list[int] = []
        self.lines: list[str] = []
        self.last_cut = 0
        """The index of the line after the last part that was left out of a very large log."""
        position = 0
        for chunk in chunks:
            if chunk.position > position + 1:
                self.last_cut = len(self.lines)
            position = chunk.position
            lines = [*map(str.rstrip, clean_ci_output(chunk.text).split("\n"))]
            self.numbers += compress(count(chunk.first_line), lines)
            self.lines += filter(None, lines)
        self._kinds: dict[int, LineKind] = {}
        self._signals: dict[range, list[int]] = {}
        self._joined = "\n".join(self.lines)
        self.whole = range(len(self.lines))

    def starting_with(self, *openings: str, within: range | None = None) -> list[int]:
        within = self.whole if within is None else within
        lines = self.lines[within.start : within.stop]
        return [*compress(within, map(str.startswith, lines, repeat(openings)))]

    def __contains__(self, text: str) -> bool:
        return text in self._joined

    def containing(self, text: str) -> Iterator[int]:
        index = position = 0
        while position >= 0 and (found := self._joined.find(text, position)) >= 0:
            index += self._joined.count("\n", position, found)
            yield index
            position = self._joined.find("\n", found)

    @cached_property
    def pem_starts(self) -> list[int]:
        return list(self.containing("-----BEGIN "))

    def kind(self, index: int) -> LineKind:
        if index not in self._kinds:
            self._kinds[index] = kind_of(self.lines[index])
        return self._kinds[index]

    def find(self, pattern: str, within: Sequence[int]) -> Iterator[int]:
        """The indexes of the lines that match, in the order given."""
        for start in range(0, len(within), _LINES_PER_SEARCH):
            part = within[start : start + _LINES_PER_SEARCH]
            text = "\n".join(map(self.lines.__getitem__, part))
            yield from (part[position] for position, _ in matching_lines(pattern, text))

    def signals(self, within: range) -> list[int]:
        """The lines that look like a failure; past a thousand, only those of a new shape."""
        if within not in self._signals:
            found = list(islice(self.find(SIGNAL, within), _FLOOD))
            if len(found) == _FLOOD:
                rest = range(within.stop - 1, found[-1], -1)
                distinct = sorted(
                    {without_digits(self.lines[index]): index for index in rest}.values()
                )
                strong = islice(self.find(STRONG_SIGNAL, distinct), _FLOOD)
                last = islice(self.find(SIGNAL, distinct[::-1]), _FLOOD)
                found += sorted({*strong, *last})
            self._signals[within] = found
        return self._signals[within]

    def text(self, within: range) -> str:
        """Those lines, with the blank ones between them."""
        gaps = (min(self.numbers[i] - self.numbers[i - 1], _LONGEST_GAP) for i in within)
        lines = ("\n" * gap + self.lines[i] for gap, i in zip(gaps, within, strict=True))
        return "".join(lines).lstrip("\n")


def clean_ci_output(text: str) -> str:
    """Removes what runners and containers add, so that each line reads as in a terminal."""
    text = "\n" + clean_terminal(_GITLAB_MARK.sub("", _TRAVIS_MARK.sub("", text)))
    text = text.replace("\xa0", " ")  # as in a log copied from a web page
    if _GH_SIGNATURE.search(text):
        text = _GH_COLUMNS.sub("\n", text)
    text = _PREFIXES.sub("\n", text)
    if _CLOCK.search(text):
        is_narrow = re.search(r"\n\d\d:\d\d:\d\d \S", text)
        text = (_NARROW_CLOCK if is_narrow else _CLOCK).sub("\n", text)
    if _COMPOSE_SIGNATURE.search(text):
        text = _COMPOSE_PREFIX.sub("\n", text)
    return _BUILDKIT_RECAP.sub(
        lambda recap: re.sub(r"\n\d+\.\d+(?: |(?=\n))", "\n", recap[0]), text
    )[1:]
