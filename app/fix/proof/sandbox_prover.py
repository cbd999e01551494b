"""Proves a patch in the sandbox, by the command that failed or by a new test."""

from collections import Counter
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass

from app.domain.fix import Outcome, Reproduction, RunEnded
from app.fix.context import Baseline, FixContext
from app.fix.environment.steps import without_root
from app.fix.proof.before_after import BeforeAndAfter
from app.fix.proof.checks import Check, CheckExecution, CheckRunner, CommandCheck, project_check
from app.fix.proof.failing_tests import find_failing_tests
from app.fix.proof.failures import reproduction_flaw, shows_failure
from app.fix.proof.prover import ProofResult, ValidatedPatch, read_changes
from app.fix.proof.requirements import require_finished, review_finding, unproven
from rules.evidence import Failure, Finding
from rules.patch import PatchFormatError, is_test_file, render_patch
from rules.patch.change import Change
from rules.results import compare, own_name
from sandbox.protocol import PatchError, Workspace


@dataclass(frozen=True)
class SandboxProver:
    context: FixContext
    baseline: Baseline
    unpatched: Workspace

    async def prove(self, patch: ValidatedPatch) -> ProofResult:
        proof = Proof(self.context, self.baseline, self.unpatched, patch)
        return await proof.verdict(self._run(proof, patch.changes))

    async def _run(self, proof: "Proof", changes: Sequence[Change]) -> list[Finding]:
        before = self.baseline.execution
        check = project_check(self.baseline.environment, self.context.redactor)
        if check and not before:
            await proof.runner.progress(f"Running {check.name} without the patch")
            before = await check.run_in(self.unpatched)
        if before:
            proof.runner.start_from(before)
        if reproduction := self.context.result.reproduction:
            return await proof.by_reproduction(reproduction, before)
        assert before is not None
        tests = [change for change in changes if is_test_file(change.path)]
        if before.is_green and 0 < len(tests) < len(changes) and not self.baseline.reported:
            return await proof.by_new_tests(before.check, tests, before)
        return await proof.by_failing_check(before)


