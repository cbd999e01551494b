"""Starts fixes that nobody has asked for, where a repository or a service has turned that on."""

from datetime import UTC, datetime, timedelta

from app.deployments.tracker import ServiceTracker
from app.domain.cases import Case, Verdict
from app.domain.ids import digest
from app.domain.incidents import Scope, ScopeKind
from app.domain.runs import BRANCH_PREFIX, Run
from app.publish.issues import publish_issue_of
from app.repo_config import read_config, triage_config
from app.repo_context import RepoContext
from app.runs.admission import admit, choose_incidents, conversations_of
from app.triage.scopes import ResultScope


async def start_automatic_fix(repo: RepoContext, place: ResultScope) -> None:
    """Only where the repository has asked for it, and never on a fork or on Autofix's own work."""
    pull, scope = place.pull, place.scope
    if pull and (pull.from_fork or pull.head.ref.startswith(BRANCH_PREFIX)):
        return
    if not pull and scope != Scope.branch(repo.repository.default_branch):
        return
    board = await repo.store.incidents.board(scope)
    failed = [result for result in board.results.values() if result.settled and not result.passed]
    if not (board.open and failed):
        return
    config = await triage_config(repo, max(failed, key=lambda result: result.order).commit)
    if not {"remedies", "checks"} & set(config.automatic):
        return
    cases = await repo.store.open_cases(board)
    cases = [case for case in cases if _is_check_ready(case) and not await _is_deployed(repo, case)]
    remedies_only = "checks" not in config.automatic
    if remedies_only:
        cases = [case for case in cases if any(f.remedy for f in case.incident.failure.findings)]
    # Counted by scope and not by commit, so that two bots cannot push at each other for ever.
    since = datetime.now(UTC) - timedelta(days=1)
    attempts = [run for run in await repo.store.runs.of_scope(scope) if run.created_at > since]
    limit = repo.settings.limits.lowered_by(config.limits).fixes_per_day
    if not cases or len(attempts) >= limit:
        return
    incidents = choose_incidents(cases)
    lead = incidents[0]
    if not pull:
        await publish_issue_of(repo, lead)  # The run reports there.
    run = Run(
        id=digest("automatic", lead.id, lead.evidence.commit),
        scope=scope,
        incidents=[incident.id for incident in incidents],
        conversations=await conversations_of(repo, incidents),
        requester=None,
        allowance=f"{lead.id}:{lead.openings}",
        created_at=datetime.now(UTC),
        remedies_only=remedies_only,
    )
    await admit(repo, run)


def _is_check_ready(case: Case) -> bool:
    """A fault in the code, whose run has ended, and that nothing has tried since it was seen."""
    incident = case.incident
    return (
        bool(case.showing)
        and all(result.settled and result.ref is None for result in case.showing)
        and not any(result.awaits_log for result in case.showing)
        and case.verdict in (Verdict.NEW, Verdict.UNSEEN)
        and incident.failure.in_code
        and incident.failure.fingerprint is not None
        and not case.open_fix
        and all(run.created_at < incident.last_seen for run in case.runs)
    )


async def _is_deployed(repo: RepoContext, case: Case) -> bool:
    """A deploy job's failure is also its branch's, but is only ever fixed on request."""
    return any(
        other.is_open and other.scope.kind is ScopeKind.ENVIRONMENT
        for other in await repo.store.incidents.sharing(case.incident.identity)
    )


AUTOMATIC_EVERY = timedelta(minutes=5)


async def start_error_fix(tracker: ServiceTracker) -> None:
    """Fixes the most frequent error that nothing has tried yet. Never a failed deployment."""
    repo, store = tracker.repo, tracker.repo.store
    cases = await store.open_cases(await store.incidents.board(tracker.scope))
    ripe = sorted(filter(_is_error_ready, cases), key=lambda case: -case.incident.occurrences)
    if not ripe:
        return
    config = await read_config(repo)
    if not (tracker.service.automatic or "errors" in config.automatic):
        return
    lead, now = ripe[0].incident, datetime.now(UTC)
    limit = repo.settings.limits_of(tracker.name).lowered_by(config.limits).fixes_per_day
    async with store.lease(f"automatic:{tracker.name}"):
        ages = [now - run.created_at for run in await store.runs.of_scope(tracker.scope)]
        today = [age for age in ages if age < timedelta(days=1)]
        if len(today) >= limit or any(age < AUTOMATIC_EVERY for age in ages):
            return
        await publish_issue_of(repo, lead)  # The run reports there.
        run = Run(
            id=_automatic_id(ripe[0]),
            scope=tracker.scope,
            incidents=[lead.id],
            conversations=await conversations_of(repo, [lead]),
            requester=None,
            allowance=f"{lead.id}:{lead.openings}",
            created_at=now,
        )
        await admit(repo, run)


def _is_error_ready(case: Case) -> bool:
    """Once for each time that it opens, however often it is logged meanwhile."""
    incident = case.incident
    is_in_hand = any(
        not run.finished or run.shown_patch or run.id == _automatic_id(case) for run in case.runs
    )
    awaits_deployment = incident.openings <= sum(
        bool(run.pull and run.pull.state == "merged") for run in case.runs
    )
    return (
        incident.is_logged_error
        and incident.failure.in_code
        and not (is_in_hand or case.open_fix or awaits_deployment)
    )


def _automatic_id(case: Case) -> str:
    return digest("automatic", case.incident.id, case.incident.openings)
