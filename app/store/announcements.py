"""Saving an incident lists it as changed, until everything that shows it has been woken."""

import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from redis.asyncio import Redis

from app.store.keys import CHANGED_INCIDENTS
from app.store.leases import LEASE_SECONDS

# One that was saved again meanwhile stays, for that writer to announce.
STRIKE_OFF = """
for at = 1, #ARGV, 2 do
  if tonumber(redis.call('ZSCORE', KEYS[1], ARGV[at])) == tonumber(ARGV[at + 1]) then
    redis.call('ZREM', KEYS[1], ARGV[at])
  end
end
"""


@asynccontextmanager
async def announcing(
    redis: Redis, repository: int, incidents: Sequence[str]
) -> AsyncIterator[None]:
    """Strikes these incidents off the list, unless the caller fails."""
    members = [f"{repository}:{incident}" for incident in incidents]
    saved_at = await redis.zmscore(CHANGED_INCIDENTS, members) if members else []
    yield
    listed = [(member, at) for member, at in zip(members, saved_at, strict=True) if at]
    if listed:
        fields = [field for pair in listed for field in pair]
        await redis.register_script(STRIKE_OFF)([CHANGED_INCIDENTS], fields)


async def unannounced(redis: Redis) -> list[tuple[int, str]]:
    """The repository and id of each incident whose writer has had time to announce it."""
    members = await redis.zrangebyscore(CHANGED_INCIDENTS, "-inf", time.time() - LEASE_SECONDS)
    pairs = (member.decode().split(":") for member in members)
    return [(int(repository), incident) for repository, incident in pairs]
