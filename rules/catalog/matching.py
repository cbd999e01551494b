"""From a failed step's lines to its failures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rules.catalog.fallback import ERROR_LINE, first_fault, last_error, last_words, unknown_failure
from rules.catalog.findings import Found, findings_of
from rules.catalog.grouping import failures_of, group
from rules.catalog.hits import Hit, find_hits
from rules.catalog.ranking import believed
from rules.catalog.retries import passed_on_retry, without
from rules.catalog.rule import Rank, Rule
from rules.catalog.text import Text
from rules.evidence import Cause, Failure, Finding

_NO_RULE = Rule(ERROR_LINE, "unknown", Cause.UNKNOWN, "", (), rank=Rank.SYMPTOM)


@dataclass(frozen=True, slots=True)
class Matches:
    failures: tuple[Failure, ...]
    """Never empty. The main failure is first."""
    rank: Rank | None
    """Of the rule that names the main failure; None where no rule matched."""
    quoted: tuple[tuple[int, ...], ...]
    """The places of the lines that each finding was made from. No other line's text is told."""
    text: Text
    hits: Mapping[Finding, Hit]
    is_whole: bool
    """False where there were more matches than are read."""
    flaky: "Matches | None" = None
    """The tests that failed and then passed on a retry, of which nothing else here speaks."""


def match(lines: Sequence[str], extra_rules: Sequence[Rule] = (), command: str = "") -> Matches:
    """Explain the cleaned lines of a failed step. `extra_rules` come before the built-in ones."""
    text = Text(lines, command)
    hits, is_whole = find_hits(text, extra_rules)
    retried = passed_on_retry(hits, text)
    if not retried:
        return _explained(hits, text, is_whole=is_whole)
    flaky = _matches([[each] for each in findings_of(retried)], text, is_whole=is_whole)
    matches = _explained(*without(retried, hits, text), is_whole=is_whole)
    return replace(matches, quoted=matches.quoted + flaky.quoted, flaky=flaky)


def _explained(hits: list[Hit], text: Text, *, is_whole: bool) -> Matches:
    error_row = last_error(text)
    if hits := believed(hits, text, error_row):
        return _matches(group(findings_of(hits)), text, is_whole=is_whole)
    for row in (first_fault(text), error_row):
        if row is not None:
            failure = unknown_failure(text, row)
            found = {failure.findings[0]: Hit(_NO_RULE, row, row, {})}
            return Matches((failure,), None, ((row,),), text, found, is_whole)
    failure, rows = last_words(text)
    return Matches((failure,), None, (rows,), text, {}, is_whole)


def _matches(groups: list[list[Found]], text: Text, *, is_whole: bool) -> Matches:
    found = [each for members in groups for each in members]
    return Matches(
        failures_of(groups),
        found[0].hit.rule.rank,
        tuple((each.hit.row, *each.hit.sources) for each in found),
        text,
        {each.finding: each.hit for each in found},
        is_whole,
    )
