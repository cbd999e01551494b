"""Spares GitHub's rate limit: most checks pass, and a pass matters only after a failure."""

from datetime import timedelta

from app.domain.events import JobFinished, WorkflowFinished
from app.domain.ids import digest
from app.domain.runs import BRANCH_PREFIX
from app.github.models import PullRequest, WorkflowRun
from app.repo_context import RepoContext

WATCHED_FOR = timedelta(days=1)


async def job_matters(repo: RepoContext, job: JobFinished) -> bool:
    """A pass can wait for the end of its run, unless this job has just failed on this branch."""
    watch = f"failed-lately:{digest(job.branch, job.name)}"
    if not job.passed:
        await repo.store.note(watch, "yes", WATCHED_FOR)
    return bool(await repo.store.noted(watch))


async def run_matters(repo: RepoContext, run: WorkflowFinished) -> bool:
    """A pull request that has never failed hears nothing, unless it is Autofix's own."""
    is_on_a_pull = run.event.startswith("pull_request")
    if not (run.passed and is_on_a_pull) or run.branch.startswith(BRANCH_PREFIX):
        return True
    await repo.store.add_to_note(_unread(run.commit, run.path), run.run_id, WATCHED_FOR)
    return bool(await repo.store.noted(_has_failed(run.branch)))


async def watch_pull(repo: RepoContext, pull: PullRequest) -> None:
    """From now on its passes matter. A run's event names the branch, but no fork's pull request."""
    await repo.store.note(_has_failed(pull.head.ref), "yes")


async def unread_passes(repo: RepoContext, failed: WorkflowRun) -> list[int]:
    """The later runs of the same workflow and commit, which came before this failure did."""
    passes = await repo.store.noted_all(_unread(failed.head_sha, failed.path))
    return [run for run in map(int, passes) if run > failed.id]


def _unread(commit: str, workflow: str) -> str:
    return f"passes:{digest(commit, workflow)}"


def _has_failed(branch: str) -> str:
    return f"pull-has-failed:{branch}"
