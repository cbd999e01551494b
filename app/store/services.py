"""Each service's latest verdict, last deployment and counted errors."""

from collections.abc import AsyncIterator, Collection
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from datetime import timedelta

from redis.asyncio import Redis

from app.domain.services import ErrorLog, ServiceStatus
from app.store.keys import PREFIX
from app.store.leases import lease
from app.store.tables import Index, Record, Table

KNOWN = f"{PREFIX}services"


class ServiceStore:
    def __init__(self, redis: Redis, name: str) -> None:
        self._redis = redis
        self._name = name
        self._turn = f"{PREFIX}service-turn:{name}"
        self._statuses = Table(redis, f"{PREFIX}service-status:", ServiceStatus)
        self._errors = Table(redis, f"{PREFIX}service-errors:", ErrorLog)

    async def status(self) -> ServiceStatus:
        return await self._statuses.get(self._name) or ServiceStatus()

    async def errors(self) -> ErrorLog:
        return await self._errors.get(self._name) or ErrorLog()

    def edit_status(self) -> AbstractAsyncContextManager[ServiceStatus]:
        return self._edit(self._statuses)

    def edit_errors(self) -> AbstractAsyncContextManager[ErrorLog]:
        return self._edit(self._errors)

    async def take_turn(self, every: timedelta) -> bool:
        """True for one caller in each period, whichever worker that is."""
        return bool(await self._redis.set(self._turn, "taken", px=every, nx=True))

    async def request_check(self) -> None:
        """Has a worker look at the service at its next tick."""
        await self._redis.delete(self._turn)

    async def forget(self) -> None:
        await self._errors.delete(self._name)
        await self._statuses.delete(self._name)
        await self._redis.zrem(KNOWN, self._name)

    @asynccontextmanager
    async def _edit(self, table: Table[Record]) -> AsyncIterator[Record]:
        """Locks a record, and saves its changes unless the block raises."""
        async with lease(self._redis, f"{table.prefix}{self._name}:lease"):
            before = await table.get(self._name) or table.model()
            record = before.model_copy(deep=True)
            yield record
            if record != before:
                async with self._redis.pipeline() as transaction:
                    Index(self._redis, KNOWN, str).stage(transaction, self._name)
                    table.stage(transaction, self._name, record)
                    await transaction.execute()


async def known_services(redis: Redis) -> list[str]:
    """The services of which something is stored. Some may have left the settings since."""
    return sorted(await Index(redis, KNOWN, str).all())


async def forget_services(redis: Redis, repositories: Collection[int]) -> None:
    """Deletes what is stored of these repositories' services."""
    for name in await known_services(redis):
        store = ServiceStore(redis, name)
        if (await store.status()).repository in repositories:
            await store.forget()
