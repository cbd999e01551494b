"""Spares GitHub's rate limit: most checks pass, and a pass matters only after a failure."""

from datetime import timedelta

from app.domain.events import JobFinished, WorkflowFinished
from app.domain.identity import digest
from app.domain.runs import BRANCH_PREFIX
from app.github.models import PullRequest, WorkflowRun
from app.project import Project

WATCHED_FOR = timedelta(days=1)


async def job_matters(project: Project, job: JobFinished) -> bool:
    """A pass can wait for the end of its run, unless this job has just failed on this branch."""
    watch = f"failed-lately:{digest(job.branch, job.name)}"
    if not job.passed:
        await project.store.note(watch, "yes", WATCHED_FOR)
    return bool(await project.store.noted(watch))


async def run_matters(project: Project, run: WorkflowFinished) -> bool:
    """A pull request that has never failed hears nothing, unless it is Autofix's own."""
    is_on_a_pull = run.event.startswith("pull_request")
    if not (run.passed and is_on_a_pull) or run.branch.startswith(BRANCH_PREFIX):
        return True
    await project.store.add_to_note(_unread(run.commit, run.path), run.run_id, WATCHED_FOR)
    return bool(await project.store.noted(_has_failed(run.branch)))


async def watch_pull(project: Project, pull: PullRequest) -> None:
    """From now on its passes matter. A run's event names the branch, but no fork's pull request."""
    await project.store.note(_has_failed(pull.head.ref), "yes")


async def unread_passes(project: Project, failed: WorkflowRun) -> list[int]:
    """The later runs of the same workflow and commit, which came before this failure did."""
    passes = await project.store.noted_all(_unread(failed.head_sha, failed.path))
    return [run for run in map(int, passes) if run > failed.id]


def _unread(commit: str, workflow: str) -> str:
    return f"passes:{digest(commit, workflow)}"


def _has_failed(branch: str) -> str:
    return f"pull-has-failed:{branch}"
