"""Counters that all processes share."""

import json
from collections import defaultdict

from redis.asyncio import Redis

from app.store.keys import PREFIX

COUNTS = f"{PREFIX}metrics"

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
        """Adds the counts to Redis. If that fails, they are kept for the next call."""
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
