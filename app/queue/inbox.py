"""Events from Slack. Each is stored once, and queued until it has been handled."""

from contextlib import AbstractAsyncContextManager

from redis.asyncio import Redis

from app.domain.chat import ChatEvent, InboxEntry, Mention
from app.queue.jobs import KEPT_FOR, QueueName, enqueue
from app.store.keys import PREFIX
from app.store.leases import lease
from app.store.tables import Schedule, Table

CHAT = "chat"
WAITING = f"{PREFIX}slack:waiting"
LEASES = f"{PREFIX}slack:lease:"


class Inbox:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self.events = Table(redis, f"{PREFIX}slack:event:", InboxEntry, KEPT_FOR)
        self.schedule = Schedule(redis, WAITING)

    async def add(self, event: ChatEvent, due: float | None = None) -> None:
        """Stores the event, unless it is known, and queues it now or at the time `due`."""
        record = InboxEntry(event=event).model_dump_json()
        async with self._redis.pipeline() as transaction:
            transaction.set(self.events.prefix + event.key, record, nx=True, ex=KEPT_FOR)
            self.schedule.stage(transaction, event.key, due)
            await transaction.execute()
        if due is None:
            await self._wake(event.key)

    def lease(self, key: str) -> AbstractAsyncContextManager[None]:
        return lease(self._redis, LEASES + key, wait=False)

    async def wake_due(self) -> None:
        """Queues the events that were postponed until now, or whose worker died."""
        for key in await self.schedule.take_due(again_in=0):
            if not await self._redis.exists(LEASES + key):
                await self._wake(key)

    async def _wake(self, key: str) -> None:
        entry = await self.events.get(key)
        if entry is None or entry.done:
            await self.schedule.remove(key)
            return
        # An approval must not wait behind investigations.
        queue = QueueName.QUESTIONS if isinstance(entry.event, Mention) else QueueName.SLACK
        await enqueue(self._redis, queue, CHAT, f"{CHAT}:{key}:{entry.starts}", CHAT, key)
