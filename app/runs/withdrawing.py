"""Withdraws a fix's pull request when a force push takes its base off the branch.

Such a pull request would bring back everything that the force push removed.
"""

from app.domain.fixing import Outcome
from app.domain.incidents import Scope
from app.domain.runs import Run, Target
from app.github.models import PullRequest
from app.github.tokens import Purpose
from app.refresh import refresh_run
from app.repo_context import RepoContext
from app.runs.preconditions import is_rewritten, rewritten_reason
from app.store.tables import setting


async def withdraw_outdated_fixes(repo: RepoContext, scope: Scope) -> None:
    """`scope` is a pull request or a branch that may have been pushed to."""
    for run in await repo.store.runs.with_open_pull():
        if run.finished and run.target and scope in (run.scope, Scope.branch(run.target.branch)):
            await withdraw_if_outdated(repo, run)


async def withdraw_if_outdated(repo: RepoContext, run: Run) -> None:
    if run.pull and run.target and await is_rewritten(repo, run.target):
        async with repo.store.lease(f"withdraw:{run.id}"):
            await _withdraw(repo, run, run.target, await repo.read.pull(run.pull.number))


async def _withdraw(repo: RepoContext, run: Run, target: Target, pull: PullRequest) -> None:
    """Leaves alone a pull request that a person has pushed to, or pointed at another branch."""
    runs = repo.store.runs
    if pull.is_open and (pull.head.sha, pull.base.ref) == (run.commit, target.branch):
        await runs.update(run.id, setting(base_rewritten=True))
        async with repo.github.writer(Purpose.PUBLISH) as writer:
            await writer.delete_branch(pull.head.ref)  # GitHub then closes the pull request.
    elif pull.is_open or pull.merged_at or not run.base_rewritten:
        return

    def end(run: Run) -> None:
        run.pull = None
        reason = f"{rewritten_reason(target)} Pull request {pull.number} was withdrawn."
        run.end(Outcome.NOT_NEEDED, reason)

    await runs.update(run.id, end)
    await refresh_run(repo, run)
