import asyncio

from arq.constants import in_progress_key_prefix
from arq.utils import timestamp_ms

from app.domain.events import AccessRemoved
from app.queue import jobs
from app.queue.jobs import Intake, QueueName, claim, delivery_of, enqueue, read_backlog


async def next_jobs(store, most):
    return [job.partition("@")[0] for job in await claim(store.redis, QueueName.FIXES, most, 600)]


async def test_a_busy_tenant_cannot_starve_another_and_a_job_is_queued_once(store):
    for number in [*range(50), 0]:
        await enqueue(store.redis, QueueName.FIXES, "busy", f"busy-{number}", "run")
    for number in range(2):
        await enqueue(store.redis, QueueName.FIXES, "quiet", f"quiet-{number}", "run")
    queue = await next_jobs(store, 99)
    assert queue[:6] == ["busy-0", "busy-1", "quiet-0", "busy-2", "quiet-1", "busy-3"]
    assert len(queue) == 52
    assert await next_jobs(store, 99) == []


async def test_a_job_that_was_postponed_does_not_wait_behind_a_busy_tenant(store):
    for number in range(50):
        await enqueue(store.redis, QueueName.FIXES, "busy", f"busy-{number}", "run")
    now = timestamp_ms()
    await store.redis.zadd(QueueName.FIXES, {"due@quiet": now - 1, "later@quiet": now + 600_000})
    assert await next_jobs(store, 3) == ["busy-0", "busy-1", "due"]
    assert "later" not in await next_jobs(store, 99)


async def test_deliveries_that_come_together_are_stored_in_one_write(store):
    intake, event = Intake(store.redis), AccessRemoved(installation=1, repositories=None)
    await intake.store("first", event)
    await store.redis.config_resetstat()
    await asyncio.gather(*(intake.store(str(number), event) for number in [*range(30), 0]))
    assert await store.redis.zcard(QueueName.QUICK) == 31
    assert (await store.redis.info("commandstats"))["cmdstat_evalsha"]["calls"] == 1


async def test_no_delivery_of_a_failed_write_is_acknowledged_and_later_ones_are(store):
    intake, event = Intake(store.redis), AccessRemoved(installation=1, repositories=None)
    await intake.store("first", event)
    await store.redis.config_set("maxmemory", 1)
    attempts = (intake.store(str(number), event) for number in range(3))
    assert all(await asyncio.gather(*attempts, return_exceptions=True))
    await store.redis.config_set("maxmemory", 0)
    await intake.store("later", event)
    assert list(map(delivery_of, await claim(store.redis, QueueName.QUICK, 9, 9))) == [
        "first",
        "later",
    ]


async def test_the_age_is_of_the_oldest_job_that_waits(store, monkeypatch):
    redis = store.redis
    now = timestamp_ms()
    for job, seconds in {"running": 9000, "postponed": 6000, "old": 3000, "new": 0}.items():
        monkeypatch.setattr(jobs, "timestamp_ms", lambda seconds=seconds: now - seconds * 1000)
        await enqueue(redis, QueueName.QUICK, job, job, "work")
    await redis.set(in_progress_key_prefix + "running@running", 1)
    await redis.zadd(QueueName.QUICK, {"postponed@postponed": now + 60_000})
    backlog = await read_backlog(redis, QueueName.QUICK)
    assert (backlog.running, backlog.postponed, backlog.waiting) == (1, 1, 2)
    assert 3000 <= backlog.oldest_seconds < 6000
