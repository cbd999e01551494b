"""The flags that may be passed on, the values that each takes, and how kubectl spells them."""

from collections.abc import Iterator

from app.errors import RefusedError
from app.tools.tool import checked

NAME = r"[A-Za-z0-9][\w.:-]{0,252}"
_SELECTOR = r"[\w!(][\w./:=!,() -]*"
_DURATION = r"(\d+(\.\d+)?(ms|s|m|h))+|0"
_SWITCH = ("true|false", "true or false")
_NUMBER = (r"\d{1,12}", "a whole number")

# A pattern, and what to give in place of a value that does not match it.
_VALUES = {
    "namespace": (r"[a-z0-9][a-z0-9-]{0,62}", "one namespace's name"),
    "context": (r".+", "a cluster's name"),
    "output": (r"(?s).+", "wide, name, json, yaml, jsonpath=... or custom-columns=..."),
    "template": (r"(?s).+", "a JSONPath"),
    "selector": (_SELECTOR, "labels, as in app=api"),
    "field-selector": (_SELECTOR, "fields, as in status.phase=Pending"),
    "label-columns": (r"\w[\w./,-]*", "labels' keys"),
    "sort-by": (r"\{?\.?[A-Za-z]\w*(\.\w+|\[\d+\])*\}?", "one field, as in .status.startTime"),
    "container": (NAME, "a container's name"),
    "tail": (r"-1|\d{1,9}", "a number of lines"),
    "limit-bytes": _NUMBER,
    "since": (_DURATION, "hours, minutes or seconds, as in 48h or 90s"),
    "since-time": (r"\d{4}-[\dTZ:.+-]+", "a time, as in 2027-01-31T09:00:00Z"),
    "for": (rf"{NAME}/{NAME}", "KIND/NAME"),
    "types": (r"[A-Za-z]+(,[A-Za-z]+)?", "Warning or Normal"),
    "revision": _NUMBER,
    "api-group": (r"[a-z0-9.-]*", "a group, as in apps"),
    "timeout": (_DURATION, "a duration, as in 30s"),
    "request-timeout": (rf"{_DURATION}|\d+", "a duration, as in 30s"),
    "chunk-size": _NUMBER,
    "max-log-requests": (r"\d{1,2}", "a number below 100"),
} | dict.fromkeys(
    (
        *("all-namespaces", "show-labels", "show-kind", "no-headers", "ignore-not-found"),
        *("show-events", "previous", "timestamps", "prefix", "all-containers", "all-pods"),
        *("containers", "sum", "show-capacity", "client", "watch", "follow", "namespaced"),
        *("ignore-errors", "show-managed-fields", "short"),
    ),
    _SWITCH,
)
_SHORT = {
    "n": "namespace",
    "o": "output",
    "l": "selector",
    "L": "label-columns",
    "c": "container",
    "A": "all-namespaces",
    "p": "previous",
    "w": "watch",
    "f": "follow",
}


def read_flags(words: list[str]) -> tuple[list[str], dict[str, str]]:
    """Returns the words that are not flags, and each flag's checked value by its long name."""
    plain: list[str] = []
    flags: dict[str, str] = {}
    remaining = iter(words)
    for word in remaining:
        if not word.startswith("-"):
            plain.append(word)
            continue
        for name, given in _flags_in(word):
            value = given
            if value is None:
                value = "true" if _VALUES[name] == _SWITCH else next(remaining, "")
            pattern, expected = _VALUES[name]
            checked(value, pattern, f"--{name} {expected}")
            if name == "label-columns" and name in flags:
                value = f"{flags[name]},{value}"
            flags[name] = value
    return plain, flags


def _flags_in(word: str) -> Iterator[tuple[str, str | None]]:
    """One long flag, or a run of short ones such as `-Aowide`."""
    if word.startswith("--") or word == "-":
        name, equals, value = word[2:].partition("=")
        if name not in _VALUES:
            raise _not_allowed(f"--{name}")
        yield name, value if equals else None
        return
    for position, letter in enumerate(word[1:], 2):
        if letter not in _SHORT:
            raise _not_allowed(f"-{letter}")
        name, rest = _SHORT[letter], word[position:]
        if rest.startswith("=") or _VALUES[name] != _SWITCH:
            yield name, rest.removeprefix("=") if rest else None
            return
        yield name, None


def _not_allowed(flag: str) -> RefusedError:
    return RefusedError(
        f"{flag} is not allowed: nothing may change the server or identity, or touch a file. "
        "Use --context, -n, -A, -l, --field-selector, --sort-by, -o, and for logs -c, --previous, "
        "--tail and --since."
    )
