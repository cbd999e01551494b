import asyncio
import socket

import pytest
from redis.exceptions import RedisError

from app.settings.loading import SettingsError
from app.store.server import own_redis


async def test_a_data_folder_that_cannot_be_used_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SettingsError, match=r"Cannot use .*file/redis: Not a directory"):
        async with own_redis(tmp_path / "file" / "redis"):
            pass


async def test_a_store_that_cannot_be_loaded_is_said_to_be_so(tmp_path):
    (tmp_path / "appendonlydir").mkdir()
    (tmp_path / "appendonlydir/appendonly.aof.manifest").write_text("file lost.rdb seq 1 type b\n")
    with pytest.raises(SettingsError, match=r"Redis did not start\. See .*redis\.log"):
        async with own_redis(tmp_path):
            pass


async def test_a_connection_to_a_demoted_primary_is_given_up(store):
    before = await store.redis.client_id()
    with socket.create_server(("127.0.0.1", 0)) as new_primary:
        await store.redis.replicaof(*new_primary.getsockname())
        with pytest.raises(RedisError, match="read only"):
            await store.has_merged_fixes.set()
    assert await store.redis.client_id() != before


async def test_a_cancellation_is_never_swallowed(store):
    async def chatter():
        while True:
            await store.redis.ping()

    for turns in range(40):
        task = asyncio.create_task(chatter())
        for _ in range(turns):
            await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task], timeout=5)
        assert task.cancelled()
