"""Runs the check again, without the patch and with it, until luck is ruled out."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from app.domain.fixing import RunEnded
from app.domain.recipe import Script
from app.fix.proof.luck import Tally
from app.fix.proof.observing import Observation
from app.fix.proof.recording import only
from app.fix.proof.runs import Runs
from rules.results import Status, compare


@dataclass(frozen=True)
class Repeats:
    runs: Runs
    before: Observation
    after: Observation
    patch_before: str
    """New tests, where they are what shows the failure."""
    patch_after: str
    judge: Callable[[Observation], object]
    """Raises RunEnded where a whole run with the patch does not hold."""

    async def fill(self, tally: Tally) -> None:
        """Doubt takes many rounds, so those run only the mended tests, if these work alone."""
        if tally.wants_another():
            await self.runs.tell("Running both again, in case the failure comes and goes")
        whole = self.before.script
        mended = compare(self.before.tests, self.after.tests).mended
        is_named = all(name in self.after.tests.named for name in mended)
        script = only(whole, mended) if is_named and tally.doubtful else whole
        while tally.wants_another():
            started = time.monotonic()
            self.runs.reseed()
            after = await self.runs.again(script, self.patch_after)
            if script is whole or self._ran_everything(after):
                self._require_same_pass(after)
                failed = await self._fails_without_patch(script, show=not tally.comes_and_goes)
                tally.count(failed_before=failed, seconds=time.monotonic() - started)
            elif await self._holds_alone(script, mended, after):
                tally.count(failed_before=True, seconds=time.monotonic() - started)
            else:
                script = whole
                tally.start_again(self.before.seconds + self.after.seconds)

    def _ran_everything(self, after: Observation) -> bool:
        """As a runner does that cannot be told which tests to run."""
        return after.tests.ran >= self.after.tests.ran

    async def _holds_alone(self, script: Script, mended: list[str], after: Observation) -> bool:
        """The exit status says nothing here, since a part of the tests misses any coverage bar."""
        if any(after.tests.named.get(name) is not Status.PASSED for name in mended):
            return False
        before = await self.runs.again(script, self.patch_before)
        return set(mended) <= set(before.tests.failing)

    async def _fails_without_patch(self, script: Script, *, show: bool) -> bool:
        before = await self.runs.again(script, self.patch_before)
        failed = not before.is_green and not compare(self.before.tests, before.tests).mended
        if show and not failed:
            self.runs.show(before, patched=False, note="once more")
        return failed

    def _require_same_pass(self, after: Observation) -> None:
        try:
            self.judge(after)
        except RunEnded as ended:
            self.runs.show(after, patched=True, note="once more")
            reason = f"The check passed by luck, and not when it ran again. {ended.reason}"
            raise RunEnded(ended.outcome, reason) from ended
