"""Validates a patch, then proves it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from app.domain.fixing import FixResult, Journal, Outcome, Reproduction, RunEnded, Step
from app.domain.recipe import Script
from app.fix.environment import Environment
from app.fix.environment.steps import without_root
from app.fix.proof.before_after import BeforeAndAfter
from app.fix.proof.checks import CheckExecution, CheckRunner, observe_in
from app.fix.proof.failing_tests import find_failing_tests
from app.fix.proof.failures import reproduction_flaw, shows_failure
from app.fix.proof.requirements import require_finished, review_finding, unproven
from app.fix.proof.validation import ValidatedPatch, read_changes, validate_patch
from rules.evidence import Failure, Finding
from rules.patch import PatchFormatError, is_test_file, render_patch
from rules.patch.change import Change
from rules.results import compare, own_name
from rules.secrets import Redactor
from sandbox.protocol import PatchError, Workspace


def reproduction_script(environment: Environment, reproduction: Reproduction) -> Script:
    """A reproduction's command runs from the repository's root, with the check's variables."""
    check = environment.recipe.check
    return Script(run=reproduction.command, environment=check.environment if check else {})


async def prove(
    environment: Environment,
    patch: str,
    *,
    failures: Sequence[Failure] = (),
    reproduction: Reproduction | None = None,
    baseline: CheckExecution | None = None,
    journal: Journal,
    redactor: Redactor,
) -> FixResult:
    """`patch` is against the checkout, and includes the reproduction's test.

    All of `failures` must be gone. With none, or the baseline's own, the patch may leave alone
    failing tests that have nothing to do with it.
    """
    await journal.progress(Step.VALIDATE, "Validating the patch")
    async with environment.copy() as unpatched:
        try:
            inspection = await validate_patch(patch, unpatched.read, redactor)
        except PatchFormatError as error:
            reason = redactor.redact(f"The patch cannot be used: {error}.")
            return FixResult(outcome=Outcome.UNPROVEN, reason=reason, patch=patch)
        if inspection.errors or not (environment.recipe.check or reproduction):
            return inspection.unproven(redactor)
        is_own = baseline is not None and failures is baseline.triage.failures
        runs = CheckRunner(environment, journal, redactor)
        proof = _Proof(environment, unpatched, inspection, runs, () if is_own else failures)
        marks: list[Finding] = []
        try:
            check = environment.recipe.check
            if check and not baseline:
                await runs.progress(f"Running {check.run} without the patch")
                baseline = await observe_in(environment, unpatched, check, redactor)
            marks = await proof.hold(baseline and runs.known(baseline), reproduction)
            outcome, reason = Outcome.FIXED, proof.account
        except RunEnded as ended:
            outcome, reason = ended.outcome, ended.reason
        except (PatchError, PatchFormatError) as error:
            outcome, reason = Outcome.UNPROVEN, f"The patch cannot be used: {error}"
    findings = dict.fromkeys([*inspection.findings, *marks])
    return FixResult(
        outcome=outcome,
        reason=redactor.redact(without_root(reason, unpatched.root)),
        needs_review=bool(findings),
        findings=[replace(each, message=redactor.redact(each.message)) for each in findings],
        patch=inspection.patch,
        proof=runs.entries,
        not_replayed=environment.recipe.not_replayed,
    )


