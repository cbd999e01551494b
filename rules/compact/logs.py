"""Compacts a container's log: errors first, and each shape of line once."""

from rules.compact.secrets import hide_inline
from rules.compact.truncation import first_that_fit, shorten
from rules.logs.entries import Level
from rules.logs.grouping import LogGroup, group_lines
from rules.secrets import Redactor

SHORT_LOG_CHARS = 1500
MAX_CHARS = 7000
MAX_TRACE_LINES = 24
ENDING_LINES = 3


def compact_log(output: str, redactor: Redactor) -> str:
    text = redactor.redact(hide_inline(output)).rstrip()
    if len(text) <= SHORT_LOG_CHARS:
        return text
    lines = text.split("\n")
    log = group_lines(lines)
    groups = sorted(log.groups(), key=lambda group: (-group.level, -group.last))
    ending = ["It ends:", *(shorten(line, 200) for line in lines[-ENDING_LINES:])]
    shown = _samples_that_fit(groups, MAX_CHARS - sum(map(len, ending)))
    errors = sum(group.count for group in groups if group.is_error)
    heading = f"{len(lines)} lines, {errors} errors. One sample of each shape, worst first:"
    left = sum(group.count for group in groups[len(shown) :]) + log.forgotten
    if left:
        shown.append(f"[cut: {left} entries of other shapes; narrow it with --since or --tail]")
    return min("\n".join([heading, *shown, *ending]), text, key=len)


def _samples_that_fit(groups: list[LogGroup], chars_left: int) -> list[str]:
    """Keeps whole traces if every error then still fits, and otherwise only the newest one's."""
    samples = [_in_full(group) if group.level > Level.INFO else _brief(group) for group in groups]
    errors = (text for text, group in zip(samples, groups, strict=True) if group.is_error)
    if sum(map(len, errors)) > chars_left:
        samples[1:] = map(_brief, groups[1:])
    return first_that_fit(samples, chars_left)


def _brief(group: LogGroup) -> str:
    """A group in one line. A line that occurs once keeps all its fields."""
    once = group.count == 1 and not group.is_error and "\n" not in group.sample
    return f"{group.count}x {shorten(group.sample if once else group.latest, 240)}"


def _in_full(group: LogGroup) -> str:
    lines, half = group.sample.split("\n"), MAX_TRACE_LINES // 2
    if len(lines) > MAX_TRACE_LINES:
        middle = lines[half:-half]
        causes = [line for line in middle if line.startswith("Caused by")][-3:]
        lines[half:-half] = [f" [cut: {len(middle) - len(causes)} lines of the trace]", *causes]
    limit = 1200 if len(lines) == 1 else 180
    text = "\n".join(" " * line[:1].isspace() + shorten(line, limit) for line in lines)
    summary = shorten(group.summary, 400)
    lost = f"\n= {summary}" if summary not in text and "cut…]" in text else ""
    latest = f"\nlast: {shorten(group.latest, 240)}" if group.latest != group.summary else ""
    return f"{group.count}x {text}{lost}{latest}"
