"""Puts jobs into queues and takes them out, in arq's format but with JSON in place of pickles.

A job only says where to look: the work itself is in the store or on GitHub. Tenants (installations
and services) take turns in each queue, however many jobs each has.
"""

import asyncio
import json
from dataclasses import dataclass
from datetime import timedelta
from enum import Enum, StrEnum
from typing import Any, NamedTuple

from arq.constants import in_progress_key_prefix, job_key_prefix
from arq.jobs import serialize_job
from arq.utils import timestamp_ms
from redis.asyncio import Redis

from app.domain.events import Event
from app.domain.repository import Repository
from app.domain.services import ServiceEvent
from app.store.keys import PREFIX, repository_prefix

KEPT_FOR = timedelta(days=7)
TURNS_KEPT_FOR = timedelta(hours=1)
DELIVERY = "delivery"
LAST_TURN = 10**12
"""A job's score in its queue is its turn or, above this, the time until which it is postponed."""
HEAD = 500
"""The jobs that are running, and the one that has waited longest, are among the first so many."""

# A job's turn is one after its tenant's last, and no earlier than the head of the queue.
# Its id ends in @ and the tenant.
TURNS = f"""
local queue, turns = KEYS[1], KEYS[2]
local head = redis.call('ZRANGEBYSCORE', queue, 0, {LAST_TURN}, 'WITHSCORES', 'LIMIT', 0, 1)[2]
local function line_up(id)
  if not head then redis.call('DEL', turns) end
  local tenant = string.match(id, '.*@(.*)')
  local turn = math.max(head or 0, redis.call('HGET', turns, tenant) or 0) + 1
  redis.call('HSET', turns, tenant, turn)
  redis.call('EXPIRE', turns, {TURNS_KEPT_FOR.total_seconds():.0f})
  redis.call('ZADD', queue, turn, id)
  head = head or turn
end
"""

ENQUEUE = f"""{TURNS}
for at = 1, #ARGV, 2 do
  local id, call = ARGV[at], ARGV[at + 1]
  if redis.call('SET', '{job_key_prefix}' .. id, call, 'NX', 'EX', {KEPT_FOR.total_seconds():.0f})
  then line_up(id) end
end
"""

# A job stays in the queue while it runs, so those that have a claim are passed over.
CLAIM = f"""{TURNS}
local now, room, seconds = unpack(ARGV)
for _, id in ipairs(redis.call('ZRANGEBYSCORE', queue, {LAST_TURN}, now, 'LIMIT', 0, 100)) do
  line_up(id)
end
local claimed, seen = {{}}, 0
repeat
  local waiting = redis.call('ZRANGEBYSCORE', queue, 0, {LAST_TURN}, 'LIMIT', seen, 100)
  for _, id in ipairs(waiting) do
    if redis.call('SET', '{in_progress_key_prefix}' .. id, 1, 'NX', 'EX', seconds) then
      table.insert(claimed, id)
      if #claimed == tonumber(room) then return claimed end
    end
  end
  seen = seen + #waiting
until #waiting == 0
return claimed
"""


class QueueName(StrEnum):
    """Separate queues, so that triage never waits behind a fix or a slow Slack."""

    QUICK = f"{PREFIX}queue:quick"
    FIXES = f"{PREFIX}queue:fixes"
    SLACK = f"{PREFIX}queue:slack"
    QUESTIONS = f"{PREFIX}queue:questions"
    LOGS = f"{PREFIX}queue:logs"


class JobKind(Enum):
    """A job about one stored thing of a repository: its function's name, and its queue."""

    CONVERSATION = "conversation", QueueName.QUICK
    ISSUE = "issue", QueueName.QUICK
    LOG = "log", QueueName.LOGS
    THREAD = "mirror", QueueName.SLACK
    RUN = "run", QueueName.FIXES

    def __init__(self, function: str, queue: QueueName) -> None:
        self.function = function
        self.queue = queue


class _Job(NamedTuple):
    id: str
    call: bytes


async def enqueue(
    redis: Redis, queue: QueueName, tenant: object, job_id: str, function: str, *arguments: object
) -> None:
    """Queues a job in one round trip, unless one with this id is queued already."""
    await _store(redis, queue, [_job(tenant, job_id, function, *arguments)])


async def enqueue_delivery(redis: Redis, delivery: str, event: Event) -> None:
    await _store(redis, QueueName.QUICK, [_delivery_job(delivery, event)])


