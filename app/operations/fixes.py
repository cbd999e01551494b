"""The `fix`, `cancel` and `apply` commands."""

from datetime import UTC, datetime

from app.context import RepoContext
from app.domain.fix import Outcome, RunEnded
from app.domain.ids import digest
from app.domain.runs import Cancellation, Run, Withheld, last_shown
from app.errors import RefusedError
from app.operations.request import Answer, Request, Topic, runs_about
from app.queue.jobs import JobKind
from app.refresh import refresh_run
from app.report import replies
from app.report.runs import PATCH_CHARS
from app.runs.admission import admit, choose_incidents, conversations_of, unique
from app.runs.preconditions import BaseMovedError
from app.runs.publication import ProvenPatch
from app.store.tables import set_fields


async def start_fix(repo: RepoContext, topic: Topic, request: Request) -> Answer:
    run_id, hint = digest("run", request.key), request.command.argument
    asked_in = [request.about] if isinstance(request.about, int) else []
    earlier = await repo.store.runs.behind_pull(asked_in[0]) if hint and asked_in else None
    incidents = choose_incidents(topic.cases)
    run = Run(
        id=run_id,
        scope=incidents[0].scope if incidents else topic.scope,
        incidents=[incident.id for incident in incidents],
        conversations=unique([*asked_in, *await conversations_of(repo, incidents)]),
        requester=request.sender.name,
        allowance=run_id,  # A person who asks again renews the budget.
        created_at=datetime.now(UTC),
        asked=request.moment,
        asked_about=str(request.about),
        hint=hint,
    )
    if earlier:
        run.revises, run.scope, run.incidents = earlier.id, earlier.scope, earlier.incidents
        run.conversations = unique([*earlier.conversations, *asked_in])
    if running := await admit(repo, run):
        if request.moment.is_after(running.asked_at):  # An earlier cancellation must not stop it.
            await repo.store.runs.update(running.id, set_fields(asked=request.moment))
        return Answer(replies.ALREADY_WORKING, run=running.id)
    return Answer(run=run.id)


async def cancel_fix(repo: RepoContext, request: Request) -> Answer:
    """Stops the run that the command names or else every run that was asked for before it."""
    cancellation = Cancellation(by=request.sender.name, moment=request.moment)
    named = request.command.argument
    if not named:
        await _keep_for_late_requests(repo, request.about, cancellation)
    answer = Answer(replies.HAS_ENDED if named else replies.NOTHING_RUNNING, is_refusal=True)
    for run in await runs_about(repo, request.about):
        if named and run.id != named:
            continue
        if not run.finished:
            run = await repo.store.runs.update(run.id, lambda r: r.cancel(cancellation)) or run
            await refresh_run(repo, run)
        if run.cancellation == cancellation:
            is_stopped = run.outcome is Outcome.CANCELLED
            answer = Answer(None if is_stopped else replies.CANCELLING_LATE, run=run.id)
        elif not run.finished:
            answer = Answer(replies.ASKED_SINCE, is_refusal=True)
    return answer


async def _keep_for_late_requests(
    repo: RepoContext, about: int | str, cancellation: Cancellation
) -> None:
    known = await repo.store.cancellations.get(str(about))
    if not (known and known.moment.is_after(cancellation.moment)):
        await repo.store.cancellations.put(str(about), cancellation)


async def apply_patch(repo: RepoContext, request: Request) -> Answer:
    runs = repo.store.runs
    async with repo.store.lease("apply"):
        run, asked = last_shown(await runs_about(repo, request.about)), request.command.argument
        if not (run and run.shown_patch):
            return Answer(replies.NOTHING_TO_APPLY, is_refusal=True)
        if not run.shown_patch.startswith(asked):
            return Answer(replies.other_patch(asked, run.shown_patch), is_refusal=True)
        if not run.applicable_patch:
            return Answer(replies.ONLY_SHOWN, is_refusal=True)
        if isinstance(request.about, int) and _has_unread_part(run):
            return Answer(replies.TOO_LONG_TO_SHOW, is_refusal=True)
        await runs.update(run.id, set_fields(asked=request.moment, cancellation=None, reproofs=0))
        try:
            await ProvenPatch.of(repo, run).apply()
        except RunEnded as ending:
            raise RefusedError(f"{ending.reason} Nothing was applied.") from None
        except BaseMovedError:
            await runs.reopen(
                run.id, set_fields(approved=True, finished=False, starts=0, outages=0)
            )
            await repo.jobs.wake(JobKind.RUN, run.id)
    await refresh_run(repo, run)
    return Answer(run=run.id)


def _has_unread_part(run: Run) -> bool:
    from_strangers = run.withheld in (Withheld.OUTSIDER, Withheld.SERVICE_LOG)
    return from_strangers and run.result is not None and len(run.result.patch) > PATCH_CHARS
