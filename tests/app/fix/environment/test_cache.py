import asyncio
import os

import pytest

from app.fix.environment.cache import Cache

MEGABYTE = 1024 * 1024


def names(folder):
    return sorted(path.name for path in folder.iterdir())


async def put(cache, key):
    async with cache.create(key) as folder:
        (folder / "data").write_bytes(os.urandom(MEGABYTE))


async def test_what_was_used_longest_ago_goes_first(tmp_path):
    cache = Cache(tmp_path, 2.5 * MEGABYTE)
    await put(cache, "a")
    await put(cache, "b")
    async with cache.use("a"):
        pass
    await put(cache, "c")
    assert names(tmp_path) == ["a", "c"]


async def test_an_entry_in_use_is_neither_deleted_nor_replaced(tmp_path):
    await put(Cache(tmp_path, 9 * MEGABYTE), "a")
    async with Cache(tmp_path, 0).use("a") as entry:
        content = (entry / "data").read_bytes()
        await put(Cache(tmp_path, 0), "a")
        assert (entry / "data").read_bytes() == content
    assert names(tmp_path) == []


async def test_writers_at_once_leave_one_whole_entry(tmp_path):
    await asyncio.gather(*(put(Cache(tmp_path, 9 * MEGABYTE), "a") for _ in range(6)))
    assert names(tmp_path) == ["a"]
    assert (tmp_path / "a/data").stat().st_size == MEGABYTE


async def test_unfinished_work_is_never_an_entry_and_is_swept(tmp_path):
    cache = Cache(tmp_path, 9 * MEGABYTE)
    (tmp_path / "unfinished-killed").mkdir()
    os.utime(tmp_path / "unfinished-killed", (0, 0))
    with pytest.raises(KeyError):
        async with cache.create("a"):
            raise KeyError
    async with cache.use("a") as entry:
        assert entry is None
    assert names(tmp_path) == []
