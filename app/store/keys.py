"""Where things are in Redis. All that is a repository's lies under one prefix."""

import time
from datetime import timedelta

from redis.asyncio.client import Pipeline

from app.store.connection import PREFIX

REPOSITORIES = f"{PREFIX}repositories"
BEING_FORGOTTEN = f"{PREFIX}being-forgotten"
UNFINISHED_RUNS = f"{PREFIX}unfinished-runs"
CHANGED_INCIDENTS = f"{PREFIX}changed-incidents"
CATCH_UP = f"{PREFIX}catch-up:"
KEPT_FOR = timedelta(days=180)
"""From a record's last change."""


def repository_prefix(repository: int) -> str:
    return f"{PREFIX}{repository}:"


def stage_entry(
    transaction: Pipeline, index: str, member: str, at: float, kept_for: timedelta = KEPT_FOR
) -> None:
    """Adds to a sorted set that is ranked by time, and drops its expired members."""
    transaction.zadd(index, {member: at})
    transaction.zremrangebyscore(index, "-inf", time.time() - kept_for.total_seconds())
    transaction.expire(index, kept_for)
