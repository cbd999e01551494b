"""From a failed step's lines to its failures."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from rules.catalog.failures import failures_of, group_findings
from rules.catalog.fallback import (
    ERROR_LINE,
    closing_failure,
    first_fault,
    last_error,
    unknown_failure,
)
from rules.catalog.findings import MatchedFinding, findings_of
from rules.catalog.hits import Hit, find_hits
from rules.catalog.retries import passed_on_retry, without_flaky
from rules.catalog.rule import Rank, Rule
from rules.catalog.text import StepText
from rules.evidence import Cause, Failure, Finding

# Anything but a complaint may be trouble that the step got over, unless the step ends soon after.
NEAR_THE_END = 200
# Runners and wrappers sign off with about this many lines of their own.
SIGN_OFF = 12
SYMPTOM_REACH = 40

_STACK_FRAME = rb"\n[ \t]++(?:at |\.\.\. )"
_LONGEST_TRACE = 1000


def believed(hits: list[Hit], text: StepText, last_error: int | None) -> list[Hit]:
    """The matches to report, the main failure's first.

    `last_error` is the row of the most telling error line, known to a rule or not.
    """
    distance = partial(_distance, text)
    ranked = defaultdict(list)
    for hit in hits:
        rank = hit.rule.rank
        if rank in (Rank.CUSTOM, Rank.COMPLAINT) or distance(hit.end, len(text)) <= NEAR_THE_END:
            ranked[rank].append(hit)
    if certain := ranked[Rank.CUSTOM] + _in_order(ranked[Rank.COMPLAINT]) + ranked[Rank.FATAL][:1]:
        return certain

    symptom = [
        hit
        for hit in ranked[Rank.SYMPTOM][-1:]
        if distance(hit.end, last_error or 0) <= SYMPTOM_REACH
    ]
    outcome = ranked[Rank.TALLY][-1:] or symptom

    def explains(hit: Hit) -> bool:
        reach, to_the_end = hit.rule.reach, distance(hit.row, len(text))
        if not outcome:
            ends_soon = to_the_end <= reach + 2 * SIGN_OFF
            return ends_soon and distance(hit.row, last_error or 0) <= reach
        # Trouble after the outcome is most often in cleaning up, unless it is the last word.
        if hit.row > outcome[0].end:
            return to_the_end <= SIGN_OFF
        return distance(hit.row, outcome[0].row) <= reach

    # Tests reach for the network and for secrets, and are to blame if they cannot do without.
    suspects = [Rank.EXHAUSTION] if ranked[Rank.TALLY] else [Rank.REASON, Rank.EXHAUSTION]
    return [hit for rank in suspects for hit in ranked[rank] if explains(hit)][-1:] or outcome


def _in_order(complaints: list[Hit]) -> list[Hit]:
    """The tool that complained last is the one that ended the step. Formatting matters least."""
    last_rows = {hit.rule.tool: hit.row for hit in complaints}
    return sorted(
        complaints, key=lambda hit: (hit.rule.cause is Cause.FORMAT, -last_rows[hit.rule.tool])
    )


def _distance(text: StepText, upper: int, lower: int) -> int:
    """How many lines one row lies above another. A stack trace counts as none."""
    if not 0 < lower - upper <= _LONGEST_TRACE:
        return lower - upper
    return lower - upper - len(re.findall(_STACK_FRAME, text.rows(upper, lower)))


_NO_RULE = Rule(ERROR_LINE, "unknown", Cause.UNKNOWN, "", (), rank=Rank.SYMPTOM)


@dataclass(frozen=True, slots=True)
class Matches:
    failures: tuple[Failure, ...]
    """Never empty. The main failure is first."""
    rank: Rank | None
    """Of the rule that names the main failure; None where no rule matched."""
    quoted: tuple[tuple[int, ...], ...]
    """The places of the lines that each finding was made from. No other line's text is told."""
    text: StepText
    hits: Mapping[Finding, Hit]
    is_whole: bool
    """False where there were more matches than are read."""
    flaky: "Matches | None" = None
    """The tests that failed and then passed on a retry, of which nothing else here speaks."""


def match(lines: Sequence[str], extra_rules: Sequence[Rule] = (), command: str = "") -> Matches:
    """Explain the cleaned lines of a failed step. `extra_rules` come before the built-in ones."""
    text = StepText(lines, command)
    hits, is_whole = find_hits(text, extra_rules)
    retried = passed_on_retry(hits, text)
    if not retried:
        return _explained(hits, text, is_whole=is_whole)
    flaky = _matches([[each] for each in findings_of(retried)], text, is_whole=is_whole)
    matches = _explained(*without_flaky(retried, hits, text), is_whole=is_whole)
    return replace(matches, quoted=matches.quoted + flaky.quoted, flaky=flaky)


def _explained(hits: list[Hit], text: StepText, *, is_whole: bool) -> Matches:
    error_row = last_error(text)
    if hits := believed(hits, text, error_row):
        return _matches(group_findings(findings_of(hits)), text, is_whole=is_whole)
    for row in (first_fault(text), error_row):
        if row is not None:
            failure = unknown_failure(text, row)
            found = {failure.findings[0]: Hit(_NO_RULE, row, row, {})}
            return Matches((failure,), None, ((row,),), text, found, is_whole)
    failure, rows = closing_failure(text)
    return Matches((failure,), None, (rows,), text, {}, is_whole)


def _matches(groups: list[list[MatchedFinding]], text: StepText, *, is_whole: bool) -> Matches:
    found = [each for members in groups for each in members]
    return Matches(
        failures_of(groups),
        found[0].hit.rule.rank,
        tuple((each.hit.row, *each.hit.sources) for each in found),
        text,
        {each.finding: each.hit for each in found},
        is_whole,
    )
