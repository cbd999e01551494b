"""Decides a service's health from all that is known of it. The same facts give the same answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from rules.evidence import Finding, Severity
from rules.logs.grouping import LogGroup
from rules.logs.terminal import printable
from rules.secrets import Redactor
from rules.service.facts import Availability, Probe, Rollout, WorkloadStatus
from rules.service.findings import DANGLING, OUTSIDE_THE_CODE, STAGES, is_quoted, new_finding

REPEATS_FROM = 3
ERRORS_LISTED = 5
MESSAGE_CHARS = 600


class Health(StrEnum):
    HEALTHY = "healthy"
    ATTENTION = "attention"
    FAILING = "failing"
    ASLEEP = "asleep"
    STOPPED = "stopped"


@dataclass(frozen=True, slots=True)
class HealthReport:
    verdict: Health
    findings: tuple[Finding, ...]
    """The most severe first, and causes before their consequences."""
    is_serving: bool | None = None

    @property
    def text(self) -> str:
        lines = [f"Verdict: {self.verdict}"]
        for finding in self.findings:
            lines.append(f"{finding.severity}: {finding.message}")
            lines += [f"  next: {finding.next}"] if finding.next else []
        return "\n".join(lines)

    @property
    def outside_cause(self) -> Finding | None:
        """An error that no change to the code would fix."""
        errors = (each for each in self.findings if each.severity is Severity.ERROR)
        return next((each for each in errors if each.rule in OUTSIDE_THE_CODE), None)


def assess_health(
    status: WorkloadStatus,
    redactor: Redactor,
    *,
    logs: Sequence[LogGroup] = (),
    probe: Probe | None = None,
    rollout: Rollout | None = None,
) -> HealthReport:
    """Combines workloads, logs, probe and last deployment into a redacted report."""
    availability, findings = status.availability, list(status.findings)
    if probe and probe.problem and availability in (Availability.SERVING, Availability.UNKNOWN):
        message = f"It fails its health check: {probe.url} {probe.problem}."
        findings.append(new_finding("unhealthy", Severity.ERROR, message, "curl", "-i", probe.url))
        availability = Availability.DOWN
    elif probe and availability is Availability.UNKNOWN:
        availability = Availability.SERVING
    is_known = availability is not Availability.UNKNOWN
    is_serving = availability is Availability.SERVING if is_known else None
    errors = [group for group in logs if group.is_error]
    is_broken = any(each.severity is Severity.ERROR for each in findings)
    findings = [_escalated(each, errors, is_broken=is_broken) for each in findings]
    findings += _of_errors(errors, status.logs_command, is_broken=is_broken)
    if rollout and not rollout.passed:
        still_serving = is_serving if is_known else rollout.still_serving
        findings.append(_of_rollout(rollout, still_serving))
        if not is_known and not still_serving:
            availability = Availability.DOWN
    findings.sort(key=_sort_key)
    redacted = tuple(_redacted(finding, redactor) for finding in findings)
    return HealthReport(_verdict(availability, findings), redacted, is_serving)


def _verdict(availability: Availability, findings: list[Finding]) -> Health:
    has_warning = any(finding.severity is not Severity.NOTICE for finding in findings)
    return {
        Availability.DOWN: Health.FAILING,
        Availability.STARTING: Health.ATTENTION,
        Availability.ASLEEP: Health.ASLEEP,
        Availability.STOPPED: Health.STOPPED,
    }.get(availability, Health.ATTENTION if has_warning else Health.HEALTHY)


def _escalated(finding: Finding, errors: list[LogGroup], *, is_broken: bool) -> Finding:
    """Makes a dangling variable an error if a log quotes it, or no trace explains an outage."""
    if finding.rule != DANGLING:
        return finding
    has_trace = any("\n" in each.sample for each in errors)
    is_cause = any(is_quoted(finding, e.sample) for e in errors) or (is_broken and not has_trace)
    return replace(finding, severity=Severity.ERROR) if is_cause else finding


def _of_errors(
    errors: list[LogGroup], command: str | None, *, is_broken: bool
) -> Iterator[Finding]:
    repeated = [group for group in errors if group.count >= REPEATS_FROM]
    for group in sorted(repeated, key=lambda group: -group.count)[:ERRORS_LISTED]:
        message = f"This error is in its log {group.count:,} times: {group.summary}"
        yield _of_group("service.repeated-error", message, group, command)
    last = max(errors, key=lambda group: group.last, default=None)
    if is_broken and last and last not in repeated:
        message = f"The last error in its log: {last.latest}"
        yield _of_group("service.last-error", message, last, command)


def _of_group(rule: str, message: str, group: LogGroup, command: str | None) -> Finding:
    return Finding(rule, Severity.WARNING, message, next=command, fingerprint=group.fingerprint)


def _of_rollout(rollout: Rollout, still_serving: bool | None) -> Finding:
    where = f" at the {rollout.stage.words} stage" if rollout.stage else ""
    serving = {True: " An earlier one still serves.", False: " Nothing serves.", None: ""}
    message = (
        f"The last deployment, of {rollout.commit[:7]}, failed{where}: "
        f"{rollout.reason.rstrip('.')}.{serving[still_serving]}"
    )
    return new_finding("deployment-failed", Severity.ERROR, message, "git", "show", rollout.commit)


def _sort_key(finding: Finding) -> tuple[int, int]:
    order = list(STAGES)
    index = order.index(finding.rule) if finding.rule in order else len(order)
    return list(Severity).index(finding.severity), index


def _redacted(finding: Finding, redactor: Redactor) -> Finding:
    def clean(text: str) -> str:
        return printable(" ".join(redactor.redact(text).split()))[:MESSAGE_CHARS]

    return replace(
        finding, message=clean(finding.message), next=finding.next and clean(finding.next)
    )
