"""Triage of runs that are over, in memory. It writes nothing, to GitHub or to the store."""

import asyncio
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from itertools import groupby

from app.domain.cases import Case
from app.domain.incidents import Board, CheckResult, Scope
from app.domain.scorecard import Backtest
from app.errors import RefusedError
from app.github.models import ENDED, FAILED, PASSED, Job, WorkflowRun
from app.github.user_token import RunAddress, UserRepository
from app.settings.loading import load_yaml
from app.settings.repository import CONFIG_PATH, RepositoryConfig
from app.triage.dropped_failures import allowed_to_fail
from app.triage.job_logs import observe_job
from app.triage.ledger import Ledger, Observation
from app.triage.results import LOGS_AT_ONCE
from app.triage.workflow_runs import (
    failure_to_start,
    job_result,
    mark_time_out,
    passed_by_name,
    start_result,
)
from rules.catalog import Rule

MOST_RUNS = 1000
"""GitHub lists no more of them."""

_Seen = tuple[CheckResult, list[Observation]]


async def backtest(
    repo: UserRepository, wanted: int, branch: str | None, progress: Callable[[int, int], None]
) -> Backtest:
    """Enters the last `wanted` failed runs in one ledger, oldest first, as the App would have."""
    runs, runs_seen = await _failed_runs(repo, wanted, branch)
    observer, observed = _Observer(repo, await _own_rules(repo)), list[list[_Seen]]()
    for done in range(0, len(runs), LOGS_AT_ONCE):
        progress(done, len(runs))
        observed += await asyncio.gather(*map(observer.run, runs[done : done + LOGS_AT_ONCE]))
    ledger = Ledger(Board(scope=Scope.branch(branch or "*")), {}, datetime.now(UTC))
    flakes: list[str] = []
    for run, seen in zip(reversed(runs), reversed(observed), strict=True):
        ledger.now = run.created_at
        for result, observations in seen:
            ledger.enter(result, observations)
        flakes += ledger.flaked
        ledger.flaked.clear()
    cases = [
        Case(incident, [], [], None, flakes=flakes.count(identity))
        for identity, incident in ledger.incidents.items()
    ]
    cases.sort(key=lambda case: (case.incident.occurrences, case.incident.last_seen), reverse=True)
    runs_failed = sum(not all(result.passed for result, _ in seen) for seen in observed)
    return Backtest(repo.repository, runs_seen, runs_failed, cases)


async def observe_address(repo: UserRepository, address: RunAddress) -> list[_Seen]:
    """The job, or each failed job of the run."""
    if address.run is None:
        raise RefusedError("That is a repository. Give a run or a job, or use `autofix backtest`.")
    run = await repo.read.workflow_run(address.run)
    observer = _Observer(repo, await _own_rules(repo))
    seen = [
        (result, observations)
        for result, observations in await observer.run(run, address)
        if not result.passed
    ]
    if not seen:
        raise RefusedError(f"Nothing has failed in this {'job' if address.job else 'run'}.")
    return seen


class _Observer:
    def __init__(self, repo: UserRepository, rules: list[Rule]) -> None:
        self._repo = repo
        self._rules = rules
        self._downloads = asyncio.Semaphore(LOGS_AT_ONCE)

    async def run(self, run: WorkflowRun, only: RunAddress | None = None) -> list[_Seen]:
        jobs = await self._repo.jobs_of_every_attempt(run.id)
        if not jobs and run.conclusion in FAILED:
            return [(start_result(run, started=False), [failure_to_start(run)])]
        if run.has_ended:
            await mark_time_out(self._repo, jobs)
        if only and only.job:
            jobs = [job for job in jobs if job.id == only.job]
        elif only:
            jobs = [job for job in jobs if job.run_attempt == (only.attempt or run.run_attempt)]
        else:
            jobs = await self._without_allowed_failures(run, jobs)
        return await asyncio.gather(*(self._job(run, job) for job in _counted(jobs)))

    async def _without_allowed_failures(self, run: WorkflowRun, jobs: list[Job]) -> list[Job]:
        last = [job for job in jobs if job.run_attempt == run.run_attempt]
        allowed = await allowed_to_fail(self._repo.read, run, last)
        return [job for job in jobs if not allowed.get(job.name)]

    async def _job(self, run: WorkflowRun, job: Job) -> _Seen:
        if job.conclusion == PASSED:
            return job_result(run, job), []
        async with self._downloads:
            observations = await observe_job(self._repo, job, run.head_sha, self._rules)
        return job_result(run, job), observations


def _counted(jobs: list[Job]) -> Iterator[Job]:
    """The failures, and each pass that no job of its name contradicts in the same attempt."""
    for _, group in groupby(jobs, key=lambda job: job.run_attempt):
        attempt = list(group)
        passed = passed_by_name(attempt)
        for job in attempt:
            if job.conclusion in ENDED and (job.conclusion != PASSED or job.name in passed):
                yield job


async def _failed_runs(
    repo: UserRepository, wanted: int, branch: str | None
) -> tuple[list[WorkflowRun], int]:
    """The runs that failed or were rerun, and how many runs it took to find them."""
    failing, seen = [], 0
    async for run in repo.ended_runs(branch):
        seen += 1
        if run.conclusion in FAILED or (run.conclusion == PASSED and run.run_attempt > 1):
            failing.append(run)
        if len(failing) == wanted or seen == MOST_RUNS:
            break
    return failing, seen


async def _own_rules(repo: UserRepository) -> list[Rule]:
    """The repository's rules. Unlike the App, this raises SettingsError for a wrong file."""
    try:
        content = await repo.read.file(CONFIG_PATH)
    except RefusedError:
        return []  # A token that reads only Actions is enough.
    return [
        rule.compiled() for rule in load_yaml(RepositoryConfig, content or b"", CONFIG_PATH).rules
    ]
