"""Runs failed jobs again. GitHub refuses while their run goes on, so the wish is kept."""

from datetime import timedelta

from app.github.tokens import Purpose
from app.operations.request import Answer
from app.operations.topic import Topic
from app.repo_context import RepoContext
from app.report import replies

WISH_KEPT_FOR = timedelta(days=3)


async def rerun(repo: RepoContext, topic: Topic) -> Answer:
    failed = {
        result.actions.run_id: result.actions.attempt
        for case in topic.cases
        for result in case.showing
        if result.actions and result.actions.job_id
    }
    if not failed:
        return Answer(replies.NOTHING_TO_RERUN, is_refusal=True)
    waiting = False
    for run, attempt in failed.items():
        await repo.store.note(f"rerun:{run}", str(attempt), WISH_KEPT_FOR)
        waiting |= await rerun_if_wished(repo, run)
    return Answer(replies.WILL_RERUN if waiting else None)


async def rerun_if_wished(repo: RepoContext, run_id: int) -> bool:
    """Says whether the wish still waits. It names its attempt, so it is granted only once."""
    wish = f"rerun:{run_id}"
    async with repo.store.lease(wish):
        attempt = await repo.store.noted(wish)
        if not attempt:
            return False
        run = await repo.read.workflow_run(run_id)
        if run.run_attempt == int(attempt):
            if not run.has_ended:
                return True
            async with repo.github.writer(Purpose.RERUN) as writer:
                await writer.rerun_failed_jobs(run_id)
        await repo.store.note(wish, "", WISH_KEPT_FOR)
        return False
