"""Takes one run from admission to its outcome: gather, fix, publish."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import dataclass, field
from typing import Protocol

import structlog
from redis.exceptions import RedisError

from app.deployments.fixing import service_in
from app.domain.fixing import Budget, FixResult, FixTask, Journal, Outcome, RunEnded, Step
from app.domain.runs import Run, Target
from app.errors import RefusedError, UnavailableError
from app.fix.context import FixResources
from app.fix.pipeline import fix
from app.fix.verify import prove_again
from app.queue.consumer import backoff
from app.queue.jobs import JobKind
from app.refresh import refresh_run
from app.repo_config import read_config
from app.repo_context import RepoContext
from app.runs.admission import check_account
from app.runs.preconditions import BaseMovedError, check_not_cancelled, note_if_rewritten
from app.runs.publishing import ProvenPatch
from app.runs.task import build_task
from app.settings.limits import Limits
from app.settings.loading import SettingsError
from app.store.budget import StoredBudget, spent_by
from app.store.journal import StoredJournal
from app.store.tables import setting
from app.telemetry import Work, note

MOST_STARTS = 5
MOST_OUTAGES = 300
"""About a day of trying."""
WATCH_SECONDS = 0.25

log = structlog.get_logger()


class OpenFixResources(Protocol):
    def __call__(
        self, *, limits: Limits, model: str | None, from_fork: bool
    ) -> AbstractAsyncContextManager[FixResources]: ...


@dataclass(frozen=True)
class Runner:
    repo: RepoContext
    fix_resources: OpenFixResources
    run_id: str
    workspaces: AsyncExitStack = field(default_factory=AsyncExitStack)
    """Deleted last, so that no result waits for that."""

    async def carry_out(self) -> None:
        """Raises LeaseHeldError where another worker has the run."""
        store = self.repo.store
        async with self.workspaces, store.lease(f"run:{self.run_id}", wait=False):
            await self.repo.jobs.begin(JobKind.RUN, self.run_id)
            run = await self._change(Run.count_start)
            if run and not run.finished:
                try:
                    await self._until_ended_elsewhere(run)
                except UnavailableError as outage:
                    log.warning("run postponed", cause=str(outage))
                    await self._change(setting(outages=run.outages + 1))
                    await store.runs.postpone(run.id, backoff(run.outages + 1, outage))
                    return
            await self._close()

    async def _until_ended_elsewhere(self, run: Run) -> None:
        """A cancel, a new commit or an uninstall ends the stored run, and the work follows."""
        work = asyncio.create_task(self._work(run))
        try:
            while not (await asyncio.wait([work], timeout=WATCH_SECONDS))[0]:
                current = await self.repo.store.runs.get(run.id)
                if current is None or current.finished:
                    return
            work.result()
        finally:
            work.cancel()
            await asyncio.wait([work])

    async def _work(self, run: Run) -> None:
        try:
            result = run.result or await self._fix(run)
            if result.outcome is Outcome.FIXED:
                await self._publish()
            else:
                await note_if_rewritten(self.repo, run.id)
            await self._change(setting(finished=True))
        except RunEnded as ending:
            await self._end(ending.outcome, ending.reason)
        except (RefusedError, SettingsError) as error:
            await self._end(Outcome.FAILED, str(error))
        except UnavailableError as outage:
            if run.outages < MOST_OUTAGES:
                raise
            await self._end(Outcome.FAILED, str(outage))
        except RedisError:
            raise
        except Exception as fault:
            log.exception("run failed")
            await self._end(Outcome.FAILED, f"Autofix has a fault ({type(fault).__name__}).")

    async def _fix(self, run: Run) -> FixResult:
        if run.starts - run.outages > MOST_STARTS:
            raise RunEnded(
                Outcome.FAILED, f"Its worker stopped {MOST_STARTS} times during this run."
            )
        await check_account(self.repo)
        await check_not_cancelled(self.repo, run)
        target, task, resources, budget, journal = await self._prepare(run)
        await self._change(setting(target=target))
        result = await fix(task, resources, budget, journal)
        await self._change(setting(result=result))
        return result

    async def _publish(self) -> None:
        while run := await self._unfinished_at(Step.PUBLISH):
            proven = ProvenPatch.of(self.repo, run)
            try:
                await proven.publish()
            except BaseMovedError as moved:
                await self._prove_on(moved.tip, proven)
            else:
                break

    async def _prove_on(self, tip: str, proven: ProvenPatch) -> None:
        on_tip = proven.target.model_copy(update={"commit": tip, "head": tip})
        await self.workspaces.aclose()
        run = proven.run.model_copy(update={"target": on_tip})
        _, task, resources, budget, journal = await self._prepare(run)
        result = await prove_again(task, proven.result, resources, budget, journal)
        if result.outcome is Outcome.FIXED:
            await self._change(
                setting(
                    target=on_tip, result=result, reproofs=run.reproofs + 1, base_rewritten=False
                )
            )
            return
        is_gone = result.outcome is Outcome.NOT_NEEDED
        why = "the failure is gone" if is_gone else "the patch could not be proven there"
        reason = f"`{on_tip.branch}` has moved on to {tip[:7]}, and {why}. {result.reason}"
        await self._change(setting(result=result.model_copy(update={"reason": reason})))
        raise RunEnded(result.outcome, reason)

    async def _prepare(self, run: Run) -> tuple[Target, FixTask, FixResources, Budget, Journal]:
        repo = self.repo
        await self._reach(Step.GATHER)
        config = await read_config(repo)
        limits = repo.settings.limits_of(run.scope.service).lowered_by(config.limits)
        service = service_in(repo, run.scope)
        model = (service and service.model) or config.model
        folder = await self.workspaces.enter_async_context(repo.folder())
        try:
            async with asyncio.timeout(limits.command_minutes * 60):
                target, task = await build_task(repo, run, config, folder)
        except TimeoutError:
            raise RunEnded(Outcome.TIMED_OUT, "Fetching the commit took too long.") from None
        resources = await self.workspaces.enter_async_context(
            self.fix_resources(limits=limits, model=model, from_fork=target.from_fork)
        )
        budget = StoredBudget.of_run(repo.store, run, limits)
        return target, task, resources, budget, StoredJournal(repo.store, run.id, self._reach)

    async def _unfinished_at(self, step: Step) -> Run | None:
        await self._reach(step)
        run = await self.repo.store.runs.get(self.run_id)
        return None if run is None or run.finished else run

    async def _reach(self, step: Step) -> None:
        if run := await self._change(setting(step=step)):
            await refresh_run(self.repo, run)

    async def _end(self, outcome: Outcome, reason: str) -> None:
        await self._change(lambda run: run.end(outcome, self.repo.redactor.redact(reason)))

    async def _change(self, change: Callable[[Run], object]) -> Run | None:
        """Whoever ended a run first has the last word."""
        return await self.repo.store.runs.update(
            self.run_id, lambda run: run.finished or change(run)
        )

    async def _close(self) -> None:
        store, cost = self.repo.store, await spent_by(self.repo.store, self.run_id)

        def note_cost(run: Run) -> None:
            if run.result:  # A run that was stopped never got to add up its calls.
                run.result.cost_usd = cost

        run = await store.runs.update(self.run_id, note_cost)
        if run:
            await refresh_run(self.repo, run)
        if run and not run.finished:
            return  # `apply` has reopened it.
        if await store.runs.retire(self.run_id) and run and run.outcome:
            note(Work.RUN, outcome=run.outcome, cost_usd=cost)
