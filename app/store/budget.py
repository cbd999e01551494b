"""A budget that is exact across every worker: checking and holding are one step in Redis."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from math import ceil
from typing import Any, Self
from uuid import uuid4

from redis.asyncio import Redis

from app.domain.fix import Hold, Outcome, RunEnded
from app.domain.runs import Run
from app.settings.limits import Limits
from app.store.connection import as_outage
from app.store.credit import ACCOUNT, ENTER, ENTRY, LEDGER, MICRO, microsecond
from app.store.keys import KEPT_FOR, PREFIX
from app.store.repository import RepositoryStore

DAYS_KEPT = timedelta(days=2)

# The call's entry in the ledger is also its hold.
KEYS = """
local allowance, day, run, credit, ledger, entry, fixes = unpack(KEYS)
local function charge(amount, is_prepaid)
  for _, account in ipairs({allowance, day, run}) do redis.call('INCRBY', account, amount) end
  if is_prepaid then redis.call('HINCRBY', credit, 'balance', 0 - amount) end
end
"""

HOLD = f"""{ENTER}{KEYS}
local call = cjson.decode(ARGV[1])
local repeated = redis.call('HGET', entry, 'reserve')
if repeated then return {{'', tonumber(repeated)}} end
local is_new_fix = fixes and redis.call('EXISTS', run) == 0
if is_new_fix and redis.call('SCARD', fixes) >= call.fixes then return {{'fixes', 0}} end
local balance, opened_by = unpack(redis.call('HMGET', credit, 'balance', 'opened_by'))
local left = {{
  credit = tonumber(balance or call.most),
  day = call.day - (redis.call('GET', day) or 0),
  allowance = call.allowance - (redis.call('GET', allowance) or 0),
}}
if left.credit < call.least then redis.call('HSET', credit, 'low', 1) end
for _, name in ipairs({{'credit', 'day', 'allowance'}}) do
  if left[name] < call.least then return {{name, 0}} end
end
local amount = math.min(call.most, left.credit, left.day, left.allowance)
charge(amount, balance)
enter(ledger, entry, call.now, 'kind', 'held', 'amount', amount, 'reserve', amount,
  'paid_from', opened_by or '', unpack(call.purpose))
if is_new_fix then redis.call('SADD', fixes, entry) end
for _, key in ipairs({{day, fixes}}) do redis.call('EXPIRE', key, call.day_kept) end
for _, key in ipairs({{allowance, run}}) do redis.call('EXPIRE', key, call.kept) end
return {{'', amount}}
"""

SETTLE = f"""{KEYS}
local kind, held, paid_from = unpack(redis.call('HMGET', entry, 'kind', 'amount', 'paid_from'))
if kind ~= 'held' then return end
redis.call('HSET', entry, 'kind', 'settled', 'amount', ARGV[1])
charge(ARGV[1] - held, paid_from == redis.call('HGET', credit, 'opened_by'))
for _, key in ipairs({{allowance, day, run}}) do
  if redis.call('TTL', key) == -1 then redis.call('DEL', key) end -- It went with an uninstall.
end
local balance, low_at = unpack(redis.call('HMGET', credit, 'balance', 'low_at'))
if balance and tonumber(balance) <= tonumber(low_at) then redis.call('HSET', credit, 'low', 1) end
"""


@dataclass(frozen=True)
class StoredBudget:
    """The budget of a run or a question. All of them share the daily cap and the credit."""

    redis: Redis
    limits: Limits
    prefix: str
    spender: str
    allowance: str
    allowance_usd: float
    purpose: tuple[str, ...]
    """Fields for the ledger: each name, then its value."""
    scope: str | None = None
    """Where it counts as a fix. A question is none, and its accounts soon expire."""

    @classmethod
    def of_run(cls, store: RepositoryStore, run: Run, limits: Limits) -> Self:
        usd, scope = limits.incident_usd, run.scope.key
        purpose = ("run", run.id, "repository", str(store.repository))
        return cls(store.redis, limits, store.prefix, run.id, run.allowance, usd, purpose, scope)

    @classmethod
    def of_question(cls, redis: Redis, question: str, usd: float, limits: Limits) -> Self:
        prefix, purpose = f"{PREFIX}question:", ("question", question)
        return cls(redis, limits, prefix, question, question, usd, purpose)

    async def hold(self, least_usd: float, most_usd: float) -> Hold:
        hold = f"{datetime.now(UTC).date()}:{uuid4().hex}"
        call = {
            "least": ceil(least_usd * MICRO),
            "most": ceil(max(least_usd, most_usd) * MICRO),
            "allowance": round(self.allowance_usd * MICRO),
            "day": round(self.limits.daily_usd * MICRO),
            "fixes": self.limits.fixes_per_day,
            "purpose": self.purpose,
            "now": microsecond(),
            "day_kept": DAYS_KEPT.total_seconds(),
            "kept": (KEPT_FOR if self.scope else DAYS_KEPT).total_seconds(),
        }
        refusal, amount = await self._run(HOLD, hold, json.dumps(call))
        if refusal:
            raise self._refusal(refusal.decode())
        return Hold(hold, amount / MICRO)

    async def settle(self, hold: Hold, usd: float) -> None:
        await self._run(SETTLE, hold.id, str(round(usd * MICRO)))

    async def spent(self) -> float:
        with as_outage():
            return await _spent(self.redis, self.prefix, self.spender)

    async def _run(self, script: str, hold: str, argument: str) -> Any:
        """Sends the whole script, since Redis forgets the hashes of scripts when it restarts."""
        keys = self._keys(hold)
        with as_outage():
            return await self.redis.eval(script, len(keys), *keys, argument)  # type: ignore[misc]

    def _keys(self, hold: str) -> list[str]:
        own, day = self.prefix, hold.partition(":")[0]
        return [
            f"{own}spent:allowance:{self.allowance}",
            f"{PREFIX}spent:day:{day}",
            f"{own}spent:run:{self.spender}",
            *(ACCOUNT, LEDGER, ENTRY + hold),
            *([f"{own}model-fixes:{self.scope}:{day}"] if self.scope else []),
        ]

    def _refusal(self, limit: str) -> RunEnded:
        limits, noun = self.limits, "incident" if self.scope else "question"
        own = f"this {noun}'s US${self.allowance_usd:.2f}"
        too_little = "What is left of {} does not cover another model call.".format
        return {
            "allowance": RunEnded(Outcome.OVER_BUDGET, too_little(own)),
            "day": RunEnded(Outcome.OVER_BUDGET, too_little(f"today's US${limits.daily_usd:.2f}")),
            "credit": RunEnded(Outcome.NO_CREDIT, too_little("the prepaid credit")),
            "fixes": RunEnded(
                Outcome.RATE_LIMITED,
                f"The limit for fixes that use a model, {limits.fixes_per_day} a day, "
                "has been reached here.",
            ),
        }[limit]


async def spent_by(store: RepositoryStore, run: str) -> float:
    return await _spent(store.redis, store.prefix, run)


async def _spent(redis: Redis, prefix: str, spender: str) -> float:
    return int(await redis.get(f"{prefix}spent:run:{spender}") or 0) / MICRO
