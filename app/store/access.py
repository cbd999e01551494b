"""API tokens, dashboard sessions and the audit trail. Of a secret, only the hash is stored."""

import secrets
import time
from dataclasses import dataclass
from datetime import timedelta
from hashlib import sha256

import structlog
from redis.asyncio import Redis

from app.domain.access import ApiToken, Audited, AuditEntry, AuditRecorder, Session
from app.domain.views import Page
from app.errors import RefusedError
from app.store.keys import PREFIX
from app.store.leases import lease
from app.store.tables import Table
from rules.secrets import Redactor

TOKENS = f"{PREFIX}tokens"
SECRET_PREFIX = "afx_"
STREAM = f"{PREFIX}audit"

log = structlog.get_logger()


class TokenStore:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    async def create(self, token: ApiToken) -> str:
        """Returns the secret. Raises RefusedError where the name is taken."""
        secret = SECRET_PREFIX + secrets.token_hex(32)
        async with lease(self._redis, f"{TOKENS}:lease"):
            if any(known.name == token.name for known in await self.all()):
                raise RefusedError(f"There is already a token named {token.name}.")
            await self._redis.hset(TOKENS, hashed(secret), token.model_dump_json())  # type: ignore[misc]
        return secret

    async def find(self, secret: str) -> ApiToken | None:
        stored = await self._redis.hget(TOKENS, hashed(secret))  # type: ignore[misc]
        return ApiToken.model_validate_json(stored) if stored else None

    async def all(self) -> list[ApiToken]:
        return sorted((await self._by_hash()).values(), key=lambda token: token.name)

    async def revoke(self, name: str) -> bool:
        """Says whether there was such a token."""
        for key, token in (await self._by_hash()).items():
            if token.name == name:
                return bool(await self._redis.hdel(TOKENS, key))  # type: ignore[misc]
        return False

    async def _by_hash(self) -> dict[str, ApiToken]:
        stored = await self._redis.hgetall(TOKENS)  # type: ignore[misc]
        return {key.decode(): ApiToken.model_validate_json(each) for key, each in stored.items()}


class SessionStore:
    def __init__(self, redis: Redis, lasting: timedelta) -> None:
        self._sessions = Table(redis, f"{PREFIX}session:", Session, lasting)

    async def open(self, session: Session) -> str:
        """Returns the cookie's value."""
        secret = secrets.token_urlsafe()
        await self._sessions.put(hashed(secret), session)
        return secret

    async def find(self, secret: str) -> Session | None:
        return await self._sessions.get(hashed(secret))

    async def close(self, secret: str) -> None:
        await self._sessions.delete(hashed(secret))


@dataclass(frozen=True)
class AuditTrail:
    redis: Redis
    redactor: Redactor
    days_kept: int

    def of(self, request: str, who: str, channel: str) -> AuditRecorder:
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


def hashed(secret: str) -> str:
    """A plain hash, since 256 random bits need no salt and no stretching."""
    return sha256(secret.encode()).hexdigest()
