"""Scores the lines near a failure. The excerpt is the lines with the highest scores.

A line scores for being near the end of its step, where most causes are whatever the tool, and for
being near an anchor: a line that looks like a failure. Both fade with every line between.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import islice
from math import inf

from rules.logs import signals
from rules.logs.lines import Log
from rules.logs.runners import FailedStep
from rules.logs.signals import FAULTS, UNINFORMATIVE, LineKind, without_digits

MAX_EXCERPT_LINES = 60

Scores = dict[int, float]
Fading = Mapping[LineKind, float]

_NEVER_ANCHORS = (*UNINFORMATIVE, LineKind.ECHO)
_RESULTS = (*UNINFORMATIVE, LineKind.FAILED_TEST)

# A line's weight at the step's end, where any line weighs 1, and its weight far from there.
_BY_FORM = {
    LineKind.FAILED_TEST: (7.0, 3.5),
    LineKind.DIAGNOSTIC: (2.0, 0.8),
    LineKind.ERROR: (1.5, 0.2),
    LineKind.CONSEQUENCE: (0.3, 0.05),
}
_BY_WORDS = {signals.COMPLAINT_WORD: (0.25, 0.04), signals.FAILURE_WORD: (0.7, 0.12)}
_HALF_WAY = 100

_BEFORE_A_PASS = 0.4  # tests passed after it, so it was probably expected
_IN_RESULT_LIST = 0.4  # a failed test in a list of results, whose report is elsewhere
_RESULT_LIST_GAP = 4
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
_SHORTEST_NAME, _MAX_NAMES, _MAX_MENTIONS = 8, 12, 6

_ENDING_LINES = 8
_FIRST_FINDING = 5.0  # the weight of a compiler's error that the summary names

_LATER_STEP, _OUTSIDE_STEPS = 0.7, 0.1
_SHORT_STEP, _LINES_BEFORE_STEP = 150, 100

# The share of an anchor's weight that passes over a line. A report lies mostly below its anchor,
# and the best anchor's is followed through prose as well.
_STOPS = {LineKind.PASSED: 0.2, LineKind.ROUTINE: 0.4}
_BELOW_BEST = dict.fromkeys(LineKind, 0.995) | _STOPS | {LineKind.PLAIN: 0.92}
_BELOW = dict.fromkeys(LineKind, 0.985) | _STOPS | {LineKind.PLAIN: 0.75}
_ABOVE = dict.fromkeys(LineKind, 0.96) | _STOPS | {LineKind.PLAIN: 0.8, LineKind.FAILED_TEST: 0.8}
_ABOVE_ANCHOR = 0.7  # the share that starts upwards
_REACH = 50
_REPEATS_ABOVE = 4
_MIN_SCORE = 0.02

# The same from a step's end, and the share of it that a routine line keeps for itself.
_FADE, _FADE_OVER_ROUTINE, _ROUTINE = 0.95, 0.99, 0.5
_TAIL_LINES_READ = 300
_FLOOD, _FLOOD_SHOWN = 30, 4


def score_lines(log: Log, steps: Sequence[FailedStep], cited: Sequence[int]) -> Scores:
    """Scores line indexes. Those `cited` by a finding, and the step's last, are always kept."""
    scores: Scores = {}
    anchors = []
    for region, share in _regions(steps):
        for index, value in _tail(log, region):
            scores[index] = max(value * share, scores.get(index, 0))
        found = _anchors(log, region).items()
        anchors += [(weight * share, index, region) for index, weight in found]
        if cited and cited[0] in region and log.kind(cited[0]) is LineKind.DIAGNOSTIC:
            anchors.append((_FIRST_FINDING, cited[0], region))
    for index, value in _reports(log, anchors).items():
        scores[index] = scores.get(index, 0) + value
    return scores | dict.fromkeys([*cited, *steps[0].output[-_ENDING_LINES:]], inf)


def _regions(steps: Sequence[FailedStep]) -> Iterator[tuple[range, float]]:
    """Where the cause may be, and how likely that is compared with the first failed step."""
    first, *later = steps
    yield first.output, 1
    for step in later:
        yield step.output, _LATER_STEP
    yield steps[-1].after, _OUTSIDE_STEPS
    if len(first.output) <= _SHORT_STEP:
        yield first.before[-_LINES_BEFORE_STEP:], _OUTSIDE_STEPS


def _tail(log: Log, region: range) -> Iterator[tuple[int, float]]:
    """Scores lines back from the end. Passing tests and tables hardly count as distance."""
    value, room = 1.0, MAX_EXCERPT_LINES
    for index in _without_floods(log, region[::-1][:_TAIL_LINES_READ]):
        is_routine = log.kind(index) in UNINFORMATIVE
        yield index, value * _ROUTINE if is_routine else value
        value *= _FADE_OVER_ROUTINE if is_routine else _FADE
        room -= not is_routine
        if not room:
            return


