"""Connects to Redis, and decides how long a call waits for it."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf
from typing import Any

from redis import exceptions
from redis.asyncio import ConnectionPool, Redis
from redis.asyncio.connection import AbstractConnection
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from app.errors import UnavailableError

TIMEOUT_SECONDS = 8
"""Short enough that a delivery gets its 503 within GitHub's ten seconds."""
OUTAGE_SECONDS = 15
"""How long a worker waits: enough for a restart, and so short that no lease lapses."""
RECONNECT_SECONDS = 0.1


def connect(url: str) -> Redis:
    pool = ConnectionPool.from_url(
        url,
        socket_connect_timeout=TIMEOUT_SECONDS / 2,
        # One more try gets past a connection that broke when Redis restarted.
        retry=Retry(NoBackoff(), 1, supported_errors=(exceptions.ConnectionError,)),
        retry_on_error=[exceptions.ConnectionError],
        **({"ssl_check_hostname": True} if url.startswith("rediss:") else {}),
    )
    pool.connection_class = type("Connection", (_CheckedConnection, pool.connection_class), {})
    return Redis(connection_pool=pool)


def reconnecting(redis: Redis) -> Redis:
    """A second client, whose calls wait out a restart, so that no paid-for answer is lost."""
    pool = redis.connection_pool
    kind = type(
        "Connection", (_ReconnectingConnection, pool.connection_class), {"outage": _Outage()}
    )
    return Redis.from_pool(ConnectionPool(kind, **pool.connection_kwargs))


@contextmanager
def as_outage() -> Iterator[None]:
    """Turns Redis's errors into UnavailableError, for callers that know nothing of Redis."""
    try:
        yield
    except exceptions.RedisError as error:
        raise UnavailableError(f"Redis is unavailable: {error}") from error


class _CheckedConnection(AbstractConnection):
    """Times out its reads, and drops a primary that has been demoted."""

    async def read_response(self, *arguments: Any, **options: Any) -> Any:
        try:
            # Not `socket_timeout`, whose `wait_for` can swallow a cancellation on Python 3.11.
            async with asyncio.timeout(TIMEOUT_SECONDS):
                return await super().read_response(*arguments, **options)
        except TimeoutError:
            raise exceptions.TimeoutError("Redis did not answer in time.") from None
        except exceptions.ReadOnlyError as error:
            # After a failover the address leads to the new primary, and this connection does not.
            raise exceptions.ConnectionError(str(error)) from None


@dataclass
class _Outage:
    began: float | None = -inf
    """Until Redis has been reached, there is no work in hand that is worth waiting for."""

    def has_lasted_too_long(self) -> bool:
        self.began = self.began or time.monotonic()
        return time.monotonic() - self.began > OUTAGE_SECONDS


class _ReconnectingConnection(AbstractConnection):
    outage: _Outage
    """Shared by the pool, so that no call begins to wait once the others have given up."""

    async def connect(self) -> None:
        while not self.is_connected:
            try:
                await super().connect()  # type: ignore[no-untyped-call]
                await self._send_ping()  # type: ignore[no-untyped-call]  # It may be loading.
                self.outage.began = None
            except exceptions.ConnectionError:
                await self.disconnect()
                if self.outage.has_lasted_too_long():
                    raise
                await asyncio.sleep(RECONNECT_SECONDS)
