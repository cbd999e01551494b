"""Triage of GitHub Actions' jobs and runs. Each entry point returns the scopes with new results."""

from collections.abc import Iterable
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import replace

from app.context import RepoContext
from app.domain.events import JobFinished, WorkflowFinished
from app.domain.groups import FEW
from app.domain.ids import digest
from app.domain.incidents import ActionsJob, CheckResult
from app.domain.runs import BRANCH_PREFIX
from app.errors import RefusedError, UnavailableError
from app.github.models import ENDED, FAILED, PASSED, Job, WorkflowRun
from app.store.leases import LeaseHeldError
from app.triage.dropped_failures import (
    WORKFLOWS,
    allowed_to_fail,
    drop_allowed_failures,
    drop_removed_jobs,
)
from app.triage.job_logs import (
    LogSource,
    annotated_errors,
    await_missing_log,
    observe_job,
    repository_rules,
)
from app.triage.ledger import Observation
from app.triage.results import record_results
from app.triage.scopes import ResultScope, scopes_of_run
from rules.evidence import Cause, Evidence, Failure

JOBS_READ_SINGLY = 16
"""After so many ended jobs, a run is read only when their number doubles, and at its end.

Each reading lists all of its jobs and rewrites a post, so one for each job would be quadratic.
"""


async def triage_job(repo: RepoContext, event: JobFinished) -> list[ResultScope]:
    """Explains a failure at once, without waiting for the rest of its run."""
    failed_lately = repo.store.job_failed_lately(event.branch, event.name)
    if not event.passed:
        await failed_lately.set()
    elif not await failed_lately.is_set():
        return []  # To spare GitHub's rate limit, any other pass waits for the end of its run.
    number = await repo.store.ended_jobs(event.run_id, event.attempt).number_of(event.job_id)
    if number > JOBS_READ_SINGLY and number.bit_count() > 1:
        return []
    run = await repo.read.workflow_run(event.run_id)
    if run.has_ended:
        with suppress(LeaseHeldError):  # Whoever holds it is reading this job too.
            return await triage_run(repo, run, wait=False)
        return []
    scopes = await scopes_of_run(repo, run)
    jobs = await repo.read.jobs(run.id) if scopes else []
    job = next((job for job in jobs if job.id == event.job_id), None)
    if job is None:
        return []  # It is from an earlier attempt.
    if not job.conclusion:
        raise UnavailableError("GitHub does not list a job as ended yet.")
    if sum(each.conclusion in FAILED for each in jobs) > FEW or number > JOBS_READ_SINGLY:
        async with _run_lease(repo, run):
            await _record_jobs(repo, scopes, run, jobs)
    elif not any(job.follows_cancelled(other) for other in jobs if other is not job):
        await _record_jobs(repo, scopes, run, [each for each in jobs if each.name == job.name])
    return scopes


async def run_matters(repo: RepoContext, run: WorkflowFinished) -> bool:
    """Whether to read a run. A pull request's pass counts only after a failure, or on a fix."""
    is_on_a_pull = run.event.startswith("pull_request")
    if not (run.passed and is_on_a_pull) or run.branch.startswith(BRANCH_PREFIX):
        return True
    await repo.store.passed_runs(run.commit, run.path).add(run.run_id)
    return await repo.store.pull_has_failed(run.branch).is_set()


async def triage_run(
    repo: RepoContext, run: WorkflowRun, *, wait: bool = True
) -> list[ResultScope]:
    async with _run_lease(repo, run, wait=wait):
        scopes = await scopes_of_run(repo, run)
        if not scopes:
            return []
        jobs = await repo.read.jobs(run.id)
        if run.has_ended:
            await mark_time_out(repo, jobs)
        if not jobs and run.conclusion in FAILED:
            scopes = [where for where in scopes if await _may_have_stopped(repo, where, run)]
        await _record_jobs(repo, scopes, run, jobs)
        for scope in (where.scope for where in scopes if where.pull is None and run.has_ended):
            with suppress(RefusedError):  # What the run did show still stands.
                await drop_removed_jobs(repo, scope, run, jobs)
        return scopes


