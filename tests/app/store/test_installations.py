from unittest.mock import patch

import pytest

from app.domain.repository import Repository
from app.store.installations import InstalledRepositories
from app.store.keys import UNFINISHED_RUNS
from app.store.services import ServiceStore
from tests.app.store.test_listings import incident, save


@pytest.fixture
def registry(store):
    return InstalledRepositories(store.redis)


async def install(store, repository, installation):
    names = dict.fromkeys(("full_name", "default_branch", "html_url", "clone_url"), "")
    known = Repository(id=repository, installation=installation, private=True, **names)
    await InstalledRepositories(store.redis).remember(known)
    await save(store, incident("a"), repository=repository)
    async with ServiceStore(store.redis, f"api-{repository}").edit_status() as status:
        status.repository = repository


async def test_an_uninstall_takes_its_own_repositories_keys_and_no_others(store, registry):
    await install(store, 12, installation=8)
    others = sorted(await store.redis.keys())
    await install(store, 1, installation=7)
    await registry.forget(7, [12])  # It has moved to installation 8.
    await registry.forget(7, None)
    assert sorted(await store.redis.keys()) == others
    assert [each.id for each in await registry.all()] == [12]


async def test_an_uninstall_that_was_cut_off_is_finished_by_its_next_try(store, registry):
    await install(store, 1, installation=7)
    with patch.object(store.redis, "scan", side_effect=OSError), pytest.raises(OSError):  # noqa: PT011
        await registry.forget(7, None)
    await registry.forget(7, None)
    assert await store.redis.keys() == [b"autofix:changed-incidents"]  # Upkeep works that off.


async def test_a_run_that_is_due_is_given_to_one_caller(store, registry):
    await store.redis.zadd(UNFINISHED_RUNS, {"1:due": 0, "1:postponed": 10**11})
    assert [await registry.runs_due(), await registry.runs_due()] == [[(1, "due")], []]