class Proof:
    """The ways to prove one patch in the sandbox.

    Each raises RunEnded where the proof does not hold, and returns the findings to review.
    """

    def __init__(
        self, context: FixContext, baseline: Baseline, unpatched: Workspace, patch: ValidatedPatch
    ) -> None:
        self.runner = CheckRunner(context.journal, context.redactor)
        self._redactor = context.redactor
        self._environment = baseline.environment
        self._reported = baseline.reported
        self._unpatched = unpatched
        self._patch = patch
        self._summary = ""

    async def verdict(self, attempt: Awaitable[list[Finding]]) -> ProofResult:
        findings: list[Finding] = []
        try:
            findings = await attempt
            outcome, reason = Outcome.FIXED, self._summary
        except RunEnded as ended:
            outcome, reason = ended.outcome, ended.reason
        except (PatchError, PatchFormatError) as error:
            outcome, reason = Outcome.UNPROVEN, f"The patch cannot be used: {error}"
        reason = without_root(reason, self._unpatched.root)
        return ProofResult(outcome, reason, findings, self.runner.entries)

    async def by_failing_check(self, before: CheckExecution) -> list[Finding]:
        require_finished(before, "Without the patch", Outcome.NOT_REPRODUCIBLE)
        if shows_failure(before, self._reported):
            return await self._require_fixed(before, [], self._reported)
        how = f"fails for another reason: {before.triage.failures[0].summary}"
        how = "passes." if before.exit == 0 else how
        raise RunEnded(Outcome.NOT_REPRODUCIBLE, f"Without the patch, `{before.check.name}` {how}")

    async def by_reproduction(
        self, reproduction: Reproduction, baseline: CheckExecution | None
    ) -> list[Finding]:
        tests = await read_changes(reproduction.patch, self._unpatched.read)
        _require_unchanged(tests, self._patch.changes)
        script = self._environment.script(reproduction.command)
        check = CommandCheck(self._environment, self._redactor, script)
        return await self.by_new_tests(check, tests, baseline)

    async def by_new_tests(
        self, check: Check, tests: Sequence[Change], baseline: CheckExecution | None
    ) -> list[Finding]:
        alone = render_patch(change.file for change in tests)
        before = await self.runner.run_once(check, alone, "with the new test alone", patched=False)
        require_finished(before, "Without the fix", Outcome.NOT_REPRODUCIBLE)
        if flaw := reproduction_flaw(before, self._reported):
            raise RunEnded(Outcome.NOT_REPRODUCIBLE, flaw)
        findings = await self._require_fixed(before, tests, ())
        after = await self._run_patched(check)
        names = {test.name for change in tests for test in change.added_tests}
        if failing := [name for name in after.tests.failing if own_name(name) in names]:
            raise unproven(f"The new test still fails with the patch: {failing[0]}.")
        if not after.tests.from_runner:
            message = "No known test runner reported on the new test."
            findings.append(review_finding("no-runner", message))
        return findings + await self._require_no_worse(baseline, tests)

    async def _require_fixed(
        self, before: CheckExecution, tests: Sequence[Change], reported: Sequence[Failure]
    ) -> list[Finding]:
        failing = await find_failing_tests(self._unpatched, before, tests)
        after = await self._run_patched(before.check)
        self._summary = _summary(before, after)
        files = [change.file for change in tests]
        comparison = BeforeAndAfter(self.runner, self._patch, before, files, reported, failing)
        return await comparison.verify(after)

    async def _require_no_worse(
        self, baseline: CheckExecution | None, tests: Sequence[Change]
    ) -> list[Finding]:
        """Checks that a patch which a new test proves does not break the project's own check."""
        if baseline is None and not (self._reported or self._environment.recipe.not_replayed):
            return []
        if baseline is None or baseline.stopped:
            message = "The command that failed could not be run, so only the new test proves this."
            return [review_finding("not-replayed", message)]
        after = await self._run_patched(baseline.check)
        if self._reported and shows_failure(after, self._reported):
            raise unproven(f"With the patch, `{baseline.check.name}` still shows the failure.")
        added = [change.file for change in tests if not change.removed]
        findings = await BeforeAndAfter(self.runner, self._patch, baseline, added).verify(after)
        if self._reported and not shows_failure(baseline, self._reported):
            message = f"`{baseline.check.name}` does not show the failure in the sandbox."
            findings.append(review_finding("not-replayed", message))
        return findings

    async def _run_patched(self, check: Check) -> CheckExecution:
        return await self.runner.run_once(check, self._patch.text, "with the patch", patched=True)


def _require_unchanged(tests: Sequence[Change], changes: Sequence[Change]) -> None:
    patched = {change.path: change for change in changes}
    for test in tests:
        final = patched.get(test.path)
        written = Counter(line.text for line in test.file.added)
        kept = final and written <= Counter(line.text for line in final.file.added)
        bodies = {each.code for each in final.after.definitions.values()} if final else set()
        if not kept or any(each.code not in bodies for each in test.added_tests):
            raise unproven(f"The patch changes the new test in {test.path}, which must stay as is.")


def _summary(before: CheckExecution, after: CheckExecution) -> str:
    name, passes = before.check.name, after.tests.passes
    if not passes:
        ending = "passes" if after.is_green else "no longer shows that failure"
        return f"`{name}` fails without the patch, and {ending} with it."
    fixed = len(compare(before.tests, after.tests).fixed)
    share = f", {fixed} of which did not before" if 0 < fixed <= passes else ""
    tests = "1 test passes" if passes == 1 else f"{passes} tests pass"
    rest = "" if after.is_green else " What still fails is unrelated, and failed before."
    return f"`{name}` fails without the patch. With it {tests}{share}.{rest}"
