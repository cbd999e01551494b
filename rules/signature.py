"""Digests of what a failure says, so that two failures with one fingerprint can be told apart.

A fingerprint is made from one line, which may be a wrapper's or a count. A signature is made from
every line that may say what went wrong, whatever tool printed it.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice, pairwise, takewhile

from rules.catalog import MAX_FINDINGS, Matches, Rank, match
from rules.catalog.fallback import ERROR_LINE
from rules.catalog.hits import Hit
from rules.evidence import Cause, Evidence, Failure, Finding, Signature
from rules.fingerprint import fingerprint, mask_line
from rules.logs.signals import COMPLAINT_WORD, FAILURE_WORD, SIGNAL, UNEVENTFUL, LineKind, kind_of
from rules.patterns import any_of, first_matching, matching_lines

_LAST_LINES = 40
_AROUND_AN_ERROR = range(-3, 11)
_LINES_OF_AN_ERROR = 5
_LINES_OF_A_REPORT = 60
_CONTEXT_LINES = 300
_MOST_LINES = 5000
_FINDINGS_OF_FORMAT_1 = 300

_ERROR = any_of(
    SIGNAL,
    r"^\s*(?i:caused by|received|got|want|but was|left|right)\b",
    r"^\s*[-+] *[^\s-]",  # a line of a diff
)
_NOTABLE = any_of(
    _ERROR,
    FAILURE_WORD,
    r"\.\w+:\d+",
    r"\b[A-Z]{2,}-\d{4}-\d+|\bGHSA-",
    r"^\s*(?:\||│).*(?:\||│)",  # a row of a table
)
_COMPLAINT = any_of(_NOTABLE, COMPLAINT_WORD)
_WARNING = r"(?i:\bwarn(?:ing)?\b|deprecat)"
_PROGRESS = any_of(
    r"^\W*(?:[\d:.TZ/ -]+\W*)?(?:[A-Z][a-z]+ing|(?i:info|debug|trace|notice))\b",
    r"^\W*(?i:added|audited|built|cached|compiled|done|downloaded|fetched|finished|installed"
    r"|loaded|pulled|resolved|restored|scanned|took)\b",
    r"\d%.*(?:\d/\d|/s|ETA)",
)
_SAYS_NOTHING = any_of(
    r"^[^A-Za-z0-9]*$",
    r"^\s*>?\s*\d+ +(?:\||│)",  # quoted source
    r"^[.sxEFR]+(?: +\[ *\d+%\])?$",
)
_FRAME = r"^\s+(?:at \S.*[:(]|\.\.\. \d+ )"
_COUNT = any_of(
    r"(?i:\b\d+ (?:\w+ )?(?:errors?|fail\w*|problems?|issues?|warnings?|offenses?|fixable)\b)",
    r"(?i:\b(?:errors|failures|failed): +\d)",
)


def signatures(failures: Sequence[Failure], steps: Sequence[Matches]) -> tuple[Signature, ...]:
    """One for each failure. A failed step that gave no failure counts towards all of them."""
    readers = [_Step(step) for step in steps]
    told = {finding for failure in failures for finding in failure.findings}
    untold = [each for each in readers if not (each.matches.hits and told >= {*each.matches.hits})]
    stray = {digest for reader in untold for digest in reader.digests(reader.telling([]))}
    context = {digest for reader in readers for digest in reader.digests(reader.context())}

    def signature(failure: Failure) -> Signature:
        lines = stray | {*map(_finding_digest, failure.findings)} - {""}
        for reader in readers:
            lines.update(reader.digests(reader.rows_of(failure)))
        is_whole = all(reader.is_whole for reader in readers)
        return Signature(
            tuple(sorted(lines)),
            tuple(sorted(context - lines)),
            is_whole and len(failure.findings) < MAX_FINDINGS,
        )

    return tuple(map(signature, failures))


def signature_of(evidence: Evidence) -> Signature:
    """Evidence that was stored without one still has its findings and its excerpt."""
    if evidence.signature:
        return evidence.signature
    text = [shown.text for shown in evidence.excerpt] or evidence.message.splitlines() or [""]
    step = match(text, command=evidence.command or "")
    findings = [finding for failure in evidence.failures for finding in failure.findings]
    (found,) = signatures(evidence.failures[:1], [step])
    return replace(found, is_whole=len(findings) < _FINDINGS_OF_FORMAT_1)


def _finding_digest(finding: Finding) -> str:
    if finding.rule == ERROR_LINE:  # Which of the lines was picked depends on their order.
        return ""
    return fingerprint(finding.fingerprint or "", mask_line(finding.message, is_complaint=True))[:8]


def _digest(line: str) -> str:
    is_complaint = _holds(_COMPLAINT, line)
    words = mask_line(line, is_complaint=is_complaint)
    if not is_complaint and _holds(_PROGRESS, line):  # Its words may still say where it went wrong.
        words = re.sub(r"\b\d+", "", words)
    return fingerprint(words)[:8]


def _holds(pattern: str, line: str) -> bool:
    return first_matching((pattern,), line) is not None


class _Step:
    def __init__(self, matches: Matches) -> None:
        self.matches = matches
        self.is_whole = matches.is_whole
        self._text = matches.text
        self._rows = range(len(matches.text))
        self._digests: dict[str, str] = {}

    def digests(self, rows: Iterable[int]) -> Iterator[str]:
        for line in {self._text.row(row) for row in rows}:
            if line not in self._digests:
                self._digests[line] = "" if _holds(_SAYS_NOTHING, line) else _digest(line)
            if self._digests[line]:
                yield self._digests[line]

    def context(self) -> set[int]:
        """Wider than what any failure is made from, so that a change of order does not matter."""
        hits = [*self.matches.hits.values()]
        near, reports = self._around(hit.row for hit in hits), self._reports(hits)
        return {*self._rows[-_CONTEXT_LINES:], *self._notable, *near, *self._errors, *reports}

    def rows_of(self, failure: Failure) -> set[int]:
        hits = self.matches.hits
        own = [hits[finding] for finding in failure.findings if finding in hits]
        if not own:
            return set()
        if own[0].rule.rank is not Rank.COMPLAINT:
            return self.telling(own)
        has_reports = failure.cause is Cause.TEST and all("error" in hit.fields for hit in own)
        rows = self._reports(own) if has_reports else self.telling(own)
        # Each complaint is compared, so their number and the other failures' lines need not be.
        others = (hits[finding] for finding in hits.keys() - set(failure.findings))
        rows -= {row for hit in others for row in (*range(hit.row, hit.end + 1), *hit.sources)}
        return {row for row in rows if not _holds(_COUNT, self._text.row(row))}

    def telling(self, hits: Sequence[Hit]) -> set[int]:
        """The step's last words, those around the errors, and whatever else looks like a fault."""
        text = self._text
        last = islice(filter(self._is_eventful, reversed(self._rows[-_MOST_LINES:])), _LAST_LINES)
        around = filter(self._is_eventful, self._around(hit.row for hit in hits))
        notable = (row for row in self._notable if not _holds(_WARNING, text.row(row)))
        return {*last, *around, *filter(self._is_eventful, notable)}

    @cached_property
    def _notable(self) -> list[int]:
        found = matching_lines(_NOTABLE, self._text.rows(0, len(self._text)).decode())
        rows = [row for row, _ in islice(found, _MOST_LINES)]
        self.is_whole &= len(rows) < _MOST_LINES
        return rows

    @cached_property
    def _errors(self) -> set[int]:
        """Each error, and the indented lines in which it goes on."""
        rows = set()
        for row in self._notable:
            if _holds(_ERROR, line := self._text.row(row)) and kind_of(line) is not LineKind.PASSED:
                following = self._rows[row + 1 : row + 1 + _LINES_OF_AN_ERROR]
                rows |= {row, *filter(self._is_eventful, takewhile(self._is_indented, following))}
        return rows

    def _is_indented(self, row: int) -> bool:
        return self._text.row(row)[:1].isspace()

    def _around(self, rows: Iterable[int]) -> set[int]:
        near = {row + offset for row in rows for offset in _AROUND_AN_ERROR}
        return {row for row in near if row in self._rows}

    def _reports(self, hits: Sequence[Hit]) -> set[int]:
        """How each test's report begins, and every error up to the next one or the step's end."""
        starts = sorted(hit.row for hit in self.matches.hits.values())
        stops = dict(pairwise([*starts, len(self._rows)]))
        own = {hit.row for hit in hits}
        rows = {
            row
            for row in self._errors
            if (above := bisect_right(starts, row)) and starts[above - 1] in own
        }
        for hit in hits:
            stop = min(
                stops[hit.row], hit.end + 1 + _LINES_OF_AN_ERROR, hit.row + _LINES_OF_A_REPORT
            )
            rows.update(filter(self._is_eventful, range(hit.row, stop)))
        return rows

    def _is_eventful(self, row: int) -> bool:
        """Of a stack trace only the first frame is: those below it differ from run to run."""
        line = self._text.row(row)
        if not line or kind_of(line) in UNEVENTFUL or _holds(_SAYS_NOTHING, line):
            return False
        return not (row and _holds(_FRAME, line) and _holds(_FRAME, self._text.row(row - 1)))
