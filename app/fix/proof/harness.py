"""Separates a patch's changes to the code from those to the test harness that checks it."""

import posixpath
import re
import sys
from collections.abc import Sequence
from dataclasses import replace

from app.fix.proof.checks import Check, CheckExecution
from app.fix.proof.prover import ValidatedPatch
from app.fix.proof.requirements import unproven
from rules.evidence import Finding
from rules.patch import FilePatch, is_test_file
from rules.patch.change import Change
from rules.patch.model import Hunk
from rules.patch.paths import is_script_file, is_settings_file, is_test_code
from rules.patch.patterns import any_of, count
from rules.results import Status

ADVICE = "Fix the code, and leave the check as strict as it was."

_WEAKENING = frozenset(
    f"patch.{rule}"
    for rule in ("test-weakened", "test-replaced", "reaches-runner", "rebinding", "sees-caller")
)
_NOT_FOUND = r"No module named|cannot import name|Cannot find module|ERR_MODULE_NOT_FOUND"
_ORIGIN = any_of(
    r"from ([\w.]+) import .*",
    r"import ([\w.]+)(?: as \w+)?",
    r".*['\"](\.[\w./-]+)['\"]\)?;?",  # JavaScript, from a relative path
)
_INTERPRETER = r"\b(?:(?:ba)?sh|source|python[\d.]*|node) +(?:-\w+ +)*"
_STARTED = rf"(?:{_INTERPRETER}|(?=\./))([\w./-]+)"
_WAY_TO_FAIL = (
    r"\b(?:assert\w*|raise|throw|set -\w*e|exit(?:Code)?(?![ (=]+0)|SystemExit|return 1)\b"
)
_IGNORES_FAILURE = r"\|\|\s*(?:true|:)|\bset \+e|\bexit 0"


def split(patch: ValidatedPatch) -> tuple[list[FilePatch], list[FilePatch]]:
    """The code, and the harness: tests, scripts and tools' settings.

    A manifest whose dependencies change counts as code, since the code needs them. A Rust file
    that holds its own tests can be in both.
    """
    manifests = {f.path for f in patch.findings if f.rule == "patch.dependencies"}
    code: list[FilePatch] = []
    harness: list[FilePatch] = []
    for change in patch.changes:
        file = change.file
        if any(map(_is_harness, file.paths)) and file.path not in manifests:
            harness.append(file)
            continue
        tests = change.before.inline_tests
        outside = tuple(filter(None, (_outside(tests, hunk) for hunk in file.hunks)))
        if outside != file.hunks:
            harness.append(file)
        if outside or not file.hunks:
            code.append(replace(file, hunks=outside))
    return code, harness


def _is_harness(path: str) -> bool:
    return is_test_file(path) or is_script_file(path) or is_settings_file(path)


def _outside(numbers: range, hunk: Hunk) -> Hunk | None:
    """The hunk without its edits to these lines, or None where no others are left."""
    lines, number = [], hunk.old_start
    for line in hunk.lines:
        if line[0] != "+":
            lines.append(" " + line[1:] if number in numbers else line)
            number += 1
        elif number not in numbers[1:]:
            lines.append(line)
    return replace(hunk, lines=tuple(lines)) if any(line[0] != " " for line in lines) else None


def require_not_weakened(
    findings: Sequence[Finding], before: CheckExecution, after: CheckExecution
) -> None:
    """Raises RunEnded where the pass depends on these findings, and one makes it worthless.

    Changing what a test expects is often right, and is left to the reviewer. Changing whether it
    can fail is not. Nor is changing the command, unless it ran no tests before and does now.
    """
    counts_tests = after.tests.passes > 0
    command_was_broken = counts_tests and not before.tests.having(Status.FAILED)
    for finding in findings:
        if (
            (finding.rule in _WEAKENING and (counts_tests or not before.is_static))
            or finding.rule == "patch.hidden"
            or (finding.rule == "patch.command" and not command_was_broken)
            or (finding.rule == "patch.exit" and not counts_tests and not before.is_static)
        ):
            why = f"{finding.path}: {finding.message}"
            raise unproven(f"The check passes, but that proves nothing. {why} {ADVICE}")


def only_fixes_imports(patch: ValidatedPatch, before: CheckExecution) -> bool:
    """Whether the patch only points tests that could not load at code that was there already."""
    changes = patch.changes
    if patch.findings or not all(is_test_code(change.path) for change in changes):
        return False
    lines = [line.text for change in changes for line in change.file.added]
    origins = [re.fullmatch(_ORIGIN, line) for line in lines]
    modules = ["".join(origin.groups("")) if origin else "" for origin in origins]
    return bool(modules and re.search(_NOT_FOUND, before.output)) and all(map(_is_product, modules))


def _is_product(module: str) -> bool:
    is_pythons = module.partition(".")[0] in sys.stdlib_module_names
    is_helper = re.search(r"(?i)test|mock|fake|stub|helper", module)
    return bool(module) and not is_pythons and not is_helper


def programs(check: Check) -> list[str]:
    """The project's files that a command seems to start."""
    words = re.findall(_STARTED, check.name)
    return [posixpath.normpath(posixpath.join(check.directory, word)) for word in words]


def check_programs(changes: Sequence[Change], check: Check) -> list[Finding]:
    """Flags edits to files that the command runs, which may be the code or the check itself."""
    started = programs(check)
    return [
        change.warning("patch.command", "The command runs this file, which now checks less.")
        if _checks_less(change)
        else change.warning("proof.program", "The command runs this file: it may be the check.")
        for change in changes
        if change.path in started and not _is_harness(change.path)
    ]


def _checks_less(change: Change) -> bool:
    """Whether a program has fewer ways to fail than it had, or a new way to ignore them."""
    fewer = count(_WAY_TO_FAIL, change.after.bare) < count(_WAY_TO_FAIL, change.before.bare)
    return fewer or bool(change.gained(_IGNORES_FAILURE, "bare"))
