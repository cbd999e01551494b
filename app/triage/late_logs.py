"""Reads a failure again when its job's log was not there yet."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta

from app.errors import UnavailableError
from app.github.models import Job
from app.queue.jobs import JobKind
from app.repo_context import RepoContext
from app.triage.ledger import Observation

ISSUE_WAITS_FOR = timedelta(minutes=2)
"""A comment can be edited once the log has come, but an issue would have to be replaced."""


async def await_missing_log(
    repo: RepoContext, subject: str, job: Job, seen: list[Observation], *, opens_issue: bool
) -> list[Observation]:
    """Has `subject` read again if need be. Gives what to report meanwhile, which may be nothing."""
    if not any(each.awaits_log for each in seen):
        return seen
    await repo.store.awaits_log(subject).set()
    await repo.jobs.wake(JobKind.LOG, subject)
    return [] if opens_issue and job.ended_within(ISSUE_WAITS_FOR) else seen


@asynccontextmanager
async def reading_again(repo: RepoContext, subject: str) -> AsyncIterator[None]:
    """Raises, and so has the queue try later, if the block still misses a log."""
    await repo.store.awaits_log(subject).clear()
    yield
    if await repo.store.awaits_log(subject).is_set():
        raise UnavailableError("A job's log is not there yet.")
