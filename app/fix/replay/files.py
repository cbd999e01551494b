"""Reads the files of an untrusted checkout, within limits and without running anything."""

import json
import os
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import yaml
from yaml.composer import Composer

MAX_BYTES = 512 * 1024
MAX_DEPTH = 40
MAX_CHILDREN = 500
MAX_WORK = 50_000
"""The limit on all reading of one checkout, past which files count as missing.

Each kilobyte that is read counts as one, and so does each look for a file and each shell command.
"""
MAX_EXPANDED_CHARS = 4 * MAX_BYTES

_NUMBER = re.compile(r"[-+]?\d{1,15}(\.\d{1,15})?")
_TABS_THAT_LIBYAML_REFUSES = re.compile(r"(?m)^(?:[ \t]+$|\t[ \t]*(?=#))")
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}


class UnreadableError(Exception):
    """The message names the file and says what is wrong with it."""


Item = TypeVar("Item")


@dataclass
class WorkLimit:
    """Caps the work that a repository's files cause. All levels of a recursion share one."""

    left: int

    def spend(self, amount: int = 1) -> bool:
        """Charges the amount, and says whether it was within the limit."""
        self.left -= amount
        return self.left >= 0

    def take(self, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            if not self.spend():
                return
            yield item


class ProjectFiles:
    """A checkout as seen from `directory`. A link that leaves the checkout is a missing file."""

    def __init__(self, checkout: Path) -> None:
        self.root = checkout.resolve()
        self.directory = "."
        self.work = WorkLimit(MAX_WORK)

    def at(self, directory: str) -> "ProjectFiles":
        moved = copy(self)
        moved.directory = posixpath.normpath(posixpath.join(self.directory, directory))[:1000]
        return moved

    def children(self, name: str) -> list["ProjectFiles"]:
        folder = self._find(name)
        children = islice(folder.glob("*"), MAX_CHILDREN) if folder else ()
        return [self.at(f"{name}/{child.name}") for child in children]

    def has(self, *names: str) -> bool:
        return any(self._find(name) for name in names)

    def text(self, name: str) -> str:
        """The file's text, or an empty string if it is missing or too large."""
        with suppress(UnreadableError):
            return self._read(name)
        return ""

    def json(self, name: str) -> dict[str, Any]:
        return self._table(name, json.loads)

    def toml(self, name: str) -> dict[str, Any]:
        return self._table(name, tomllib.loads)

    def yaml(self, name: str) -> object:
        """Reads as GitHub does: `on` and `no` are words, and aliases are written out."""
        try:
            root = _Composer(_TABS_THAT_LIBYAML_REFUSES.sub("", self._read(name))).get_single_node()
            return _expand(root, WorkLimit(MAX_EXPANDED_CHARS)) if root else None
        except RecursionError:
            raise UnreadableError(f"{name} is too large or too deeply nested") from None
        except yaml.YAMLError:
            raise UnreadableError(f"{name} is not valid YAML") from None

    def _table(self, name: str, parse: Callable[[str], object]) -> dict[str, Any]:
        with suppress(ValueError, RecursionError):
            if isinstance(table := parse(self.text(name)), dict):
                return table
        return {}

    def _read(self, name: str) -> str:
        path = self._find(name)
        if path is None or not path.is_file():
            raise UnreadableError(f"{name} is not in this commit")
        if (size := path.stat().st_size) > MAX_BYTES:
            raise UnreadableError(f"{name} is larger than {MAX_BYTES // 1024} KB")
        self.work.spend(size // 1024)
        return path.read_text("utf-8-sig", "replace")

    def _find(self, name: str) -> Path | None:
        if not self.work.spend():
            return None
        with suppress(OSError, ValueError):
            path = Path(os.path.realpath(self.root / self.directory / name, strict=True))
            if path.is_relative_to(self.root):
                return path
        return None


def dig(table: object, *keys: str) -> object:
    """A nested value of a file whose shape nobody has checked, or None."""
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table


class _Composer(Composer, yaml.CBaseLoader):
    """libyaml's parser, which allows the tabs that GitHub does, under PyYAML's own composer.

    libyaml's composer would overflow the C stack on a deeply nested file.
    """

    def __init__(self, text: str) -> None:
        yaml.CBaseLoader.__init__(self, text)
        Composer.__init__(self)


def _expand(node: yaml.Node, chars: WorkLimit, depth: int = 0) -> object:
    """Turns a YAML node into a value, charging an alias for all that it repeats."""
    if not chars.spend(len(node.value) + 16) or depth > MAX_DEPTH:
        raise RecursionError
    inner = partial(_expand, chars=chars, depth=depth + 1)
    if isinstance(node, yaml.SequenceNode):
        return [inner(item) for item in node.value]
    if isinstance(node, yaml.MappingNode):
        return {str(inner(key)): inner(item) for key, item in node.value}
    if isinstance(node, yaml.ScalarNode) and not node.style:
        if _NUMBER.fullmatch(node.value):
            return float(node.value)
        return _WORDS.get(node.value.lower(), node.value)
    return node.value
