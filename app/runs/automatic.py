"""Starts fixes that nobody has asked for, where a repository or a service has turned that on."""

from datetime import UTC, datetime, timedelta

from app.context import RepoContext
from app.deployments.tracker import ServiceTracker
from app.domain.cases import Case, Verdict
from app.domain.ids import digest
from app.domain.incidents import Incident, Scope, ScopeKind
from app.domain.runs import BRANCH_PREFIX, Run
from app.publish.issues import publish_issue_of
from app.repo_config import read_config, triage_config
from app.runs.admission import admit, choose_incidents, conversations_of
from app.triage.scopes import ResultScope

AUTOMATIC_EVERY = timedelta(minutes=5)


async def start_automatic_fix(repo: RepoContext, updated: ResultScope) -> None:
    """Fixes a failed check if the repository has opted in, but never a fork's or Autofix's own."""
    pull, scope = updated.pull, updated.scope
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
    run_id = digest("automatic", lead.id, lead.evidence.commit)
    await _start(repo, run_id, scope, incidents, remedies_only=remedies_only)


async def start_error_fix(tracker: ServiceTracker) -> None:
    """Fixes the most frequent error that nothing has tried yet. Never a failed deployment."""
    repo, store = tracker.repo, tracker.repo.store
    cases = await store.open_cases(await store.incidents.board(tracker.scope))
    ready = sorted(filter(_is_error_ready, cases), key=lambda case: -case.incident.occurrences)
    if not ready:
        return
    config = await read_config(repo)
    if not (tracker.service.automatic or "errors" in config.automatic):
        return
    now = datetime.now(UTC)
    limit = repo.settings.limits_of(tracker.name).lowered_by(config.limits).fixes_per_day
    async with store.lease(f"automatic:{tracker.name}"):
        ages = [now - run.created_at for run in await store.runs.of_scope(tracker.scope)]
        today = [age for age in ages if age < timedelta(days=1)]
        if len(today) >= limit or any(age < AUTOMATIC_EVERY for age in ages):
            return
        await _start(repo, _error_run_id(ready[0]), tracker.scope, [ready[0].incident])


async def _start(
    repo: RepoContext,
    run_id: str,
    scope: Scope,
    incidents: list[Incident],
    *,
    remedies_only: bool = False,
) -> None:
    lead = incidents[0]
    if scope.kind is not ScopeKind.PULL_REQUEST:
        await publish_issue_of(repo, lead)  # The run reports there.
    run = Run(
        id=run_id,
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
    """Whether it is a fault in the code, its workflow has ended, and no run has tried it since."""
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
    """Whether a deployment shows this failure too. Those are only ever fixed on request."""
    return any(
        other.is_open and other.scope.kind is ScopeKind.ENVIRONMENT
        for other in await repo.store.incidents.sharing(case.incident.identity)
    )


def _is_error_ready(case: Case) -> bool:
    """Whether a logged error may get a run: one each time it opens, however often it recurs."""
    incident = case.incident
    is_taken = any(
        not run.finished or run.shown_patch or run.id == _error_run_id(case) for run in case.runs
    )
    awaits_deployment = incident.openings <= sum(
        bool(run.pull and run.pull.state == "merged") for run in case.runs
    )
    return (
        incident.is_logged_error
        and incident.failure.in_code
        and not (is_taken or case.open_fix or awaits_deployment)
    )


def _error_run_id(case: Case) -> str:
    return digest("automatic", case.incident.id, case.incident.openings)
