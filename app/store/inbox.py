"""Events from Slack, each kept once, and listed until it has been dealt with."""

import time
from contextlib import AbstractAsyncContextManager

from redis.asyncio import Redis

from app.domain.chat import ChatEvent, Mention, Received
from app.queue.jobs import KEPT_FOR, QueueName, enqueue
from app.store.connection import PREFIX
from app.store.leases import lease
from app.store.tables import Table

CHAT = "chat"
WAITING = f"{PREFIX}slack:waiting"
LEASES = f"{PREFIX}slack:lease:"


class Inbox:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._events = Table(redis, f"{PREFIX}slack:event:", Received, KEPT_FOR)

    async def add(self, event: ChatEvent, due: float | None = None) -> None:
        """An event that is here already stays as it is."""
        record = Received(event=event).model_dump_json()
        async with self._redis.pipeline() as transaction:
            transaction.set(self._events.prefix + event.key, record, nx=True, ex=KEPT_FOR)
            transaction.zadd(WAITING, {event.key: due or time.time()}, nx=True)
            await transaction.execute()
        if due is None:
            await self._wake(event.key)

    async def get(self, key: str) -> Received | None:
        return await self._events.get(key)

    async def save(self, received: Received) -> None:
        await self._events.put(received.event.key, received)

    def lease(self, key: str) -> AbstractAsyncContextManager[None]:
        """Raises LeaseHeldError where another worker has the event."""
        return lease(self._redis, LEASES + key, wait=False)

    async def postpone(self, key: str, seconds: float) -> None:
        await self._redis.zadd(WAITING, {key: time.time() + seconds})

    async def retire(self, key: str) -> None:
        await self._redis.zrem(WAITING, key)

    async def wake_due(self) -> None:
        """Events that were postponed, or whose worker died."""
        for member in await self._redis.zrangebyscore(WAITING, "-inf", time.time()):
            if not await self._redis.exists(LEASES + member.decode()):
                await self._wake(member.decode())

    async def _wake(self, key: str) -> None:
        received = await self.get(key)
        if received is None or received.done:
            await self.retire(key)
            return
        # An approval must not wait behind investigations.
        lane = QueueName.QUESTIONS if isinstance(received.event, Mention) else QueueName.SLACK
        job = f"{CHAT}:{key}:{received.starts}"
        await enqueue(self._redis, lane, CHAT, job, CHAT, key)
