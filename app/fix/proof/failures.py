"""Decides whether a check fails for the incident's reason."""

import re
from collections.abc import Iterable, Sequence

from app.fix.proof.checks import CheckExecution
from rules.evidence import Cause, Failure, Finding
from rules.fingerprint import shape
from rules.results import Status

_CANNOT_START = (126, 127)
_LINES_COMPARED = 2000
_SANDBOX_ERROR = (
    r"(?m)Read-only file system|\b(?:EROFS|EAI_AGAIN|ENETUNREACH)\b|Network is unreachable"
    r"|Temporary failure in name resolution|Could not resolve host|: (?:command )?not found$"
    r"|No module named '?(?:pytest|mypy|ruff|black|flake8|tox|coverage)'?$|\] Error 12[67]$"
)
_TEST_IS_BROKEN = (
    r"\b(?:ImportError|ModuleNotFoundError|NameError|SyntaxError|IndentationError|ReferenceError"
    r"|Cannot find (?:module|package)|is not a (?:function|constructor)|fixture '\w+' not found"
    r"|module '[\w.]+' has no attribute|unexpected keyword argument|required positional argument)"
)
_EXCEPTION = r"\b(?!Assert)[A-Z]\w+(?:Error|Exception)\b"


def shows_failure(run: CheckExecution, failures: Sequence[Failure] = ()) -> bool:
    """Whether the run shows the incident's failure, and not an error of the sandbox's own.

    With no failures given, any failure of the project's own will do.
    """
    if run.exit == 0 or run.stopped:
        return False
    if not failures:
        return not _is_sandbox_error(run)
    if fingerprints(failures) & fingerprints(run.triage.failures):
        return True
    wanted = {shape(finding.message) for finding in findings_of(failures)}
    wanted |= {shape(failure.summary) for failure in failures}
    printed = [
        *(failure.summary for failure in run.triage.failures),
        *(finding.message for finding in findings_of(run.triage.failures)),
        *run.output.split("\n")[-_LINES_COMPARED:],
    ]
    return not wanted.isdisjoint(filter(None, map(shape, printed)))


def reproduction_flaw(run: CheckExecution, failures: Sequence[Failure] = ()) -> str | None:
    """Why a run of a new test does not reproduce the incident, or None where it does."""
    tests, main = run.tests, run.triage.failures[0]
    if run.stopped:
        return f"The new test was stopped at the sandbox's {run.stopped} limit."
    if run.exit == 0:
        return "The new test does not fail on the code as it is."
    if _is_sandbox_error(run):
        return f"The new test cannot run in the sandbox: {main.summary}"
    reported, seen = messages_of(failures), messages_of(run.triage.failures)
    if failures and (shows_failure(run, failures) or _same_error(reported, seen)):
        return None
    if tests.having(Status.UNLOADED) or main.cause in (Cause.COMPILE, Cause.DEPENDENCY):
        return f"The new test does not load: {main.summary}"
    if tests.from_runner and not tests.failing and main.cause is not Cause.TEST:
        return f"The command fails, but no test does: {main.summary}"
    expected, raised = set(re.findall(_EXCEPTION, reported)), set(re.findall(_EXCEPTION, seen))
    if re.search(_TEST_IS_BROKEN, seen) or (expected and raised and not expected & raised):
        return f"The new test fails for a reason of its own: {main.summary}"
    return None


def findings_of(failures: Iterable[Failure]) -> list[Finding]:
    return [finding for failure in failures for finding in failure.findings]


def fingerprints(failures: Iterable[Failure]) -> set[str]:
    return {finding.fingerprint for finding in findings_of(failures) if finding.fingerprint}


def messages_of(failures: Sequence[Failure]) -> str:
    summaries = [failure.summary for failure in failures]
    return "\n".join([*summaries, *(finding.message for finding in findings_of(failures))])


def error_text(run: CheckExecution) -> str:
    """The run's error messages, without the source that it quotes, which is indented."""
    lines = (shown.text for shown in run.triage.excerpt if not shown.text[:1].isspace())
    return "\n".join([messages_of(run.triage.failures), *lines])


def _same_error(reported: str, seen: str) -> bool:
    """Whether both name the same exception, as where the incident is itself an import error."""
    old, new = (
        set(map(shape, re.findall(rf"{_EXCEPTION}: .*", text))) for text in (reported, seen)
    )
    return bool(old & new)


def _is_sandbox_error(run: CheckExecution) -> bool:
    if run.tests.having(Status.FAILED):
        return False
    if run.exit in _CANNOT_START:
        return True
    return not run.is_static and bool(re.search(_SANDBOX_ERROR, run.output[-4000:]))
