"""Sentences about deployments and running services."""

from app.domain.incidents import Incident
from app.domain.repository import Repository
from app.report import failures
from app.report import markdown as md

KEPT_PRIVATE = (
    "The details come from a running service and this repository is public, "
    "so Autofix's operator has them."
)
UNRELEASED = (
    "It was made from a running service's evidence and this repository is public, "
    "so Autofix's operator has to read and release it."
)
NOTHING_TO_APPROVE = "No deployment is waiting for approval here."
APPROVE_ON_GITHUB = "Only a member can approve a deployment, in its issue on GitHub."


def title(incident: Incident) -> str:
    service, environment = incident.scope.service, incident.scope.name
    if _is_public_view(incident):
        return f"{service} needs attention in {environment}"
    is_error = incident.is_logged_error
    what = f"Recurring error in {service}" if is_error else f"Deployment of {service} failed"
    return f"{what} ({environment}): {incident.failure.summary}"


def sighting(incident: Incident, repository: Repository) -> str:
    source, scope = incident.source, incident.scope
    commit = failures.commit_link(repository, incident.evidence.commit)
    where = f"{md.code(scope.service or '')} in {md.code(scope.name)}, at {commit}"
    if source is None or _is_public_view(incident):
        return f"Seen in {where}."
    times = md.times(incident.occurrences)
    if incident.is_logged_error:
        return f"Logged at least {times} by {where}."
    return f"{md.link('The deployment', source.url)} of {where}, failed. Seen {times}."


def circumstances(incident: Incident) -> str:
    """How far a failed deployment got, and what became of its users."""
    if (result := incident.source) is None:
        return ""
    stage = f" It failed at the **{result.stage.words}** stage." if result.stage else ""
    if result.still_serving is None or not incident.is_open:
        return stage
    serving = (
        "An earlier deployment still serves." if result.still_serving else "**Nothing serves.**"
    )
    return f"{stage} {serving}"


def approved_by(login: str, verb: str) -> str:
    return f"{md.code(login)} {verb} this commit."


def waits(url: str) -> str:
    return f"No member has pushed or merged this commit. One can {md.link('approve it', url)}."


def _is_public_view(incident: Incident) -> bool:
    return incident.failure.summary == KEPT_PRIVATE
