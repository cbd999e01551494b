"""Everything that is stored for one repository."""

import time
from contextlib import AbstractAsyncContextManager
from datetime import timedelta

from redis.asyncio import Redis

from app.domain.cases import BaseBranch, Case, by_urgency, times_flaked
from app.domain.groups import has_issue
from app.domain.incidents import Board, Incident, Scope, incident_id
from app.domain.posts import Post
from app.domain.runs import Cancellation
from app.store.groups import GroupStore
from app.store.incidents import IncidentStore
from app.store.keys import KEPT_FOR, repository_prefix, stage_entry
from app.store.leases import lease
from app.store.runs import RunStore
from app.store.tables import Table

ISSUE_BEGUN = "issue-begun:"
"""Noted from before an issue is opened until that is announced: the answer may be lost."""

PLACE = """
redis.call('ZADD', KEYS[1], 'NX', redis.call('ZCARD', KEYS[1]) + 1, ARGV[1])
redis.call('EXPIRE', KEYS[1], ARGV[2])
return redis.call('ZSCORE', KEYS[1], ARGV[1])
"""


class RepositoryStore:
    def __init__(self, redis: Redis, repository: int) -> None:
        self.redis = redis
        self.repository = repository
        self.prefix = repository_prefix(repository)
        self.incidents = IncidentStore(redis, repository)
        self.groups = GroupStore(redis, repository, self.incidents)
        self.runs = RunStore(redis, repository)
        self.posts = Table(redis, f"{self.prefix}post:", Post)
        self.cancellations = Table(redis, f"{self.prefix}cancellation:", Cancellation)
        """The latest in each conversation, by its number, and of each incident, by its id."""

    def lease(self, name: str, *, wait: bool = True) -> AbstractAsyncContextManager[None]:
        return lease(self.redis, f"{self.prefix}lease:{name}", wait=wait)

    async def is_leased(self, name: str) -> bool:
        return bool(await self.redis.exists(f"{self.prefix}lease:{name}"))

    async def note(self, name: str, value: str, kept_for: timedelta = KEPT_FOR) -> None:
        """Keeps a small fact that has no record of its own."""
        await self.redis.set(f"{self.prefix}note:{name}", value, ex=kept_for)

    async def noted(self, name: str) -> str:
        value: bytes | None = await self.redis.get(f"{self.prefix}note:{name}")
        return (value or b"").decode()

    async def add_to_note(self, name: str, value: object, kept_for: timedelta = KEPT_FOR) -> None:
        """For a note of several values, which `noted_all` reads."""
        async with self.redis.pipeline() as transaction:
            stage_entry(transaction, f"{self.prefix}note:{name}", str(value), time.time(), kept_for)
            await transaction.execute()

    async def place_in_note(self, name: str, value: object, kept_for: timedelta) -> int:
        """Adds a value to a note of several, once. Gives its place by arrival, counted from 1."""
        arguments = [str(value), str(round(kept_for.total_seconds()))]
        return int(
            await self.redis.register_script(PLACE)([f"{self.prefix}note:{name}"], arguments)
        )

    async def noted_all(self, name: str) -> list[str]:
        return [
            each.decode() for each in await self.redis.zrange(f"{self.prefix}note:{name}", 0, -1)
        ]

    async def issue(self, subject: str) -> Post | None:
        return await self.posts.get(f"issue:{subject}")

    async def with_threads(self, incidents: list[str]) -> list[str]:
        return await self._with_keys(f"{self.posts.prefix}thread:", incidents)

    async def with_issues(self, subjects: list[str]) -> list[str]:
        """Those that have an issue, or may have."""
        begun = await self._with_keys(f"{self.prefix}note:{ISSUE_BEGUN}", subjects)
        return [*await self._with_keys(f"{self.posts.prefix}issue:", subjects), *begun]

    async def _with_keys(self, prefix: str, names: list[str]) -> list[str]:
        found = await self.redis.mget([prefix + name for name in names]) if names else []
        return [name for name, value in zip(names, found, strict=True) if value]

    async def issue_subject(self, incident: Incident) -> str:
        """That of the issue which speaks for it: its group's, or else its own."""
        group = (await self.groups.of([incident])).get(incident.id)
        return group if group and has_issue(group) else incident.identity

    async def issue_of(self, incident: Incident) -> Post | None:
        return await self.issue(await self.issue_subject(incident))

    async def group_cases(self, group: str) -> list[Case]:
        """In the order of joining."""
        members = (await self.groups.get(group)).members
        cases = {}
        for scope in {incident.scope for incident in members}:
            within = [incident for incident in members if incident.scope == scope]
            for case in await self._cases(within, await self.incidents.board(scope)):
                cases[case.incident.id] = case
        return [cases[incident.id] for incident in members]

    async def open_cases(self, board: Board) -> list[Case]:
        return by_urgency(await self._cases(await self.incidents.get_many(board.open), board))

    async def case(self, incident: Incident, board: Board | None = None) -> Case:
        board = board or await self.incidents.board(incident.scope)
        return await self._case(incident, board, await self._base_of(board, [incident]))

    async def _cases(self, incidents: list[Incident], board: Board) -> list[Case]:
        base = await self._base_of(board, incidents)
        return [await self._case(incident, board, base) for incident in incidents]

    async def _case(self, incident: Incident, board: Board, base: BaseBranch | None) -> Case:
        on_base = base.compare(incident) if base else None
        on_base_check = base and incident.source and base.board.results.get(incident.source.check)
        tracked = on_base.closest if on_base and on_base.is_same else incident
        # An issue of the same identity may be about something else.
        is_doubted = not on_base.is_same if on_base else base and not incident.failure.fingerprint
        return Case(
            incident=incident,
            showing=board.showing(incident),
            runs=await self.runs.of_incident(tracked.id),
            issue=None if is_doubted and not incident.wants_issue else await self.issue_of(tracked),
            on_base=on_base,
            base_passes=bool(on_base_check and on_base_check.passed),
            flakes=times_flaked(incident, await self.incidents.flake(incident.identity)),
            recent=await self.incidents.recent_occurrences(incident.identity),
        )

    async def _base_of(self, board: Board, incidents: list[Incident]) -> BaseBranch | None:
        if not (board.pull and incidents):
            return None
        base = await self.incidents.board(Scope.branch(board.pull.base))
        twins = [incident_id(base.scope, incident.identity) for incident in incidents]
        return BaseBranch(
            base, await self.incidents.get_many({*twins, *base.open, *base.dismissed})
        )
