"""One file before and after a patch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rules.evidence import Finding, Severity
from rules.patch.applying import apply
from rules.patch.model import FilePatch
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
    """Whole files where the original is known, and otherwise what the hunks show.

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
            changes.append(Change(file, _shown(old_path, file, "-"), _shown(file.path, file, "+")))
        else:
            placed, texts[file.path] = apply(file, original)
            before = SourceFile.whole(old_path, original)
            after = SourceFile.whole(file.path, texts[file.path])
            if before.is_parsed != after.is_parsed:  # Counts compare only if one reader made both.
                before, after = replace(before, may_parse=False), replace(after, may_parse=False)
            changes.append(Change(placed, before, after))
    return changes


def _shown(path: str, file: FilePatch, sign: str) -> SourceFile:
    return SourceFile(path, [[line for _, line in hunk.numbered(sign)] for hunk in file.hunks])
