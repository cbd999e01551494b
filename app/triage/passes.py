"""Spares GitHub's rate limit: most checks pass, and a pass matters only after a failure."""

from app.domain.events import JobFinished, WorkflowFinished
from app.domain.runs import BRANCH_PREFIX
from app.github.models import PullRequest, WorkflowRun
from app.repo_context import RepoContext


async def job_matters(repo: RepoContext, job: JobFinished) -> bool:
    """A pass can wait for the end of its run, unless this job has just failed on this branch."""
    failed_lately = repo.store.job_failed_lately(job.branch, job.name)
    if not job.passed:
        await failed_lately.set()
    return await failed_lately.is_set()


async def run_matters(repo: RepoContext, run: WorkflowFinished) -> bool:
    """A pull request that has never failed hears nothing, unless it is Autofix's own."""
    is_on_a_pull = run.event.startswith("pull_request")
    if not (run.passed and is_on_a_pull) or run.branch.startswith(BRANCH_PREFIX):
        return True
    await repo.store.passed_runs(run.commit, run.path).add(run.run_id)
    return await repo.store.pull_has_failed(run.branch).is_set()


async def watch_pull(repo: RepoContext, pull: PullRequest) -> None:
    """From now on its passes matter. A run's event names the branch, but no fork's pull request."""
    await repo.store.pull_has_failed(pull.head.ref).set()


async def unread_passes(repo: RepoContext, failed: WorkflowRun) -> list[int]:
    """The later runs of the same workflow and commit, which came before this failure did."""
    passes = await repo.store.passed_runs(failed.head_sha, failed.path).all()
    return [run for run in passes if run > failed.id]
