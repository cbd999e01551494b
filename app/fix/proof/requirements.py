"""What two runs of one check, before and after a patch, must show to prove it."""

import re
from collections.abc import Sequence

from app.domain.fix import Outcome, RunEnded
from app.fix.proof.checks import CheckExecution
from app.fix.proof.failures import findings_of, fingerprints, messages_of
from rules.evidence import Cause, Failure, Finding, Severity
from rules.results import Comparison, Status, compare, family, own_name
from rules.syntax.shell import TooComplexError, parse_shell
from sandbox.protocol import Stop

_MOST_NAMED = 10
_RUNS_TESTS = re.compile(
    r"(?:^|-m |\b(?:npx|run|exec) |/bin/|/\.bin/)"  # where a program is named
    r"(?:pytest|unittest|jest|vitest|mocha|go test|cargo test|node --test)(?: |$)"
)
_ONLY_LISTS_OR_BUILDS = re.compile(r" --(?:no-run|co\b|collect-?only|list)|\bgo test\b.* -c\b")


def unproven(reason: str) -> RunEnded:
    return RunEnded(Outcome.UNPROVEN, reason)


def review_finding(rule: str, message: str) -> Finding:
    return Finding(f"proof.{rule}", Severity.WARNING, message)


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(name[:200] for name in names[:_MOST_NAMED]) + more


def require_finished(run: CheckExecution, when: str, otherwise: Outcome) -> None:
    if run.stopped:
        reason = f"{when}, `{run.check.name}` was stopped at the sandbox's {run.stopped} limit."
        raise RunEnded(Outcome.TIMED_OUT if run.stopped is Stop.TIME else otherwise, reason)


def require_no_regression(before: CheckExecution, after: CheckExecution) -> list[Finding]:
    """Raises RunEnded where a test newly fails or goes missing. Returns what needs review."""
    require_finished(after, "With the patch", Outcome.UNPROVEN)
    tests = compare(before.tests, after.tests)
    if tests.broken:
        raise unproven(f"These fail with the patch, and did not before: {listed(tests.broken)}.")
    if after.exit and not after.tests.failing and (before.is_green or before.tests.failing):
        raise _still_fails(after)
    if tests.missing:
        raise unproven(f"These tests no longer run with the patch: {listed(tests.missing)}.")
    if before.tests.on_request and not after.tests.on_request:
        raise unproven("With the patch, the test runner ends before it has written its report.")
    if after.exit and _tool_findings(after) - _tool_findings(before):
        raise _still_fails(after)
    findings = []
    if changed := sorted(set(tests.replaced).intersection(before.tests.failing)):
        findings.append(
            review_finding("cases-replaced", f"Other cases replaced {listed(changed)}.")
        )
    if not after.is_green:
        left = listed(tests.still_failing) or after.triage.failures[0].summary
        findings.append(
            review_finding("still-failing", f"Failing before the patch, and still: {left}.")
        )
    return findings


def require_failure_gone(
    before: CheckExecution,
    after: CheckExecution,
    reported: Sequence[Failure],
    related: Sequence[str],
) -> None:
    """Raises RunEnded unless the failure is gone.

    Where none was `reported`, the failure is whatever the patch is about: the tests that it
    fixes, and those in `related`, which run the code that it changes.
    """
    tests = compare(before.tests, after.tests)
    if reported:
        messages = messages_of(reported)
        left = [name for name in tests.still_failing if _is_named(name, messages)]
    else:
        left = _related_failures(before, after, tests, related)
    if failing := left if tests.fixed else tests.still_failing:
        raise unproven(f"These still fail with the patch: {listed(failing)}.")
    if not after.is_green:
        shown = fingerprints(reported) & fingerprints(before.triage.failures)
        persists = shown & fingerprints(after.triage.failures)
        # With no tests to go by, only other findings that were there before explain a red run.
        if persists or not (tests.fixed or (shown and _tool_findings(after))):
            raise _still_fails(after)
    expects_tests = before.tests.from_runner or after.tests.from_runner
    if not after.tests.passes and (expects_tests or _runs_tests(after.check.name)):
        raise unproven(f"With the patch, `{after.check.name}` runs no test.")


def _runs_tests(script: str) -> bool:
    try:
        commands = [" ".join(command.written) for command in parse_shell(script)]
    except TooComplexError:
        return True
    return any(_RUNS_TESTS.search(c) and not _ONLY_LISTS_OR_BUILDS.search(c) for c in commands)


def _still_fails(after: CheckExecution) -> RunEnded:
    summary = after.triage.failures[0].summary
    return unproven(f"With the patch, `{after.check.name}` exits with {after.exit}: {summary}")


def _tool_findings(run: CheckExecution) -> set[str]:
    """The fingerprints of what tools have found, besides a runner that names its tests."""
    others = (Cause.TEST, Cause.UNKNOWN) if run.tests.failing else (Cause.UNKNOWN,)
    return fingerprints(failure for failure in run.triage.failures if failure.cause not in others)


def _related_failures(
    before: CheckExecution, after: CheckExecution, tests: Comparison, related: Sequence[str]
) -> list[str]:
    """The failures that remain and cannot be told apart from those that the patch is about."""
    families = {family(name) for name in tests.fixed}
    unchanged = fingerprints(before.triage.failures)
    changed = (f for f in findings_of(after.triage.failures) if f.fingerprint not in unchanged)
    words = "\n".join(finding.message for finding in changed)
    return [
        name
        for name in tests.still_failing
        if family(name) in families
        or own_name(name) in related
        or (after.tests.named[name] is Status.FAILED and _is_named(name, words))
    ]


def _is_named(test: str, text: str) -> bool:
    # pytest's report has dots in a module's name where its output has slashes.
    name = re.escape(own_name(test)).replace(r"\.", "[./]")
    return bool(re.search(rf"(?<!\w){name}(?!\w)", text))
