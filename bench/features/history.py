"""Fills a store with made-up incidents, and a merged fix for one in twenty."""

import asyncio
from datetime import UTC, datetime, timedelta
from random import Random

from app.domain.access import Session
from app.domain.fix import FixResult, Outcome
from app.domain.incidents import Board, Incident, Scope
from app.domain.repository import Repository
from app.domain.runs import FixMerge, FixPull, Run
from app.store.access import SessionStore
from app.store.installations import InstalledRepositories
from app.store.repository import RepositoryStore
from rules.evidence import Cause, Evidence, ExcerptLine, Failure

BATCH = 500
EXCERPT = tuple(ExcerptLine(n, f"tests/test_cart.py:{n}: AssertionError") for n in range(30))


def made_up(number: int, random: Random) -> Incident:
    seen = datetime.now(UTC) - timedelta(days=random.uniform(0, 170))
    failure = Failure(random.choice(list(Cause)), f"test_{number} failed")
    return Incident(
        scope=Scope.pull_request(number) if random.random() < 0.9 else Scope.branch("main"),
        identity=str(number),
        evidence=Evidence(failures=(failure,), excerpt=EXCERPT),
        source=None,
        first_seen=seen,
        last_seen=seen,
        closed_at=seen if random.random() < 0.9 else None,
    )


def merged_fix(incident: Incident) -> Run:
    seen = incident.last_seen
    return Run(
        id=incident.id,
        scope=incident.scope,
        incidents=[incident.id],
        conversations=[],
        requester=None,
        allowance="",
        created_at=seen,
        result=FixResult(outcome=Outcome.FIXED, reason="", cost_usd=0.1),
        finished=True,
        pull=FixPull(number=1, url="", branch="", state="merged"),
        landing=FixMerge(at=seen + timedelta(hours=1), branch="main", failing_since=seen),
    )


async def fill(incidents: int, repositories: int, redis) -> str:
    """Gives the cookie of somebody who can read all of them."""
    random, ids = Random(0), list(range(1, repositories + 1))
    unused = dict.fromkeys(("default_branch", "html_url", "clone_url"), "")
    for n in ids:
        home = Repository(id=n, installation=1, full_name=f"acme/r{n}", private=True, **unused)
        await InstalledRepositories(redis).remember(home)
        store = RepositoryStore(redis, n)
        made = [made_up(number, random) for number in range(incidents // repositories)]
        for start in range(0, len(made), BATCH):
            batch = made[start : start + BATCH]
            await store.incidents.save(Board(scope=Scope.branch("main")), batch, {})
            await asyncio.gather(*(store.runs.add(merged_fix(each)) for each in batch[::20]))
    session = Session(login="alice", account=1, readable=ids, writable=ids)
    return await SessionStore(redis, timedelta(hours=1)).open(session)