def delivery_of(job_id: str) -> str:
    return job_id.removeprefix(f"{DELIVERY}:").rpartition("@")[0]


async def claim(redis: Redis, queue: str, most: int, seconds: int) -> list[str]:
    """Claims the next jobs that no worker has. A postponed one takes a new turn once it is due."""
    claimed = await redis.register_script(CLAIM)(_keys(queue), [timestamp_ms(), most, seconds])
    return [job_id.decode() for job_id in claimed]


class Intake:
    """Stores deliveries. Those that come while Redis is writing share its next write."""

    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._waiting: list[_Job] = []
        self._write: asyncio.Task[None] | None = None

    async def store(self, delivery: str, event: Event) -> None:
        self._waiting.append(_delivery_job(delivery, event))
        if self._write is None or len(self._waiting) == 1:
            self._write = asyncio.create_task(self._write_after(self._write))
        await asyncio.shield(self._write)

    async def _write_after(self, earlier: asyncio.Task[None] | None) -> None:
        """Fails if the earlier write does: a second wait would outlast GitHub's time-out."""
        try:
            if earlier and not earlier.done():
                await earlier
        finally:
            jobs, self._waiting = self._waiting, []
        await _store(self._redis, QueueName.QUICK, jobs)


@dataclass(frozen=True)
class RepoJobs:
    """Queues one repository's jobs. Duplicate requests merge into one queued job."""

    redis: Redis
    repository: Repository

    async def wake(self, kind: JobKind, key: object) -> None:
        generation = int(await self.redis.get(self._counter(kind, key)) or 0)
        own, function = self.repository, kind.function
        job_id = f"{function}:{own.id}:{key}:{generation}"
        await enqueue(self.redis, kind.queue, own.installation, job_id, function, own.id, str(key))

    async def begin(self, kind: JobKind, key: str) -> None:
        """Lets the job be queued again. Call it before reading the state, to miss no change."""
        async with self.redis.pipeline() as transaction:
            transaction.incr(self._counter(kind, key))
            transaction.expire(self._counter(kind, key), KEPT_FOR)
            await transaction.execute()

    def _counter(self, kind: JobKind, key: object) -> str:
        return f"{repository_prefix(self.repository.id)}generation:{kind.function}:{key}"


@dataclass(frozen=True)
class Backlog:
    waiting: int
    running: int
    postponed: int
    oldest_seconds: float
    """Of the waiting jobs."""


async def read_backlog(redis: Redis, queue: QueueName) -> Backlog:
    async with redis.pipeline() as transaction:
        transaction.zcard(queue)
        transaction.zcount(queue, 0, LAST_TURN)
        transaction.zrangebyscore(queue, 0, LAST_TURN, 0, HEAD)
        queued, due, head = await transaction.execute()
    claims = await _values(redis, in_progress_key_prefix, head)
    unclaimed = [job for job, claim in zip(head, claims, strict=True) if not claim]
    jobs = await _values(redis, job_key_prefix, unclaimed)
    now, running = timestamp_ms(), len(head) - len(unclaimed)
    oldest = min((json.loads(job)["et"] for job in jobs if job), default=now)
    return Backlog(due - running, running, queued - due, max(now - oldest, 0) / 1000)


def serialize(job: object) -> bytes:
    return json.dumps(job, default=repr).encode()


def _job(tenant: object, job_id: str, function: str, *arguments: object) -> _Job:
    call = serialize_job(function, arguments, {}, None, timestamp_ms(), serializer=serialize)
    return _Job(f"{job_id}@{tenant}", call)


def _delivery_job(delivery: str, event: Event) -> _Job:
    tenant = event.report.service if isinstance(event, ServiceEvent) else event.installation
    return _job(tenant, f"{DELIVERY}:{delivery}", DELIVERY, event.model_dump(mode="json"))


async def _store(redis: Redis, queue: QueueName, jobs: list[_Job]) -> None:
    fields: list[Any] = [field for job in jobs for field in job]
    await redis.register_script(ENQUEUE)(_keys(queue), fields)


def _keys(queue: str) -> list[str]:
    return [queue, f"{queue}:turns"]


async def _values(redis: Redis, prefix: str, jobs: list[bytes]) -> list[bytes | None]:
    return await redis.mget([prefix + job.decode() for job in jobs]) if jobs else []
