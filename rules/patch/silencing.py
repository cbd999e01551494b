"""Ways to quieten a compiler, type checker or linter without satisfying it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from rules.evidence import Cause, Failure, Finding
from rules.patch.change import Change
from rules.patch.paths import is_code_file, is_ignore_file
from rules.patch.patterns import any_of
from rules.patch.refusals import does_less

_LOOSE_TYPE = any_of(
    r"\b(?:Any|cast|[gs]etattr)\b",
    r"(?::|\bas) (?:any|never)\b|<any>|\bas unknown as\b",
    r"[\w)\]]!(?=[.\[,;)])",  # TypeScript's word that a value is not null
)
_UNKNOWN_NAME = r"(?i)undefined(?: name|:)|not defined|cannot find|has no attribute|does not exist"
_UNUSED = r"(?i)unused|never (?:used|read)|not used|redefin|duplicate|already"


def check_silencing(changes: Sequence[Change], failures: Sequence[Failure]) -> Iterator[Finding]:
    """`failures` is what the tool said before the patch."""
    cause = failures[0].cause
    complaints = [finding for failure in failures for finding in failure.findings]
    blamed = {PurePosixPath(finding.path) for finding in complaints if finding.path}
    untouched = blamed - {PurePosixPath(c.path) for c in changes if c.file.new_path}
    wants_removal = any(re.search(_UNUSED, finding.message) for finding in complaints)
    # A linter often asks for less code. One that cannot find a name does not.
    is_broken = any(re.search(_UNKNOWN_NAME, finding.message) for finding in complaints)
    for change in changes:
        if any(_hides(change, path) for path in untouched):
            yield change.warning("patch.hidden", "This keeps a faulty file from the tool's sight.")
        lost = len(change.new_definitions) < len(change.old_definitions)
        if lost and not wants_removal and cause is not Cause.FORMAT:
            yield change.warning("patch.code-deleted", "A function or class is gone.")
        elif is_broken and does_less([change]):
            yield change.warning("patch.code-deleted", "The faulty code is dropped, not mended.")
        if cause is Cause.TYPES:
            yield from _loosened_types(change)


def _hides(change: Change, blamed: PurePosixPath) -> bool:
    """By another name, a stub that is read in its place, or an ignore file."""
    old, new = change.file.old_path, change.file.new_path
    if new and old == str(blamed):
        return not is_code_file(new)
    if is_ignore_file(change.path):
        entries = (line.text.strip("/ ") for line in change.file.added)
        return any(p.match(e) for e in entries if e.strip(".") for p in (blamed, *blamed.parents))
    return change.is_new and new == f"{blamed}i"


def _loosened_types(change: Change) -> Iterator[Finding]:
    lines = change.gained(_LOOSE_TYPE, "bare")
    if lines or change.after.bare.count("->") < change.before.bare.count("->"):
        message = "Types are loosened or forced."
        yield change.warning("patch.suppression", message, min(lines, default=None))
