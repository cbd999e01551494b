"""Turns a failed step's lines into failures, choosing the hits that explain it from the noise."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from rules.catalog.failures import failure_of, group_findings
from rules.catalog.fallback import ERROR_LINE, last_error, unknown_failure
from rules.catalog.findings import MatchedFinding, findings_of
from rules.catalog.hits import Hit, find_hits
from rules.catalog.retries import passed_on_retry, without_flaky
from rules.catalog.rule import Rank, Rule
from rules.catalog.text import StepText
from rules.evidence import Cause, Failure, Finding

# A step may have recovered from anything but a complaint, unless it ends soon after.
_NEAR_THE_END = 200
# Runners and wrappers end with about this many lines of their own.
_CLOSING_LINES = 12
_SYMPTOM_REACH = 40

_STACK_FRAME = rb"\n[ \t]++(?:at |\.\.\. )"
_LONGEST_TRACE = 1000

_NO_RULE = Rule(ERROR_LINE, "unknown", Cause.UNKNOWN, "", (), rank=Rank.SYMPTOM)


@dataclass(frozen=True, slots=True)
class Matches:
    failures: tuple[Failure, ...]
    """Never empty. The main failure is first."""
    rank: Rank | None
    """Of the rule that names the main failure; None where no rule matched."""
    quoted: tuple[tuple[int, ...], ...]
    """The rows that each finding was made from. No other row's text is in the failures."""
    text: StepText
    hits: Mapping[Finding, Hit]
    is_whole: bool = True
    """False where there were more matches than are read."""
    flaky: "Matches | None" = None
    """The tests that failed and then passed on a retry. The other fields leave them out."""


def match(lines: Sequence[str], extra_rules: Sequence[Rule] = (), command: str = "") -> Matches:
    """Explain the cleaned lines of a failed step. `extra_rules` come before the built-in ones."""
    text = StepText(lines, command)
    hits, is_whole = find_hits(text, extra_rules)
    retried = passed_on_retry(hits, text)
    if not retried:
        return replace(_explain(hits, text), is_whole=is_whole)
    flaky = replace(_matches([[each] for each in findings_of(retried)], text), is_whole=is_whole)
    matches = _explain(*without_flaky(retried, hits, text))
    return replace(matches, quoted=matches.quoted + flaky.quoted, is_whole=is_whole, flaky=flaky)


def _explain(hits: list[Hit], text: StepText) -> Matches:
    error_row = last_error(text)
    if hits := _relevant_hits(hits, text, error_row):
        return _matches(group_findings(findings_of(hits)), text)
    failure, rows = unknown_failure(text, error_row)
    found = {finding: Hit(_NO_RULE, rows[0], rows[0], {}) for finding in failure.findings}
    return Matches((failure,), None, (rows,), text, found)


def _matches(groups: list[list[MatchedFinding]], text: StepText) -> Matches:
    found = [each for members in groups for each in members]
    return Matches(
        tuple(map(failure_of, groups)),
        found[0].hit.rule.rank,
        tuple((each.hit.row, *each.hit.sources) for each in found),
        text,
        {each.finding: each.hit for each in found},
    )


def _relevant_hits(hits: list[Hit], text: StepText, last_error: int | None) -> list[Hit]:
    """The hits to report, the main failure's first.

    `last_error` is the row of the step's last error, whether a rule knows it or not.
    """
    distance = partial(_distance, text)
    ranked = defaultdict(list)
    for hit in hits:
        rank = hit.rule.rank
        if rank in (Rank.CUSTOM, Rank.COMPLAINT) or distance(hit.end, len(text)) <= _NEAR_THE_END:
            ranked[rank].append(hit)
    certain = ranked[Rank.CUSTOM] + _main_first(ranked[Rank.COMPLAINT]) + ranked[Rank.FATAL][:1]
    if certain:
        return certain

    symptom = [
        hit
        for hit in ranked[Rank.SYMPTOM][-1:]
        if distance(hit.end, last_error or 0) <= _SYMPTOM_REACH
    ]
    outcome = ranked[Rank.TALLY][-1:] or symptom

    def explains(hit: Hit) -> bool:
        reach, to_the_end = hit.rule.reach, distance(hit.row, len(text))
        if not outcome:
            ends_soon = to_the_end <= reach + 2 * _CLOSING_LINES
            return ends_soon and distance(hit.row, last_error or 0) <= reach
        # An error after the outcome is most often in cleaning up, unless it ends the step.
        if hit.row > outcome[0].end:
            return to_the_end <= _CLOSING_LINES
        return distance(hit.row, outcome[0].row) <= reach

    # A test that fails for want of the network or a secret is still the test's failure.
    ranks = [Rank.EXHAUSTION] if ranked[Rank.TALLY] else [Rank.REASON, Rank.EXHAUSTION]
    return [hit for rank in ranks for hit in ranked[rank] if explains(hit)][-1:] or outcome


def _main_first(complaints: list[Hit]) -> list[Hit]:
    """Puts first the tool that complained last, which ended the step. Formatting goes last."""
    last_rows = {hit.rule.tool: hit.row for hit in complaints}
    return sorted(
        complaints, key=lambda hit: (hit.rule.cause is Cause.FORMAT, -last_rows[hit.rule.tool])
    )


def _distance(text: StepText, upper: int, lower: int) -> int:
    """How many lines one row lies above another. A stack trace counts as none."""
    if not 0 < lower - upper <= _LONGEST_TRACE:
        return lower - upper
    return lower - upper - len(re.findall(_STACK_FRAME, text.rows(upper, lower)))
