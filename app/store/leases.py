"""Locks across processes. The holder renews its lease, so a dead holder's soon lapses."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from uuid import uuid4

from redis.asyncio import Redis
from redis.exceptions import RedisError

from app.errors import UnavailableError

LEASE_SECONDS = 30.0
POLL_SECONDS = 0.02

# As shares of a lease's length, counted from its last renewal.
RENEWED_AT = 1 / 15
MISSED_AT = 1 / 6
GIVEN_UP_AT = 14 / 15

# Returns nil if the lease is now the caller's, and otherwise the time that is left of it.
# The caller may hold it already: a command is sent again when the connection breaks.
TAKE = """
local holder = redis.call('GET', KEYS[1])
if holder and holder ~= ARGV[1] then return redis.call('PTTL', KEYS[1]) end
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
"""
# Extending by 0 ms releases the lease.
EXTEND = """
return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('PEXPIRE', KEYS[1], ARGV[2])
"""


class LeaseHeldError(Exception):
    """Another holder has the lease."""


@asynccontextmanager
async def lease(redis: Redis, key: str, *, wait: bool = True) -> AsyncIterator[None]:
    """Holds the lease. If another has it, waits, or with `wait=False` raises LeaseHeldError.

    Raises UnavailableError rather than wait out a dead holder. A holder that cannot renew is
    stopped with the same error, before another can take over.
    """
    own = _Lease(redis, key)
    deadline = asyncio.timeout(None)
    try:  # A caller that is cancelled before Redis answers may have got the lease all the same.
        safe_until = await own.take(wait=wait)
        async with deadline:
            deadline.reschedule(safe_until)
            renewal = asyncio.create_task(own.renew(deadline))
            try:
                yield
            finally:
                renewal.cancel()
    except TimeoutError:
        if not deadline.expired():
            raise
        raise UnavailableError("Autofix lost its connection to Redis. Try again shortly.") from None
    finally:
        release = asyncio.create_task(own.release())
        try:
            await asyncio.shield(release)
        finally:  # Cancelled just now, the holder must not leave its lease behind.
            await asyncio.wait([release])


class _Lease:
    def __init__(self, redis: Redis, key: str) -> None:
        self._key = key
        self._token = uuid4().hex
        self._milliseconds = round(LEASE_SECONDS * 1000)
        self._take = redis.register_script(TAKE)
        self._extend = redis.register_script(EXTEND)

    async def take(self, *, wait: bool) -> float:
        """Takes the lease, and returns the time until which it is safe to act."""
        while True:
            safe_until = _safe_until()
            left = await self._take([self._key], [self._token, self._milliseconds])
            if left is None:
                return safe_until
            if not wait:
                raise LeaseHeldError(self._key)
            if left < self._milliseconds * (1 - MISSED_AT):
                raise UnavailableError("The worker on this has stopped. Try again in a minute.")
            await asyncio.sleep(POLL_SECONDS)

    async def renew(self, deadline: asyncio.Timeout) -> None:
        while not deadline.expired():
            await asyncio.sleep(LEASE_SECONDS * RENEWED_AT)
            with suppress(RedisError):
                safe_until = _safe_until()
                is_held = await self._extend([self._key], [self._token, self._milliseconds])
                if not deadline.expired():
                    deadline.reschedule(safe_until if is_held else 0)

    async def release(self) -> None:
        with suppress(RedisError):
            await self._extend([self._key], [self._token, 0])


def _safe_until() -> float:
    """Call it before asking Redis: the answer may come late, as to a process that was paused."""
    return asyncio.get_running_loop().time() + LEASE_SECONDS * GIVEN_UP_AT
