"""One file before and after a patch, and how its hunks are applied."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from rules.evidence import Finding, Severity
from rules.patch.model import FilePatch, Hunk, PatchFormatError
from rules.syntax.source import Definition, SourceFile, View


@dataclass(frozen=True)
class Change:
    file: FilePatch
    before: SourceFile
    after: SourceFile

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

    @property
    def old_definitions(self) -> dict[str, Definition]:
        return {} if self.is_new else self.before.definitions

    @property
    def added_definitions(self) -> list[Definition]:
        old = self.old_definitions
        return [new for key, new in self.after.definitions.items() if key not in old]

    @property
    def added_tests(self) -> list[Definition]:
        return [new for new in self.added_definitions if new.is_test]

    @property
    def edited_functions(self) -> set[str]:
        now = {definition.code for definition in self.after.definitions.values()}
        old = self.old_definitions.values()
        return {each.name for each in old if not each.is_group and each.code not in now}

    def gained(self, pattern: str, view: View = "resolved") -> list[int]:
        """The added lines that match, unless the file had as many matches before."""
        now = self.after.matching(pattern, view)
        if not now or len(now) <= len(self.before.matching(pattern, view)):
            return []
        numbers = [number for lines in now for number in lines]
        return [number for number in numbers if number in self.added] or numbers[:1]

    def error(self, rule: str, message: str, line: int | None = None) -> Finding:
        return Finding(rule, Severity.ERROR, message, self.path, line)

    def warning(self, rule: str, message: str, line: int | None = None) -> Finding:
        return Finding(rule, Severity.WARNING, message, self.path, line)


def changes_of(files: Sequence[FilePatch], originals: Mapping[str, str]) -> list[Change]:
    """Applies a patch in memory. A file whose original is not given is known only by its hunks.

    Each change's hunks are placed where they really apply. Raises PatchFormatError where one
    fits nowhere.
    """
    texts = dict(originals)
    changes = []
    for file in files:
        old_path = file.old_path or file.path
        known = originals if file.is_moved_or_copied else texts
        original = known.get(file.old_path) if file.old_path else ""
        if original is None or file.binary:
            texts.pop(file.path, None)
            changes.append(
                Change(file, _from_hunks(old_path, file, "-"), _from_hunks(file.path, file, "+"))
            )
        else:
            placed, texts[file.path] = _apply(file, original)
            before = SourceFile.whole(old_path, original)
            after = SourceFile.whole(file.path, texts[file.path])
            if before.is_parsed != after.is_parsed:  # Counts compare only if one reader made both.
                before, after = replace(before, may_parse=False), replace(after, may_parse=False)
            changes.append(Change(placed, before, after))
    return changes


def _from_hunks(path: str, file: FilePatch, sign: str) -> SourceFile:
    return SourceFile(path, [[line for _, line in hunk.numbered(sign)] for hunk in file.hunks])


def _apply(file: FilePatch, original: str) -> tuple[FilePatch, str]:
    """Returns the hunks, rewritten so that git can place them only here, and the patched text."""
    old = _Original(original)
    new: list[str] = []
    placed: list[Hunk] = []
    done = 0
    for stated in file.hunks:
        hunk, start = _locate(stated, old, done, file.path)
        end = start + len(hunk.side("-"))
        new += old.lines[done:start]
        above = old.lines[max(done, start - 1) : start]
        placed.append(_with_context(hunk, above, old.lines[end : end + 1], start, len(new)))
        new += hunk.side("+")
        done = end
    return replace(file, hunks=_joined(placed)), "".join(new + old.lines[done:])


class _Original:
    def __init__(self, text: str) -> None:
        self.lines: list[str] = re.findall(r"[^\n]*\n|[^\n]+", text)
        self._starts = [0, *accumulate(map(len, self.lines))]
        self._text = f"\n{text}"  # so that every line follows a newline

    def nearest(self, wanted: list[str], stated: int, earliest: int) -> int | None:
        """The index of the line at which `wanted` stands, as close to `stated` as can be."""
        stated = max(earliest, min(stated, len(self.lines)))
        if not wanted:
            return stated
        needle, here = "\n" + "".join(wanted), self._starts[stated]
        if needle.endswith("\n"):
            below = self._text.find(needle, here)
            above = self._text.rfind(needle, self._starts[earliest], here + len(needle))
            places = [bisect_left(self._starts, at) for at in (below, above) if at >= 0]
        else:
            places = [len(self.lines) - len(wanted)] if self._text.endswith(needle) else []
        free = (place for place in places if place >= earliest)
        return min(free, key=lambda place: abs(place - stated), default=None)


def _locate(hunk: Hunk, old: _Original, earliest: int, path: str) -> tuple[Hunk, int]:
    # Mail and editors convert a patch's line ends, whatever the file's own are.
    for candidate in (hunk, _with_line_ends(hunk, "\r\n"), _with_line_ends(hunk, "\n")):
        wanted = candidate.side("-")
        # A hunk that removes and shows nothing is numbered by the line above it.
        stated = hunk.old_start - 1 if wanted else hunk.old_start
        if (start := old.nearest(wanted, stated, earliest)) is not None:
            return candidate, start
    raise PatchFormatError(
        f"the hunk at line {hunk.old_start} of {path} does not match that file; "
        "it may be applied already, or made against another commit"
    )


def _with_line_ends(hunk: Hunk, end: str) -> Hunk:
    return replace(hunk, lines=tuple(re.sub(r"\r?\n", end, line) for line in hunk.lines))


def _with_context(hunk: Hunk, above: list[str], below: list[str], old_at: int, new_at: int) -> Hunk:
    """Adds context lines, since git anchors a hunk without any to an end of the file."""
    lead = [] if hunk.lines[0][0] == " " else [f" {line}" for line in above]
    trail = [] if hunk.lines[-1][0] == " " else [f" {line}" for line in below]
    hunk = replace(hunk, lines=(*lead, *hunk.lines, *trail))
    return replace(
        hunk,
        old_start=old_at - len(lead) + bool(hunk.side("-")),
        new_start=new_at - len(lead) + bool(hunk.side("+")),
    )


def _joined(hunks: Sequence[Hunk]) -> tuple[Hunk, ...]:
    """Joins hunks that share a line of context, which git would refuse."""
    joined: list[Hunk] = []
    end = 0
    for hunk in hunks:
        if joined and hunk.old_start < end:
            joined[-1] = replace(joined[-1], lines=joined[-1].lines[:-1] + hunk.lines)
        else:
            joined.append(hunk)
        end = hunk.old_start + len(hunk.side("-"))
    return tuple(joined)
