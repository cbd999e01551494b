"""arq's worker, with a claim on each job that lapses soon after the worker dies."""

import asyncio
import time
from contextlib import suppress
from typing import Any

from arq.constants import in_progress_key_prefix, job_key_prefix, retry_key_prefix
from arq.worker import Worker
from redis.exceptions import RedisError

from app.queue.jobs import claim
from app.store.leases import LEASE_SECONDS, RENEWED_AT

POLL_SECONDS = 0.05


class RenewingWorker(Worker):
    """arq claims jobs one by one, for as long as the longest may take, and never renews a claim."""

    _renewed_at = 0.0

    async def main(self) -> None:
        while True:
            await self._claim_jobs()
            await self._attend_to_jobs()

    async def drain(self, seconds: float) -> None:
        """Takes no more jobs, and waits a while for those that have begun."""
        with suppress(RedisError, TimeoutError):
            async with asyncio.timeout(seconds):
                while self.tasks:
                    await self._attend_to_jobs()

    async def hand_back(self) -> None:
        """A job that is cancelled stays in the queue."""
        for task in self.tasks.values():
            task.cancel()
        await asyncio.gather(*self.tasks.values(), *self.job_tasks.values(), return_exceptions=True)

    async def finish_job(self, job_id: str, finish: bool, *details: Any) -> None:
        """arq adds to a postponed job's score: sent twice, that would put it off for decades."""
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

    async def _attend_to_jobs(self) -> None:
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


LONGEST_SECONDS = 300


def backoff(tries: int, error: Exception) -> float:
    """Doubles with each try, and is never less than the service has asked for."""
    asked: float = getattr(error, "retry_after", None) or 0
    return max(asked, min(2.0 ** min(tries - 1, 16), LONGEST_SECONDS))
