import pytest

from app.store.connection import connect
from app.store.repository import RepositoryStore
from app.store.server import own_redis


@pytest.fixture
async def store(tmp_path):
    # A folder too deep for a socket's path is part of what is tested.
    async with own_redis(tmp_path / ("deep" * 30)) as url:
        redis = connect(url)
        yield RepositoryStore(redis, 1)
        await redis.aclose(close_connection_pool=True)