def counts_as_failed(run: WorkflowRun, job: Job, jobs: list[Job]) -> bool:
    """Whether a job failed by itself, and not because its run was cancelled."""
    if run.conclusion == "cancelled":
        return job.conclusion == "timed_out"
    # Only the run's end tells whether all of it was cancelled.
    return job.conclusion in FAILED and (run.has_ended or not any(map(job.follows_cancelled, jobs)))


def passed_by_name(jobs: list[Job]) -> dict[str, list[Job]]:
    """The jobs of each name under which every job that ran has passed."""
    ran = _by_name(job for job in jobs if job.conclusion != "skipped")
    return {name: legs for name, legs in ran.items() if all(j.conclusion == PASSED for j in legs)}


def job_result(run: WorkflowRun, job: Job) -> CheckResult:
    return CheckResult(
        check=f"{run.path}:{job.name}",
        name=job.name,
        commit=run.head_sha,
        passed=job.conclusion == PASSED,
        order=(job.id, 0),
        url=job.html_url,
        actions=_origin(run, job),
        settled=run.has_ended,
    )


def start_result(run: WorkflowRun, *, started: bool) -> CheckResult:
    """Whether the run started any job, as a result of its own."""
    return CheckResult(
        check=run.path,
        name=run.name or run.path,
        commit=run.head_sha,
        passed=started,
        order=(run.id, run.run_attempt),
        url=run.html_url,
        actions=_origin(run, None),
    )


def failure_to_start(run: WorkflowRun) -> Observation:
    failure = Failure(Cause.CONFIG, f"The workflow `{run.path}` failed before it started any job.")
    gap = "GitHub gives the reason, often an invalid workflow file, only on the run's page."
    if run.conclusion == "startup_failure":
        gap = (
            "GitHub gives the reason only on the run's page. An Actions policy may block the "
            "event, the actor or an action; or look at billing, and at the workflows that it calls."
        )
    evidence = Evidence(run.head_sha, failures=(failure,))
    return Observation(digest("workflow", run.path), evidence, gap)


async def mark_time_out(repo: LogSource, jobs: list[Job]) -> Job | None:
    """Returns the longest cancelled job, marked as timed out if it passed `timeout-minutes`.

    GitHub lists such a job as cancelled.
    """
    cancelled = (job for job in jobs if job.conclusion == "cancelled")
    job = max(cancelled, key=lambda job: job.seconds, default=None)
    if job and "exceeded the maximum execution time" in await annotated_errors(repo, job.check_id):
        job.conclusion = "timed_out"
    return job


async def was_rejected(repo: LogSource, job: Job) -> bool:
    """Whether a reviewer turned its deployment down. A wrong branch rule is a real failure."""
    errors = "" if job.steps else await annotated_errors(repo, job.check_id)
    return "The deployment was rejected" in errors and "is not allowed to deploy" not in errors


def _run_lease(
    repo: RepoContext, run: WorkflowRun, *, wait: bool = True
) -> AbstractAsyncContextManager[None]:
    """One worker at a time reads all of a run's jobs, so that no log is fetched twice."""
    return repo.store.lease(f"workflow:{run.id}:{run.run_attempt}", wait=wait)


