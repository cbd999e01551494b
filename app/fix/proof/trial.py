"""Holds one patch to one command."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.domain.fixing import RunEnded
from app.fix.proof import harness
from app.fix.proof.check_runner import CheckExecution, CheckRunner
from app.fix.proof.failing_tests import Culprits
from app.fix.proof.flakiness import RepeatCounts, Repeats, may_matter
from app.fix.proof.inspection import Inspection
from app.fix.proof.recognition import complaint_of
from app.fix.proof.verdict import listed, mark, require_cure, require_no_harm, unproven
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
class Trial:
    """Each step raises RunEnded where the proof does not hold, and returns what needs review."""

    runs: CheckRunner
    inspection: Inspection
    before: CheckExecution
    new_tests: Sequence[FilePatch]
    """Tests that are taken as given, and run beside the original ones."""
    incident: Sequence[Failure] = ()
    culprits: Culprits | None = None
    """None where the command has no failure to cure, and must only get no worse."""

    async def hold(self, after: CheckExecution) -> list[Finding]:
        marks = self._judge(after)
        marks += await self._with_original_tests(after)
        if self.culprits is None:
            return marks
        if self.before.is_static:
            dodges = [*check_silencing(self.inspection.changes, self.before.triage.failures)]
            harness.require_sound(dodges, self.before, after)
            return marks + self._tailoring(self.culprits) + dodges
        marks += self._tailoring(self.culprits) + self._silenced_errors(self.culprits)
        failure = self.culprits.data + self.before.output
        is_idle = not any(may_matter(change, failure) for change in self.inspection.changes)
        tally = RepeatCounts(
            self.before.seconds + after.seconds, self.culprits.by_chance or is_idle
        )
        if marks or self.inspection.findings or tally.can_spare(after.seconds):
            tally.spent += await self._require_able_to_fail(self.culprits)
        patches = render_patch(self.new_tests), self.inspection.patch
        await Repeats(self.runs, self.before, after, *patches, self._judge).fill(tally)
        return marks + tally.verdict()

    def _answering(self, culprits: Culprits) -> list[Change]:
        """The changes, less those to a program that is itself the check."""
        return [change for change in self.inspection.changes if change.path not in culprits.code]

    def _tailoring(self, culprits: Culprits) -> list[Finding]:
        changes = self._answering(culprits)
        return [*check_special_cases(changes, culprits.data), *check_data(changes, culprits.data)]

    def _silenced_errors(self, culprits: Culprits) -> list[Finding]:
        edited = (change.after for change in self.inspection.changes if is_test_file(change.path))
        tests = "".join(file.code for file in (*culprits.homes, *edited))
        return [*check_refusals(self._answering(culprits), complaint_of(self.before), tests)]

    def _judge(self, after: CheckExecution) -> list[Finding]:
        marks = require_no_harm(self.before, after)
        if self.culprits is not None:
            related = self.culprits.calling(self.inspection.changes)
            require_cure(self.before, after, self.incident, related)
        return marks

    async def _with_original_tests(self, after: CheckExecution) -> list[Finding]:
        """Finds out whether the pass is owed to the code, or to the patch's other changes."""
        code, edits = harness.split(self.inspection)
        marks = harness.check_programs(self.inspection.changes, self.before.script)
        # Tests that could not be loaded may well need their imports mended.
        if self.culprits is not None and self.before.tests.having(Status.FAILED):
            others = [each for each in self.inspection.changes if each.file not in self.new_tests]
            marks += check_rebinding(others, "".join(self.culprits.code.values()))
        findings = [*self.inspection.findings, *marks]
        paths = {file.path for file in edits}
        harness.require_sound([f for f in findings if f.path not in paths], self.before, after)
        # To a linter, tests are code like any other.
        is_lint = self.before.triage.failures[0].cause in (Cause.LINT, Cause.FORMAT, Cause.TYPES)
        if set(edits) <= set(self.new_tests) or (is_lint and all(map(is_test_file, paths))):
            return marks
        if harness.mends_imports(self.inspection, self.before):
            return marks
        shortfall = await self._shortfall_of(code) if code else "The code itself is not changed."
        if shortfall:
            harness.require_sound(findings, self.before, after)
            message = f"The pass rests on the changes to tests or to settings. {shortfall}"
            marks.append(mark("rests-on-tests", message))
        return marks

    async def _shortfall_of(self, code: Sequence[FilePatch]) -> str | None:
        script = self.before.script
        await self.runs.tell(f"Running {script.run} with the patched code and the original tests")
        try:
            run = await self.runs.again(script, render_patch([*code, *self.new_tests]))
            self.runs.show(run, patched=True, note="with the original tests")
            self._judge(run)
        except (RunEnded, PatchError) as error:
            return f"With the original ones: {error}"
        return None

    async def _require_able_to_fail(self, culprits: Culprits) -> float:
        """Returns the seconds that it took to find out."""
        # A file that neither the command nor its output names may not have run at all.
        seen = self.before.script.run + self.before.output
        unseen = {home.path for home in culprits.homes if home.path not in seen}
        wires = plant(culprits.code.keys() - unseen, culprits.homes, self.inspection.changes)
        if not wires.tests:
            return 0
        run = await self.runs.again(self.before.script, self.inspection.patch, wires.files)
        passed = {own_name(name) for name in run.tests.having(Status.PASSED)}
        passed -= {own_name(name) for name in run.tests.failing}
        deaf = sorted(wires.tests if run.is_green else wires.tests & passed)
        if deaf and not await self._runs_built_copies(wires, run):
            self.runs.show(run, patched=True, note="with a false assertion planted")
            raise unproven(
                f"With the patch, these pass even with a false assertion in them: {listed(deaf)}. "
                "Fix the code, and leave the check as strict as it was."
            )
        return run.seconds

    async def _runs_built_copies(self, wires: Tripwires, planted: CheckExecution) -> bool:
        """What is planted after a build never reaches tests that run from its output."""
        passed = set(planted.tests.having(Status.PASSED))
        if not (self.runs.builds and passed):
            return False
        emptied = dict.fromkeys(wires.files, "")
        run = await self.runs.again(self.before.script, self.inspection.patch, emptied)
        return passed == set(run.tests.having(Status.PASSED))
