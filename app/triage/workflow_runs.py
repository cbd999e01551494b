"""Triage of GitHub Actions' jobs and runs."""

from collections.abc import Iterable
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import replace

from app.domain.events import JobFinished
from app.domain.groups import FEW
from app.domain.ids import digest
from app.domain.incidents import ActionsJob, CheckResult
from app.errors import RefusedError, UnavailableError
from app.github.models import ENDED, FAILED, PASSED, Job, WorkflowRun
from app.repo_context import RepoContext
from app.store.leases import LeaseHeldError
from app.triage.allowed_failures import allowed_to_fail, drop_allowed_failures
from app.triage.job_logs import Readable, annotated_errors, observe_job, own_rules
from app.triage.late_logs import await_missing_log
from app.triage.ledger import Observation
from app.triage.passes import job_matters, unread_passes
from app.triage.removals import WORKFLOWS, drop_removed_jobs
from app.triage.results import record_results
from app.triage.scopes import ResultScope, scopes_of_run
from rules.evidence import Cause, Evidence, Failure

JOBS_READ_SINGLY = 16
"""After these a run is read whenever their number has doubled, and at its end.

Each reading lists all of its jobs and rewrites a post, so one for each job would be quadratic.
"""


async def triage_job(repo: RepoContext, event: JobFinished) -> list[ResultScope]:
    """Explains a failure at once, without waiting for the rest of its run."""
    if not await job_matters(repo, event):
        return []
    turn = await repo.store.ended_jobs(event.run_id, event.attempt).number_of(event.job_id)
    if turn > JOBS_READ_SINGLY and turn.bit_count() > 1:
        return []
    run = await repo.read.workflow_run(event.run_id)
    if run.has_ended:
        with suppress(LeaseHeldError):  # Whoever holds it is reading this job too.
            return await triage_run(repo, run, wait=False)
        return []
    places = await scopes_of_run(repo, run)
    jobs = await repo.read.jobs(run.id) if places else []
    job = next((job for job in jobs if job.id == event.job_id), None)
    if job is None:
        return []  # It is from an earlier attempt.
    if not job.conclusion:
        raise UnavailableError("GitHub does not list a job as ended yet.")
    if sum(each.conclusion in FAILED for each in jobs) > FEW or turn > JOBS_READ_SINGLY:
        async with _reading(repo, run):
            await _record_jobs(repo, places, run, jobs)
    elif not any(job.follows_cancelled(other) for other in jobs if other is not job):
        await _record_jobs(repo, places, run, [each for each in jobs if each.name == job.name])
    return places


def _reading(
    repo: RepoContext, run: WorkflowRun, *, wait: bool = True
) -> AbstractAsyncContextManager[None]:
    """One worker at a time reads all of a run's jobs, so that no log is fetched twice."""
    return repo.store.lease(f"workflow:{run.id}:{run.run_attempt}", wait=wait)


async def triage_run(
    repo: RepoContext, run: WorkflowRun, *, wait: bool = True
) -> list[ResultScope]:
    async with _reading(repo, run, wait=wait):
        places = await scopes_of_run(repo, run)
        if not places:
            return []
        jobs = await with_time_outs(repo, run, await repo.read.jobs(run.id))
        if not jobs and run.conclusion in FAILED:
            places = [place for place in places if await _may_have_stopped(repo, place, run)]
        await _record_jobs(repo, places, run, jobs)
        for scope in (place.scope for place in places if place.pull is None and run.has_ended):
            with suppress(RefusedError):  # What the run did show still stands.
                await drop_removed_jobs(repo, scope, run, jobs)
        return places


async def _may_have_stopped(repo: RepoContext, place: ResultScope, run: WorkflowRun) -> bool:
    """Whether it can be this place's doing that the run never started.

    A policy or an unpaid bill stops every pull request's runs, and the API gives no reason.
    """
    if place.pull is None:
        return True
    if run.is_of_default_workflow:
        return False
    return await repo.read.changes_folder(place.pull.number, WORKFLOWS)


def counts_as_failed(run: WorkflowRun, job: Job, jobs: list[Job]) -> bool:
    """A job that fails because its run was cancelled says nothing of the code."""
    if run.conclusion == "cancelled":
        return job.conclusion == "timed_out"
    # Only the run's end tells whether all of it was cancelled.
    return job.conclusion in FAILED and (run.has_ended or not any(map(job.follows_cancelled, jobs)))


