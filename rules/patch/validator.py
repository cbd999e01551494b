"""Decides, with no model, whether a patch is blocked or needs a closer look."""

from collections.abc import Iterator, Mapping, Sequence

from rules.evidence import Finding, Severity
from rules.patch.change import Change, changes_of
from rules.patch.parsing import parse_patch
from rules.patch.project_files import check_commands, check_project_file
from rules.patch.safety import (
    MAX_PATCH_CHARS,
    check_credentials,
    check_link,
    check_paths,
    check_size,
    too_big,
)
from rules.patch.signs import check_signs
from rules.patch.special_cases import check_stubs
from rules.patch.weakened_tests import check_tests
from rules.secrets import Redactor


def validate(
    patch: str, originals: Mapping[str, str] | None = None, redactor: Redactor | None = None
) -> list[Finding]:
    """Errors, which block the patch, then warnings, which mark it for review.

    `originals` is the text of the files that it changes, by path; without it, only what the
    hunks show is seen. Raises PatchFormatError.
    """
    if refusals := screen(patch):
        return refusals
    return check_changes(changes_of(parse_patch(patch), originals or {}), redactor or Redactor())


def check_changes(changes: Sequence[Change], redactor: Redactor) -> list[Finding]:
    findings = dict.fromkeys(_check(changes, redactor))
    return sorted(findings, key=lambda finding: finding.severity is not Severity.ERROR)


def screen(patch: str) -> list[Finding]:
    """What blocks a patch before any file that it names may be read. Raises PatchFormatError."""
    if len(patch) > MAX_PATCH_CHARS:
        return [too_big(f"over {MAX_PATCH_CHARS:,} characters")]
    files = parse_patch(patch)
    return [*check_size(files)] or [*check_paths(files)]


def _check(changes: Sequence[Change], redactor: Redactor) -> Iterator[Finding]:
    yield from check_tests(changes)
    yield from check_commands(changes)
    for change in changes:
        yield from check_credentials(change, redactor)
        yield from check_link(change)
        yield from check_signs(change)
        yield from check_project_file(change)
        yield from check_stubs(change)
