import pytest
from redis.exceptions import RedisError

from app.store.connection import connect
from app.store.metrics import Counters, read_counts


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
