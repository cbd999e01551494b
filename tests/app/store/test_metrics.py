import pytest
from arq.constants import in_progress_key_prefix
from arq.utils import timestamp_ms
from redis.exceptions import RedisError

from app.queue import jobs
from app.queue.jobs import QueueName, enqueue
from app.store.connection import connect
from app.store.metrics import Counters, read_backlog, read_counts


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


async def test_counts_wait_for_redis_and_are_saved_once(store, tmp_path):
    redis = store.redis
    client = connect(f"unix://{tmp_path}/absent.sock")
    tally = Counters(client)
    tally.add("runs", "fixed")
    with pytest.raises(RedisError):
        await tally.save()
    client.connection_pool = redis.connection_pool
    tally.add("runs", "fixed")
    await tally.save()
    await tally.save()
    assert await read_counts(redis) == {("runs", "fixed"): 2}
