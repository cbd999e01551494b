"""Gives each line near a failure a worth. The excerpt is the lines that are worth most.

A line is worth what it gets from the end of its step, where most causes stand whatever the tool,
plus what it gets from the anchor that reaches it best. Both fade with every line between.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import nlargest
from math import inf

from rules.logs.anchors import find_anchors
from rules.logs.lines import Log
from rules.logs.runners import FailedStep
from rules.logs.signals import UNEVENTFUL, LineKind, shape

MAX_EXCERPT_LINES = 60

Worth = dict[int, float]
Fading = Mapping[LineKind, float]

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
_FAINT = 0.02

# The same from a step's end, and the share of it that a routine line keeps for itself.
_FADE, _FADE_OVER_ROUTINE, _ROUTINE = 0.95, 0.99, 0.5
_TAIL_LINES_READ = 300
_FLOOD, _FLOOD_SHOWN = 30, 4


def rank(log: Log, steps: Sequence[FailedStep], cited: Sequence[int]) -> Worth:
    """`cited` are lines that a finding rests on. They and the step's last lines always count."""
    worth: Worth = {}
    anchors = []
    for region, share in _regions(steps):
        for index, value in _tail(log, region):
            worth[index] = max(value * share, worth.get(index, 0))
        found = find_anchors(log, region).items()
        anchors += [(weight * share, index, region) for index, weight in found]
        if cited and cited[0] in region and log.kind(cited[0]) is LineKind.DIAGNOSTIC:
            anchors.append((_FIRST_FINDING, cited[0], region))
    for index, value in _reports(log, anchors).items():
        worth[index] = worth.get(index, 0) + value
    return worth | dict.fromkeys([*cited, *steps[0].output[-_ENDING_LINES:]], inf)


def _regions(steps: Sequence[FailedStep]) -> Iterator[tuple[range, float]]:
    """Where the cause may stand, and how likely that is beside the first failed step."""
    first, *later = steps
    yield first.output, 1
    for step in later:
        yield step.output, _LATER_STEP
    yield steps[-1].after, _OUTSIDE_STEPS
    if len(first.output) <= _SHORT_STEP:
        yield first.before[-_LINES_BEFORE_STEP:], _OUTSIDE_STEPS


def _tail(log: Log, region: range) -> Iterator[tuple[int, float]]:
    """Walks back from the end. Passing tests and tables hardly count as distance."""
    value, room = 1.0, MAX_EXCERPT_LINES
    for index in _without_floods(log, region[::-1][:_TAIL_LINES_READ]):
        is_routine = log.kind(index) in UNEVENTFUL
        yield index, value * _ROUTINE if is_routine else value
        value *= _FADE_OVER_ROUTINE if is_routine else _FADE
        room -= not is_routine
        if not room:
            return


def _without_floods(log: Log, lines: range) -> Iterator[int]:
    """Of many lines that differ only in their numbers, the first few."""
    forms = [shape(log.lines[index]) for index in lines]
    room = {form: _FLOOD_SHOWN for form, total in Counter(forms).items() if total > _FLOOD}
    for index, form in zip(lines, forms, strict=True):
        if form in room:
            room[form] -= 1
        if room.get(form, 0) >= 0:
            yield index


def _reports(log: Log, anchors: Iterable[tuple[float, int, range]]) -> Worth:
    """Spreads the best anchors' weights over the lines around them, within their regions."""
    below: Worth = {}
    above: Worth = {}
    fading = _BELOW_BEST
    for weight, index, region in nlargest(MAX_EXCERPT_LINES, anchors, key=lambda each: each[0]):
        below[index] = max(weight, below.get(index, 0))
        after, before = range(index + 1, region.stop), range(region.start, index)[::-1]
        _spread(log, below, weight, after[:_REACH], fading)
        _spread(log, above, weight * _ABOVE_ANCHOR, _until_repeated(log, before[:_REACH]), _ABOVE)
        fading = _BELOW
    return above | {index: max(value, above.get(index, 0)) for index, value in below.items()}


def _until_repeated(log: Log, lines: range) -> Iterator[int]:
    """What keeps repeating above an error is the program's ordinary chatter."""
    seen: Counter[bytes] = Counter()
    for index in lines:
        form = shape(log.lines[index])
        seen[form] += 1
        if seen[form] > _REPEATS_ABOVE:
            return
        yield index


def _spread(log: Log, worth: Worth, weight: float, lines: Iterable[int], fading: Fading) -> None:
    for index in lines:
        weight *= fading[log.kind(index)]
        if weight <= worth.get(index, _FAINT):
            return
        worth[index] = weight
