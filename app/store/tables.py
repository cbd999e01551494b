"""The typed building blocks of the store: tables, values, flags, indexes and schedules."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import Any, Generic, TypeVar, cast

from pydantic import BaseModel, TypeAdapter
from redis.asyncio import Redis
from redis.asyncio.client import Pipeline

from app.store.keys import KEPT_FOR

Record = TypeVar("Record", bound=BaseModel)
Item = TypeVar("Item")

ADD_AND_COUNT = """
redis.call('ZADD', KEYS[1], 'NX', redis.call('ZCARD', KEYS[1]) + 1, ARGV[1])
redis.call('EXPIRE', KEYS[1], ARGV[2])
return redis.call('ZSCORE', KEYS[1], ARGV[1])
"""
TAKE_DUE = """
local due = redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', ARGV[1])
for _, member in ipairs(due) do redis.call('ZADD', KEYS[1], ARGV[2], member) end
return due
"""

_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


def stage_entry(
    transaction: Pipeline, index: str, member: str, at: float, kept_for: timedelta = KEPT_FOR
) -> None:
    """Adds to a sorted set that is ranked by time, and drops its expired members."""
    transaction.zadd(index, {member: at})
    transaction.zremrangebyscore(index, "-inf", time.time() - kept_for.total_seconds())
    transaction.expire(index, kept_for)


def set_fields(**fields: object) -> Callable[[BaseModel], None]:
    """A change for `Table.update` that assigns these fields."""

    def change(record: BaseModel) -> None:
        for name, value in fields.items():
            setattr(record, name, value)

    return change


@dataclass(frozen=True)
class Table(Generic[Record]):
    """Records of one model, each stored as JSON under `prefix` and its own key."""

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


@dataclass(frozen=True)
class _TypedKey(Generic[Item]):
    """A key whose strings are stored as they are, and whose other values as JSON."""

    redis: Redis
    key: str
    kind: type[Item]
    kept_for: timedelta = KEPT_FOR

    def _encode(self, value: Item) -> str:
        if isinstance(value, str):
            return value
        return _adapter(self.kind).dump_json(value, exclude_unset=True).decode()

    def _decode(self, stored: bytes) -> Item:
        is_text = self.kind is str
        return cast(Item, stored.decode() if is_text else _adapter(self.kind).validate_json(stored))


class Value(_TypedKey[Item]):
    async def get(self) -> Item | None:
        stored = await self.redis.get(self.key)
        return self._decode(stored) if stored else None

    async def set(self, value: Item) -> None:
        await self.redis.set(self.key, self._encode(value), ex=self.kept_for)

    async def clear(self) -> None:
        await self.redis.delete(self.key)


@dataclass(frozen=True)
class Flag:
    redis: Redis
    key: str
    kept_for: timedelta = KEPT_FOR

    async def is_set(self) -> bool:
        return bool(await self.redis.get(self.key))  # Format 1 cleared a flag by emptying it.

    async def set(self) -> None:
        await self.redis.set(self.key, "yes", ex=self.kept_for)

    async def clear(self) -> None:
        await self.redis.delete(self.key)


class Index(_TypedKey[Item]):
    """Distinct values, ordered by when each was last added."""

    async def all(self) -> list[Item]:
        """Oldest first."""
        return [self._decode(each) for each in await self.redis.zrange(self.key, 0, -1)]

    async def newest(self, most: int) -> list[Item]:
        members = await self.redis.zrevrange(self.key, 0, most - 1)
        return [self._decode(each) for each in members]

    async def add(self, value: Item) -> None:
        async with self.redis.pipeline() as transaction:
            self.stage(transaction, value)
            await transaction.execute()

    def stage(self, transaction: Pipeline, value: Item) -> None:
        stage_entry(transaction, self.key, self._encode(value), time.time(), self.kept_for)

    def stage_removal(self, transaction: Pipeline, value: Item) -> None:
        transaction.zrem(self.key, self._encode(value))


@dataclass(frozen=True)
class Arrivals:
    """Numbers ids in the order in which they first arrive, from 1."""

    redis: Redis
    key: str
    kept_for: timedelta

    async def number_of(self, arrived: int) -> int:
        arguments = [arrived, round(self.kept_for.total_seconds())]
        return int(await self.redis.register_script(ADD_AND_COUNT)([self.key], arguments))


@dataclass(frozen=True)
class Schedule:
    """The durable jobs that are not finished, each with the time when it is next due."""

    redis: Redis
    key: str
    prefix: str = ""
    """Goes before a job's name, where repositories share one schedule."""

    def stage(self, transaction: Pipeline, job: str, due: float | None = None) -> None:
        """Lists the job, unless it is listed already."""
        transaction.zadd(self.key, {self.prefix + job: due or time.time()}, nx=True)

    async def postpone(self, job: str, seconds: float) -> None:
        await self.redis.zadd(self.key, {self.prefix + job: time.time() + seconds})

    async def remove(self, job: str) -> bool:
        """Returns False if the job was not listed."""
        return bool(await self.redis.zrem(self.key, self.prefix + job))

    async def take_due(self, again_in: float) -> list[str]:
        """Returns the jobs that are due, prefix and all, and postpones them in the same step."""
        now, take = time.time(), self.redis.register_script(TAKE_DUE)
        return [job.decode() for job in await take([self.key], [now, now + again_in])]