async def _record_jobs(
    repo: RepoContext, places: list[ResultScope], run: WorkflowRun, jobs: list[Job]
) -> None:
    allowed = await allowed_to_fail(repo.read, run, jobs)
    await drop_allowed_failures(repo, places, run, [name for name in allowed if allowed[name]])
    opens_issue = any(repo.is_shipped(place.scope) for place in places)
    # In doubt, an issue waits for the run's end. A comment does not, since it can be corrected.
    left_out = {True, None} if opens_issue and not run.has_ended else {True}
    failed = _by_name(
        job
        for job in jobs
        if counts_as_failed(run, job, jobs) and allowed[job.name] not in left_out
    )
    if failed and not any(place.pull for place in places):
        failed = await _unless_mended(repo, run, failed)
    first_id = {name: min(job.id for job in legs) for name, legs in _by_name(jobs).items()}
    results = [
        # It is news again whenever another job of this name fails.
        job_result(run, legs[0]).model_copy(update={"order": (first_id[name], len(legs) - 1)})
        for name, legs in (failed | passed_by_name(jobs)).items()
    ]
    if run.has_ended and run.conclusion in ENDED:
        results.append(start_result(run, started=bool(jobs) or run.conclusion == PASSED))
    # Reading the rules also has a wrong file reported as soon as it reaches the default branch.
    is_on_default = run.event == "push" and run.head_branch == repo.repository.default_branch
    rules = await own_rules(repo, run.head_sha) if failed or is_on_default else []

    async def observe(result: CheckResult) -> list[Observation]:
        if not failed:
            return [failure_to_start(run)]
        logs = [await observe_leg(job) for job in failed[result.name]]
        return [seen for observations in logs for seen in observations] if all(logs) else []

    async def observe_leg(job: Job) -> list[Observation]:
        if await was_rejected(repo, job):
            return []
        seen, subject = await observe_job(repo, job, run.head_sha, rules), f"workflow:{run.id}"
        seen = _beside_namesakes(seen, job, jobs)
        return await await_missing_log(repo, subject, job, seen, opens_issue=opens_issue)

    await record_results(repo, places, results, observe)
    is_in_doubt = not run.has_ended and any(allowed[name] is None for name in failed)
    if is_in_doubt and (await repo.read.workflow_run(run.id)).conclusion == PASSED:
        # Its end may have been handled before there was this failure to drop.
        raise UnavailableError("A run has passed while its jobs were being read.")
    if not all(result.passed for result in results):
        for later in await unread_passes(repo, run):
            await triage_run(repo, await repo.read.workflow_run(later))


def _beside_namesakes(seen: list[Observation], job: Job, jobs: list[Job]) -> list[Observation]:
    """What has passed in one job may yet fail in another of the same name."""
    is_alone = sum(other.name == job.name for other in jobs) == 1
    return seen if is_alone else [replace(each, passes=None) for each in seen]


def _by_name(jobs: Iterable[Job]) -> dict[str, list[Job]]:
    """The legs of a matrix can share a name, and nothing else tells them apart across runs."""
    named: dict[str, list[Job]] = {}
    for job in jobs:
        named.setdefault(job.name, []).append(job)
    return named


def passed_by_name(jobs: list[Job]) -> dict[str, list[Job]]:
    """A name has passed only when every job that ran under it has."""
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
    return CheckResult(
        check=run.path,
        name=run.name or run.path,
        commit=run.head_sha,
        passed=started,
        order=(run.id, run.run_attempt),
        url=run.html_url,
        actions=_origin(run, None),
    )


def _origin(run: WorkflowRun, job: Job | None) -> ActionsJob:
    return ActionsJob(
        run_id=run.id,
        attempt=job.run_attempt if job else run.run_attempt,
        job_id=job.id if job else None,
        workflow_path=run.file,
        event=run.event,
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


async def with_time_outs(repo: Readable, run: WorkflowRun, jobs: list[Job]) -> list[Job]:
    """GitHub calls a job that passed its `timeout-minutes` cancelled. Only an annotation tells."""
    cancelled = [job for job in jobs if job.conclusion == "cancelled"]
    if run.has_ended and cancelled:
        longest = max(cancelled, key=lambda job: job.seconds)
        await mark_time_out(repo, longest)
    return jobs


async def mark_time_out(repo: Readable, cancelled: Job) -> None:
    if "exceeded the maximum execution time" in await annotated_errors(repo, cancelled.check_id):
        cancelled.conclusion = "timed_out"


async def was_rejected(repo: Readable, job: Job) -> bool:
    """Whether a reviewer turned its deployment down. A wrong branch rule is a real failure."""
    errors = "" if job.steps else await annotated_errors(repo, job.check_id)
    return "The deployment was rejected" in errors and "is not allowed to deploy" not in errors


async def _unless_mended(
    repo: RepoContext, run: WorkflowRun, failed: dict[str, list[Job]]
) -> dict[str, list[Job]]:
    """Less the jobs that have since passed on the branch, though we may not have heard yet."""
    head = await repo.read.branch_head(run.head_branch)
    if head is None:
        return {}  # It was deleted, or is a tag: nothing would ever close the incident.
    mended: set[str] = set()
    for later in await repo.read.workflow_runs(head) if head != run.head_sha else []:
        if (later.path, later.event, later.head_branch) == (run.path, run.event, run.head_branch):
            mended.update(passed_by_name(await repo.read.jobs(later.id)))
    return {name: legs for name, legs in failed.items() if name not in mended}
