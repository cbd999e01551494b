"""Runs the check again, without the patch and with it, until luck is ruled out."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from math import comb

from app.domain.fixing import RunEnded
from app.fix.proof.checks import Check, CheckExecution, CheckRunner
from app.fix.proof.requirements import review_finding, unproven
from rules.evidence import Finding
from rules.patch.change import Change
from rules.patch.definitions import lines_of
from rules.patch.paths import is_code_file
from rules.patch.patterns import words
from rules.results import Status, compare

_LUCK_ACCEPTED = 0.005
_MOST_ROUNDS = 20
_SECONDS_FOR_DOUBT = 120
_SPARE_SECONDS = 1
_SPARE_SHARE = 0.1


@dataclass
class RepeatCounts:
    """Every run with the patch has passed so far; the first that fails ends the proof."""

    round_seconds: float
    """What one run before and one after take together."""
    doubtful: bool
    rounds: int = 1
    failures_before: int = 1
    spent: float = 0
    tries: int = 1
    """Each fresh count is one more chance for luck."""

    @property
    def comes_and_goes(self) -> bool:
        return self.failures_before < self.rounds

    @property
    def is_convincing(self) -> bool:
        return self._luck * self.tries <= _LUCK_ACCEPTED

    @property
    def _luck(self) -> float:
        """How likely these rounds would be if the patch did nothing."""
        if not self.comes_and_goes:
            return 0.25**self.rounds  # At worst, each run is the toss of a coin.
        failures = self.failures_before  # Fisher's exact test
        return comb(self.rounds, failures) / comb(2 * self.rounds, failures)

    def wants_another(self) -> bool:
        """With nothing to suggest chance, only rounds that cost next to nothing are run."""
        if self.is_convincing or self.rounds >= _MOST_ROUNDS:
            return False
        if self.doubtful or self.comes_and_goes:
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

    def verdict(self) -> list[Finding]:
        """Raises RunEnded where the pass could be luck. Returns what needs review."""
        if not self.comes_and_goes:
            message = f"Chance may have a part, and {self.rounds} rounds cannot rule out luck."
            return (
                [review_finding("few-runs", message)]
                if self.doubtful and not self.is_convincing
                else []
            )
        count = (
            f"The failure comes and goes: it showed in {self.failures_before} of {self.rounds} "
            f"runs without the patch, and in none of {self.rounds} with it."
        )
        if not self.is_convincing:
            raise unproven(f"{count} That could be luck.")
        return [review_finding("comes-and-goes", count)]


def may_matter(change: Change, failure: str) -> bool:
    """False for docs, comments, and new names that the failing tests and their output never use."""
    if not is_code_file(change.path):
        return not re.search(r"\.(?:md|rst)$", change.path)
    if change.is_new or change.file.is_moved_or_copied or change.before.code_lines(change.removed):
        return True
    added = change.after.code_lines(change.added)
    fresh = [d for d in change.new_definitions.values() if not d.indent and not d.is_test]
    spoken = words(failure + change.before.code)
    unused = lines_of(d for d in fresh if d.name not in spoken and "@" not in d.bare)
    constants = ((n, re.match(r"(?:const )?(\w+) = [^(]*$", text)) for n, text in added)
    unused |= {number for number, match in constants if match and match[1] not in spoken}
    return any(number not in unused for number, _ in added)


@dataclass(frozen=True)
class Repeats:
    runner: CheckRunner
    before: CheckExecution
    after: CheckExecution
    patch_before: str
    """New tests, where they are what shows the failure."""
    patch_after: str
    judge: Callable[[CheckExecution], object]
    """Raises RunEnded where a whole run with the patch does not hold."""

    async def fill(self, counts: RepeatCounts) -> None:
        """Doubt takes many rounds, so those run only the mended tests, if these work alone."""
        if counts.wants_another():
            await self.runner.progress("Running both again, in case the failure comes and goes")
        whole = self.before.check
        mended = compare(self.before.tests, self.after.tests).mended
        is_named = all(name in self.after.tests.named for name in mended)
        check = whole.only(mended) if is_named and counts.doubtful else whole
        while counts.wants_another():
            started = time.monotonic()
            self.runner.reseed()
            after = await self.runner.run(check, self.patch_after)
            if check is whole or self._ran_everything(after):
                self._require_same_pass(after)
                failed = await self._fails_without_patch(check, show=not counts.comes_and_goes)
                counts.count(failed_before=failed, seconds=time.monotonic() - started)
            elif await self._holds_alone(check, mended, after):
                counts.count(failed_before=True, seconds=time.monotonic() - started)
            else:
                check = whole
                counts.start_again(self.before.seconds + self.after.seconds)

    def _ran_everything(self, after: CheckExecution) -> bool:
        """As a runner does that cannot be told which tests to run."""
        return after.tests.ran >= self.after.tests.ran

    async def _holds_alone(self, check: Check, mended: list[str], after: CheckExecution) -> bool:
        """The exit status says nothing here, since a part of the tests misses any coverage bar."""
        if any(after.tests.named.get(name) is not Status.PASSED for name in mended):
            return False
        before = await self.runner.run(check, self.patch_before)
        return set(mended) <= set(before.tests.failing)

    async def _fails_without_patch(self, check: Check, *, show: bool) -> bool:
        before = await self.runner.run(check, self.patch_before)
        failed = not before.is_green and not compare(self.before.tests, before.tests).mended
        if show and not failed:
            self.runner.add_entry(before, patched=False, note="once more")
        return failed

    def _require_same_pass(self, after: CheckExecution) -> None:
        try:
            self.judge(after)
        except RunEnded as ended:
            self.runner.add_entry(after, patched=True, note="once more")
            reason = f"The check passed by luck, and not when it ran again. {ended.reason}"
            raise RunEnded(ended.outcome, reason) from ended
