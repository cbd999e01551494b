"""Takes jobs from a queue and runs them, with arq's worker."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any, cast

import structlog
from arq.connections import ArqRedis
from arq.constants import in_progress_key_prefix, job_key_prefix, retry_key_prefix
from arq.worker import Function, Retry, Worker, func
from redis.asyncio import Redis
from redis.exceptions import RedisError
from structlog.contextvars import bind_contextvars

from app.errors import RefusedError, UnavailableError
from app.queue.jobs import DELIVERY, QueueName, claim, delivery_of, serialize
from app.queue.retries import MOST_TRIES, back_off
from app.store.format import FormatError, check_format
from app.store.leases import LEASE_SECONDS, RENEWED_AT
from app.telemetry import Work, observed

POLL_SECONDS = 0.05
RESTART_SECONDS = 1

Handler = Callable[..., Awaitable[object]]
"""Is called with the arguments that the job was queued with."""

log = structlog.get_logger()


async def consume(
    redis: Redis,
    queue: QueueName,
    handlers: Mapping[str, Handler],
    *,
    at_once: int,
    job_seconds: float,
    drain_seconds: float,
) -> None:
    """Runs the queue's jobs until it is cancelled, then gives those in hand time to finish."""
    while True:  # arq's worker gives up when Redis stays away, so a new one is started each time.
        worker = _RenewingWorker(
            [_function(name, handler, job_seconds) for name, handler in handlers.items()],
            queue_name=queue,
            redis_pool=cast(ArqRedis, redis),  # Running a job takes only Redis's own commands.
            handle_signals=False,
            max_jobs=at_once,
            job_timeout=2 * job_seconds,  # Beyond our own: arq drops a job that it times out.
            keep_result=0,
            max_tries=MOST_TRIES,
            job_serializer=serialize,
            job_deserializer=json.loads,
        )
        try:
            await check_format(redis)
            await worker.async_run()
        except RedisError as error:
            log.warning("Redis is away", cause=str(error))
        except FormatError:
            pass  # No job is touched, and the server is about to stop.
        except asyncio.CancelledError:
            await worker.drain(drain_seconds)
            raise
        finally:
            await worker.cancel_jobs()
        await asyncio.sleep(RESTART_SECONDS)


def _function(name: str, handler: Handler, seconds: float) -> Function:
    """Wraps a handler, so that an outage or a time-out postpones its job and a refusal ends it."""

    async def job(ctx: dict[Any, Any], *arguments: Any, **_: Any) -> None:
        bind_contextvars(job=ctx["job_id"])  # Each job is a task, with a context of its own.
        if name == DELIVERY:
            bind_contextvars(delivery=delivery_of(ctx["job_id"]))
        with observed(Work.JOB, kind=name) as facts:
            try:
                async with asyncio.timeout(seconds):
                    await handler(*arguments)
            except (UnavailableError, RedisError, TimeoutError) as error:
                facts["result"] = "postponed"
                raise Retry(defer=back_off(ctx["job_try"], error)) from None
            except RefusedError as refusal:
                log.warning("job refused", cause=str(refusal))
                facts["result"] = "refused"

    return func(job, name=name)


class _RenewingWorker(Worker):
    """Claims jobs in batches and renews its claims, so that a dead worker's soon lapse.

    arq's own worker claims a job once, for as long as the longest may take.
    """

    _renewed_at = 0.0

    async def main(self) -> None:
        while True:
            await self._claim_jobs()
            await self._watch_jobs()

    async def drain(self, seconds: float) -> None:
        """Takes no more jobs, and waits a while for those that have begun."""
        with suppress(RedisError, TimeoutError):
            async with asyncio.timeout(seconds):
                while self.tasks:
                    await self._watch_jobs()

    async def cancel_jobs(self) -> None:
        """Stops the jobs in hand, which stay in the queue."""
        for task in self.tasks.values():
            task.cancel()
        await asyncio.gather(*self.tasks.values(), *self.job_tasks.values(), return_exceptions=True)

    async def finish_job(self, job_id: str, finish: bool, *details: Any) -> None:
        """Releases the job's claim, and removes or postpones the job.

        arq adds to a postponed job's score: sent twice, that would postpone it for decades.
        """
        *_, due_at, _ = details
        with suppress(RedisError):  # The claim then lapses, and the job is done again.
            async with self.pool.pipeline() as transaction:
                transaction.delete(in_progress_key_prefix + job_id)
                if finish:
                    transaction.delete(job_key_prefix + job_id, retry_key_prefix + job_id)
                    transaction.zrem(self.queue_name, job_id)
                elif due_at:
                    transaction.zadd(self.queue_name, {job_id: due_at}, xx=True)
                await transaction.execute()

    async def _claim_jobs(self) -> None:
        if room := self.max_jobs - len(self.tasks):
            for job in await claim(self.pool, self.queue_name, room, int(LEASE_SECONDS)):
                if job not in self.tasks:
                    # Counted from a score of 0, arq's increment is the time when a retry is due.
                    self.tasks[job] = asyncio.create_task(self.run_job(job, score=0))

    async def _watch_jobs(self) -> None:
        """Waits a moment, or until a job ends: what it has queued can then begin at once."""
        if not self.tasks:
            await asyncio.sleep(POLL_SECONDS)
            return
        await asyncio.wait(
            self.tasks.values(), timeout=POLL_SECONDS, return_when=asyncio.FIRST_COMPLETED
        )
        for job in [job for job, task in self.tasks.items() if task.done()]:
            self.tasks.pop(job).result()
        if time.monotonic() - self._renewed_at > LEASE_SECONDS * RENEWED_AT:
            self._renewed_at = time.monotonic()
            async with self.pool.pipeline(transaction=False) as claims:
                for job in self.tasks:
                    claims.expire(in_progress_key_prefix + job, int(LEASE_SECONDS))
                await claims.execute()