def _without_floods(log: Log, lines: range) -> Iterator[int]:
    """Of many lines that differ only in their numbers, the first few."""
    forms = [without_digits(log.lines[index]) for index in lines]
    room = {form: _FLOOD_SHOWN for form, total in Counter(forms).items() if total > _FLOOD}
    for index, form in zip(lines, forms, strict=True):
        if form in room:
            room[form] -= 1
        if room.get(form, 0) >= 0:
            yield index


def _reports(log: Log, anchors: Iterable[tuple[float, int, range]]) -> Scores:
    """Spreads the best anchors' weights over the lines around them, within their regions."""
    below: Scores = {}
    above: Scores = {}
    fading = _BELOW_BEST
    for weight, index, region in nlargest(MAX_EXCERPT_LINES, anchors, key=lambda each: each[0]):
        below[index] = max(weight, below.get(index, 0))
        after, before = range(index + 1, region.stop), range(region.start, index)[::-1]
        _spread(log, below, weight, after[:_REACH], fading)
        _spread(log, above, weight * _ABOVE_ANCHOR, _until_repeated(log, before[:_REACH]), _ABOVE)
        fading = _BELOW
    return above | {index: max(value, above.get(index, 0)) for index, value in below.items()}


def _until_repeated(log: Log, lines: range) -> Iterator[int]:
    """The lines up to one that keeps repeating, which is the program's ordinary output."""
    seen: Counter[bytes] = Counter()
    for index in lines:
        form = without_digits(log.lines[index])
        seen[form] += 1
        if seen[form] > _REPEATS_ABOVE:
            return
        yield index


def _spread(log: Log, scores: Scores, weight: float, lines: Iterable[int], fading: Fading) -> None:
    for index in lines:
        weight *= fading[log.kind(index)]
        if weight <= scores.get(index, _MIN_SCORE):
            return
        scores[index] = weight


def _anchors(log: Log, step: range) -> dict[int, float]:
    """The weight of each line that looks like a failure."""
    last_pass = next(log.find(signals.PASSED, step[::-1]), -1)
    anchors = {}
    shapes: Counter[bytes] = Counter()
    reports, previous = 0, -_REPORT_GAP
    worded, named = _with_failure_words(log, step), _named_in_summary(log, step)
    for index in sorted({*log.signals(step), *worded, *named}):
        form = without_digits(log.lines[index])
        if shapes[form] >= _REPEATS_KEPT or (kind := log.kind(index)) in _NEVER_ANCHORS:
            continue
        near, far = _BY_FORM.get(kind) or worded.get(index, (0, 0))
        weight = far + (near - far) / (1 + (step.stop - index) / _HALF_WAY)
        if index in named and kind not in FAULTS:
            weight = max(weight, _NAMED)
        elif kind is not LineKind.FAILED_TEST and index < last_pass:
            weight *= _BEFORE_A_PASS
        elif kind is LineKind.FAILED_TEST and _is_in_result_list(log, index, step):
            weight *= _IN_RESULT_LIST
        elif kind in FAULTS:
            reports += index - previous >= _REPORT_GAP
            previous = index
            weight *= reports**_LATER_REPORT
        if kind not in FAULTS and _has_details(log, index, step):
            weight *= _WITH_DETAILS
        anchors[index] = weight * _REPEAT ** shapes[form]
        shapes[form] += 1
    return anchors


def _with_failure_words(log: Log, step: range) -> dict[int, tuple[float, float]]:
    """The last lines whose words alone suggest a failure, with weights."""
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
        if complaints & {index, index - 1, index - 2} and log.kind(index) not in _NEVER_ANCHORS
    )
    words = dict.fromkeys(_WORD.findall(text))
    names = [word for word in words if len(word) >= _SHORTEST_NAME and _LIKE_A_NAME.search(word)]
    mentions = ([*islice(log.containing(name), _MAX_MENTIONS + 1)] for name in names[:_MAX_NAMES])
    rare = (lines for lines in mentions if len(lines) <= _MAX_MENTIONS)
    return {index for lines in rare for index in lines if index in earlier}


def _has_details(log: Log, index: int, step: range) -> bool:
    return all(
        line in step and log.kind(line) is LineKind.DETAIL for line in (index + 1, index + 2)
    )


def _is_in_result_list(log: Log, index: int, step: range) -> bool:
    """Whether another result follows before any detail does."""
    kinds = map(log.kind, range(index + 1, min(index + _RESULT_LIST_GAP, step.stop)))
    return next((kind for kind in kinds if kind is not LineKind.PLAIN), None) in _RESULTS
