"""What a rule is, and the built-in ones in tools/*.yaml. docs/rules.md describes their form."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Any

import re2
import yaml

from rules.evidence import Cause, Severity
from rules.patterns import by_line, options


class Rank(StrEnum):
    """How much a match explains. Where two rules match one line, the earlier rank takes it."""

    CUSTOM = "custom"
    """A repository's own rule, which is always reported."""
    FATAL = "fatal"
    """The job was stopped from outside. Reported beside what the tools said until then."""
    COMPLAINT = "complaint"
    """A tool's own report of a fault."""
    EXHAUSTION = "exhaustion"
    """Disk, memory or time ran out, which counts only where it explains how the step ended."""
    TALLY = "tally"
    """Says that a tool found faults, but not which."""
    REASON = "reason"
    """Other trouble around the job. It can explain a symptom, but not a tally."""
    SYMPTOM = "symptom"
    """An error that a reason may lie behind, such as a package that could not be installed."""


class Block(StrEnum):
    """How a match treats other matches in the lines that belong to it."""

    SHARES = "shares"
    QUOTES = "quotes"
    """They are only quoted, like a compiler error in a failing test's output."""
    YIELDS = "yields"
    """They replace it, like a linter's lines under the hook that ran it."""


class Where(StrEnum):
    HERE = "here"
    """Elsewhere on the matched line."""
    ABOVE = "above"
    BELOW = "below"
    LAST = "last"
    """The last match in the rule's block."""
    TWIN = "twin"
    """The line elsewhere in the log that names the same `test`. Later lookups start from there."""


@dataclass(frozen=True, slots=True)
class Lookup:
    """Another pattern, which supplies more of a finding's fields."""

    where: Where
    pattern: str
    within: int | None = None
    """How many lines away it may be. Unset: anywhere above, or in the block below."""
    required: bool = False


@dataclass(frozen=True, slots=True)
class Rule:
    id: str
    tool: str
    cause: Cause
    pattern: str
    message: tuple[str, ...]
    """Templates, like `next` and `identity`: the first whose fields are all known is used."""
    next: tuple[str, ...] = ()
    identity: tuple[str, ...] = ("{path} {message}", "{message}")
    rank: Rank = Rank.COMPLAINT
    reach: int = 15
    """For an exhaustion or a reason: how many lines above an error it can still explain it."""
    severity: Severity = Severity.ERROR
    remedy: str | None = None
    in_code: bool = True
    unless: str | None = None
    """A pattern that the matched line must not hold."""
    requires: str | None = None
    """A pattern that some line of the step, or its command, must hold."""
    absent: str | None = None
    """A pattern that no line of the step may hold."""
    until: str | None = None
    """A pattern for the first line that no longer belongs to the match."""
    block: Block = Block.SHARES
    lookups: tuple[Lookup, ...] = ()


class Catalog:
    """Finds which rules occur in a text, in two passes however many rules there are."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = rules
        # Patterns anchored at a line's start make one small automaton. The others would make a vast
        # one, so they are tried only where their literal words occur.
        self._anchored = [index for index, rule in enumerate(rules) if rule.pattern.startswith("^")]
        self._unanchored = sorted(set(range(len(rules))).difference(self._anchored))
        self._set, self._filter = re2.Set.SearchSet(options()), re2.Filter()
        for index in self._anchored:
            self._set.Add(by_line(rules[index].pattern))
        for index in self._unanchored:
            self._filter.Add(by_line(rules[index].pattern), options())
        self._set.Compile()
        self._filter.Compile()

    def matching(self, text: bytes) -> list[int]:
        """The indexes in `rules` of those whose pattern occurs in the text."""
        return [
            *(self._anchored[each] for each in self._set.Match(text) or ()),
            *(self._unanchored[each] for each in self._filter.Match(text) or ()),
        ]


@cache
def built_in() -> Catalog:
    files = sorted(Path(__file__).with_name("tools").glob("*.yaml"))
    return Catalog([rule for file in files for rule in _read(file)])


def _read(file: Path) -> Iterator[Rule]:
    document = yaml.load(file.read_bytes(), yaml.CSafeLoader)
    defaults = {"tool": file.stem, **document.get("defaults", {})}
    for entry in document["rules"]:
        yield _rule(defaults | entry)


def _rule(entry: dict[str, Any]) -> Rule:
    readers: dict[str, Any] = {
        "cause": Cause,
        "rank": Rank,
        "severity": Severity,
        "block": Block,
        "message": _templates,
        "next": _templates,
        "identity": _templates,
        "lookups": lambda lookups: tuple(map(_lookup, lookups)),
    }
    return Rule(**entry | {key: read(entry[key]) for key, read in readers.items() if key in entry})


def _templates(value: str | list[str]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value)


def _lookup(entry: dict[str, Any]) -> Lookup:
    (where, pattern), *settings = entry.items()
    return Lookup(Where(where), pattern, **dict(settings))
