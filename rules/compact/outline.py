"""Writes any JSON value briefly, and finds the states in it that report trouble."""

import json
import re
from collections.abc import Iterable
from enum import IntEnum, auto
from typing import Any

from rules.compact.truncation import shorten

MAX_VALUE_CHARS = 600
MAX_ITEMS = 12
MAX_PLAIN_ITEMS = 60

_EMPTY: tuple[object, ...] = (None, "", [], {})
# An empty setting may be the fault, and a network policy's empty rule allows everything.
_KEPT_WHOLE = (("data", dict), ("labels", dict), ("ingress", list), ("egress", list))
_TROUBLE = re.compile(
    r"(?i)(?<!no)(?<!no )(fail|err(or|image))|back-?off|crash|oomkill|evict|unhealthy|degraded"
    r"|unavailable|not ?ready|unknown|pending|terminating|creating|outofsync|missing|lost|invalid"
    r"|unschedul|schedulingdisabled|warning|critical|stopp|deallocat|cancel|suspended|disconnected"
    r"|expired|exceeded|denied|rejected|inaccessible|timed ?out|^down$|^init:"
)
_STATE_KEY = re.compile(r"(?i)(state|status|phase|health|level|result|code)(Of\w+)?$")
# For these conditions it is True that is bad.
_BAD_WHEN_TRUE = re.compile(
    r"Pressure|Unavailable|Fail|Degraded|Stalled|Error|Warning|Problem|Deadlock|Limited|Frequent"
    r"|Corrupt|Readonly|Disruption|Suspended|Paused|Invalid|OutOf"
)


class Concern(IntEnum):
    """How unhealthy an object is. The greatest is shown first."""

    NONE = auto()
    RESTARTED = auto()
    NOT_READY = auto()
    BROKEN = auto()


def sounds_bad(state: str) -> bool:
    return bool(_TROUBLE.search(state))


def is_bad_condition(condition: dict[str, Any]) -> bool:
    good = "False" if _BAD_WHEN_TRUE.search(str(condition.get("type"))) else "True"
    return str(condition.get("status")) != good


def in_trouble(value: Any, key: str = "") -> bool:
    if isinstance(value, list):
        return any(in_trouble(item, key) for item in value)
    if isinstance(value, dict):
        if key == "conditions" and "type" in value:
            return is_bad_condition(value)
        return any(in_trouble(v, key if name == "value" else name) for name, v in value.items())
    return isinstance(value, str) and bool(_STATE_KEY.search(key)) and sounds_bad(value)


def troubled_first(items: Iterable[Any]) -> list[Any]:
    return sorted(items, key=lambda item: not in_trouble(item))


def pruned(value: Any) -> Any:
    """Removes nulls and empty values."""
    if isinstance(value, dict):
        fields = {
            key: v if (key, type(v)) in _KEPT_WHOLE else pruned(v) for key, v in value.items()
        }
        return {key: v for key, v in fields.items() if v not in _EMPTY or key == "podSelector"}
    if isinstance(value, list):
        return [item for item in map(pruned, value) if item not in _EMPTY]
    return value


def minified(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def outline(value: Any) -> str:
    """Writes a value as in `state=Ready sku{name=Basic tier=Free} disk.size=128 zones=[1,2]`."""
    if isinstance(value, dict):
        return " ".join(_field(key, item) for key, item in value.items())
    if isinstance(value, list):
        nested = any(isinstance(item, dict | list) for item in value)
        items = troubled_first(value)[:MAX_ITEMS] if nested else value[:MAX_PLAIN_ITEMS]
        more = [f"+{len(value) - len(items)} more"] if len(items) < len(value) else []
        texts = [outline(item) or "{}" for item in items]
        return f"[{('; ' if nested else ',').join(texts + more)}]"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return shorten(_to_seconds(value), MAX_VALUE_CHARS) or '""'
    return str(value)


def _field(key: str, value: Any) -> str:
    if isinstance(value, list) and len(value) == 1 and value[0]:
        return _field(key, value[0])
    if not isinstance(value, dict):
        return f"{key}={outline(value)}"
    return f"{key}.{outline(value)}" if len(value) == 1 else f"{key}{{{outline(value)}}}"


def _to_seconds(text: str) -> str:
    return re.sub(r"^(\d{4}-[\d-]{5}T[\d:]{8})(\.\d+)?(\+00:00|Z)$", r"\1Z", text)
