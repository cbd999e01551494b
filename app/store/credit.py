"""The prepaid balance and its ledger. The budget writes model calls to both, in its own step."""

import time
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager
from datetime import UTC, datetime

from redis.asyncio import Redis

from app.domain.views import Credit, LedgerEntry, TopUp
from app.store.keys import KEPT_FOR, PREFIX
from app.store.leases import lease

MICRO = 1_000_000
WARNING_SHARE = 0.2
"""Credit is low when this much is left of what the last top-up brought it to."""

ACCOUNT = f"{PREFIX}credit"
"""A hash. Credit is on while it has a `balance`. Sums are in millionths of a dollar."""
LEDGER = f"{PREFIX}ledger"
ENTRY = f"{PREFIX}ledger:"

# Entries are ranked by the microsecond, and no two share one, so that a rank can end a page.
ENTER = f"""
local function enter(ledger, entry, now, ...)
  local last = redis.call('ZREVRANGE', ledger, 0, 0, 'WITHSCORES')[2]
  redis.call('ZADD', ledger, math.max(tonumber(now), tonumber(last or 0) + 1), entry)
  local kept = {KEPT_FOR.total_seconds():.0f}
  redis.call('ZREMRANGEBYSCORE', ledger, '-inf', now - kept * {MICRO})
  redis.call('HSET', entry, ...)
  for _, key in ipairs({{ledger, entry}}) do redis.call('EXPIRE', key, kept) end
end
"""

# KEYS: the account, the ledger, the entry.
ADD = f"""{ENTER}
if redis.call('EXISTS', KEYS[3]) == 1 then return end
local balance = redis.call('HINCRBY', KEYS[1], 'balance', ARGV[2])
redis.call('HSET', KEYS[1], 'low_at', math.floor(balance * {WARNING_SHARE}), 'top_up', KEYS[3])
redis.call('HSETNX', KEYS[1], 'opened_by', KEYS[3])
redis.call('HDEL', KEYS[1], 'low')
enter(KEYS[2], KEYS[3], ARGV[1], 'kind', 'added', 'amount', ARGV[2],
  'who', ARGV[3], 'note', ARGV[4])
return 1
"""


def microsecond() -> int:
    return time.time_ns() // 1000


class CreditStore:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    async def add(self, key: str, top_up: TopUp, who: str) -> bool:
        """Turns credit on. False where the key has come before, and nothing is added."""
        added = await self._redis.register_script(ADD)(
            [ACCOUNT, LEDGER, ENTRY + key],
            [microsecond(), round(top_up.usd * MICRO), who, top_up.note],
        )
        return bool(added)

    async def turn_off(self) -> None:
        await self._redis.delete(ACCOUNT)

    async def statement(self, names: Mapping[int, str], before: float | None, size: int) -> Credit:
        """`names` are those of the repositories that the reader may know of."""
        top = f"({before}" if before else "+inf"
        listed = await self._redis.zrevrangebyscore(LEDGER, top, "-inf", 0, size + 1, True)
        async with self._redis.pipeline() as transaction:
            transaction.hmget(ACCOUNT, ["balance", "low"])
            for entry, _ in listed[:size]:
                transaction.hgetall(entry)
            (balance, low), *entries = await transaction.execute()
        return Credit(
            balance_usd=None if balance is None else int(balance) / MICRO,
            is_low=bool(low),
            items=[
                _entry(fields, rank, names)
                for fields, (_, rank) in zip(entries, listed, strict=False)
                if fields
            ],
            older=f"{listed[size - 1][1]:.0f}" if len(listed) > size else None,
        )

    def warning(self) -> AbstractAsyncContextManager[None]:
        return lease(self._redis, f"{ACCOUNT}:lease", wait=False)

    async def warning_due(self) -> tuple[str, float] | None:
        """The top-up that is running out, and the balance, unless that has been said."""
        account = await self._redis.hgetall(ACCOUNT)  # type: ignore[misc]
        if b"low" not in account or account.get(b"warned") == account[b"top_up"]:
            return None
        return account[b"top_up"].decode(), int(account[b"balance"]) / MICRO

    async def mark_warned(self, top_up: str) -> None:
        await self._redis.hset(ACCOUNT, "warned", top_up)  # type: ignore[misc]


def _entry(stored: dict[bytes, bytes], rank: float, names: Mapping[int, str]) -> LedgerEntry:
    fields = {name.decode(): value.decode() for name, value in stored.items()}
    return LedgerEntry.model_validate(
        fields
        | {
            "at": datetime.fromtimestamp(rank / MICRO, UTC),
            "usd": int(fields["amount"]) / MICRO * (1 if fields["kind"] == "added" else -1),
            "reserve_usd": int(fields["reserve"]) / MICRO if "reserve" in fields else None,
            "repository": names.get(int(fields.get("repository", 0))),
        }
    )
