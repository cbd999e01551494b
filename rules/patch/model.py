"""A patch as git reads it."""

from dataclasses import dataclass

from rules.syntax.source import Line

SYMLINK_MODE = "120000"
SUBMODULE_MODE = "160000"


class PatchFormatError(ValueError):
    """The text is no patch, or a damaged one. The message names the line."""


@dataclass(frozen=True, slots=True)
class Hunk:
    old_start: int
    new_start: int
    lines: tuple[str, ...]
    """Each has its sign in front and, unless it ends a file that has none, its newline."""
    heading: str = ""

    def side(self, sign: str) -> list[str]:
        """The hunk's text before (`-`) or after (`+`) the change."""
        return [line[1:] for line in self.lines if line[0] in (" ", sign)]

    def numbered(self, sign: str) -> list[tuple[str, Line]]:
        start = self.old_start if sign == "-" else self.new_start
        shown = (line for line in self.lines if line[0] in (" ", sign))
        return [(line[0], Line(n, line[1:].rstrip("\r\n"))) for n, line in enumerate(shown, start)]


@dataclass(frozen=True, slots=True)
class FilePatch:
    old_path: str | None
    """None for a new file."""
    new_path: str | None
    """None for a deleted file."""
    old_mode: str | None = None
    new_mode: str | None = None
    hunks: tuple[Hunk, ...] = ()
    copied: bool = False
    """With two different paths: whether the old file stays."""
    index: str | None = None
    """The blobs' ids, `old..new`."""
    binary: str | None = None
    """Git's encoding of a binary change."""

    @property
    def path(self) -> str:
        return self.new_path or self.old_path or ""

    @property
    def paths(self) -> list[str]:
        return [path for path in dict.fromkeys((self.old_path, self.new_path)) if path]

    @property
    def is_moved_or_copied(self) -> bool:
        """If so, git starts from the file as it was before the whole patch, so two may swap."""
        return len(self.paths) == 2

    @property
    def added(self) -> list[Line]:
        return self._signed("+")

    @property
    def removed(self) -> list[Line]:
        return self._signed("-")

    def _signed(self, sign: str) -> list[Line]:
        return [line for hunk in self.hunks for s, line in hunk.numbered(sign) if s == sign]
