from datetime import UTC, datetime, timedelta

from app.domain.incidents import Board, Incident, Scope
from app.store import listings, scores
from app.store.incidents import IncidentStore
from rules.evidence import Cause, Evidence, Failure

NOW = datetime.now(UTC)
MAIN = Scope.branch("main")
OPEN, CLOSED = (listings.incident_list(is_open=state) for state in (True, False))


def incident(name, seconds_ago=0, cause=Cause.TEST):
    seen = NOW - timedelta(seconds=seconds_ago)
    evidence = Evidence(failures=(Failure(cause, "It failed."),))
    return Incident(
        scope=MAIN,
        identity=str(name),
        evidence=evidence,
        source=None,
        first_seen=seen,
        last_seen=seen,
    )


async def save(store, *incidents, repository=1):
    await IncidentStore(store.redis, repository).save(Board(scope=MAIN), incidents, {})


async def test_pages_hold_everything_once_and_in_order_even_within_one_second(store):
    ages = {}
    for repository in range(1, 10):
        made = [incident(n, seconds_ago=n // 7 * repository) for n in range(20)]
        ages |= {(repository, each.id): NOW - each.last_seen for each in made}
        await save(store, *made, repository=repository)
    found, below = [], None
    while page := await listings.newest(store.redis, range(1, 10), [OPEN, CLOSED], below, 4):
        found += [(entry.repository, entry.id) for entry in page]
        below = page[-1].rank
    assert sorted(found) == sorted(ages)
    assert [ages[each] for each in found] == sorted(ages.values())


async def test_an_incident_moves_between_lists_and_counts_once_for_each_opening(store):
    lint = incident("a", cause=Cause.LINT)

    async def counts():
        await save(store, lint, lint)
        by_cause = listings.incident_list(is_open=True, cause=Cause.LINT)
        sizes = [
            len(await listings.newest(store.redis, [1], [name], None, 9))
            for name in (OPEN, by_cause, CLOSED)
        ]
        return sizes, (await scores.failures_on(store.redis, [1], [NOW.date()])).total()

    assert await counts() == ([1, 1, 0], 1)
    lint.closed_at = NOW
    assert await counts() == ([0, 0, 1], 1)
    lint.closed_at, lint.openings = None, 2
    assert await counts() == ([1, 1, 0], 2)
