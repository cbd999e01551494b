"""One file before and after a patch."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from rules.evidence import Finding, Severity
from rules.patch.definitions import Definition, definitions
from rules.patch.model import FilePatch, Hunk, PatchFormatError
from rules.patch.patterns import count
from rules.patch.source import Source

View = Literal["raw", "code", "bare"]


@dataclass(frozen=True)
class Change:
    file: FilePatch
    before: Source
    after: Source

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def is_new(self) -> bool:
        return self.file.old_path is None or self.file.copied

    @cached_property
    def added(self) -> frozenset[int]:
        return frozenset(line.number for line in self.file.added)

    @cached_property
    def removed(self) -> frozenset[int]:
        return frozenset(line.number for line in self.file.removed)

    @cached_property
    def old_definitions(self) -> dict[str, Definition]:
        return {} if self.is_new else definitions(self.before)

    @cached_property
    def new_definitions(self) -> dict[str, Definition]:
        return definitions(self.after)

    @property
    def added_tests(self) -> list[Definition]:
        new = self.new_definitions.items()
        return [test for key, test in new if test.is_test and key not in self.old_definitions]

    @property
    def edited_functions(self) -> set[str]:
        now = {definition.code for definition in self.new_definitions.values()}
        old = self.old_definitions.values()
        return {each.name for each in old if not each.is_group and each.code not in now}

    def gained(self, pattern: str, view: View = "code") -> list[int]:
        """The added lines that match, unless the file had as many matches before."""
        now = list(re.finditer(pattern, getattr(self.after, view), re.MULTILINE))
        if not now or len(now) <= count(pattern, getattr(self.before, view)):
            return []
        numbers = [number for match in now for number in self.after.numbers_of(match)]
        return [number for number in numbers if number in self.added] or numbers[:1]

    def error(self, rule: str, message: str, line: int | None = None) -> Finding:
        return Finding(rule, Severity.ERROR, message, self.path, line)

    def warning(self, rule: str, message: str, line: int | None = None) -> Finding:
        return Finding(rule, Severity.WARNING, message, self.path, line)


def changes_of(files: Sequence[FilePatch], originals: Mapping[str, str]) -> list[Change]:
    """Whole files where the original is known, and otherwise what the hunks show.

    Each change's hunks are placed where they really apply. Raises PatchFormatError where one
    fits nowhere.
    """
    texts = dict(originals)
    changes = []
    for file in files:
        old_path = file.old_path or file.path
        known = originals if file.copied else texts
        original = known.get(file.old_path) if file.old_path else ""
        if original is None or file.binary:
            before, after = _shown(old_path, file, "-"), _shown(file.path, file, "+")
            changes.append(Change(file, before, after))
            continue
        placed, text = _apply(file, original)
        texts[file.path] = text
        changes.append(
            Change(placed, Source.whole(old_path, original), Source.whole(file.path, text))
        )
    return changes


def _shown(path: str, file: FilePatch, sign: str) -> Source:
    return Source(path, [[line for _, line in hunk.numbered(sign)] for hunk in file.hunks])


def _apply(file: FilePatch, original: str) -> tuple[FilePatch, str]:
    old = re.findall(r"[^\n]*\n|[^\n]+", original)
    new: list[str] = []
    hunks, done = [], 0
    for stated in file.hunks:
        hunk, at = _locate(stated, old, done, file.path)
        new += old[done:at]
        lost, won = hunk.side("-"), hunk.side("+")
        # Git anchors a hunk with no context after it to the end of the file, so lend it some.
        lead = [] if hunk.lines[0][0] == " " or at == done else [" " + old[at - 1]]
        done = at + len(lost)
        trail = [] if hunk.lines[-1][0] == " " else [" " + line for line in old[done : done + 1]]
        lines = (*lead, *hunk.lines, *trail)
        hunks.append(
            Hunk(
                at - len(lead) + bool(lost or lead or trail),
                len(new) - len(lead) + bool(won or lead or trail),
                lines,
                hunk.heading,
            )
        )
        new += won
    return replace(file, hunks=_joined(hunks)), "".join(new + old[done:])


def _joined(hunks: Sequence[Hunk]) -> tuple[Hunk, ...]:
    """Git refuses hunks that share a line of context."""
    joined: list[Hunk] = []
    end = 0
    for hunk in hunks:
        if joined and hunk.old_start < end:
            joined[-1] = replace(joined[-1], lines=joined[-1].lines[:-1] + hunk.lines)
        else:
            joined.append(hunk)
        end = hunk.old_start + len(hunk.side("-"))
    return tuple(joined)


def _locate(hunk: Hunk, old: list[str], earliest: int, path: str) -> tuple[Hunk, int]:
    for candidate in (hunk, *_other_line_ends(hunk)):
        wanted = candidate.side("-")
        stated = hunk.old_start - bool(wanted)
        for at in _outwards(stated, earliest, len(old) - len(wanted)):
            if all(old[at + n] == line for n, line in enumerate(wanted)):
                return candidate, at
    raise PatchFormatError(
        f"the hunk at line {hunk.old_start} of {path} does not match that file; "
        "it may be applied already, or made against another commit"
    )


def _other_line_ends(hunk: Hunk) -> Iterator[Hunk]:
    """Mail and editors convert a patch's line ends, whatever the file's own are."""
    for end in ("\r\n", "\n"):
        yield replace(hunk, lines=tuple(re.sub(r"\r?\n", end, line) for line in hunk.lines))


def _outwards(start: int, lowest: int, highest: int) -> Iterator[int]:
    start = max(lowest, min(start, highest))
    for distance in range(highest - lowest + 1):
        places = (start + distance, start - distance - 1)
        yield from (place for place in places if lowest <= place <= highest)
