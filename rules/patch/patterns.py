"""Small helpers for regular expressions and globs."""

import re
from collections import Counter
from collections.abc import Callable

_WILDCARDS = {"*": "[^/]*", "{": "(?:", ",": "|", "}": ")"}


def any_of(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


def count(pattern: str, text: str) -> int:
    return sum(1 for _ in re.finditer(pattern, text, re.MULTILINE))


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def tokens(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+|\S", text))


def globs(patterns: str) -> Callable[[str], bool]:
    """Makes a test of whether a path fits one of the globs, which white space separates.

    As in .gitignore, a glob fits at any depth unless it starts with `/`, and names a folder if it
    ends with one. As in a shell, `{a,b}` is a choice.
    """
    regex = any_of(*map(_translated, patterns.split()))
    return lambda path: bool(re.search(regex, path))


def caseless_globs(patterns: str) -> Callable[[str], bool]:
    fits = globs(patterns)
    return lambda path: fits(path.lower())


def _translated(glob: str) -> str:
    start = "^" if glob.startswith("/") else "(?:^|/)"
    end = "" if glob.endswith("/") else "$"
    return start + "".join(_WILDCARDS.get(c, re.escape(c)) for c in glob.removeprefix("/")) + end
