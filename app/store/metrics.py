"""Counters that all processes share, and how the queues stand."""

import json
from collections import defaultdict
from dataclasses import dataclass

from arq.constants import in_progress_key_prefix, job_key_prefix
from arq.utils import timestamp_ms
from redis.asyncio import Redis

from app.queue.jobs import LAST_TURN, QueueName
from app.store.connection import PREFIX

COUNTS = f"{PREFIX}metrics"
HEAD = 500
"""The jobs that are running, and the one that has waited longest, are among the first so many."""

Series = tuple[str, ...]
"""A counter's name, then its labels' values."""


class Counters:
    """Adds up in memory, so that counting costs no round trip."""

    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._unsaved: defaultdict[Series, float] = defaultdict(float)

    def add(self, *series: str, amount: float = 1) -> None:
        self._unsaved[series] += amount

    async def save(self) -> None:
        """What Redis did not take is kept for the next time."""
        amounts = {series: amount for series, amount in self._unsaved.items() if amount}
        async with self._redis.pipeline() as transaction:
            for series, amount in amounts.items():
                transaction.hincrbyfloat(COUNTS, json.dumps(series), amount)
            await transaction.execute()
        for series, amount in amounts.items():
            self._unsaved[series] -= amount


async def read_counts(redis: Redis) -> dict[Series, float]:
    stored = await redis.hgetall(COUNTS)  # type: ignore[misc]
    return {tuple(json.loads(series)): float(total) for series, total in stored.items()}


@dataclass(frozen=True)
class Backlog:
    waiting: int
    running: int
    postponed: int
    oldest_seconds: float
    """Of the waiting jobs."""


async def read_backlog(redis: Redis, lane: QueueName) -> Backlog:
    async with redis.pipeline() as transaction:
        transaction.zcard(lane)
        transaction.zcount(lane, 0, LAST_TURN)
        transaction.zrangebyscore(lane, 0, LAST_TURN, 0, HEAD)
        queued, due, head = await transaction.execute()
    claims = await _values(redis, in_progress_key_prefix, head)
    unclaimed = [job for job, claim in zip(head, claims, strict=True) if not claim]
    jobs = await _values(redis, job_key_prefix, unclaimed)
    now, running = timestamp_ms(), len(head) - len(unclaimed)
    oldest = min((json.loads(job)["et"] for job in jobs if job), default=now)
    return Backlog(due - running, running, queued - due, max(now - oldest, 0) / 1000)


async def _values(redis: Redis, prefix: str, jobs: list[bytes]) -> list[bytes | None]:
    return await redis.mget([prefix + job.decode() for job in jobs]) if jobs else []
