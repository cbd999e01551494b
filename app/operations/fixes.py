"""Admits, cancels and applies fixes."""

from datetime import UTC, datetime, timedelta

from app.domain.cases import Case, Verdict
from app.domain.errors import RefusedError
from app.domain.fixing import Outcome, RunEnded
from app.domain.identity import digest
from app.domain.incidents import Incident, Scope, ScopeKind
from app.domain.runs import BRANCH_PREFIX, Cancellation, Run, Withheld, last_shown
from app.operations.request import Answer, Request
from app.operations.topic import Topic, runs_about
from app.project import Project
from app.publish.issues import publish_issue_of
from app.report import replies
from app.report.runs import PATCH_CHARS
from app.runs.preconditions import BaseMovedError
from app.runs.publishing import ProvenPatch
from app.store.queue import Chore
from app.store.tables import setting
from app.triage.places import Place


async def start_fix(project: Project, topic: Topic, request: Request) -> Answer:
    run_id, hint = digest("run", request.key), request.command.argument
    asked_in = [request.about] if isinstance(request.about, int) else []
    earlier = await project.store.runs.behind_pull(asked_in[0]) if hint and asked_in else None
    incidents = _choose(topic.cases)
    run = Run(
        id=run_id,
        scope=incidents[0].scope if incidents else topic.scope,
        incidents=[incident.id for incident in incidents],
        conversations=_unique([*asked_in, *await homes(project, incidents)]),
        requester=request.sender.name,
        allowance=run_id,  # A person who asks again renews the budget.
        created_at=datetime.now(UTC),
        asked=request.moment,
        asked_about=str(request.about),
        hint=hint,
    )
    if earlier:
        run.revises, run.scope, run.incidents = earlier.id, earlier.scope, earlier.incidents
        run.conversations = _unique([*earlier.conversations, *asked_in])
    if rival := await admit(project, run):
        if request.moment.is_after(rival.asked_at):  # An earlier cancellation must not stop it.
            await project.store.runs.update(rival.id, setting(asked=request.moment))
        return Answer(replies.ALREADY_WORKING, run=rival.id)
    return Answer(run=run.id)


async def start_automatic_fix(project: Project, place: Place) -> None:
    """Only where the repository has asked for it, and never on a fork or on Autofix's own work."""
    pull, scope = place.pull, place.scope
    if pull and (pull.from_fork or pull.head.ref.startswith(BRANCH_PREFIX)):
        return
    if not pull and scope != Scope.branch(project.repository.default_branch):
        return
    board = await project.store.incidents.board(scope)
    failed = [result for result in board.results.values() if result.settled and not result.passed]
    if not (board.open and failed):
        return
    config = await project.triage_config(max(failed, key=lambda result: result.order).commit)
    if not {"remedies", "checks"} & set(config.automatic):
        return
    cases = await project.store.open_cases(board)
    cases = [case for case in cases if _is_ripe(case) and not await _is_deployed(project, case)]
    remedies_only = "checks" not in config.automatic
    if remedies_only:
        cases = [case for case in cases if any(f.remedy for f in case.incident.failure.findings)]
    # Counted by scope and not by commit, so that two bots cannot push at each other for ever.
    since = datetime.now(UTC) - timedelta(days=1)
    attempts = [run for run in await project.store.runs.of_scope(scope) if run.created_at > since]
    limit = project.settings.limits.lowered_by(config.limits).fixes_per_day
    if not cases or len(attempts) >= limit:
        return
    incidents = _choose(cases)
    lead = incidents[0]
    if not pull:
        await publish_issue_of(project, lead)  # The run reports there.
    run = Run(
        id=digest("automatic", lead.id, lead.evidence.commit),
        scope=scope,
        incidents=[incident.id for incident in incidents],
        conversations=await homes(project, incidents),
        requester=None,
        allowance=f"{lead.id}:{lead.openings}",
        created_at=datetime.now(UTC),
        remedies_only=remedies_only,
    )
    await admit(project, run)


