import asyncio
import time

import pytest

from app.domain.chat import Expiry
from app.errors import RefusedError, UnavailableError
from app.queue.inbox import WAITING, Inbox
from app.queue.retries import MOST_TRIES, DurableJob
from app.store.tables import set_fields

EVENT = Expiry(proposal="a")


class ScriptedJob(DurableJob):
    """Raises `error` where it has one, and otherwise finishes."""

    def __init__(self, redis):
        self.redis, self.inbox = redis, Inbox(redis)
        super().__init__(self.inbox.schedule, EVENT.key)
        self.error, self.attempts, self.reason = None, 0, None

    def lease(self):
        return self.inbox.lease(self.name)

    async def update(self, change):
        record = await self.inbox.events.update(self.name, lambda r: r.done or change(r))
        return None if record is None or record.done else record

    async def work(self, record):
        self.attempts += 1
        if self.error:
            raise self.error
        await self.update(set_fields(done=True))

    async def give_up(self, reason):
        self.reason = reason
        await self.update(set_fields(done=True))

    def most_starts(self, record):
        return 2

    async def due_at(self):
        return await self.redis.zscore(WAITING, self.name)


@pytest.fixture
async def job(store):
    await Inbox(store.redis).add(EVENT, due=1)
    return ScriptedJob(store.redis)


async def test_a_job_is_done_once_and_not_while_another_worker_has_it(job):
    async with job.lease():
        await job.run()
    assert (job.attempts, (await job.inbox.events.get(job.name)).starts) == (0, 0)
    await job.run()
    await job.run()
    assert (job.attempts, await job.due_at()) == (1, None)


@pytest.mark.parametrize(
    ("earlier", "retry_after", "wait"), [(0, None, 1), (7, 5, 128), (20, None, 300), (0, 900, 900)]
)
async def test_an_outage_postpones_a_job_and_uses_up_no_start(job, earlier, retry_after, wait):
    await job.update(set_fields(starts=earlier, outages=earlier))
    job.error, began = UnavailableError("Away.", retry_after), time.time()
    await job.run()
    assert began + wait <= await job.due_at() <= time.time() + wait
    assert (job.reason, (await job.inbox.events.get(job.name)).outages) == (None, earlier + 1)


@pytest.mark.parametrize(("error", "outages"), [(RefusedError, 0), (UnavailableError, MOST_TRIES)])
async def test_a_refusal_or_a_day_of_outages_ends_a_job(job, error, outages):
    await job.update(set_fields(starts=outages, outages=outages))
    job.error = error("No.")
    await job.run()
    assert (job.reason, await job.due_at()) == ("No.", None)


async def test_a_job_whose_workers_keep_stopping_is_given_up(job):
    job.error = asyncio.CancelledError()
    for _ in range(2):
        with pytest.raises(asyncio.CancelledError):
            await job.run()
        assert await job.inbox.schedule.take_due(again_in=0) == [job.name]
    await job.run()
    assert job.reason == "Its worker stopped 2 times before it could finish."
    assert (job.attempts, await job.due_at()) == (2, None)
