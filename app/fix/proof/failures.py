"""Whether a failing run fails for the incident's reason."""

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


def shows_failure(observation: CheckExecution, failures: Sequence[Failure] = ()) -> bool:
    """Whether the run shows the incident's failure, and not an error of the sandbox's own.

    With no failures given, any failure of the project's own will do.
    """
    if observation.exit == 0 or observation.stopped:
        return False
    if not failures:
        return not _is_sandbox_error(observation)
    if fingerprints(failures) & fingerprints(observation.triage.failures):
        return True
    wanted = {shape(finding.message) for finding in findings_of(failures)}
    wanted |= {shape(failure.summary) for failure in failures}
    printed = [
        *(failure.summary for failure in observation.triage.failures),
        *(finding.message for finding in findings_of(observation.triage.failures)),
        *observation.output.split("\n")[-_LINES_COMPARED:],
    ]
    return not wanted.isdisjoint(filter(None, map(shape, printed)))


def reproduction_flaw(observation: CheckExecution, failures: Sequence[Failure] = ()) -> str | None:
    """Why a run of a new test does not reproduce the incident, or None where it does."""
    tests, main = observation.tests, observation.triage.failures[0]
    if observation.stopped:
        return f"The new test was stopped at the sandbox's {observation.stopped} limit."
    if observation.exit == 0:
        return "The new test does not fail on the code as it is."
    if _is_sandbox_error(observation):
        return f"The new test cannot run in the sandbox: {main.summary}"
    reported, seen = messages_of(failures), messages_of(observation.triage.failures)
    if failures and (shows_failure(observation, failures) or _same_error(reported, seen)):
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


def error_text(observation: CheckExecution) -> str:
    """The errors in the words of the run, without the source that it quotes, which is indented."""
    said = (shown.text for shown in observation.triage.excerpt if not shown.text[:1].isspace())
    return "\n".join([messages_of(observation.triage.failures), *said])


def _same_error(reported: str, seen: str) -> bool:
    """An incident can itself be a failure to import, which its test then shows word for word."""
    old, new = (
        set(map(shape, re.findall(rf"{_EXCEPTION}: .*", text))) for text in (reported, seen)
    )
    return bool(old & new)


def _is_sandbox_error(observation: CheckExecution) -> bool:
    if observation.tests.having(Status.FAILED):
        return False
    if observation.exit in _CANNOT_START:
        return True
    return not observation.is_static and bool(re.search(_SANDBOX_ERROR, observation.output[-4000:]))
