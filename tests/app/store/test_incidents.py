from contextlib import suppress

from app.store import incidents
from app.store.incidents import refreshing, unrefreshed
from tests.app.store.test_listings import incident, save


async def test_only_what_nobody_has_refreshed_is_left_to_upkeep(store, monkeypatch):
    monkeypatch.setattr(incidents, "LEASE_SECONDS", 0)
    done, cut_off, saved_again = map(incident, "abc")
    await save(store, done, cut_off, saved_again)
    async with refreshing(store.redis, 1, [done.id, saved_again.id, "unlisted"]):
        await save(store, saved_again)
    with suppress(ConnectionError):
        async with refreshing(store.redis, 1, [cut_off.id]):
            raise ConnectionError
    assert await unrefreshed(store.redis) == [(1, cut_off.id), (1, saved_again.id)]
