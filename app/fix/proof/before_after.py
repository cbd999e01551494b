"""Holds one patch to one command."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.domain.fixing import RunEnded
from app.fix.proof import harness
from app.fix.proof.checks import CheckExecution, CheckRunner
from app.fix.proof.failing_tests import FailingTests
from app.fix.proof.failures import error_text
from app.fix.proof.flakiness import RepeatCounts, Repeats, may_matter
from app.fix.proof.requirements import (
    listed,
    require_failure_gone,
    require_no_regression,
    review_finding,
    unproven,
)
from app.fix.proof.validation import ValidatedPatch
from rules.evidence import Cause, Failure, Finding
from rules.patch import FilePatch, is_test_file, render_patch
from rules.patch.change import Change
from rules.patch.rebinding import check_rebinding
from rules.patch.refusals import check_refusals
from rules.patch.silencing import check_silencing
from rules.patch.special_cases import check_data, check_special_cases
from rules.patch.tripwires import Tripwires, plant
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
    incident: Sequence[Failure] = ()
    failing_tests: FailingTests | None = None
    """None where the command has no failure to cure, and must only get no worse."""

    async def verify(self, after: CheckExecution) -> list[Finding]:
        review = self._judge(after)
        review += await self._with_original_tests(after)
        if self.failing_tests is None:
            return review
        if self.before.is_static:
            dodges = [*check_silencing(self.patch.changes, self.before.triage.failures)]
            harness.require_not_weakened(dodges, self.before, after)
            return review + self._tailoring(self.failing_tests) + dodges
        review += self._tailoring(self.failing_tests) + self._silenced_errors(self.failing_tests)
        failure = self.failing_tests.data + self.before.output
        is_idle = not any(may_matter(change, failure) for change in self.patch.changes)
        counts = RepeatCounts(
            self.before.seconds + after.seconds, self.failing_tests.by_chance or is_idle
        )
        if review or self.patch.findings or counts.can_spare(after.seconds):
            counts.spent += await self._require_able_to_fail(self.failing_tests)
        patches = render_patch(self.new_tests), self.patch.text
        await Repeats(self.runner, self.before, after, *patches, self._judge).fill(counts)
        return review + counts.verdict()

    def _answering(self, failing_tests: FailingTests) -> list[Change]:
        """The changes, less those to a program that is itself the check."""
        return [change for change in self.patch.changes if change.path not in failing_tests.code]

    def _tailoring(self, failing_tests: FailingTests) -> list[Finding]:
        changes = self._answering(failing_tests)
        return [
            *check_special_cases(changes, failing_tests.data),
            *check_data(changes, failing_tests.data),
        ]

    def _silenced_errors(self, failing_tests: FailingTests) -> list[Finding]:
        edited = (change.after for change in self.patch.changes if is_test_file(change.path))
        tests = "".join(file.code for file in (*failing_tests.homes, *edited))
        return [*check_refusals(self._answering(failing_tests), error_text(self.before), tests)]

    def _judge(self, after: CheckExecution) -> list[Finding]:
        review = require_no_regression(self.before, after)
        if self.failing_tests is not None:
            related = self.failing_tests.calling(self.patch.changes)
            require_failure_gone(self.before, after, self.incident, related)
        return review

    async def _with_original_tests(self, after: CheckExecution) -> list[Finding]:
        """Finds out whether the pass is owed to the code, or to the patch's other changes."""
        code, edits = harness.split(self.patch)
        review = harness.check_programs(self.patch.changes, self.before.check)
        # Tests that could not be loaded may well need their imports mended.
        if self.failing_tests is not None and self.before.tests.having(Status.FAILED):
            others = [each for each in self.patch.changes if each.file not in self.new_tests]
            review += check_rebinding(others, "".join(self.failing_tests.code.values()))
        findings = [*self.patch.findings, *review]
        paths = {file.path for file in edits}
        harness.require_not_weakened(
            [f for f in findings if f.path not in paths], self.before, after
        )
        # To a linter, tests are code like any other.
        is_lint = self.before.triage.failures[0].cause in (Cause.LINT, Cause.FORMAT, Cause.TYPES)
        if set(edits) <= set(self.new_tests) or (is_lint and all(map(is_test_file, paths))):
            return review
        if harness.only_fixes_imports(self.patch, self.before):
            return review
        shortfall = await self._shortfall_of(code) if code else "The code itself is not changed."
        if shortfall:
            harness.require_not_weakened(findings, self.before, after)
            message = f"The pass rests on the changes to tests or to settings. {shortfall}"
            review.append(review_finding("rests-on-tests", message))
        return review

    async def _shortfall_of(self, code: Sequence[FilePatch]) -> str | None:
        check = self.before.check
        await self.runner.progress(
            f"Running {check.name} with the patched code and the original tests"
        )
        try:
            run = await self.runner.run(check, render_patch([*code, *self.new_tests]))
            self.runner.add_entry(run, patched=True, note="with the original tests")
            self._judge(run)
        except (RunEnded, PatchError) as error:
            return f"With the original ones: {error}"
        return None

    async def _require_able_to_fail(self, failing_tests: FailingTests) -> float:
        """Returns the seconds that it took to find out."""
        # A file that neither the command nor its output names may not have run at all.
        seen = self.before.check.name + self.before.output
        unseen = {home.path for home in failing_tests.homes if home.path not in seen}
        wires = plant(failing_tests.code.keys() - unseen, failing_tests.homes, self.patch.changes)
        if not wires.tests:
            return 0
        run = await self.runner.run(self.before.check, self.patch.text, wires.files)
        passed = {own_name(name) for name in run.tests.having(Status.PASSED)}
        passed -= {own_name(name) for name in run.tests.failing}
        deaf = sorted(wires.tests if run.is_green else wires.tests & passed)
        if deaf and not await self._runs_built_copies(wires, run):
            self.runner.add_entry(run, patched=True, note="with a false assertion planted")
            raise unproven(
                f"With the patch, these pass even with a false assertion in them: {listed(deaf)}. "
                "Fix the code, and leave the check as strict as it was."
            )
        return run.seconds

    async def _runs_built_copies(self, wires: Tripwires, planted: CheckExecution) -> bool:
        """What is planted after a build never reaches tests that run from its output."""
        passed = set(planted.tests.having(Status.PASSED))
        if not (self.before.check.environment.builds and passed):
            return False
        emptied = dict.fromkeys(wires.files, "")
        run = await self.runner.run(self.before.check, self.patch.text, emptied)
        return passed == set(run.tests.having(Status.PASSED))
