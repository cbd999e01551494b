"""Digests of a failure's error lines, which distinguish two failures with one fingerprint.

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
from rules.logs import signals
from rules.patterns import any_of, first_matching, matching_lines

_LAST_LINES = 40
_AROUND_AN_ERROR = range(-3, 11)
_LINES_OF_AN_ERROR = 5
_LINES_OF_A_REPORT = 60
_CONTEXT_LINES = 300
_MAX_LINES = 5000
_FINDINGS_OF_FORMAT_1 = 300

_ERROR = any_of(
    signals.SIGNAL,
    r"^\s*(?i:caused by|received|got|want|but was|left|right)\b",
    r"^\s*[-+] *[^\s-]",  # a line of a diff
)
_NOTABLE = any_of(
    _ERROR,
    signals.FAILURE_WORD,
    r"\.\w+:\d+",
    r"\b[A-Z]{2,}-\d{4}-\d+|\bGHSA-",
    r"^\s*(?:\||│).*(?:\||│)",  # a row of a table
)
_COMPLAINT = any_of(_NOTABLE, signals.COMPLAINT_WORD)
_WARNING = r"(?i:\bwarn(?:ing)?\b|deprecat)"
_PROGRESS = any_of(
    r"^\W*(?:[\d:.TZ/ -]+\W*)?(?:[A-Z][a-z]+ing|(?i:info|debug|trace|notice))\b",
    r"^\W*(?i:added|audited|built|cached|compiled|done|downloaded|fetched|finished|installed"
    r"|loaded|pulled|resolved|restored|scanned|took)\b",
    r"\d%.*(?:\d/\d|/s|ETA)",
)
_NOISE = any_of(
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
    """Makes one for each failure. A failed step that gave no failure counts towards them all."""
    readers = [_StepReader(step) for step in steps]
    reported = {finding for failure in failures for finding in failure.findings}
    unreported = [
        each for each in readers if not (each.matches.hits and reported >= {*each.matches.hits})
    ]
    shared = {digest for reader in unreported for digest in reader.digests(reader.error_rows([]))}
    context = {digest for reader in readers for digest in reader.digests(reader.context())}

    def signature(failure: Failure) -> Signature:
        lines = shared | {*map(_finding_digest, failure.findings)} - {""}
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
    """The stored signature or, for older evidence, one made from its findings and excerpt."""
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
    is_complaint = _contains(_COMPLAINT, line)
    words = mask_line(line, is_complaint=is_complaint)
    if not is_complaint and _contains(_PROGRESS, line):
        words = re.sub(r"\b\d+", "", words)  # The words may still say where it went wrong.
    return fingerprint(words)[:8]


def _contains(pattern: str, line: str) -> bool:
    return first_matching((pattern,), line) is not None


class _StepReader:
    def __init__(self, matches: Matches) -> None:
        self.matches = matches
        self.is_whole = matches.is_whole
        self._text = matches.text
        self._rows = range(len(matches.text))
        self._digests: dict[str, str] = {}

    def digests(self, rows: Iterable[int]) -> Iterator[str]:
        for line in {self._text.row(row) for row in rows}:
            if line not in self._digests:
                self._digests[line] = "" if _contains(_NOISE, line) else _digest(line)
            if self._digests[line]:
                yield self._digests[line]

    def context(self) -> set[int]:
        """Rows well beyond those of any failure, so that a change of order does not matter."""
        hits = [*self.matches.hits.values()]
        near, reports = self._around(hit.row for hit in hits), self._reports(hits)
        return {*self._rows[-_CONTEXT_LINES:], *self._notable, *near, *self._errors, *reports}

    def rows_of(self, failure: Failure) -> set[int]:
        hits = self.matches.hits
        own = [hits[finding] for finding in failure.findings if finding in hits]
        if not own:
            return set()
        if own[0].rule.rank is not Rank.COMPLAINT:
            return self.error_rows(own)
        has_reports = failure.cause is Cause.TEST and all("error" in hit.fields for hit in own)
        rows = self._reports(own) if has_reports else self.error_rows(own)
        # Each complaint is compared, so their number and the other failures' lines need not be.
        others = (hits[finding] for finding in hits.keys() - set(failure.findings))
        rows -= {row for hit in others for row in (*range(hit.row, hit.end + 1), *hit.sources)}
        return {row for row in rows if not _contains(_COUNT, self._text.row(row))}

    def error_rows(self, hits: Sequence[Hit]) -> set[int]:
        """The step's last rows, those around the hits, and any others that look like errors."""
        text = self._text
        last = islice(filter(self._is_informative, reversed(self._rows[-_MAX_LINES:])), _LAST_LINES)
        around = filter(self._is_informative, self._around(hit.row for hit in hits))
        notable = (row for row in self._notable if not _contains(_WARNING, text.row(row)))
        return {*last, *around, *filter(self._is_informative, notable)}

    @cached_property
    def _notable(self) -> list[int]:
        found = matching_lines(_NOTABLE, self._text.rows(0, len(self._text)).decode())
        rows = [row for row, _ in islice(found, _MAX_LINES)]
        self.is_whole &= len(rows) < _MAX_LINES
        return rows

    @cached_property
    def _errors(self) -> set[int]:
        """Each error, and the indented lines in which it goes on."""
        rows = set()
        for row in self._notable:
            line = self._text.row(row)
            if _contains(_ERROR, line) and signals.kind_of(line) is not signals.LineKind.PASSED:
                following = self._rows[row + 1 : row + 1 + _LINES_OF_AN_ERROR]
                rows.add(row)
                rows.update(filter(self._is_informative, takewhile(self._is_indented, following)))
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
            rows.update(filter(self._is_informative, range(hit.row, stop)))
        return rows

    def _is_informative(self, row: int) -> bool:
        """Leaves out noise, and a stack trace below its first frame, which varies by run."""
        line = self._text.row(row)
        if not line or signals.kind_of(line) in signals.UNINFORMATIVE or _contains(_NOISE, line):
            return False
        return not (row and _contains(_FRAME, line) and _contains(_FRAME, self._text.row(row - 1)))
