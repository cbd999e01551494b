"""What the rules' names imply, and the findings that every platform shares."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from shlex import join

from rules.evidence import Finding, Severity
from rules.fingerprint import fingerprint
from rules.service.facts import RESTARTS_WORTH_A_LOOK, Stage

REVISION_LABEL = "org.opencontainers.image.revision"
RESTARTS_MATTER_FOR = timedelta(days=1)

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


def service_finding(
    rule: str, severity: Severity, message: str, *command: str, about: str = ""
) -> Finding:
    """`about` tells this finding from others of its rule, and stays the same from pod to pod."""
    name = f"service.{rule}"
    return Finding(
        name, severity, message.strip(), next=join(command), fingerprint=fingerprint(name, about)
    )


def references(value: str) -> list[tuple[str, str]]:
    """Each as it is written, and the variable that it names."""
    return [(each[0], each[each.lastindex or 0]) for each in _REFERENCE.finditer(value)]


def dangling(variable: str, reference: str, why: str, *command: str) -> Finding:
    """Only the reference is quoted: the rest of the value may be a password."""
    message = f"`{variable}` refers to `{reference}`, {why}, so that text arrives as it is written."
    return service_finding("dangling-variable", Severity.WARNING, message, *command, about=variable)


def is_quoted(variable: Finding, log: str) -> bool:
    """Whether the log holds the text that a dangling variable arrives as."""
    return variable.message.split("`")[3] in log


def restarted(who: str, times: int, ago: timedelta | None, *command: str) -> list[Finding]:
    if times < RESTARTS_WORTH_A_LOOK:
        return []
    is_old = ago is not None and ago > RESTARTS_MATTER_FOR
    message = f"{who} has restarted {times} times unasked{', over a day ago' if is_old else ''}."
    return [
        service_finding(
            "restarts", Severity.NOTICE if is_old else Severity.WARNING, message, *command
        )
    ]


def since(moment: datetime | None, now: datetime | None) -> timedelta | None:
    """Saved output is judged without a clock, so that it gets the same answer on any day."""
    return now - moment if now and moment else None


def as_commit(label: str | None) -> str | None:
    return label if label and re.fullmatch(r"[0-9a-f]{7,40}", label) else None


def merge_duplicates(findings: Iterable[Finding]) -> list[Finding]:
    """Twenty pods with one fault make one finding."""
    alike: dict[tuple[str | None, Severity], list[Finding]] = {}
    for finding in findings:
        alike.setdefault((finding.fingerprint, finding.severity), []).append(finding)
    return [
        replace(first, message=f"{first.message} ({len(others)} more like it)") if others else first
        for first, *others in alike.values()
    ]
