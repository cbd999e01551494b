"""The issues that Autofix keeps: for each failure, flaky tests, a bad file, and approvals."""

from dataclasses import dataclass

from app.domain.cases import Case
from app.domain.incidents import Closure, Flake, Incident, Scope, ScopeKind
from app.domain.repository import Repository
from app.domain.services import Approval
from app.report import failures, services
from app.report import markdown as md
from app.report.causes import HEADINGS
from app.settings.repository import CONFIG_PATH

TITLE_CHARS = 120
SCOPES_LISTED = 10

CLOSURES: dict[Closure | None, str] = {
    Closure.PULL_CLOSED: " The pull request was closed.",
    Closure.REMOVED: " **That job no longer exists.**",
    Closure.ALLOWED: " **That job is allowed to fail.**",
    Closure.REPLACED: " Its log has since been read, and the failure is reported from that.",
    Closure.BY_HAND: " The issue was closed before it recovered.",
}


@dataclass(frozen=True)
class IssueText:
    title: str
    body: str
    is_open: bool
    is_replaced: bool = False
    """Whether it is closed because another issue has taken its failure over."""


def failure_issue(cases: list[Case], repository: Repository, *, is_open: bool) -> IssueText:
    """The issue of one failure. `cases` has one for each scope, the one to describe first."""
    lead = cases[0].incident
    states = [_state(case, repository) for case in cases[:SCOPES_LISTED]]
    offer = "`/autofix` fixes this. " if lead.is_open and lead.failure.in_code else ""
    body = md.paragraphs(
        f"**{HEADINGS[lead.failure.cause]}:** {md.prose(lead.failure.summary, 500)}",
        md.bullets(states),
        failures.advice(cases[0]) if lead.is_open and not lead.scope.service else None,
        failures.findings(lead, repository),
        failures.evidence(lead),
        f"<sub>{offer}Autofix closes this issue when the failure recovers.</sub>"
        if is_open
        else None,
    )
    title = f"{title_of(lead.scope)}: {lead.failure.summary}"
    title = services.title(lead) if lead.scope.service else title
    return IssueText(md.inert(md.clip(title, TITLE_CHARS)), body, is_open)


def flaky_issue(flakes: list[Flake]) -> IssueText:
    entries = [
        f"{md.code(md.clip(flake.summary, 200))}: {md.times(len(flake.attempts))}, "
        f"last on {md.link(flake.last_seen.date().isoformat(), md.address(flake.last_url, 250))}"
        for flake in sorted(flakes, key=lambda flake: -len(flake.attempts))
    ]
    opening = "Each of these failed and then passed on the same commit."
    return IssueText("Flaky tests", md.paragraphs(opening, md.bullets(entries)), bool(flakes))


def config_issue(problem: str) -> IssueText:
    body = md.paragraphs(
        md.block(md.clip(problem, 5000)),
        "Until it is fixed, Autofix explains failures with its built-in rules and starts no fix.",
    )
    resolved = f"`{CONFIG_PATH}` can be read again."
    return IssueText(
        f"Autofix cannot use {CONFIG_PATH}", body if problem else resolved, bool(problem)
    )


def approval_issue(approval: Approval, repository: Repository) -> IssueText:
    commit = failures.commit_link(repository, approval.commit)
    if approval.approver:
        body = f"{md.code(approval.approver)} has approved {commit}."
    else:
        runs = f"{repository.html_url}/actions/runs"
        waiting = [
            md.link(md.code(gate.environment), f"{runs}/{gate.run}") for gate in approval.waiting
        ]
        body = md.paragraphs(
            f"No member has pushed or merged {commit}, so its deployment waits:",
            md.bullets(waiting),
            "Review the commit. To deploy it, comment `/autofix approve`.",
        )
    title = f"Approve the deployment of {approval.commit[:7]}"
    return IssueText(title, body, bool(approval.waiting))


def title_of(scope: Scope) -> str:
    return {
        ScopeKind.BRANCH: f"{scope.name} is failing",
        ScopeKind.ENVIRONMENT: f"Deployment to {scope.name} failed",
        ScopeKind.PULL_REQUEST: f"Pull request {scope.name} is failing",
        ScopeKind.REPORT: f"Issue {scope.name}",
    }[scope.kind]


def where(scope: Scope) -> str:
    if scope.number:
        return f"in #{scope.number}"
    return f"{'on' if scope.kind is ScopeKind.BRANCH else 'in'} {md.code(scope.name)}"


def _state(case: Case, repository: Repository) -> str:
    incident = case.incident
    seen = (
        f"Failed {where(incident.scope)} at "
        f"{failures.commit_link(repository, incident.evidence.commit)}, in {failures.jobs(case)}. "
        f"Seen {md.times(incident.occurrences)}."
    )
    seen = services.sighting(incident, repository) if incident.scope.service else seen
    return seen + services.circumstances(incident) + closure(incident, repository)


def closure(incident: Incident, repository: Repository) -> str:
    if incident.recovered_in:
        return f" **Recovered** at {failures.commit_link(repository, incident.recovered_in)}."
    return CLOSURES.get(incident.closure, "")
