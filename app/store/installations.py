"""What is kept across repositories: which ones there are, and what upkeep must look at."""

import re
from collections.abc import AsyncIterator, Collection
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from datetime import datetime, timedelta

from redis.asyncio import Redis

from app.domain.repository import Repository
from app.store.keys import BEING_FORGOTTEN, CATCH_UP, PREFIX, REPOSITORIES, UNFINISHED_RUNS
from app.store.leases import LEASE_SECONDS, MISSED_AT, lease
from app.store.services import forget_services
from app.store.tables import Schedule

_OWNER = re.compile(rf"{PREFIX}(\d+):".encode())
"""A repository's prefix begins its own keys, and also stands in those of its Slack posts."""


class InstalledRepositories:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    async def get(self, repository: int) -> Repository | None:
        return next(iter(await self.get_many([repository])), None)

    async def get_many(self, repositories: Collection[int]) -> list[Repository]:
        ids = list(map(str, repositories))
        stored = await self._redis.hmget(REPOSITORIES, ids) if ids else []  # type: ignore[misc]
        return [Repository.model_validate_json(each) for each in stored if each]

    async def all(self) -> list[Repository]:
        stored = await self._redis.hvals(REPOSITORIES)  # type: ignore[misc]
        return list(map(Repository.model_validate_json, stored))

    async def remember(self, repository: Repository) -> None:
        if await self.get(repository.id) != repository:
            record = repository.model_dump_json()
            await self._redis.hset(REPOSITORIES, str(repository.id), record)  # type: ignore[misc]

    async def forget(self, installation: int, repositories: list[int] | None) -> None:
        """Deletes all that is stored of these repositories, or of the whole installation."""
        known = await (self.all() if repositories is None else self.get_many(repositories))
        # One that has moved to another installation stays.
        await self._forget([each.id for each in known if each.installation == installation])

    @asynccontextmanager
    async def working_on(self, repository: int) -> AsyncIterator[None]:
        """If the repository is forgotten meanwhile, so is what the work has stored since."""
        try:
            yield
        finally:
            if await self.get(repository) is None:
                await self._forget([repository])

    async def runs_due(self) -> list[tuple[int, str]]:
        """Unfinished runs that are not put off. Each is given to one caller every few seconds."""
        due = await Schedule(self._redis, UNFINISHED_RUNS).take_due(LEASE_SECONDS * MISSED_AT)
        pairs = (member.split(":") for member in due)
        return [(int(repository), run) for repository, run in pairs]

    async def drop_run(self, repository: int, run: str) -> None:
        await Schedule(self._redis, UNFINISHED_RUNS).remove(f"{repository}:{run}")

    def catching_up(self) -> AbstractAsyncContextManager[None]:
        return lease(self._redis, f"{CATCH_UP}lease", wait=False)

    async def caught_up_to(self) -> datetime | None:
        stored = await self._redis.get(f"{CATCH_UP}until")
        return datetime.fromisoformat(stored.decode()) if stored else None

    async def set_caught_up_to(self, moment: datetime) -> None:
        await self._redis.set(f"{CATCH_UP}until", moment.isoformat())

    async def has_caught(self, delivery: str) -> bool:
        return bool(await self._redis.exists(f"{CATCH_UP}delivery:{delivery}"))

    async def mark_caught(self, delivery: str) -> None:
        await self._redis.set(f"{CATCH_UP}delivery:{delivery}", "", ex=timedelta(days=1))

    async def _forget(self, repositories: list[int]) -> None:
        """Deletes their keys. They stay listed until then, so that a retry finishes the work."""
        async with self._redis.pipeline() as transaction:
            for repository in repositories:
                transaction.hdel(REPOSITORIES, str(repository))
                transaction.sadd(BEING_FORGOTTEN, repository)
            transaction.smembers(BEING_FORGOTTEN)
            listed = set(map(int, (await transaction.execute())[-1]))
        installed_again = {each.id for each in await self.get_many(listed)}
        if gone := listed - installed_again:
            await forget_services(self._redis, gone)
            await self._delete_keys_of(gone)
        if listed:
            await self._redis.srem(BEING_FORGOTTEN, *listed)  # type: ignore[misc]

    async def _delete_keys_of(self, repositories: set[int]) -> None:
        """In one pass over all keys, however many repositories there are."""
        cursor = None
        while cursor != 0:
            cursor, keys = await self._redis.scan(cursor or 0, f"{PREFIX}*", count=2000)
            owners = ((key, _OWNER.search(key)) for key in keys)
            if owned := [key for key, owner in owners if owner and int(owner[1]) in repositories]:
                await self._redis.unlink(*owned)
