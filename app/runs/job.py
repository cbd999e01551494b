"""The job that takes an admitted run to its outcome: gather, fix, publish."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from typing import Protocol

import structlog
from redis.exceptions import RedisError

from app.context import RepoContext
from app.deployments.fixing import service_in
from app.domain.fix import Budget, FixResult, FixTask, Journal, Outcome, RunEnded, Step
from app.domain.runs import Run, Target
from app.errors import RefusedError, UnavailableError
from app.fix.context import FixResources
from app.fix.pipeline import fix, prove_again
from app.queue.jobs import JobKind
from app.queue.retries import MOST_TRIES, DurableJob
from app.refresh import refresh_run
from app.repo_config import read_config
from app.runs.admission import check_account
from app.runs.preconditions import BaseMovedError, check_not_cancelled, mark_if_rewritten
from app.runs.publication import ProvenPatch
from app.runs.task import build_task
from app.settings.limits import Limits
from app.settings.loading import SettingsError
from app.store.budget import StoredBudget, spent_by
from app.store.journal import StoredJournal
from app.store.tables import set_fields
from app.telemetry import Work, log_work

MOST_STARTS = 5
WATCH_SECONDS = 0.25

log = structlog.get_logger()


class OpenFixResources(Protocol):
    def __call__(
        self, *, limits: Limits, model: str | None, from_fork: bool
    ) -> AbstractAsyncContextManager[FixResources]: ...


class RunJob(DurableJob[Run]):
    """Each attempt starts at `work`, which the inherited `run` calls under the lease."""

    def __init__(self, repo: RepoContext, fix_resources: OpenFixResources, run_id: str) -> None:
        super().__init__(repo.store.runs.schedule, run_id)
        self.repo = repo
        self._fix_resources = fix_resources
        self._workspaces = AsyncExitStack()

    @asynccontextmanager
    async def lease(self) -> AsyncIterator[None]:
        # The workspaces are deleted last, so that no result waits for that.
        async with self._workspaces, self.repo.store.lease(f"run:{self.name}", wait=False):
            await self.repo.jobs.begin(JobKind.RUN, self.name)
            yield

    async def update(self, change: Callable[[Run], object]) -> Run | None:
        run = await self.repo.store.runs.update(self.name, lambda run: run.finished or change(run))
        return None if run is None or run.finished else run

    async def work(self, record: Run) -> None:
        """Stops early if a cancellation, a new commit or an uninstall ends the stored run."""
        work = asyncio.create_task(self._fix_and_publish(record))
        try:
            while not (await asyncio.wait([work], timeout=WATCH_SECONDS))[0]:
                current = await self.repo.store.runs.get(self.name)
                if current is None or current.finished:
                    return
            work.result()
        finally:
            work.cancel()
            await asyncio.wait([work])

    async def give_up(self, reason: str) -> None:
        await self._end(Outcome.FAILED, reason)

    def most_starts(self, record: Run) -> int:
        """Once the run has its result, trying again costs nothing and may save a proven patch."""
        return MOST_TRIES if record.result else MOST_STARTS

    async def close(self) -> None:
        cost = await spent_by(self.repo.store, self.name)

        def set_cost(run: Run) -> None:
            if run.result:  # A run that was stopped never got to add up its calls.
                run.result.cost_usd = cost

        run = await self.repo.store.runs.update(self.name, set_cost)
        if run:
            await refresh_run(self.repo, run)
        if run and not run.finished:
            return  # `apply` has reopened it.
        if await self.schedule.remove(self.name) and run and run.outcome:
            log_work(Work.RUN, outcome=run.outcome, cost_usd=cost)

    async def _fix_and_publish(self, run: Run) -> None:
        try:
            result = run.result or await self._fix(run)
            if result.outcome is Outcome.FIXED:
                await self._publish()
            else:
                await mark_if_rewritten(self.repo, run.id)
            await self.update(set_fields(finished=True))
        except RunEnded as ending:
            await self._end(ending.outcome, ending.reason)
        except SettingsError as error:
            await self.give_up(str(error))
        except (RefusedError, UnavailableError, RedisError):
            raise
        except Exception as fault:
            log.exception("run failed")
            kind = type(fault).__name__
            await self.give_up(f"Autofix hit an internal error ({kind}). Its log has the details.")

    async def _fix(self, run: Run) -> FixResult:
        await check_account(self.repo)
        await check_not_cancelled(self.repo, run)
        target, task, resources, budget, journal = await self._prepare(run)
        await self.update(set_fields(target=target))
        result = await fix(task, resources, budget, journal)
        await self.update(set_fields(result=result))
        return result

    async def _publish(self) -> None:
        while True:
            await self._enter_step(Step.PUBLISH)
            run = await self.repo.store.runs.get(self.name)
            if run is None or run.finished:
                return
            proven = ProvenPatch.of(self.repo, run)
            try:
                await proven.publish()
                return
            except BaseMovedError as moved:
                await self._prove_on(moved.tip, proven)

    async def _prove_on(self, tip: str, proven: ProvenPatch) -> None:
        on_tip = proven.target.model_copy(update={"commit": tip, "head": tip})
        await self._workspaces.aclose()
        run = proven.run.model_copy(update={"target": on_tip})
        _, task, resources, budget, journal = await self._prepare(run)
        result = await prove_again(task, proven.result, resources, budget, journal)
        if result.outcome is Outcome.FIXED:
            await self.update(
                set_fields(
                    target=on_tip, result=result, reproofs=run.reproofs + 1, base_rewritten=False
                )
            )
            return
        is_gone = result.outcome is Outcome.NOT_NEEDED
        why = "the failure is gone" if is_gone else "the patch could not be proven there"
        reason = f"`{on_tip.branch}` has moved on to {tip[:7]}, and {why}. {result.reason}"
        await self.update(set_fields(result=result.model_copy(update={"reason": reason})))
        raise RunEnded(result.outcome, reason)

    async def _prepare(self, run: Run) -> tuple[Target, FixTask, FixResources, Budget, Journal]:
        repo = self.repo
        await self._enter_step(Step.GATHER)
        config = await read_config(repo)
        limits = repo.settings.limits_of(run.scope.service).lowered_by(config.limits)
        service = service_in(repo, run.scope)
        model = (service and service.model) or config.model
        folder = await self._workspaces.enter_async_context(repo.folder())
        try:
            async with asyncio.timeout(limits.command_minutes * 60):
                target, task = await build_task(repo, run, config, folder)
        except TimeoutError:
            raise RunEnded(Outcome.TIMED_OUT, "Fetching the commit took too long.") from None
        resources = await self._workspaces.enter_async_context(
            self._fix_resources(limits=limits, model=model, from_fork=target.from_fork)
        )
        budget = StoredBudget.of_run(repo.store, run, limits)
        return target, task, resources, budget, StoredJournal(repo.store, run.id, self._enter_step)

    async def _enter_step(self, step: Step) -> None:
        if run := await self.update(set_fields(step=step)):
            await refresh_run(self.repo, run)

    async def _end(self, outcome: Outcome, reason: str) -> None:
        await self.update(lambda run: run.end(outcome, self.repo.redactor.redact(reason)))
