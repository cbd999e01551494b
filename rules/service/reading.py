"""Reads saved `kubectl get -o json`, `podman inspect` or `docker inspect` output."""

import json
from datetime import datetime

from pydantic import ValidationError

from rules.service.containers import read_containers
from rules.service.facts import Condition, UnreadableState
from rules.service.kubernetes import read_objects

_EXPECTED = "Give the output of `kubectl get -o json`, `podman inspect` or `docker inspect`."


def read_state(output: str, now: datetime | None = None) -> Condition:
    """Raises UnreadableState."""
    return judge_items(items_of(output), now)


def items_of(output: str) -> list[dict[str, object]]:
    try:
        document = json.loads(output)
    except (ValueError, RecursionError) as error:
        raise UnreadableState(f"It is not JSON ({error}). {_EXPECTED}") from None
    items = document.get("items", [document]) if isinstance(document, dict) else document
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise UnreadableState(f"It holds no objects. {_EXPECTED}")
    return items


def judge_items(items: list[dict[str, object]], now: datetime | None = None) -> Condition:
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
