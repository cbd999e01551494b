"""From a failed step's lines to its failures."""

from collections.abc import Sequence
from dataclasses import dataclass

from rules.catalog.fallback import first_fault, last_error, last_words, unknown_failure
from rules.catalog.findings import findings_of
from rules.catalog.grouping import failures_of, group
from rules.catalog.hits import find_hits
from rules.catalog.ranking import believed
from rules.catalog.rule import Rank, Rule
from rules.catalog.text import Text
from rules.evidence import Failure


@dataclass(frozen=True, slots=True)
class Matches:
    failures: tuple[Failure, ...]
    """Never empty. The main failure is first."""
    rank: Rank | None
    """Of the rule that names the main failure; None where no rule matched."""
    quoted: tuple[tuple[int, ...], ...]
    """The places of the lines that each finding was made from. No other line's text is told."""


def match(lines: Sequence[str], extra_rules: Sequence[Rule] = (), command: str = "") -> Matches:
    """Explain the cleaned lines of a failed step. `extra_rules` come before the built-in ones."""
    text = Text(lines, command)
    error_row = last_error(text)
    hits = believed(find_hits(text, extra_rules), text, error_row)
    if hits:
        groups = group(findings_of(hits))
        quoted = tuple((each.hit.row, *each.hit.sources) for members in groups for each in members)
        return Matches(failures_of(groups), groups[0][0].hit.rule.rank, quoted)
    for row in (first_fault(text), error_row):
        if row is not None:
            return Matches((unknown_failure(text, row),), None, ((row,),))
    failure, rows = last_words(text)
    return Matches((failure,), None, (rows,))
