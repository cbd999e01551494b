"""Applies a file's hunks in memory, and rewrites them so that git can place them only there."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from rules.patch.model import FilePatch, Hunk, PatchFormatError


def apply(file: FilePatch, original: str) -> tuple[FilePatch, str]:
    """The hunks where they really fit, and the patched text. Raises PatchFormatError."""
    old = _Text(original)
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


class _Text:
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


def _locate(hunk: Hunk, old: _Text, earliest: int, path: str) -> tuple[Hunk, int]:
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
    """Git anchors a hunk that lacks context to an end of the file, so this lends it some."""
    lead = [] if hunk.lines[0][0] == " " else [f" {line}" for line in above]
    trail = [] if hunk.lines[-1][0] == " " else [f" {line}" for line in below]
    hunk = replace(hunk, lines=(*lead, *hunk.lines, *trail))
    return replace(
        hunk,
        old_start=old_at - len(lead) + bool(hunk.side("-")),
        new_start=new_at - len(lead) + bool(hunk.side("+")),
    )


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