class _Proof:
    """Chooses the command that shows the failure: the check itself, or a new test."""

    def __init__(
        self,
        environment: Environment,
        unpatched: Workspace,
        inspection: ValidatedPatch,
        runs: CheckRunner,
        incident: Sequence[Failure],
    ) -> None:
        self._environment = environment
        self._unpatched = unpatched
        self._inspection = inspection
        self._runs = runs
        self._incident = incident
        self.account = ""

    async def hold(
        self, baseline: CheckExecution | None, reproduction: Reproduction | None
    ) -> list[Finding]:
        if reproduction:
            script = reproduction_script(self._environment, reproduction)
            tests = await read_changes(reproduction.patch, self._unpatched.read)
            _require_unchanged(tests, self._inspection.changes)
            return [*await self._by_new_test(script, tests), *await self._beside(baseline, tests)]
        assert baseline is not None
        require_finished(baseline, "Without the patch", Outcome.NOT_REPRODUCIBLE)
        if shows_failure(baseline, self._incident):
            return await self._try(baseline, [], self._incident)
        changes = self._inspection.changes
        tests = [change for change in changes if is_test_file(change.path)]
        if baseline.is_green and 0 < len(tests) < len(changes) and not self._incident:
            return [
                *await self._by_new_test(baseline.script, tests),
                *await self._beside(baseline, tests),
            ]
        how = f"fails for another reason: {baseline.triage.failures[0].summary}"
        how = "passes." if baseline.exit == 0 else how
        reason = f"Without the patch, `{baseline.script.run}` {how}"
        raise RunEnded(Outcome.NOT_REPRODUCIBLE, reason)

    async def _by_new_test(self, script: Script, tests: Sequence[Change]) -> list[Finding]:
        patch = render_patch(change.file for change in tests)
        before = await self._runs.once(script, patch, "with the new test alone", patched=False)
        require_finished(before, "Without the fix", Outcome.NOT_REPRODUCIBLE)
        if flaw := reproduction_flaw(before, self._incident):
            raise RunEnded(Outcome.NOT_REPRODUCIBLE, flaw)
        marks = await self._try(before, tests, ())
        after = await self._after(script)
        names = {test.name for change in tests for test in change.added_tests}
        if failing := [name for name in after.tests.failing if own_name(name) in names]:
            raise unproven(f"The new test still fails with the patch: {failing[0]}.")
        if not after.tests.from_runner:
            marks.append(
                review_finding("no-runner", "No known test runner reported on the new test.")
            )
        return marks

    async def _beside(
        self, baseline: CheckExecution | None, tests: Sequence[Change]
    ) -> list[Finding]:
        """The check did not show the failure, but the patch must not make it any worse."""
        if baseline is None and not (self._incident or self._environment.recipe.not_replayed):
            return []
        if baseline is None or baseline.stopped:
            message = (
                "The command that failed could not be run, so only the new test vouches for this."
            )
            return [review_finding("not-replayed", message)]
        after = await self._after(baseline.script)
        if self._incident and shows_failure(after, self._incident):
            raise unproven(f"With the patch, `{baseline.script.run}` still shows the failure.")
        added = [change.file for change in tests if not change.removed]
        marks = await BeforeAndAfter(self._runs, self._inspection, baseline, added).hold(after)
        if self._incident and not shows_failure(baseline, self._incident):
            message = f"`{baseline.script.run}` does not show the failure in the sandbox."
            marks.append(review_finding("not-replayed", message))
        return marks

    async def _try(
        self, before: CheckExecution, tests: Sequence[Change], incident: Sequence[Failure]
    ) -> list[Finding]:
        failing_tests = await find_failing_tests(self._unpatched, before, tests)
        files = [change.file for change in tests]
        after = await self._after(before.script)
        self.account = _account(before, after)
        trial = BeforeAndAfter(self._runs, self._inspection, before, files, incident, failing_tests)
        return await trial.hold(after)

    async def _after(self, script: Script) -> CheckExecution:
        return await self._runs.once(script, self._inspection.patch, "with the patch", patched=True)


def _require_unchanged(tests: Sequence[Change], changes: Sequence[Change]) -> None:
    patched = {change.path: change for change in changes}
    for test in tests:
        final = patched.get(test.path)
        written = Counter(line.text for line in test.file.added)
        kept = final and written <= Counter(line.text for line in final.file.added)
        bodies = {each.code for each in final.new_definitions.values()} if final else set()
        if not kept or any(each.code not in bodies for each in test.added_tests):
            raise unproven(f"The patch changes the new test in {test.path}, which must stay as is.")


def _account(before: CheckExecution, after: CheckExecution) -> str:
    command, passes = before.script.run, after.tests.passes
    if not passes:
        ending = "passes" if after.is_green else "no longer shows that failure"
        return f"`{command}` fails without the patch, and {ending} with it."
    mended = len(compare(before.tests, after.tests).mended)
    share = f", {mended} of which did not before" if 0 < mended <= passes else ""
    tests = "1 test passes" if passes == 1 else f"{passes} tests pass"
    rest = "" if after.is_green else " What still fails is unrelated, and failed before."
    return f"`{command}` fails without the patch. With it {tests}{share}.{rest}"
