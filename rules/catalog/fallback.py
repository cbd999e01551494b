"""Picks a step's most informative line, for failures that no rule knows."""

from itertools import islice

from rules.catalog.findings import shorten
from rules.catalog.text import StepText
from rules.evidence import Cause, Failure, Finding, Severity
from rules.fingerprint import fingerprint, shape
from rules.logs.signals import FAULTS, STRONG_SIGNAL, kind_of
from rules.patterns import any_of, matching_lines

ERROR_LINE = "error-line"

_LINES_READ = 120
_FAULTS_READ = 100
_RUN_GAP = 2
_ANNOTATIONS = ("##[error]", "::error")

# The stronger pattern first.
_ERRORS = (
    r"(?i)\b(?:error|fatal|panic|exception)(?:\[\w+\]| [A-Z]+\d+)?[:!\]] *\S"
    r"|(?-i:\w(?:Error|Exception)(?::|$)|\b(?:ERROR|FATAL|CRITICAL)\b|^E: )",
    r"(?i)(?:^|[^\w/.-])(?:fail(?:s|ed|ure|ing)?|errors?|cannot|can't|could not|couldn't|unable to"
    r"|not found|no such|denied|invalid|missing|unexpected|refused|aborted|must|mismatch)"
    r"(?:\.?$|\. |[^\w/.-])",
)

_STOCK_WORDS = (
    "fail(?:s|ed|ures?|ing)?|error(?:s|ed)?|fatal|aborted|problems?|issues?|warnings?|"
    "pass(?:ed|es|ing)?|success(?:es)?|skipped|expected|total|found|ran|run|finished|"
    "tests?|cases?|specs?|examples?|scenarios?|build|job|command|step|task|script|process|rake|"
    "summary|report|message|listed|below|what|went|wrong|exception|seconds?|m?s|m|h|"
    "the|there|an?|has|was|were|with|in|of|out|and|info"
)
_PUNCTUATION = r"[\t -@\[-`{-~\x{2190}-\x{2BFF}]"  # with digits, box drawing and crosses

# Lines that any failure at all could have printed.
_GENERIC = "(?i)" + any_of(
    r"exit(?:ed)?(?: with)?(?: a)?(?: non-zero| error| exit)*(?: ?code| status)?:? \(?\d+",
    r"non-zero (?:exit )?(?:code|status)|failed with (?:error )?code \d|ELIFECYCLE",
    rf"^{_PUNCTUATION}*(?:(?:{_STOCK_WORDS})(?:{_PUNCTUATION}+|$))*$",
    r"^\S*make(?:\[\d+\])?: \*\*\* .*(?:Error \d+|Waiting for)|recipe for target|not remade",
    r"^ninja: build stopped|^npm (?:ERR!|error)|^error Command failed|marked build as failure",
    r"^\[ERROR\] *(?:$|-> \[Help|\[Help|To see the|Re-run Maven|For more info|After correct)",
    r"^\s*(?:\$|\+{1,3}) |^##\[(?:group|debug|warning|command)\]|^\W*warn(?:ing)?\b",
    r"\b(?:0|no) (?:errors?|fail\w+)\b|\b(?:errors?|fail\w+)[:=] ?0\b|^\s+at \S",
    r"\bfailed 0\b|\bskip(?:ped|ping)\b|^\s*(?:ok|✓|✔|PASS)\b|^ERROR: Step .* failed",
    r"^Executing the custom container|\bexit code \W?\d+",
    r"^\W*(?:found )?\d+ (?:errors?|problems?|warnings?|issues?|failures?)\b",
)


def unknown_failure(text: StepText, error_row: int | None) -> tuple[Failure, tuple[int, ...]]:
    """A failure made from the first fault, `error_row` or the last output, and the rows used."""
    row = next((row for row in (_first_fault(text), error_row) if row is not None), None)
    if row is None:
        return _last_output(text)
    message = shorten(text.row(row).strip())
    digest = fingerprint("unknown", shape(text.row(row)))
    finding = Finding(ERROR_LINE, Severity.ERROR, message, fingerprint=digest)
    return Failure(Cause.UNKNOWN, message, digest, (finding,)), (row,)


def last_error(text: StepText) -> int | None:
    """The first line of the last run of errors, since those after it tend to follow from it."""
    start = max(len(text) - _LINES_READ, 0)
    annotated = [row for row in range(start, len(text)) if text.lines[row].startswith(_ANNOTATIONS)]
    strong, weak = (
        [found.row for found in text.search(each, start, len(text))] for each in _ERRORS
    )
    for candidates in (annotated, strong, weak):
        rows = [row for row in candidates if text.row(row) and not _is_generic(text, row)]
        if rows:
            row = rows.pop()
            while rows and row - rows[-1] <= _RUN_GAP:
                row = rows.pop()
            return row
    return None


def _first_fault(text: StepText) -> int | None:
    """The first line that names a failed test or a place in the code, in a form that tools share.

    It says more than the last error, which a test that went on to pass may have printed.
    """
    found = matching_lines(STRONG_SIGNAL, text.rows(0, len(text)).decode())
    faults = (row for row, line in islice(found, _FAULTS_READ) if kind_of(line) in FAULTS)
    return next((row for row in faults if not _is_generic(text, row)), None)


def _last_output(text: StepText) -> tuple[Failure, tuple[int, ...]]:
    rows = [row for row in range(max(len(text) - _LINES_READ, 0), len(text)) if text.row(row)]
    if not rows:
        return Failure(Cause.UNKNOWN, "The step failed and printed nothing"), ()
    summary = text.row(rows[-1]).strip()
    before = next((row for row in reversed(rows) if not _is_generic(text, row)), rows[-1])
    if before != rows[-1]:
        summary = f"{summary[:120]} Last output: {text.row(before).strip()}"
    return Failure(Cause.UNKNOWN, shorten(summary)), (before, rows[-1])


def _is_generic(text: StepText, row: int) -> bool:
    return text.first(_GENERIC, row, row + 1) is not None
