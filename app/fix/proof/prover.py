"""Validates a patch, and says what every prover of a validated patch takes and gives."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from app.domain.fix import Outcome, ProofEntry
from rules.evidence import Finding, Severity
from rules.patch import FilePatch, PatchFormatError, parse_patch, render_patch
from rules.patch.change import Change, changes_of
from rules.patch.model import SUBMODULE_MODE, SYMLINK_MODE
from rules.patch.validator import check_changes, precheck
from rules.secrets import Redactor
from sandbox.protocol import FileError

Reader = Callable[[str], Awaitable[bytes]]
"""Gives a regular file of the unpatched project. Raises FileError."""


@dataclass(frozen=True)
class ValidatedPatch:
    text: str
    """The patch as it was parsed. This, and never the text that came in, is what gets applied."""
    changes: Sequence[Change] = ()
    findings: Sequence[Finding] = ()

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity is Severity.ERROR]


async def validate_patch(patch: str, read: Reader, redactor: Redactor) -> ValidatedPatch:
    """Runs the validator. Raises PatchFormatError, also for a patch that does not fit."""
    if refusals := await asyncio.to_thread(precheck, patch):
        return ValidatedPatch("", findings=refusals)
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
                original = await read(file.old_path)
            except FileError as error:
                problem = f"it changes {file.old_path}, which is no regular file of the project"
                raise PatchFormatError(problem) from error
            originals[file.old_path] = original.decode(errors="surrogateescape")
        written.add(file.new_path)
    return await asyncio.to_thread(changes_of, files, originals)


def _is_text(file: FilePatch) -> bool:
    return not file.binary and file.old_mode not in (SYMLINK_MODE, SUBMODULE_MODE)


@dataclass(frozen=True)
class ProofResult:
    outcome: Outcome
    reason: str
    findings: Sequence[Finding] = ()
    """What a person should review, besides the validator's findings."""
    entries: Sequence[ProofEntry] = ()
    """The runs that it rests on, already redacted."""


class Prover(Protocol):
    """Finds out whether a patch fixes the failure. Where the check runs is the prover's affair."""

    async def prove(self, patch: ValidatedPatch) -> ProofResult:
        """Judges a patch that the validator has not blocked.

        The outcome is `fixed` only if the failure shows without the patch and is gone with it,
        nothing newly fails, and no test goes missing.
        """
