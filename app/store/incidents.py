"""One repository's incidents, boards and flakes, and the indexes that are saved with them."""

import time
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from datetime import timedelta

from redis.asyncio import Redis
from redis.asyncio.client import Pipeline

from app.domain.incidents import Board, CheckResult, Flake, Incident, Scope
from app.store.keys import CHANGED_INCIDENTS, repository_prefix
from app.store.leases import LEASE_SECONDS
from app.store.listings import incident_list, list_incident
from app.store.scores import score_incident
from app.store.tables import Index, Table, stage_entry

RECENT = timedelta(days=1)
MOST_FLAKES = 100
MOST_OPEN = 100
# One that was saved again meanwhile stays, for that writer to refresh.
UNLIST = """
for at = 1, #ARGV, 2 do
  if tonumber(redis.call('ZSCORE', KEYS[1], ARGV[at])) == tonumber(ARGV[at + 1]) then
    redis.call('ZREM', KEYS[1], ARGV[at])
  end
end
"""


class IncidentStore:
    def __init__(self, redis: Redis, repository: int) -> None:
        self._redis = redis
        self._repository = repository
        self._prefix = prefix = repository_prefix(repository)
        self._boards = Table(redis, f"{prefix}board:", Board)
        self._incidents = Table(redis, f"{prefix}incident:", Incident)
        self._flakes = Table(redis, f"{prefix}flake:", Flake)
        self._flaky = Index(redis, f"{prefix}flakes", str)

    async def board(self, scope: Scope) -> Board:
        return await self._boards.get(scope.key) or Board(scope=scope)

    async def get(self, incident: str) -> Incident | None:
        return await self._incidents.get(incident)

    async def get_many(self, incidents: Iterable[str]) -> list[Incident]:
        return await self._incidents.get_many(incidents)

    async def open_in(self, scope: Scope) -> list[Incident]:
        return await self.get_many((await self.board(scope)).open)

    async def open_failures(self, scope: Scope) -> list[CheckResult]:
        """The failed results that keep a scope's incidents open."""
        return [failed for each in await self.open_in(scope) for failed in each.sightings.values()]

    async def sharing(self, identity: str) -> list[Incident]:
        """The same failure in every scope."""
        return await self.get_many(await self._with_identity(identity).all())

    async def still_open(self) -> list[Incident]:
        """In every scope, the latest seen first."""
        listed = Index(self._redis, self._prefix + incident_list(is_open=True), str)
        return await self.get_many(await listed.newest(MOST_OPEN))

    async def save(
        self, board: Board, incidents: Iterable[Incident], flakes: Mapping[str, Flake]
    ) -> None:
        """Writes all or nothing. The caller holds the scope's lease."""
        async with self._redis.pipeline() as transaction:
            self._boards.stage(transaction, board.scope.key, board)
            for incident in incidents:
                self._stage(transaction, incident)
            for identity, flake in flakes.items():
                self._flakes.stage(transaction, identity, flake)
                self._flaky.stage(transaction, identity)
            await transaction.execute()

    async def recent_occurrences(self, identity: str) -> int:
        since = time.time() - RECENT.total_seconds()
        return int(await self._redis.zcount(f"{self._prefix}recent:{identity}", since, "+inf"))

    async def flake(self, identity: str) -> Flake | None:
        return await self._flakes.get(identity)

    async def latest_flakes(self) -> list[Flake]:
        return await self._flakes.get_many(await self._flaky.newest(MOST_FLAKES))

    def _with_identity(self, identity: str) -> Index[str]:
        return Index(self._redis, f"{self._prefix}identity:{identity}", str)

    def _stage(self, transaction: Pipeline, incident: Incident) -> None:
        self._incidents.stage(transaction, incident.id, incident)
        self._with_identity(incident.identity).stage(transaction, incident.id)
        transaction.zadd(CHANGED_INCIDENTS, {f"{self._repository}:{incident.id}": time.time()})
        list_incident(transaction, self._prefix, incident)
        score_incident(transaction, self._prefix, incident)
        if incident.source:
            recent = f"{self._prefix}recent:{incident.identity}"
            seen = incident.last_seen.timestamp()
            stage_entry(transaction, recent, incident.source.attempt, seen, RECENT)


@asynccontextmanager
async def refreshing(
    redis: Redis, repository: int, incidents: Sequence[str]
) -> AsyncIterator[None]:
    """Saving lists an incident as changed. This unlists these, unless the block fails."""
    members = [f"{repository}:{incident}" for incident in incidents]
    saved_at = await redis.zmscore(CHANGED_INCIDENTS, members) if members else []
    yield
    listed = [(member, at) for member, at in zip(members, saved_at, strict=True) if at]
    if listed:
        fields = [field for pair in listed for field in pair]
        await redis.register_script(UNLIST)([CHANGED_INCIDENTS], fields)


async def unrefreshed(redis: Redis) -> list[tuple[int, str]]:
    """The repository and id of each incident that its writer has failed to refresh in time."""
    members = await redis.zrangebyscore(CHANGED_INCIDENTS, "-inf", time.time() - LEASE_SECONDS)
    pairs = (member.decode().split(":") for member in members)
    return [(int(repository), incident) for repository, incident in pairs]
