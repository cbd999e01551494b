"""A container's log: errors first, and each shape of line once."""

from rules.compact.secrets import hide_inline
from rules.compact.truncation import shorten
from rules.logs.entries import Level
from rules.logs.grouping import LogGroup, group_lines
from rules.secrets import Redactor

SHORT_LOG_CHARS = 1500
ROOM = 7000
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
    shown = _within_room(groups, ROOM - sum(map(len, ending)))
    errors = sum(group.count for group in groups if group.is_error)
    heading = f"{len(lines)} lines, {errors} errors. One sample of each shape, worst first:"
    left = sum(group.count for group in groups[len(shown) :]) + log.forgotten
    if left:
        shown.append(f"[cut: {left} entries of other shapes; narrow it with --since or --tail]")
    return min("\n".join([heading, *shown, *ending]), text, key=len)


def _within_room(groups: list[LogGroup], room: int) -> list[str]:
    """Whole traces where every error then still fits, and otherwise only the newest one's."""
    spelled = [_in_full(group) if group.level > Level.INFO else _brief(group) for group in groups]
    if sum(len(text) for text, group in zip(spelled, groups, strict=True) if group.is_error) > room:
        spelled[1:] = map(_brief, groups[1:])
    shown = []
    for text in spelled:
        if (room := room - len(text) - 1) < 0:
            break
        shown.append(text)
    return shown


def _brief(group: LogGroup) -> str:
    """A line that comes once is shown with all its fields."""
    once = group.count == 1 and not group.is_error and "\n" not in group.sample
    return f"{group.count}x {shorten(group.sample if once else group.latest, 240)}"


def _in_full(group: LogGroup) -> str:
    lines, half = group.sample.split("\n"), MAX_TRACE_LINES // 2
    if len(lines) > MAX_TRACE_LINES:
        middle = lines[half:-half]
        causes = [line for line in middle if line.startswith("Caused by")][-3:]
        lines[half:-half] = [f" [cut: {len(middle) - len(causes)} lines of the trace]", *causes]
    most = 1200 if len(lines) == 1 else 180
    text = "\n".join(" " * line[:1].isspace() + shorten(line, most) for line in lines)
    summary = shorten(group.summary, 400)
    lost = f"\n= {summary}" if summary not in text and "cut…]" in text else ""
    latest = f"\nlast: {shorten(group.latest, 240)}" if group.latest != group.summary else ""
    return f"{group.count}x {text}{lost}{latest}"
