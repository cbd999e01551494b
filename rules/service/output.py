"""Reads what kubectl, podman and Docker print: objects as JSON, and logs with timestamps."""

import json
import re
from collections.abc import Iterator
from datetime import datetime

from pydantic import ValidationError

from rules.compact.secrets import hide_inline
from rules.logs.grouping import LogGroup, group_lines
from rules.logs.terminal import clean_terminal
from rules.secrets import Redactor
from rules.service.containers import read_containers
from rules.service.facts import UnreadableState, WorkloadStatus
from rules.service.kubernetes import read_objects

_EXPECTED = "Give the output of `kubectl get -o json`, `podman inspect` or `docker inspect`."

_TIME = re.compile(r"(?m)^(\d{4}-\d\d-\d\dT[\d:]{8}(?:\.\d+)?(?:Z|[+-]\d\d:\d\d))(?: |$)")


def read_state(output: str, now: datetime | None = None) -> WorkloadStatus:
    """Judges `kubectl get -o json` or `inspect` output. Raises UnreadableState."""
    return read_items(items_of(output), now)


def items_of(output: str) -> list[dict[str, object]]:
    try:
        document = json.loads(output)
    except (ValueError, RecursionError) as error:
        raise UnreadableState(f"It is not JSON ({error}). {_EXPECTED}") from None
    items = document.get("items", [document]) if isinstance(document, dict) else document
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise UnreadableState(f"It holds no objects. {_EXPECTED}")
    return items


def read_items(items: list[dict[str, object]], now: datetime | None = None) -> WorkloadStatus:
    try:
        if items and all("State" in item for item in items):
            return read_containers(items, now)
        if any("kind" in item for item in items):
            return read_objects(items, now)
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"]))
        raise UnreadableState(f"Its field {field} is wrong: {problem['msg']}.") from None
    raise UnreadableState(f"It holds no workload and no container. {_EXPECTED}")


def without_times(log: str) -> str:
    return _TIME.sub("", log)


def timed_lines(log: str) -> Iterator[tuple[datetime, str]]:
    """Each line with its time. One without is the client's own, and is left out."""
    for line in log.split("\n"):
        if time := _TIME.match(line):
            yield datetime.fromisoformat(time[1]), line[time.end() :]


def groups_of(log: str, redactor: Redactor) -> list[LogGroup]:
    redacted = redactor.redact(hide_inline(clean_terminal(log)))
    return group_lines(redacted.split("\n")).groups()
