"""Builds the findings that all platforms share, and maps their rules to stages."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from shlex import join

from rules.evidence import Finding, Severity
from rules.fingerprint import fingerprint
from rules.service.facts import Stage

REVISION_LABEL = "org.opencontainers.image.revision"
_MIN_RESTARTS = 3
_RESTARTS_MATTER_FOR = timedelta(days=1)

DANGLING = "service.dangling-variable"
OUTSIDE_THE_CODE = {
    "service.unschedulable": Stage.QUEUE,
    "service.cannot-create": Stage.QUEUE,
    "service.claim": Stage.QUEUE,
    "service.image-pull": Stage.FETCH,
    "service.missing-config": Stage.START,
    DANGLING: Stage.START,
    "service.out-of-memory": Stage.START,
    "service.evicted": Stage.START,
    "service.node": Stage.START,
}
STAGES = OUTSIDE_THE_CODE | {
    "service.exited": Stage.START,
    "service.unhealthy": Stage.HEALTH,
    "service.stalled-rollout": Stage.RELEASE,
}
"""Causes come before their consequences."""

# $(NAME) as Kubernetes has it, ${NAME} as a shell does, and ${{ db.URL }} as many platforms do.
_REFERENCE = re.compile(r"(?<!\$)\$(?:\((\w+)\)|\{(\w+)\}|\{\{ ?([\w.-]+) ?\}\})", re.ASCII)


def new_finding(
    rule: str, severity: Severity, message: str, *command: str, about: str = ""
) -> Finding:
    """Builds a finding. `about` identifies it within its rule, the same in every pod."""
    name = f"service.{rule}"
    return Finding(
        name, severity, message.strip(), next=join(command), fingerprint=fingerprint(name, about)
    )


def references(value: str) -> list[tuple[str, str]]:
    """Each variable reference in a value: its whole text, and the variable's name."""
    return [(each[0], each[each.lastindex or 0]) for each in _REFERENCE.finditer(value)]


def dangling(variable: str, reference: str, why: str, *command: str) -> Finding:
    """Reports an unexpanded reference, but not the rest of the value: it may be a password."""
    message = f"`{variable}` refers to `{reference}`, {why}, so the reference is not expanded."
    return new_finding("dangling-variable", Severity.WARNING, message, *command, about=variable)


def is_quoted(variable: Finding, log: str) -> bool:
    """Whether the log holds the text that a dangling variable arrives as."""
    return variable.message.split("`")[3] in log


def restarted(label: str, times: int, ago: timedelta | None, *command: str) -> list[Finding]:
    if times < _MIN_RESTARTS:
        return []
    is_old = ago is not None and ago > _RESTARTS_MATTER_FOR
    message = f"{label} has restarted {times} times{', over a day ago' if is_old else ''}."
    severity = Severity.NOTICE if is_old else Severity.WARNING
    return [new_finding("restarts", severity, message, *command)]


def since(moment: datetime | None, now: datetime | None) -> timedelta | None:
    """The time since, or None with no `now`: saved output gets the same answer on any day."""
    return now - moment if now and moment else None


def as_commit(label: str | None) -> str | None:
    return label if label and re.fullmatch(r"[0-9a-f]{7,40}", label) else None


def merge_duplicates(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    alike: dict[tuple[str | None, Severity], list[Finding]] = {}
    for finding in findings:
        alike.setdefault((finding.fingerprint, finding.severity), []).append(finding)
    return tuple(
        replace(first, message=f"{first.message} ({len(others)} more like it)") if others else first
        for first, *others in alike.values()
    )
