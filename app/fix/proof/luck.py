"""How many more runs it takes to tell a fix from luck."""

import re
from dataclasses import dataclass
from math import comb

from app.fix.proof.verdict import mark, unproven
from rules.evidence import Finding
from rules.patch.change import Change
from rules.patch.definitions import lines_of
from rules.patch.paths import is_code_file
from rules.patch.patterns import words

_LUCK_ACCEPTED = 0.005
_MOST_ROUNDS = 20
_SECONDS_FOR_DOUBT = 120
_SPARE_SECONDS = 1
_SPARE_SHARE = 0.1


@dataclass
class Tally:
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
            return [mark("few-runs", message)] if self.doubtful and not self.is_convincing else []
        count = (
            f"The failure comes and goes: it showed in {self.failures_before} of {self.rounds} "
            f"runs without the patch, and in none of {self.rounds} with it."
        )
        if not self.is_convincing:
            raise unproven(f"{count} That could be luck.")
        return [mark("comes-and-goes", count)]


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
