"""Closes and reopens incidents when a person closes or reopens their issue."""

from datetime import datetime

from app.context import RepoContext
from app.domain.events import IssueChanged
from app.domain.incidents import Closure, Incident, Scope, ScopeKind, report_identity
from app.publish.issues import following_manual_edit, incidents_of, subject_of
from app.triage.ledger import Ledger
from app.triage.results import open_ledger


async def follow_issue(repo: RepoContext, changed: IssueChanged) -> None:
    store, report = repo.store.incidents, report_identity(Scope.report(changed.number))
    if not (changed.is_by_a_bot or await store.sharing(report)):
        return
    issue = await repo.read.issue(changed.number)
    closer = issue.closed_by.login if issue.closed_at and issue.closed_by else None
    if closer == await repo.github.app.login():
        return
    subject = await subject_of(repo, issue) or report
    async with following_manual_edit(repo, subject):
        for scope, identities in (await _identities_by_scope(repo, subject)).items():
            async with open_ledger(repo, scope, *identities) as ledger:
                for incident in [ledger.incidents[identity] for identity in identities]:
                    if issue.closed_at:
                        _close(repo, ledger, incident, issue.closed_at)
                    elif _is_still_failing(ledger, incident):
                        ledger.reopen(incident)


async def _identities_by_scope(repo: RepoContext, subject: str) -> dict[Scope, list[str]]:
    """The failures that this issue tracks, by scope, less those that a group has taken over."""
    scopes: dict[Scope, list[str]] = {}
    for incident in await incidents_of(repo, subject):
        if await repo.store.issue_subject(incident) == subject:
            scopes.setdefault(incident.scope, []).append(incident.identity)
    return scopes


def _close(repo: RepoContext, ledger: Ledger, incident: Incident, at: datetime) -> None:
    """Closes the incident, unless it is a pull request's or has failed again since."""
    scope = incident.scope
    has_recurred = incident.source and incident.last_seen.replace(microsecond=0) > at
    if not (repo.is_shipped(scope) or scope.kind is ScopeKind.REPORT):
        ledger.want_issue(incident, wanted=False)
    elif incident.is_open and not has_recurred:
        ledger.close(incident, Closure.BY_HAND)


def _is_still_failing(ledger: Ledger, incident: Incident) -> bool:
    if incident.scope.kind is ScopeKind.REPORT:
        return not incident.is_open
    return incident.closure is Closure.BY_HAND and bool(ledger.board.showing(incident))
