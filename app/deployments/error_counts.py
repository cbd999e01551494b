"""Counts the errors in a log, each once however often the log is read. No I/O."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import groupby

from app.domain.services import Cursor, ErrorCount, ErrorLog
from rules.logs.entries import EntrySplitter
from rules.logs.grouping import LogGroup
from rules.secrets import Redactor
from rules.service.output import groups_of, timed_lines

MOST_ERRORS = 200
BATCHES_REMEMBERED = 1000
LOOK_BACK_LINES = 2000

Line = tuple[datetime, str]


def count_batch(errors: ErrorLog, batch: str, log: str, at: datetime, redactor: Redactor) -> None:
    if batch not in errors.batches:
        errors.batches = [*errors.batches, batch][-BATCHES_REMEMBERED:]
        _add(errors, groups_of(log, redactor), at)


def count_stream(errors: ErrorLog, cursor: Cursor, log: str, redactor: Redactor) -> None:
    """Moves the cursor past what it counts.

    The last entry may be half a stack trace, so it waits until the log has moved on or stood still.
    """
    lines = list(_unread(timed_lines(log), cursor))
    whole = lines if len(lines) == cursor.held_back else lines[: _start_of_last_entry(lines)]
    cursor.held_back = len(lines) - len(whole)
    for time, _ in whole:
        if time >= cursor.at:
            cursor.at, cursor.lines = time, cursor.lines + 1 if time == cursor.at else 1
    for part in _split_at_fixes(whole, errors):
        groups = groups_of("\n".join(line for _, line in part), redactor)
        _add(errors, groups, part[-1][0])


def _unread(lines: Iterable[Line], cursor: Cursor) -> Iterator[Line]:
    at_the_cursor = 0
    for time, line in lines:
        at_the_cursor += time == cursor.at
        if time > cursor.at or (time == cursor.at and at_the_cursor > cursor.lines):
            yield time, line


def _start_of_last_entry(lines: list[Line]) -> int:
    entries, start = EntrySplitter(), max(len(lines) - LOOK_BACK_LINES, 0)
    for number, (_, line) in enumerate(lines[start:], start):
        if entries.push(line):
            start = number
    return start


def _split_at_fixes(lines: list[Line], errors: ErrorLog) -> Iterator[list[Line]]:
    """Splits lines at each deployment of a fix, so that older lines do not reopen its error."""
    fixes = sorted({error.mended_at for error in errors.tallies.values() if error.mended_at})
    return (list(part) for _, part in groupby(lines, lambda line: bisect_left(fixes, line[0])))


def _add(errors: ErrorLog, groups: list[LogGroup], at: datetime) -> None:
    for group in groups:
        if group.is_error:
            new = ErrorCount(summary=group.summary, sample=group.sample, count=0, last_seen=at)
            error = errors.tallies.setdefault(group.fingerprint, new)
            error.summary, error.sample = group.summary, group.sample
            error.count, error.last_seen = error.count + group.count, max(error.last_seen, at)
    # A flood of errors that never repeat pushes out only its own kind.
    ranked = sorted(
        errors.tallies.items(),
        key=lambda each: (each[1].shown > 0, each[1].count > 1, each[1].last_seen),
    )
    errors.tallies = dict(ranked[-MOST_ERRORS:])
