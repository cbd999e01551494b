"""What the scorecard counts, written along with the incidents and runs that it is about."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime, time
from itertools import islice, product
from typing import TypeVar

from redis.asyncio import Redis
from redis.asyncio.client import Pipeline

from app.domain.incidents import Incident
from app.domain.runs import Run
from app.domain.scorecard import RunScore
from app.store.keys import KEPT_FOR, repository_prefix
from app.store.listings import RUNS
from rules.evidence import Cause

# Each takes a few milliseconds to read, and deliveries are answered in between.
MONTHS_AT_ONCE = 100
LISTS_AT_ONCE = 100
RUNS_AT_ONCE = 250

Item = TypeVar("Item")

# An incident is saved many times, and counts once each time that it opens.
COUNT_OPENING = """
if string.match(redis.call('GET', KEYS[1]) or '', '^%d+') ~= ARGV[1] then
  redis.call('SET', KEYS[1], ARGV[1] .. ' ' .. ARGV[2])
  redis.call('HINCRBY', KEYS[2], ARGV[3], 1)
  redis.call('EXPIRE', KEYS[2], ARGV[4])
end
redis.call('EXPIRE', KEYS[1], ARGV[4])
"""


def score_incident(transaction: Pipeline, prefix: str, incident: Incident) -> None:
    seen = incident.last_seen.astimezone(UTC)
    transaction.eval(
        COUNT_OPENING,
        2,
        *(f"{prefix}opening:{incident.id}", f"{prefix}failures:{seen:%Y-%m}"),
        *(str(incident.openings), seen.isoformat(), f"{seen.date()} {incident.failure.cause}"),
        str(int(KEPT_FOR.total_seconds())),
    )


def score_run(transaction: Pipeline, prefix: str, run: Run) -> None:
    transaction.set(f"{prefix}score:{run.id}", RunScore.of(run).model_dump_json(), ex=KEPT_FOR)


async def last_opened(redis: Redis, incidents: Iterable[tuple[str, str]]) -> list[datetime | None]:
    """When each incident, given by its repository's prefix and its id, last opened."""
    keys = [f"{prefix}opening:{incident}" for prefix, incident in incidents]
    openings = await redis.mget(keys) if keys else []
    return [each and datetime.fromisoformat(each.decode().split()[1]) for each in openings]


async def failures_on(
    redis: Redis, repositories: Iterable[int], days: Sequence[date]
) -> Counter[tuple[date, Cause]]:
    """Failures by day and cause, for the whole months that hold these days."""
    totals = Counter[bytes]()
    months = {f"{day:%Y-%m}" for day in days}
    for some in _batches(product(repositories, months), MONTHS_AT_ONCE):
        async with redis.pipeline(transaction=False) as batch:
            for repository, month in some:
                batch.hgetall(f"{repository_prefix(repository)}failures:{month}")
            for counts in await batch.execute():
                for field, count in counts.items():
                    totals[field] += int(count)
    named = ((field.decode().split(), count) for field, count in totals.items())
    return Counter({(date.fromisoformat(day), Cause(cause)): n for (day, cause), n in named})


async def runs_since(redis: Redis, repositories: Iterable[int], day: date) -> list[RunScore]:
    since, runs = datetime.combine(day, time(), UTC).timestamp(), list[tuple[str, str]]()
    for prefixes in _batches(map(repository_prefix, repositories), LISTS_AT_ONCE):
        async with redis.pipeline(transaction=False) as batch:
            for prefix in prefixes:
                batch.zrangebyscore(prefix + RUNS, since, "+inf")
            for prefix, members in zip(prefixes, await batch.execute(), strict=True):
                runs += [(prefix, run.decode()) for run in members]
    return [score for some in _batches(runs, RUNS_AT_ONCE) for score in await _scores(redis, some)]


async def _scores(redis: Redis, runs: list[tuple[str, str]]) -> list[RunScore]:
    stored = await redis.mget(f"{prefix}score:{run}" for prefix, run in runs)
    scores = [
        (prefix, RunScore.model_validate_json(each))
        for (prefix, _), each in zip(runs, stored, strict=True)
        if each
    ]
    await _mark_recurred(redis, scores)
    return [score for _, score in scores]


async def _mark_recurred(redis: Redis, scores: list[tuple[str, RunScore]]) -> None:
    merged = [
        (score, score.landing.at, (prefix, incident))
        for prefix, score in scores
        if score.landing
        for incident in score.incidents
    ]
    openings = await last_opened(redis, (incident for *_, incident in merged))
    for (score, merged_at, _), opened_at in zip(merged, openings, strict=True):
        score.recurred |= opened_at is not None and opened_at > merged_at


def _batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
