"""Lists of incidents and runs, newest first. A page costs the same however long they are."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from heapq import nlargest
from itertools import product
from typing import NamedTuple
from zlib import crc32

from redis.asyncio import Redis
from redis.asyncio.client import Pipeline

from app.domain.incidents import Incident, ScopeKind
from app.domain.runs import Run
from app.store.keys import repository_prefix
from app.store.tables import Record, stage_entry
from rules.evidence import Cause

RUNS = "list:runs"
_RANKS_IN_A_SECOND = 2**20

# For each list: its newest members below a rank, each followed by its own rank.
HEADS = """
local heads = {}
for at, list in ipairs(KEYS) do
  heads[at] = redis.call(
    'ZREVRANGEBYSCORE', list, ARGV[1], '-inf', 'WITHSCORES', 'LIMIT', 0, ARGV[2])
end
return heads
"""


class Listed(NamedTuple):
    rank: float
    repository: int
    id: str


def incident_list(
    *, is_open: bool, cause: Cause | None = None, kind: ScopeKind | None = None
) -> str:
    return f"list:{'open' if is_open else 'closed'}:{cause or 'any'}:{kind or 'any'}"


def list_incident(transaction: Pipeline, prefix: str, incident: Incident) -> None:
    """Moves an incident to the lists of its state. Readers skip it in those of a former cause."""
    rank = _rank(incident.last_seen, prefix + incident.id)
    for cause, kind in product((None, incident.failure.cause), (None, incident.scope.kind)):
        joined, left = (
            prefix + incident_list(is_open=is_open, cause=cause, kind=kind)
            for is_open in (incident.is_open, not incident.is_open)
        )
        stage_entry(transaction, joined, incident.id, rank)
        transaction.zrem(left, incident.id)


def list_run(transaction: Pipeline, prefix: str, run: Run) -> None:
    stage_entry(transaction, prefix + RUNS, run.id, _rank(run.created_at, prefix + run.id))


async def newest(
    redis: Redis, repositories: Iterable[int], lists: Sequence[str], below: float | None, most: int
) -> list[Listed]:
    """Merges these lists of these repositories, from the first rank under `below`."""
    read, top = redis.register_script(HEADS), f"({below}" if below else "+inf"

    async def heads(sources: list[tuple[int, str]], each: int) -> list[tuple[Listed, str]]:
        keys = [repository_prefix(repository) + name for repository, name in sources]
        entries = (
            (Listed(float(rank), repository, member.decode()), name)
            for (repository, name), head in zip(sources, await read(keys, [top, each]), strict=True)
            for member, rank in zip(head[::2], head[1::2], strict=True)
        )
        return nlargest(most, entries)

    # Only a list whose own head is among the newest can have anything on the page.
    leading = await heads(list(product(repositories, lists)), 1)
    merged = await heads([(head.repository, name) for head, name in leading], most)
    return [entry for entry, _ in merged]


async def records(
    redis: Redis, listed: Sequence[Listed], table: str, model: type[Record]
) -> list[tuple[Listed, Record]]:
    """From any number of repositories in one round trip, less those that have expired."""
    keys = [f"{repository_prefix(entry.repository)}{table}:{entry.id}" for entry in listed]
    found = zip(listed, await redis.mget(keys) if keys else [], strict=True)
    return [(entry, model.model_validate_json(stored)) for entry, stored in found if stored]


def _rank(moment: datetime, name: str) -> float:
    """The second, plus a fraction that breaks ties, so that a rank can mark where a page ends."""
    return int(moment.timestamp()) + crc32(name.encode()) % _RANKS_IN_A_SECOND / _RANKS_IN_A_SECOND
