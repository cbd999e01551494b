"""Chooses the lines that the rules and the reader get, and makes them safe to show."""

from collections.abc import Iterable, Mapping, Sequence
from heapq import nlargest

from rules.evidence import ExcerptLine
from rules.logs.lines import Log
from rules.logs.runners import FailedStep
from rules.logs.scores import MAX_EXCERPT_LINES, score_lines
from rules.logs.signals import SIGNAL
from rules.patterns import position_of
from rules.secrets import Redactor

MAX_EXCERPT_CHARS = 8000

_WIDEST_SHOWN = 1000
_WIDEST_REDACTED = 4000  # so much wider that a secret which the cut halves is never shown
_KEY_LINES = 120


def excerpt(
    log: Log, steps: Sequence[FailedStep], cited: Sequence[int], redactor: Redactor
) -> tuple[ExcerptLine, ...]:
    """The best-scoring lines, redacted. `cited` are those that the main findings came from."""
    chosen = sorted(_one_for_each_line(log, score_lines(log, steps, cited)))
    lines = redacted(log, chosen, redactor)
    width = _max_width([*map(len, lines)])
    return tuple(
        ExcerptLine(log.numbers[index], _window(line, width))
        for index, line in zip(chosen, lines, strict=True)
    )


def shortened(log: Log, within: range) -> list[str]:
    """Those lines as `redacted` gives them where they hold no secret."""
    return _narrowed(log.lines[within.start : within.stop], _WIDEST_SHOWN)


def redacted(log: Log, indexes: Sequence[int], redactor: Redactor) -> list[str]:
    """Those lines, redacted. A private key is recognised even where its first line is left out."""
    keys = (log.whole[start : start + _KEY_LINES] for start in log.pem_starts)
    needed = sorted(set(indexes).union(*keys))
    text = "\n".join(_narrowed([log.lines[index] for index in needed], _WIDEST_REDACTED))
    safe = dict(zip(needed, redactor.redact(text).split("\n"), strict=False))
    return _narrowed([safe[index] for index in indexes], _WIDEST_SHOWN)


def _narrowed(lines: list[str], width: int) -> list[str]:
    return [line if len(line) <= width else _window(line, width) for line in lines]


def _one_for_each_line(log: Log, scores: Mapping[int, float]) -> Iterable[int]:
    """The best indexes. A giant line is held in pieces, of which only the best is kept."""
    best = nlargest(MAX_EXCERPT_LINES, scores, key=lambda index: (scores[index], -index))
    best.sort(key=log.kind, reverse=True)
    return {log.numbers[index]: index for index in best}.values()


def _max_width(lengths: list[int]) -> int:
    """The greatest width at which the lines fit: short ones leave their room to long ones."""
    room = MAX_EXCERPT_CHARS
    for done, length in enumerate(sorted(lengths)):
        share = room // (len(lengths) - done)
        if length > share:
            return share
        room -= length
    return _WIDEST_SHOWN


def _window(line: str, width: int) -> str:
    """At most `width` characters: the line's start, unless its error begins further in."""
    if len(line) <= width:
        return line
    position = position_of(SIGNAL, line)
    if position > width * 3 // 4:
        line = "…" + line[position - width // 4 :]
    return line if len(line) <= width else line[: width - 1] + "…"
