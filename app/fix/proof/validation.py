"""Reads a patch beside the files that it changes, and validates it."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from app.domain.fixing import FixResult, Outcome
from rules.evidence import Finding, Severity
from rules.patch import FilePatch, PatchFormatError, parse_patch, render_patch
from rules.patch.change import Change, changes_of
from rules.patch.model import SUBMODULE_MODE, SYMLINK_MODE
from rules.patch.validator import check_changes, screen
from rules.secrets import Redactor
from sandbox.protocol import FileError

Reader = Callable[[str], Awaitable[bytes]]
"""Gives a regular file of the unpatched project. Raises FileError."""


@dataclass(frozen=True)
class ValidatedPatch:
    patch: str
    """As it was understood. This, and never the text that came in, is what gets applied."""
    changes: list[Change]
    findings: list[Finding]

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity is Severity.ERROR]

    def unproven(self, redactor: Redactor) -> FixResult:
        """The result where no command is run."""
        leaks = any(finding.rule == "patch.secret" for finding in self.errors)
        said = (f"{e.path}: {e.message}" if e.path else e.message for e in self.errors[:3])
        return FixResult(
            outcome=Outcome.BLOCKED if self.errors else Outcome.UNPROVEN,
            reason=redactor.redact(" ".join(said))
            or "The validator does not block the patch, but there is no command to prove it with.",
            needs_review=len(self.errors) < len(self.findings),
            findings=self.findings,
            patch=redactor.redact(self.patch) if leaks else self.patch,
        )


async def validate_patch(patch: str, read: Reader, redactor: Redactor) -> ValidatedPatch:
    """Raises PatchFormatError, also where the patch does not fit the project."""
    if refusals := await asyncio.to_thread(screen, patch):
        return ValidatedPatch("", [], refusals)
    changes = await read_changes(patch, read)
    findings = await asyncio.to_thread(check_changes, changes, redactor)
    return ValidatedPatch(render_patch(change.file for change in changes), changes, findings)


async def read_changes(patch: str, read: Reader) -> list[Change]:
    files = parse_patch(patch)
    originals: dict[str, str] = {}
    written: set[str | None] = set()
    for file in files:
        is_original = file.is_moved_or_copied or file.old_path not in written
        if file.old_path and is_original and _is_text(file):
            try:
                originals[file.old_path] = await read_text(read, file.old_path)
            except FileError as error:
                problem = f"it changes {file.old_path}, which is no regular file of the project"
                raise PatchFormatError(problem) from error
        written.add(file.new_path)
    return await asyncio.to_thread(changes_of, files, originals)


async def read_text(read: Reader, path: str) -> str:
    return (await read(path)).decode(errors="surrogateescape")


def _is_text(file: FilePatch) -> bool:
    return not file.binary and file.old_mode not in (SYMLINK_MODE, SUBMODULE_MODE)
