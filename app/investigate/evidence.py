"""What Autofix knows of an incident, in words for the model."""

from collections.abc import Sequence

from app.domain.incidents import Incident
from rules.evidence import ExcerptLine, Failure


def incident_line(incident: Incident) -> str:
    state = "open" if incident.is_open else "closed"
    source, origin = incident.source, incident.source.actions if incident.source else None
    parts = (
        f"{incident.id} {state} in {incident.scope.key}: {incident.failure.summary}",
        f"seen {incident.occurrences}x, last at {incident.last_seen:%Y-%m-%d %H:%M}",
        incident.evidence.commit and f"commit {incident.evidence.commit[:12]}",
        source and f"check {source.name}",
        origin and f"run {origin.run_id}",
        origin and origin.job_id and f"job {origin.job_id}",
    )
    return "; ".join(str(part) for part in parts if part)


def describe_incident(repository: str, incident: Incident) -> str:
    evidence = incident.evidence
    found = describe_failures(evidence.failures, evidence.command, evidence.excerpt)
    parts = (f"{repository}: {incident_line(incident)}", evidence.message, found)
    return "\n".join(filter(None, parts))


def describe_failures(
    failures: Sequence[Failure], command: str | None, excerpt: Sequence[ExcerptLine]
) -> str:
    lines = [f"{failure.cause}: {failure.summary}" for failure in failures]
    if command:
        lines.append(f"command: {command}")
    return "\n".join([*lines, *(f"{line.line}: {line.text}" for line in excerpt)])
