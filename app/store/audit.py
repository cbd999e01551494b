"""The audit trail, as a Redis stream. Entries are only added, and dropped when they are old."""

import time
from dataclasses import dataclass
from datetime import timedelta

import structlog
from redis.asyncio import Redis

from app.domain.audit import Audited, AuditEntry, Record
from app.domain.pages import Page
from app.store.connection import PREFIX
from rules.secrets import Redactor

STREAM = f"{PREFIX}audit"

log = structlog.get_logger()


@dataclass(frozen=True)
class AuditTrail:
    redis: Redis
    redactor: Redactor
    days_kept: int

    def of(self, request: str, who: str, channel: str) -> Record:
        async def record(kind: Audited, what: str, outcome: str) -> None:
            what, outcome = self.redactor.redact(what), self.redactor.redact(outcome)
            entry = AuditEntry(
                kind=kind, request=request, who=who, channel=channel, what=what, outcome=outcome
            )
            async with self.redis.pipeline() as transaction:
                transaction.xadd(STREAM, {"entry": entry.model_dump_json()})
                transaction.xtrim(STREAM, minid=self._oldest_id(), approximate=False)
                transaction.expire(STREAM, timedelta(days=self.days_kept))
                await transaction.execute()
            log.info("audit", **entry.model_dump(mode="json", exclude={"at"}))

        return record

    async def page(self, before: str | None, size: int) -> Page[AuditEntry]:
        newest = f"({before}" if before else "+"
        rows = await self.redis.xrevrange(STREAM, newest, self._oldest_id(), count=size + 1)
        entries = [AuditEntry.model_validate_json(fields[b"entry"]) for _, fields in rows[:size]]
        return Page(items=entries, older=rows[size - 1][0].decode() if len(rows) > size else None)

    def _oldest_id(self) -> str:
        oldest = time.time() - timedelta(days=self.days_kept).total_seconds()
        return str(max(int(oldest * 1000), 0))
