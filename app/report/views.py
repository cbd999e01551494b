"""Turns stored records into what the dashboard shows and the API answers."""

from app.domain.cases import Case
from app.domain.events import Verb
from app.domain.fix import FixResult, Outcome
from app.domain.incidents import Incident, Scope, ScopeKind
from app.domain.posts import Button
from app.domain.repository import Repository
from app.domain.runs import Run, Withheld
from app.domain.views import IncidentRow, IncidentView, RunRow, RunView, Turn
from app.report import runs, slack
from app.report.services import KEPT_PRIVATE

RELEASE = "release"
FOR_OPERATORS = "The details come from a running service, and are shown to operators only."
CAUTIONS = {
    Withheld.FORK: runs.WITHHELD[Withheld.FORK],
    Withheld.WORKFLOW: runs.WITHHELD[Withheld.WORKFLOW],
    Withheld.UNRELEASED: runs.WITHHELD[Withheld.UNRELEASED],
    Withheld.OUTSIDER: "It was made from an outsider's report, so read it first.",
    Withheld.SERVICE_LOG: "It was made from a log that strangers can write to, so read it first.",
}


def incident_row(incident: Incident, repository: Repository) -> IncidentRow:
    return IncidentRow(
        id=incident.id,
        repository=repository.full_name,
        state="open" if incident.is_open else "closed",
        closure=incident.closure,
        cause=incident.failure.cause,
        summary=_reworded(incident.failure.summary),
        scope=incident.scope,
        where=where(incident.scope),
        check=(incident.source and incident.source.name) or None,
        occurrences=incident.occurrences,
        first_seen=incident.first_seen,
        last_seen=incident.last_seen,
    )


def incident_view(case: Case, repository: Repository, *, may_act: bool) -> IncidentView:
    incident, evidence = case.incident, case.incident.evidence
    number = incident.scope.number
    return IncidentView(
        **dict(incident_row(incident, repository)),
        verdict=case.verdict,
        closed_at=incident.closed_at,
        commit=evidence.commit,
        commit_url=repository.commit_url(evidence.commit) if evidence.commit else None,
        check_url=incident.source.url if incident.source else None,
        scope_url=f"{repository.html_url}/issues/{number}" if number else None,
        issue_url=case.issue.url if case.issue else None,
        message=evidence.message,
        command=evidence.command,
        gap=incident.gap,
        findings=list(incident.failure.findings),
        excerpt=list(evidence.excerpt),
        runs=[run_row(run, repository) for run in case.runs],
        # A patch is applied from its run's page, where it can be read.
        offers=[b for b in slack.buttons(case) if may_act and not b.id.startswith(Verb.APPLY)],
    )


def run_row(run: Run, repository: Repository) -> RunRow:
    change = run.result and run.result.change
    return RunRow(
        id=run.id,
        repository=repository.full_name,
        incidents=run.incidents,
        where=where(run.scope),
        title=change.title if change else f"Fix for {where(run.scope)}",
        requester=run.requester,
        created_at=run.created_at,
        step=run.step,
        outcome=run.outcome,
        status=status(run),
        cost_usd=run.result.cost_usd if run.result else 0,
        pull=run.pull,
    )


def run_view(
    run: Run, repository: Repository, transcript: list[Turn], offers: list[Button]
) -> RunView:
    result = run.result or FixResult(outcome=Outcome.FAILED, reason="")
    learned = {"needs_review", "diagnosis", "change", "findings", "proof", "not_replayed"}
    return RunView(
        **dict(run_row(run, repository)),
        **result.model_dump(include={*learned, "remedy", "model"}),
        hint=run.hint,
        reason=_reworded(result.reason),
        # A blocked patch may hold the very credential that it was blocked for.
        patch="" if result.outcome is Outcome.BLOCKED else result.patch,
        shown_patch=run.shown_patch if result.patch else None,
        withheld=run.withheld,
        offers=offers,
        transcript=transcript,
    )


def run_offers(
    run: Run, repository: Repository, *, may_act: bool, may_release: bool
) -> list[Button]:
    if not run.incidents:
        return []
    if not run.finished:
        return [slack.cancel_button(run)] if may_act else []
    if not (patch := run.applicable_patch):
        return []
    if run.withheld is Withheld.UNRELEASED or (run.scope.service and not repository.private):
        label = "Release this patch to the public repository"
        return [Button(id=f"{RELEASE}:{patch}", label=label)] if may_release else []
    apply = Button(id=f"{Verb.APPLY}:{patch}", label="Apply this patch", is_primary=True)
    return [apply] if may_act else []


def where(scope: Scope) -> str:
    return {
        ScopeKind.PULL_REQUEST: f"pull request #{scope.name}",
        ScopeKind.BRANCH: f"branch {scope.name}",
        ScopeKind.ENVIRONMENT: f"{scope.service or 'deployment'} in {scope.name}",
        ScopeKind.REPORT: f"issue #{scope.name}",
    }[scope.kind]


def status(run: Run) -> str:
    if run.outcome is None:
        return runs.STEPS[run.step].capitalize()
    if run.landing and run.landing.reverted:
        return "Reverted"
    if run.pull:
        return {"open": "Ready for review", "merged": "Merged", "closed": "Closed"}[run.pull.state]
    return "Patch ready" if run.shown_patch else runs.OUTCOMES[run.outcome][0]


def _reworded(text: str) -> str:
    """Swaps GitHub's reason for hiding details (a public repository) for the dashboard's."""
    return FOR_OPERATORS if text == KEPT_PRIVATE else text
