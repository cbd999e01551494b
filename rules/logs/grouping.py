"""Groups a running service's log by shape, a line at a time and in bounded memory."""

from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass

from rules.fingerprint import fingerprint
from rules.logs.entries import Entries
from rules.logs.identity import identify
from rules.logs.shapes import Level

MAX_GROUPS = 4000
MAX_SAMPLE_CHARS = 8000
MAX_SUMMARY_CHARS = 1000


@dataclass(slots=True)
class LogGroup:
    key: str
    level: Level
    summary: str
    sample: str
    """The first entry, with its stack trace."""
    latest: str
    """The summary of the last entry."""
    count: int
    first: int
    last: int
    """Positions in the log, counted in entries."""

    @property
    def is_error(self) -> bool:
        return self.level is Level.ERROR

    @property
    def fingerprint(self) -> str:
        """The same in any process, and after line numbers have shifted."""
        return fingerprint(self.key)


class LogGroups:
    """Takes lines that have already been redacted.

    When full, it forgets the group seen longest ago among those of the same standing. So chatter
    never pushes out an error, nor a flood of one-off errors one that has recurred.
    """

    def __init__(self, most: int = MAX_GROUPS) -> None:
        self.entries = 0
        self.forgotten = 0
        """How many entries were in groups that had to make room."""
        self._reader = Entries()
        self._room = max(1, most // 4)
        self._shelves: dict[tuple[bool, bool], OrderedDict[str, LogGroup]] = {
            (error, recurred): OrderedDict()
            for error in (True, False)
            for recurred in (True, False)
        }

    def add(self, line: str) -> LogGroup | None:
        """Returns the group of the entry that this line has ended, if it ended one."""
        entry = self._reader.push(line)
        return self._count(entry) if entry else None

    def flush(self) -> LogGroup | None:
        """Ends the last entry. Call it when the log ends or falls silent."""
        entry = self._reader.flush()
        return self._count(entry) if entry else None

    def groups(self) -> list[LogGroup]:
        """In the order in which they first appeared."""
        groups = (group for shelf in self._shelves.values() for group in shelf.values())
        return sorted(groups, key=lambda group: group.first)

    def _count(self, entry: list[str]) -> LogGroup:
        key, level, summary = identify(entry)
        summary, error = summary[:MAX_SUMMARY_CHARS], level is Level.ERROR
        self.entries += 1
        once, shelf = self._shelves[error, False], self._shelves[error, True]
        if group := shelf.pop(key, None) or once.pop(key, None):
            group.count += 1
            group.last, group.latest = self.entries, summary
        else:
            shelf = once
            group = LogGroup(key, level, summary, _sample(entry), summary, 1, *[self.entries] * 2)
        shelf[key] = group
        if len(shelf) > self._room:
            self.forgotten += shelf.popitem(last=False)[1].count
        return group


def group_lines(lines: Iterable[str]) -> LogGroups:
    groups = LogGroups()
    for line in lines:
        groups.add(line)
    groups.flush()
    return groups


def _sample(entry: list[str]) -> str:
    text, half = "\n".join(entry), MAX_SAMPLE_CHARS // 2
    return text if len(text) <= MAX_SAMPLE_CHARS else f"{text[:half]}\n[…]\n{text[-half:]}"