async def cancel_fix(project: Project, request: Request) -> Answer:
    """Stops the run that the command names or else every run that was asked for before it."""
    cancellation = Cancellation(by=request.sender.name, moment=request.moment)
    named = request.command.argument
    if not named:
        await _keep_for_late_requests(project, request.about, cancellation)
    answer = Answer(replies.HAS_ENDED if named else replies.NOTHING_RUNNING, is_refusal=True)
    for run in await runs_about(project, request.about):
        if named and run.id != named:
            continue
        if not run.finished:
            run = await project.store.runs.update(run.id, lambda r: r.cancel(cancellation)) or run
            await project.announce_run(run)
        if run.cancellation == cancellation:
            is_stopped = run.outcome is Outcome.CANCELLED
            answer = Answer(None if is_stopped else replies.CANCELLING_LATE, run=run.id)
        elif not run.finished:
            answer = Answer(replies.ASKED_SINCE, is_refusal=True)
    return answer


async def _keep_for_late_requests(
    project: Project, about: int | str, cancellation: Cancellation
) -> None:
    known = await project.store.cancellations.get(str(about))
    if not (known and known.moment.is_after(cancellation.moment)):
        await project.store.cancellations.put(str(about), cancellation)


async def apply_patch(project: Project, request: Request) -> Answer:
    runs = project.store.runs
    async with project.store.lease("apply"):
        run, asked = last_shown(await runs_about(project, request.about)), request.command.argument
        if not (run and run.shown_patch and run.withheld):
            return Answer(replies.NOTHING_TO_APPLY, is_refusal=True)
        if not run.shown_patch.startswith(asked):
            return Answer(replies.other_patch(asked, run.shown_patch), is_refusal=True)
        if not run.withheld.can_be_applied:
            return Answer(replies.ONLY_SHOWN, is_refusal=True)
        if isinstance(request.about, int) and _has_unread_part(run):
            return Answer(replies.TOO_LONG_TO_SHOW, is_refusal=True)
        await runs.update(run.id, setting(asked=request.moment, cancellation=None, reproofs=0))
        try:
            await ProvenPatch.of(project, run).apply()
        except RunEnded as ending:
            raise RefusedError(f"{ending.reason} Nothing was applied.") from None
        except BaseMovedError:
            await runs.reopen(run.id, setting(approved=True, finished=False, starts=0, outages=0))
            await project.chores.wake(Chore.RUN, run.id)
    await project.announce_run(run)
    return Answer(run=run.id)


async def admit(project: Project, run: Run) -> Run | None:
    """Starts the run, once, or gives the one that is already at work on the same thing."""
    runs, claims = project.store.runs, {*run.incidents, *run.conversations}
    async with project.store.lease(f"admit:{run.scope.key}"):
        if await runs.get(run.id) is None:
            for other in await runs.of_scope(run.scope):
                if not other.finished and claims & {*other.incidents, *other.conversations}:
                    return other
            await runs.add(run)
    await project.announce_run(run)
    await project.chores.wake(Chore.RUN, run.id)
    return None


def _choose(cases: list[Case]) -> list[Incident]:
    """The failures of one job: the most urgent that has no fix yet. Asking again takes the next."""
    waiting = [case for case in cases if not _has_fix(case)] or cases
    if not waiting:
        return []
    lead = waiting[0]
    if lead.verdict is Verdict.INHERITED and lead.base:
        return [lead.base]
    return [
        case.incident
        for case in waiting
        if case is lead
        or (case.verdict is lead.verdict and _same_job(case.incident, lead.incident))
    ]


def _has_unread_part(run: Run) -> bool:
    from_strangers = run.withheld in (Withheld.OUTSIDER, Withheld.SERVICE_LOG)
    return from_strangers and run.result is not None and len(run.result.patch) > PATCH_CHARS


def _same_job(one: Incident, other: Incident) -> bool:
    return one.scope == other.scope and one.source == other.source


def _has_fix(case: Case) -> bool:
    shown = [
        run for run in case.runs if run.shown_patch and run.created_at > case.incident.last_seen
    ]
    return bool(case.open_fix or shown)


def _is_ripe(case: Case) -> bool:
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


async def _is_deployed(project: Project, case: Case) -> bool:
    """A deploy job's failure is also its branch's, but is only ever fixed on request."""
    return any(
        other.is_open and other.scope.kind is ScopeKind.ENVIRONMENT
        for other in await project.store.incidents.sharing(case.incident.identity)
    )


async def homes(project: Project, incidents: list[Incident]) -> list[int]:
    """The pull request or the issues where these incidents are reported."""
    numbers = []
    for incident in incidents:
        if incident.scope.number:
            numbers.append(incident.scope.number)
        elif issue := await project.store.issue_of(incident):
            numbers.append(int(issue.ref))
    return _unique(numbers)


def _unique(numbers: list[int]) -> list[int]:
    return list(dict.fromkeys(numbers))
