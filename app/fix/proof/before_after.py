"""Compares a check's runs without and with a patch, and tests that the pass was earned."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.domain.fix import RunEnded
from app.fix.proof import harness
from app.fix.proof.checks import CheckExecution, CheckRunner
from app.fix.proof.failing_tests import FailingTests
from app.fix.proof.failures import error_text
from app.fix.proof.flakiness import RepeatCounts, Repeats, may_matter
from app.fix.proof.prover import ValidatedPatch
from app.fix.proof.requirements import (
    listed,
    require_failure_gone,
    require_no_regression,
    review_finding,
    unproven,
)
from rules.evidence import Cause, Failure, Finding
from rules.patch import FilePatch, is_test_file, render_patch
from rules.patch.false_assertions import FalseAssertions, add_false_assertions
from rules.patch.silencing import check_silenced_errors, check_silenced_tools
from rules.patch.special_cases import check_data, check_special_cases
from rules.patch.weakened_tests import check_rebinding
from rules.results import Status, own_name
from sandbox.protocol import PatchError


@dataclass(frozen=True)
class BeforeAndAfter:
    """Each step raises RunEnded where the proof does not hold, and returns what needs review."""

    runner: CheckRunner
    patch: ValidatedPatch
    before: CheckExecution
    new_tests: Sequence[FilePatch]
    """Tests that are taken as given, and run beside the original ones."""
    reported: Sequence[Failure] = ()
    failing: FailingTests | None = None
    """None where the command has no failure to fix, and must only get no worse."""

    async def verify(self, after: CheckExecution) -> list[Finding]:
        found = self._compare(after) + await self._with_original_tests(after)
        failing, changes = self.failing, self.patch.changes
        if failing is None:
            return found
        # A program that is itself the check may well name the values that it expects.
        code = [change for change in changes if change.path not in failing.code]
        found += [*check_special_cases(code, failing.data), *check_data(code, failing.data)]
        if self.before.is_static:
            silencing = [*check_silenced_tools(changes, self.before.triage.failures)]
            harness.require_not_weakened(silencing, self.before, after)
            return found + silencing
        edited_tests = (change.after for change in changes if is_test_file(change.path))
        tests = "".join(file.code for file in (*failing.files, *edited_tests))
        found += check_silenced_errors(code, error_text(self.before), tests)
        is_inert = not any(may_matter(each, failing.data + self.before.output) for each in changes)
        counts = RepeatCounts(self.before.seconds + after.seconds, failing.by_chance or is_inert)
        if found or self.patch.findings or counts.can_spare(after.seconds):
            counts.spent += await self._require_able_to_fail(failing)
        patches = render_patch(self.new_tests), self.patch.text
        await Repeats(self.runner, self.before, after, *patches, self._compare).run(counts)
        return found + counts.findings()

    def _compare(self, after: CheckExecution) -> list[Finding]:
        found = require_no_regression(self.before, after)
        if self.failing is not None:
            related = self.failing.calling(self.patch.changes)
            require_failure_gone(self.before, after, self.reported, related)
        return found

    async def _with_original_tests(self, after: CheckExecution) -> list[Finding]:
        """Finds out whether the pass is owed to the code, or to the patch's other changes."""
        code, edits = harness.split(self.patch)
        found = harness.check_programs(self.patch.changes, self.before.check)
        # Tests that could not be loaded may well need their imports fixed.
        if self.failing is not None and self.before.tests.having(Status.FAILED):
            others = [each for each in self.patch.changes if each.file not in self.new_tests]
            found += check_rebinding(others, "".join(self.failing.code.values()))
        findings = [*self.patch.findings, *found]
        paths = {file.path for file in edits}
        in_code = [finding for finding in findings if finding.path not in paths]
        harness.require_not_weakened(in_code, self.before, after)
        # To a linter, tests are code like any other.
        is_lint = self.before.triage.failures[0].cause in (Cause.LINT, Cause.FORMAT, Cause.TYPES)
        if set(edits) <= set(self.new_tests) or (is_lint and all(map(is_test_file, paths))):
            return found
        if harness.only_fixes_imports(self.patch, self.before):
            return found
        failure = await self._failure_with(code) if code else "The code itself is not changed."
        if failure:
            harness.require_not_weakened(findings, self.before, after)
            message = f"The check passes only with the changes to tests or settings. {failure}"
            found.append(review_finding("rests-on-tests", message))
        return found

    async def _failure_with(self, code: Sequence[FilePatch]) -> str | None:
        """Why the patch's code alone does not pass, or None where it does."""
        check, what = self.before.check, "with the patched code and the original tests"
        await self.runner.progress(f"Running {check.name} {what}")
        try:
            run = await self.runner.run(check, render_patch([*code, *self.new_tests]))
            self.runner.add_entry(run, patched=True, note="with the original tests")
            self._compare(run)
        except (RunEnded, PatchError) as error:
            return f"With the original ones: {error}"
        return None

    async def _require_able_to_fail(self, failing: FailingTests) -> float:
        """Plants a false assertion in the fixed tests and runs them. Returns the seconds taken."""
        # A file that neither the command nor its output names may not have run at all.
        shown = self.before.check.name + self.before.output
        unnamed = {file.path for file in failing.files if file.path not in shown}
        planted = add_false_assertions(
            failing.code.keys() - unnamed, failing.files, self.patch.changes
        )
        if not planted.tests:
            return 0
        run = await self.runner.run(self.before.check, self.patch.text, planted.files)
        passed = {own_name(name) for name in run.tests.having(Status.PASSED)}
        passed -= {own_name(name) for name in run.tests.failing}
        cannot_fail = sorted(planted.tests if run.is_green else planted.tests & passed)
        if cannot_fail and not await self._runs_built_copies(planted, run):
            self.runner.add_entry(run, patched=True, note="with a false assertion planted")
            reason = "With the patch, these pass even with a false assertion in them"
            raise unproven(f"{reason}: {listed(cannot_fail)}. {harness.ADVICE}")
        return run.seconds

    async def _runs_built_copies(self, planted: FalseAssertions, execution: CheckExecution) -> bool:
        """Whether the tests run from a build's output, which a planted assertion never reaches."""
        passed = set(execution.tests.having(Status.PASSED))
        if not (self.before.check.environment.builds and passed):
            return False
        emptied = dict.fromkeys(planted.files, "")
        run = await self.runner.run(self.before.check, self.patch.text, emptied)
        return passed == set(run.tests.having(Status.PASSED))
