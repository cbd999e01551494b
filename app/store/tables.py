"""Typed records, each stored as JSON under a key of its own."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import Generic, TypeVar

from pydantic import BaseModel
from redis.asyncio import Redis
from redis.asyncio.client import Pipeline

from app.store.keys import KEPT_FOR

Record = TypeVar("Record", bound=BaseModel)


def setting(**fields: object) -> Callable[[BaseModel], None]:
    """The change, for `update`, that gives these fields these values."""

    def change(record: BaseModel) -> None:
        for name, value in fields.items():
            setattr(record, name, value)

    return change


@dataclass(frozen=True)
class Table(Generic[Record]):
    redis: Redis
    prefix: str
    model: type[Record]
    kept_for: timedelta = KEPT_FOR
    on_stage: Callable[[Pipeline, Record], None] | None = None
    """Stages what is derived from a record, in the same transaction."""

    async def get(self, key: str) -> Record | None:
        stored = await self.redis.get(self.prefix + key)
        return self.model.model_validate_json(stored) if stored else None

    async def get_many(self, keys: Iterable[str]) -> list[Record]:
        names = [self.prefix + key for key in keys]
        found = await self.redis.mget(names) if names else []
        return [self.model.model_validate_json(stored) for stored in found if stored]

    async def put(self, key: str, record: Record) -> None:
        await self.redis.set(self.prefix + key, record.model_dump_json(), ex=self.kept_for)

    def stage(self, transaction: Pipeline, key: str, record: Record) -> None:
        transaction.set(self.prefix + key, record.model_dump_json(), ex=self.kept_for)
        if self.on_stage:
            self.on_stage(transaction, record)

    async def delete(self, key: str) -> None:
        await self.redis.delete(self.prefix + key)

    async def rename(self, key: str, new_key: str) -> None:
        if await self.redis.exists(self.prefix + key):
            await self.redis.rename(self.prefix + key, self.prefix + new_key)

    async def update(self, key: str, change: Callable[[Record], object]) -> Record | None:
        """Changes a record in place. `change` runs again if another writer came between."""

        async def attempt(transaction: Pipeline) -> Record | None:
            stored = await transaction.get(self.prefix + key)
            if not stored:
                return None
            record = self.model.model_validate_json(stored)
            change(record)
            transaction.multi()  # type: ignore[no-untyped-call]
            self.stage(transaction, key, record)
            return record

        updated: Record | None = await self.redis.transaction(
            attempt, self.prefix + key, value_from_callable=True
        )
        return updated
