"""When a job is tried again, and when it is given up.

Most jobs can simply be run again, and the consumer postpones them in their queue. A fix or an
answer in Slack takes minutes and costs money, so it is a `DurableJob`: its progress is stored,
with the count of its attempts.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, suppress
from typing import Generic, Protocol, TypeVar

import structlog

from app.errors import RefusedError, UnavailableError
from app.store.leases import LeaseHeldError
from app.store.tables import Schedule

LONGEST_WAIT_SECONDS = 300
MOST_TRIES = 300
"""About a day, at the longest wait."""

log = structlog.get_logger()


def back_off(tries: int, error: Exception) -> float:
    """Logs an outage and returns the seconds to wait: doubling, and at least `Retry-After`."""
    asked: float = getattr(error, "retry_after", None) or 0
    seconds = max(asked, min(2.0 ** min(tries - 1, 16), LONGEST_WAIT_SECONDS))
    log.warning("job postponed", cause=str(error) or "timed out", seconds=seconds)
    return seconds


class Attempts(Protocol):
    starts: int
    outages: int
    """How many of the starts ended in an outage. The other earlier ones lost their worker."""


Record = TypeVar("Record", bound=Attempts)


class DurableJob(ABC, Generic[Record]):
    """Work on one stored record, by one worker at a time, until it is finished or given up.

    The job stays in its schedule until then. Upkeep queues whatever is due there and has no
    worker, which both ends a postponement and replaces a worker that has died.
    """

    def __init__(self, schedule: Schedule, name: str) -> None:
        self.schedule = schedule
        self.name = name

    async def run(self) -> None:
        """Makes one attempt, unless another worker is making one."""
        with suppress(LeaseHeldError):
            async with self.lease():
                record = await self.update(_count_start)
                if record and (wait := await self._attempt(record)):
                    await self.update(_count_outage)
                    await self.schedule.postpone(self.name, wait)
                else:
                    await self.close()

    @abstractmethod
    def lease(self) -> AbstractAsyncContextManager[None]:
        """Is held for the whole attempt. Raises LeaseHeldError instead of waiting."""

    @abstractmethod
    async def update(self, change: Callable[[Record], object]) -> Record | None:
        """Changes the stored record and returns it, unless it is finished or gone."""

    @abstractmethod
    async def work(self, record: Record) -> None:
        """Finishes the record. UnavailableError postpones the job, and RefusedError gives it up."""

    @abstractmethod
    async def give_up(self, reason: str) -> None:
        """Finishes the record as failed."""

    def most_starts(self, record: Record) -> int:
        """How often a worker may stop during this job."""
        return MOST_TRIES

    async def close(self) -> None:
        """Follows the record's end. It runs again if the worker stops meanwhile."""
        await self.schedule.remove(self.name)

    async def _attempt(self, record: Record) -> float | None:
        """Returns the seconds until the next attempt, if one is needed."""
        try:
            if record.starts - record.outages > (limit := self.most_starts(record)):
                raise RefusedError(f"Its worker stopped {limit} times before it could finish.")
            await self.work(record)
        except (UnavailableError, RefusedError) as error:
            if isinstance(error, UnavailableError) and record.outages < MOST_TRIES:
                return back_off(record.outages + 1, error)
            log.warning("job given up", cause=str(error))
            await self.give_up(str(error))
        return None


def _count_start(record: Attempts) -> None:
    record.starts += 1


def _count_outage(record: Attempts) -> None:
    record.outages += 1
