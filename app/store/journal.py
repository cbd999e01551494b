"""A run's journal in Redis: its finished steps, its progress and its transcript."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import structlog

from app.domain.fix import FAULT, Step
from app.domain.views import Turn
from app.store.connection import as_outage
from app.store.repository import JOURNAL_KEPT_FOR, RepositoryStore

log = structlog.get_logger()


@dataclass(frozen=True)
class StoredJournal:
    store: RepositoryStore
    run: str
    on_step: Callable[[Step], Awaitable[None]]

    async def progress(self, step: Step, note: str) -> None:
        await self.transcribe(step, "autofix", note)
        with as_outage():
            await self.on_step(step)

    async def save(self, key: str, value: str) -> None:
        with as_outage():
            await self.store.finished_step(self.run, key).set(value)

    async def load(self, key: str) -> str | None:
        with as_outage():
            return await self.store.finished_step(self.run, key).get()

    async def transcribe(self, step: Step, role: str, text: str) -> None:
        if role == FAULT:
            log.error("run failed", exception=text)
        stream = f"{self.store.prefix}transcript:{self.run}"
        async with self.store.redis.pipeline() as transaction:
            transaction.xadd(stream, {"step": step, "role": role, "text": text})
            transaction.expire(stream, JOURNAL_KEPT_FOR)
            with as_outage():
                await transaction.execute()


async def read_transcript(
    store: RepositoryStore, run: str, after: str | None, most: int
) -> list[Turn]:
    stream = f"{store.prefix}transcript:{run}"
    rows = await store.redis.xrange(stream, f"({after}" if after else "-", count=most)
    return [
        Turn.model_validate({"id": key, **{name.decode(): value for name, value in fields.items()}})
        for key, fields in rows
    ]
