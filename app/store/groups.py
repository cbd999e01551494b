"""Which group each incident is in, from its opening until its next."""

import time
from collections.abc import Sequence

from redis.asyncio import Redis

from app.domain.groups import SAME_PUSH, Group, assign_groups
from app.domain.incidents import Incident
from app.store.incidents import IncidentStore
from app.store.keys import CHANGED_INCIDENTS, KEPT_FOR, repository_prefix
from app.store.leases import lease
from app.store.tables import Index

MOST_JOINABLE = 3
"""Of an area's groups, those that grew last."""


class GroupStore:
    def __init__(self, redis: Redis, repository: int, incidents: IncidentStore) -> None:
        self._redis = redis
        self._repository = repository
        self._incidents = incidents
        self._leases = f"{repository_prefix(repository)}lease:"
        self._prefix = f"{repository_prefix(repository)}note:"

    async def of(self, incidents: Sequence[Incident]) -> dict[str, str]:
        """The group of each incident that is in one, by the incident's id."""
        opened = [incident for incident in incidents if incident.opening]
        groups = await self._redis.mget(map(self._group_of, opened)) if opened else []
        return {
            incident.id: group.decode()
            for incident, group in zip(opened, groups, strict=True)
            if group
        }

    async def get(self, group: str) -> Group:
        listed = await self._incidents.get_many(await self._members(group).all())
        groups = await self.of(listed)
        members = [incident for incident in listed if groups.get(incident.id) == group]
        return Group(group, members, {incident.id for incident in listed})

    async def assign(self, area: str, incidents: Sequence[Incident]) -> list[Incident]:
        """Puts these into groups where they belong. Returns those that were alone until now."""
        if not await self._ungrouped(incidents):
            return []
        async with lease(self._redis, f"{self._leases}groups:{area}"):
            newcomers = await self._ungrouped(incidents)
            listed = await self._incidents.get_many(await self._alone(area).all())
            alone = await self._ungrouped(listed)
            latest = await self._groups(area).newest(MOST_JOINABLE) if newcomers else []
            groups = [await self.get(group) for group in latest]
            joined = assign_groups(area, newcomers, alone, groups)
            await self._save(area, newcomers, joined)
        members = {incident.id for _, incident in joined}
        return [incident for incident in alone if incident.id in members]

    async def _save(
        self, area: str, newcomers: list[Incident], joined: list[tuple[str, Incident]]
    ) -> None:
        now = time.time()
        async with self._redis.pipeline() as transaction:
            for incident in newcomers:
                self._alone(area).stage(transaction, incident.id)
            for group, incident in joined:
                self._alone(area).stage_removal(transaction, incident.id)
                transaction.set(self._group_of(incident), group, ex=KEPT_FOR)
                self._members(group).stage(transaction, incident.id)
                transaction.zadd(CHANGED_INCIDENTS, {f"{self._repository}:{incident.id}": now})
            for group in {group for group, _ in joined}:
                self._groups(area).stage(transaction, group)
            await transaction.execute()

    async def _ungrouped(self, incidents: Sequence[Incident]) -> list[Incident]:
        failing = [incident for incident in incidents if incident.is_open and incident.opening]
        groups = await self.of(failing)
        return [incident for incident in failing if incident.id not in groups]

    def _members(self, group: str) -> Index[str]:
        return Index(self._redis, f"{self._prefix}members:{group}", str)

    def _groups(self, area: str) -> Index[str]:
        return Index(self._redis, f"{self._prefix}groups:{area}", str)

    def _alone(self, area: str) -> Index[str]:
        """Incidents that began lately and are in no group."""
        return Index(self._redis, f"{self._prefix}alone:{area}", str, SAME_PUSH)

    def _group_of(self, incident: Incident) -> str:
        began = incident.opening and incident.opening.at.timestamp()
        return f"{self._prefix}group-of:{incident.id}:{began}"