async def _record_jobs(
    repo: RepoContext, scopes: list[ResultScope], run: WorkflowRun, jobs: list[Job]
) -> None:
    allowed = await allowed_to_fail(repo.read, run, jobs)
    await drop_allowed_failures(repo, scopes, run, [name for name in allowed if allowed[name]])
    opens_issue = any(repo.is_shipped(where.scope) for where in scopes)
    # In doubt, an issue waits for the run's end. A comment does not, since it can be corrected.
    left_out = {True, None} if opens_issue and not run.has_ended else {True}
    failed = _by_name(
        job
        for job in jobs
        if counts_as_failed(run, job, jobs) and allowed[job.name] not in left_out
    )
    if failed and not any(where.pull for where in scopes):
        failed = await _still_failing(repo, run, failed)
    first_id = {name: min(job.id for job in legs) for name, legs in _by_name(jobs).items()}
    results = [
        # It counts as new whenever another job of this name fails.
        job_result(run, legs[0]).model_copy(update={"order": (first_id[name], len(legs) - 1)})
        for name, legs in (failed | passed_by_name(jobs)).items()
    ]
    if run.has_ended and run.conclusion in ENDED:
        results.append(start_result(run, started=bool(jobs) or run.conclusion == PASSED))
    # Reading the rules also has a wrong file reported as soon as it reaches the default branch.
    is_on_default = run.event == "push" and run.head_branch == repo.repository.default_branch
    rules = await repository_rules(repo, run.head_sha) if failed or is_on_default else []

    async def observe(result: CheckResult) -> list[Observation]:
        if not failed:
            return [failure_to_start(run)]
        logs = [await observe_leg(job) for job in failed[result.name]]
        return [seen for observations in logs for seen in observations] if all(logs) else []

    async def observe_leg(job: Job) -> list[Observation]:
        if await was_rejected(repo, job):
            return []
        seen, key = await observe_job(repo, job, run.head_sha, rules), f"workflow:{run.id}"
        seen = _without_shared_passes(seen, job, jobs)
        return await await_missing_log(repo, key, job, seen, opens_issue=opens_issue)

    await record_results(repo, scopes, results, observe)
    is_uncertain = not run.has_ended and any(allowed[name] is None for name in failed)
    if is_uncertain and (await repo.read.workflow_run(run.id)).conclusion == PASSED:
        # Its end may have been handled before there was this failure to drop.
        raise UnavailableError("A run has passed while its jobs were being read.")
    if not all(result.passed for result in results):
        await _triage_later_passes(repo, run)


async def _triage_later_passes(repo: RepoContext, failed: WorkflowRun) -> None:
    """Reads later runs of the workflow and commit that passed before this failure was known."""
    for passed in await repo.store.passed_runs(failed.head_sha, failed.path).all():
        if passed > failed.id:
            await triage_run(repo, await repo.read.workflow_run(passed))


async def _may_have_stopped(repo: RepoContext, where: ResultScope, run: WorkflowRun) -> bool:
    """Whether a change in this scope can be why the run never started.

    A policy or an unpaid bill stops every pull request's runs, and the API gives no reason.
    """
    if where.pull is None:
        return True
    if run.is_of_default_workflow:
        return False
    return await repo.read.changes_folder(where.pull.number, WORKFLOWS)


def _without_shared_passes(seen: list[Observation], job: Job, jobs: list[Job]) -> list[Observation]:
    """Drops the passed tests of a job that shares its name: they may fail in the other."""
    is_alone = sum(other.name == job.name for other in jobs) == 1
    return seen if is_alone else [replace(each, passes=None) for each in seen]


def _by_name(jobs: Iterable[Job]) -> dict[str, list[Job]]:
    """Groups the legs of a matrix that share a name. Nothing else identifies them across runs."""
    named: dict[str, list[Job]] = {}
    for job in jobs:
        named.setdefault(job.name, []).append(job)
    return named


def _origin(run: WorkflowRun, job: Job | None) -> ActionsJob:
    return ActionsJob(
        run_id=run.id,
        attempt=job.run_attempt if job else run.run_attempt,
        job_id=job.id if job else None,
        workflow_path=run.file,
        event=run.event,
    )


async def _still_failing(
    repo: RepoContext, run: WorkflowRun, failed: dict[str, list[Job]]
) -> dict[str, list[Job]]:
    """Leaves out the jobs that have since passed on the branch, perhaps without our knowing."""
    head = await repo.read.branch_head(run.head_branch)
    if head is None:
        return {}  # It was deleted, or is a tag: nothing would ever close the incident.
    passed_since: set[str] = set()
    for later in await repo.read.workflow_runs(head) if head != run.head_sha else []:
        if (later.path, later.event, later.head_branch) == (run.path, run.event, run.head_branch):
            passed_since.update(passed_by_name(await repo.read.jobs(later.id)))
    return {name: legs for name, legs in failed.items() if name not in passed_since}
