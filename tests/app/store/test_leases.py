import asyncio
import time

import pytest

from app.errors import UnavailableError
from app.store import leases


@pytest.fixture
def short_leases(monkeypatch):
    monkeypatch.setattr(leases, "LEASE_SECONDS", 1.2)


async def hold(store, meanwhile):
    async with store.lease("run"):
        await meanwhile()
        await asyncio.Event().wait()


@pytest.mark.usefixtures("short_leases")
async def test_a_lease_is_renewed_for_as_long_as_it_is_held(store):
    async with store.lease("run"):
        await asyncio.sleep(1.3)
        with pytest.raises(leases.LeaseHeldError):
            await store.lease("run", wait=False).__aenter__()
    assert not await store.is_leased("run")


@pytest.mark.usefixtures("short_leases")
async def test_a_holder_that_has_lost_its_lease_is_stopped_and_leaves_the_next_ones(store):
    with pytest.raises(UnavailableError):
        await hold(store, lambda: store.redis.set(f"{store.prefix}lease:run", "another's"))
    assert await store.is_leased("run")


async def test_a_holder_that_was_paused_beyond_its_lease_does_nothing_more(store, monkeypatch):
    monkeypatch.setattr(leases, "LEASE_SECONDS", 0.1)

    async def pause_and_go_on():
        time.sleep(0.1)  # noqa: ASYNC251
        await store.redis.ping()
        await store.command_handled("late").set()

    with pytest.raises(UnavailableError):
        await hold(store, pause_and_go_on)
    assert not await store.command_handled("late").is_set()


async def test_nobody_waits_for_a_holder_that_has_stopped_renewing(store):
    await store.redis.set(f"{store.prefix}lease:run", "a dead worker's", ex=20)
    with pytest.raises(UnavailableError):
        await store.lease("run").__aenter__()


async def test_holders_take_turns(store):
    async def count():
        async with store.lease("count"):
            await store.redis.set("count", (await store.redis.get("count") or b"") + b"|")

    await asyncio.gather(*(count() for _ in range(5)))
    assert await store.redis.get("count") == b"|||||"


async def test_the_holders_own_time_out_stays_one(store):
    with pytest.raises(TimeoutError):
        await hold(store, lambda: asyncio.wait_for(asyncio.Event().wait(), 0))
