"""Repeats the check, without the patch and with it, until a pass by chance is ruled out."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from math import comb

from app.domain.fix import RunEnded
from app.fix.proof.checks import Check, CheckExecution, CheckRunner
from app.fix.proof.requirements import review_finding, unproven
from rules.evidence import Finding
from rules.patch.change import Change
from rules.patch.paths import is_code_file
from rules.patch.patterns import words
from rules.results import Status, compare
from rules.syntax.source import lines_of

_MOST_P_VALUE = 0.005
_MOST_ROUNDS = 20
_SECONDS_FOR_DOUBT = 120
_SPARE_SECONDS = 1
_SPARE_SHARE = 0.1


@dataclass
class RepeatCounts:
    """Counts the rounds. Every run with the patch has passed: one that fails ends the proof."""

    round_seconds: float
    """What one run before and one after take together."""
    doubtful: bool
    rounds: int = 1
    failures_before: int = 1
    spent: float = 0
    tries: int = 1
    """How often the count began. Each start is one more way to pass by chance."""

    @property
    def is_flaky(self) -> bool:
        return self.failures_before < self.rounds

    @property
    def is_convincing(self) -> bool:
        return self._p_value * self.tries <= _MOST_P_VALUE

    @property
    def _p_value(self) -> float:
        """How likely these rounds would be if the patch did nothing."""
        if not self.is_flaky:
            return 0.25**self.rounds  # At worst, each run is the toss of a coin.
        failures = self.failures_before  # Fisher's exact test
        return comb(self.rounds, failures) / comb(2 * self.rounds, failures)

    def wants_another(self) -> bool:
        """Whether to run another round. With no sign of chance, only a very cheap one is run."""
        if self.is_convincing or self.rounds >= _MOST_ROUNDS:
            return False
        if self.doubtful or self.is_flaky:
            return self.rounds == 1 or self.spent + self.round_seconds <= _SECONDS_FOR_DOUBT
        return self.can_spare(self.round_seconds)

    def can_spare(self, seconds: float) -> bool:
        return self.spent + seconds <= _SPARE_SECONDS + _SPARE_SHARE * self.round_seconds

    def count(self, *, failed_before: bool, seconds: float) -> None:
        self.rounds += 1
        self.failures_before += failed_before
        self.spent += seconds
        self.round_seconds = seconds

    def start_again(self, round_seconds: float) -> None:
        self.rounds = self.failures_before = 1
        self.round_seconds = round_seconds
        self.tries += 1

    def findings(self) -> list[Finding]:
        """What needs review. Raises RunEnded where the pass could be chance."""
        if not self.is_flaky:
            if self.is_convincing or not self.doubtful:
                return []
            message = f"The failure may be flaky, and {self.rounds} rounds cannot rule that out."
            return [review_finding("few-runs", message)]
        count = (
            f"The failure is flaky: it showed in {self.failures_before} of {self.rounds} "
            f"runs without the patch, and in none of {self.rounds} with it."
        )
        if not self.is_convincing:
            raise unproven(f"{count} That could be chance.")
        return [review_finding("comes-and-goes", count)]


def may_matter(change: Change, failure: str) -> bool:
    """Whether a change is more than docs, comments, and new names that the failure never uses."""
    if not is_code_file(change.path):
        return not re.search(r"\.(?:md|rst)$", change.path)
    if change.is_new or change.file.is_moved_or_copied or change.before.code_lines(change.removed):
        return True
    added = change.after.code_lines(change.added)
    fresh = [d for d in change.after.definitions.values() if not d.depth and not d.is_test]
    used = words(failure + change.before.code)
    unused = lines_of(d for d in fresh if d.name not in used and not d.decorators)
    constants = ((n, re.match(r"(?:const )?(\w+) = [^(]*$", text)) for n, text in added)
    unused |= {number for number, match in constants if match and match[1] not in used}
    return any(number not in unused for number, _ in added)


@dataclass(frozen=True)
class Repeats:
    runner: CheckRunner
    before: CheckExecution
    after: CheckExecution
    patch_before: str
    """New tests, where they are what shows the failure."""
    patch_after: str
    require_pass: Callable[[CheckExecution], object]
    """Raises RunEnded where a whole run with the patch does not hold."""

    async def run(self, counts: RepeatCounts) -> None:
        """Runs the rounds. Doubt takes many, so those run only the fixed tests where they can."""
        if counts.wants_another():
            await self.runner.progress("Running both again, in case the failure is flaky")
        whole = self.before.check
        fixed = compare(self.before.tests, self.after.tests).fixed
        is_named = all(name in self.after.tests.named for name in fixed)
        check = whole.only(fixed) if is_named and counts.doubtful else whole
        while counts.wants_another():
            started = time.monotonic()
            self.runner.reseed()
            after = await self.runner.run(check, self.patch_after)
            if check is whole or self._ran_everything(after):
                self._require_same_pass(after)
                failed = await self._fails_without_patch(check, show=not counts.is_flaky)
                counts.count(failed_before=failed, seconds=time.monotonic() - started)
            elif await self._works_alone(check, fixed, after):
                counts.count(failed_before=True, seconds=time.monotonic() - started)
            else:
                check = whole
                counts.start_again(self.before.seconds + self.after.seconds)

    def _ran_everything(self, after: CheckExecution) -> bool:
        """Whether the test runner ignored the request to run only some tests."""
        return after.tests.ran >= self.after.tests.ran

    async def _works_alone(self, check: Check, fixed: list[str], after: CheckExecution) -> bool:
        """Whether the tests pass and fail on their own as they did in the whole suite."""
        # Not by exit status, since a part of the tests misses any coverage threshold.
        if any(after.tests.named.get(name) is not Status.PASSED for name in fixed):
            return False
        before = await self.runner.run(check, self.patch_before)
        return set(fixed) <= set(before.tests.failing)

    async def _fails_without_patch(self, check: Check, *, show: bool) -> bool:
        before = await self.runner.run(check, self.patch_before)
        failed = not before.is_green and not compare(self.before.tests, before.tests).fixed
        if show and not failed:
            self.runner.add_entry(before, patched=False, note="once more")
        return failed

    def _require_same_pass(self, after: CheckExecution) -> None:
        try:
            self.require_pass(after)
        except RunEnded as ended:
            self.runner.add_entry(after, patched=True, note="once more")
            reason = f"The check passed once, but not when it ran again. {ended.reason}"
            raise RunEnded(ended.outcome, reason) from ended
