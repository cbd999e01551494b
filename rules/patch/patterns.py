"""Helps the validator's patterns to be written so that they can be read."""

import re
from collections import Counter
from functools import cache

_WILDCARDS = {"*": "[^/]*", "{": "(?:", ",": "|", "}": ")"}


def any_of(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


def count(pattern: str, text: str) -> int:
    return sum(1 for _ in re.finditer(pattern, text, re.MULTILINE))


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def tokens(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+|\S", text))


def matches(path: str, globs: str) -> bool:
    """Whether a path fits one of the globs, which white space separates.

    As in .gitignore, a glob fits at any depth unless it starts with `/`, and names a folder if it
    ends with one. As in a shell, `{a,b}` is a choice.
    """
    return bool(_compiled(globs).search(path))


@cache
def _compiled(globs: str) -> re.Pattern[str]:
    return re.compile(any_of(*map(_translated, globs.split())))


def _translated(glob: str) -> str:
    start = "^" if glob.startswith("/") else "(?:^|/)"
    end = "" if glob.endswith("/") else "$"
    return start + "".join(_WILDCARDS.get(c, re.escape(c)) for c in glob.removeprefix("/")) + end
