"""Finds the lines that speak of a failure, and weighs how likely each is to be its cause."""

import re
from collections import Counter
from itertools import islice

from rules.logs import signals
from rules.logs.lines import Log
from rules.logs.signals import FAULTS, UNEVENTFUL, LineKind, shape

_SILENT = (*UNEVENTFUL, LineKind.ECHO)
_RESULTS = (*UNEVENTFUL, LineKind.FAILED_TEST)

# A line's weight at the step's end, where any line weighs 1, and its weight far from there.
_BY_FORM = {
    LineKind.FAILED_TEST: (7.0, 3.5),
    LineKind.DIAGNOSTIC: (2.0, 0.8),
    LineKind.ERROR: (1.5, 0.2),
    LineKind.CONSEQUENCE: (0.3, 0.05),
}
_BY_WORDS = {signals.COMPLAINT_WORD: (0.25, 0.04), signals.FAILURE_WORD: (0.7, 0.12)}
_HALF_WAY = 100

_OUTLIVED = 0.4  # tests passed after it, so it was probably expected
_ROLL_CALL = 0.4  # a failed test in a list of results, whose report is elsewhere
_ROLL_CALL_GAP = 4
_WITH_DETAILS = 2.0  # a stack trace or quoted source follows
_REPEAT = 0.5  # for each earlier line of its shape
_REPEATS_KEPT = 4
_LATER_REPORT = -0.6  # as a power of its place: the first fault tends to cause the rest
_REPORT_GAP = 12

_WORDED_LINES = 600
_WORDED_KEPT = 25

# Whatever the tool, its closing summary tends to name the test or file whose report stands above.
_NAMED = 0.7
_SUMMARY_LINES = 30
_WORD = re.compile(r"[\w-]{2,80}(?:\.\w+)?")
_LIKE_A_NAME = re.compile(r"[a-z][_A-Z.][A-Za-z]|\d\.[a-z]")
_SHORTEST_NAME, _MOST_NAMES, _MOST_MENTIONS = 8, 12, 6


def find_anchors(log: Log, step: range) -> dict[int, float]:
    """The weight of each line that speaks of a failure."""
    last_pass = next(log.find(signals.PASSED, step[::-1]), -1)
    anchors = {}
    shapes: Counter[bytes] = Counter()
    reports, previous = 0, -_REPORT_GAP
    worded, named = _worded(log, step), _named_in_summary(log, step)
    for index in sorted({*log.signals(step), *worded, *named}):
        form = shape(log.lines[index])
        if shapes[form] >= _REPEATS_KEPT or (kind := log.kind(index)) in _SILENT:
            continue
        near, far = _BY_FORM.get(kind) or worded.get(index, (0, 0))
        weight = far + (near - far) / (1 + (step.stop - index) / _HALF_WAY)
        if index in named and kind not in FAULTS:
            weight = max(weight, _NAMED)
        elif kind is not LineKind.FAILED_TEST and index < last_pass:
            weight *= _OUTLIVED
        elif kind is LineKind.FAILED_TEST and _is_roll_call(log, index, step):
            weight *= _ROLL_CALL
        elif kind in FAULTS:
            reports += index - previous >= _REPORT_GAP
            previous = index
            weight *= reports**_LATER_REPORT
        if kind not in FAULTS and _has_details(log, index, step):
            weight *= _WITH_DETAILS
        anchors[index] = weight * _REPEAT ** shapes[form]
        shapes[form] += 1
    return anchors


def _worded(log: Log, step: range) -> dict[int, tuple[float, float]]:
    """The last lines whose words alone suggest a failure, with their weights."""
    lines = step[::-1][:_WORDED_LINES]
    return {
        index: weights
        for words, weights in _BY_WORDS.items()
        for index in islice(log.find(words, lines), _WORDED_KEPT)
    }


def _named_in_summary(log: Log, step: range) -> set[int]:
    """The earlier lines that share a rare name with a complaint among the step's last lines."""
    earlier, summary = step[:-_SUMMARY_LINES], step[-_SUMMARY_LINES:]
    if len(earlier) < _SUMMARY_LINES:
        return set()
    complaints = {index for index in summary if log.kind(index) in (*FAULTS, LineKind.ERROR)}
    complaints.update(log.find(signals.FAILURE_WORD, summary))
    text = "\n".join(
        log.lines[index][:300]
        for index in summary
        if complaints & {index, index - 1, index - 2} and log.kind(index) not in _SILENT
    )
    words = dict.fromkeys(_WORD.findall(text))
    names = [word for word in words if len(word) >= _SHORTEST_NAME and _LIKE_A_NAME.search(word)]
    mentions = ([*islice(log.holding(name), _MOST_MENTIONS + 1)] for name in names[:_MOST_NAMES])
    rare = (lines for lines in mentions if len(lines) <= _MOST_MENTIONS)
    return {index for lines in rare for index in lines if index in earlier}


def _has_details(log: Log, index: int, step: range) -> bool:
    return all(
        line in step and log.kind(line) is LineKind.DETAIL for line in (index + 1, index + 2)
    )


def _is_roll_call(log: Log, index: int, step: range) -> bool:
    """Another result follows before any detail does."""
    kinds = map(log.kind, range(index + 1, min(index + _ROLL_CALL_GAP, step.stop)))
    return next((kind for kind in kinds if kind is not LineKind.PLAIN), None) in _RESULTS
