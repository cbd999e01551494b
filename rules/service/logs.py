"""A running service's log, as its platform prints it: each line after its time."""

import re
from collections.abc import Iterator
from datetime import datetime

from rules.compact.secrets import hide_inline
from rules.logs.grouping import LogGroup, group_lines
from rules.logs.terminal import clean_terminal
from rules.secrets import Redactor

_TIME = re.compile(r"(?m)^(\d{4}-\d\d-\d\dT[\d:]{8}(?:\.\d+)?(?:Z|[+-]\d\d:\d\d))(?: |$)")


def without_times(log: str) -> str:
    return _TIME.sub("", log)


def timed_lines(log: str) -> Iterator[tuple[datetime, str]]:
    """A line with no time is the client's own remark."""
    for line in log.split("\n"):
        if time := _TIME.match(line):
            yield datetime.fromisoformat(time[1]), line[time.end() :]


def redacted(log: str, redactor: Redactor) -> str:
    return redactor.redact(hide_inline(clean_terminal(log)))


def groups_of(log: str, redactor: Redactor) -> list[LogGroup]:
    return group_lines(redacted(log, redactor).split("\n")).groups()
