"""Closes the incidents of jobs, workflows and branches that are gone, and so can never pass."""

from app.domain.incidents import CheckResult, Closure, Scope
from app.github.models import ENDED, Job, WorkflowRun, may_stand_for
from app.repo_context import RepoContext
from app.triage.results import open_ledger

WORKFLOWS = ".github/workflows"


async def follow_deletion(repo: RepoContext, branch: str) -> None:
    scope = Scope.branch(branch)
    board = await repo.store.incidents.board(scope)
    if board.open and await repo.read.branch_head(branch) is None:
        async with open_ledger(repo, scope) as ledger:
            ledger.close_all(Closure.REMOVED)


async def drop_removed_jobs(
    repo: RepoContext, scope: Scope, run: WorkflowRun, jobs: list[Job]
) -> None:
    """`run` has ended on this branch, with these jobs."""
    store = repo.store.incidents
    failures = {
        failed.check: failed
        for incident in await store.get_many((await store.board(scope)).open)
        for failed in incident.sightings.values()
        if failed.commit != run.head_sha
    }
    removed = [each for each in failures.values() if await _is_removed(repo, each, run, jobs)]
    if removed:
        async with open_ledger(repo, scope) as ledger:
            for failed in removed:
                ledger.drop(failed)


async def _is_removed(
    repo: RepoContext, failed: CheckResult, run: WorkflowRun, jobs: list[Job]
) -> bool:
    """A matrix can differ from run to run, so a job is gone only if its workflow has changed."""
    if failed.actions is None:
        return False
    path, now = failed.actions.workflow_path, await _workflows_at(repo, run.head_sha)
    is_comparable = (run.file, run.event) == (path, failed.actions.event)
    is_missing = (
        is_comparable
        and run.conclusion in ENDED
        and bool(jobs and failed.actions.job_id)
        and not any(_stands_for(job, failed.name) for job in jobs)
    )
    if path in now and not is_missing:
        return False
    before = await _workflows_at(repo, failed.commit)
    if path not in before:
        return False  # The organisation requires it, and keeps it elsewhere.
    is_in_a_called_workflow = " / " in failed.name
    has_changed = before != now if is_in_a_called_workflow else before[path] != now.get(path)
    return has_changed and await repo.read.is_ancestor(failed.commit, of=run.head_sha)


def _stands_for(job: Job, name: str) -> bool:
    return job.name == name if job.conclusion in ENDED else may_stand_for(job.name, name)


async def _workflows_at(repo: RepoContext, commit: str) -> dict[str, str]:
    cached = repo.store.workflow_hashes(commit)
    if (hashes := await cached.get()) is None:
        hashes = await repo.read.hashes_in(WORKFLOWS, commit)
        await cached.set(hashes)
    return hashes
