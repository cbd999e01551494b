"""The durable jobs that are not finished, each with the time when it is next due."""

import time
from dataclasses import dataclass

from redis.asyncio import Redis
from redis.asyncio.client import Pipeline

TAKE_DUE = """
local due = redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', ARGV[1])
for _, member in ipairs(due) do redis.call('ZADD', KEYS[1], ARGV[2], member) end
return due
"""


@dataclass(frozen=True)
class Schedule:
    redis: Redis
    key: str
    prefix: str = ""
    """Goes before a job's name, where repositories share one schedule."""

    def stage(self, transaction: Pipeline, job: str, due: float | None = None) -> None:
        """Lists the job, unless it is listed already."""
        transaction.zadd(self.key, {self.prefix + job: due or time.time()}, nx=True)

    async def postpone(self, job: str, seconds: float) -> None:
        await self.redis.zadd(self.key, {self.prefix + job: time.time() + seconds})

    async def remove(self, job: str) -> bool:
        """Returns False if the job was not listed."""
        return bool(await self.redis.zrem(self.key, self.prefix + job))

    async def take_due(self, again_in: float) -> list[str]:
        """Returns the jobs that are due, prefix and all, and postpones them in the same step."""
        now, take = time.time(), self.redis.register_script(TAKE_DUE)
        return [job.decode() for job in await take([self.key], [now, now + again_in])]
