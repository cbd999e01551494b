"""Records check results in their scopes, whatever order they arrive in and however often."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from app.context import RepoContext
from app.domain.ids import digest
from app.domain.incidents import Board, CheckResult, Closure, Flake, Scope, ScopeKind, incident_id
from app.domain.posts import FLAKY_ISSUE
from app.queue.jobs import JobKind
from app.refresh import refresh_incidents
from app.triage.ci_status import update_ci_status, update_pull_state
from app.triage.ledger import Ledger, Observation
from app.triage.scopes import ResultScope
from rules.comparison import are_alike
from rules.evidence import Cause
from rules.signature import signature_of

LOGS_AT_ONCE = 4
RESULTS_AT_ONCE = 200
"""Saved together. A job that runs out of time over a large run goes on from the last of them."""
DIGESTS_OF_A_FLAKE = 1000

Observer = Callable[[CheckResult], Awaitable[list[Observation]]]


async def record_results(
    repo: RepoContext,
    scopes: Sequence[ResultScope],
    results: Sequence[CheckResult],
    observe: Observer | None = None,
) -> None:
    """Enters the new results in each scope, and updates a pull request's head and CI status.

    `observe` is called once for each new failure, outside any lease. A failure for which it returns
    nothing is left for later.
    """
    recorder = _Recorder(repo, observe)
    for where in scopes:
        seen = [_as_seen_from(where, result) for result in results]
        for start in range(0, len(seen) or 1, RESULTS_AT_ONCE):
            await recorder.record(where, seen[start : start + RESULTS_AT_ONCE])


@asynccontextmanager
async def open_ledger(repo: RepoContext, scope: Scope, *identities: str) -> AsyncIterator[Ledger]:
    """Locks a scope, and loads its open incidents and those named.

    When the block ends, the changes are saved and everything that shows them is refreshed.
    """
    store = repo.store.incidents
    async with repo.store.lease(scope.key):
        board = await store.board(scope)
        wanted = {*board.open, *board.dismissed, *(incident_id(scope, each) for each in identities)}
        incidents = {incident.identity: incident for incident in await store.get_many(wanted)}
        board.open = [each.id for each in incidents.values() if each.is_open]  # Some expire.
        ledger = Ledger(board, incidents, datetime.now(UTC))
        yield ledger
        board.dismissed = [i.id for i in incidents.values() if i.sightings and not i.is_open]
        changed = [ledger.incidents[identity] for identity in ledger.changed]
        await store.save(board, changed, await _flakes(repo, ledger))
    if board.pull:  # Its comment shows the head and CI status, which change with no incident.
        await repo.jobs.wake(JobKind.CONVERSATION, scope.name)
    if ledger.flaked:
        await repo.jobs.wake(JobKind.ISSUE, FLAKY_ISSUE)
    for identity in ledger.flaked:  # Its verdict changes wherever it shows.
        await refresh_incidents(repo, await store.sharing(identity))
    await refresh_incidents(repo, changed)


def _as_seen_from(where: ResultScope, result: CheckResult) -> CheckResult:
    queued_head = where.pull.head.sha if where.pull and where.in_merge_queue else None
    return result.model_copy(update={"queued_head": queued_head})


@dataclass
class _Recorder:
    repo: RepoContext
    observe: Observer | None
    observed: dict[str, list[Observation]] = field(default_factory=dict)
    ancestry: dict[tuple[str, str], bool] = field(default_factory=dict)

    async def record(self, where: ResultScope, results: list[CheckResult]) -> None:
        repo = self.repo
        board = await repo.store.incidents.board(where.scope)
        new = [result for result in results if await self._is_new(board, result)]
        await self._observe_all([result for result in new if not result.passed])
        seen = [each.identity for found in self.observed.values() for each in found]
        async with open_ledger(repo, where.scope, *seen) as ledger:
            board = ledger.board
            if where.pull:
                await update_pull_state(repo, board, where.pull)
            for result in new:
                if _is_current(board, result) and await self._is_new(board, result):
                    self._enter(ledger, result)
            for result in results:
                ledger.settle(result)
            if board.pull and not board.pull.is_open:
                ledger.close_all(Closure.PULL_CLOSED)
            if where.pull and board.ever_failed:
                # By branch, because a run's event names no fork's pull request.
                await repo.store.pull_has_failed(where.pull.head.ref).set()
            await update_ci_status(repo, board, ledger.incidents.values())

    def _enter(self, ledger: Ledger, result: CheckResult) -> None:
        seen = self.observed.get(result.check, [])
        awaits_log = any(each.awaits_log for each in seen)
        known = ledger.board.results.get(result.slot(ledger.board.scope))
        is_as_before = awaits_log and known and known.order == result.order
        if result.passed or (seen and not is_as_before):
            ledger.enter(result.model_copy(update={"awaits_log": awaits_log}), seen)

    async def _is_new(self, board: Board, result: CheckResult) -> bool:
        known = board.results.get(result.slot(board.scope))
        if known is None:
            return True
        moved = board.scope.kind is ScopeKind.BRANCH and known.commit != result.commit
        if moved and not (known.passed and result.passed):
            # An old commit can be run again, or finish last. History says which is newer.
            if await self._is_ancestor(known.commit, result.commit):
                return True
            if await self._is_ancestor(result.commit, known.commit):
                return False
        return result.order > known.order or (known.awaits_log and result.order == known.order)

    async def _is_ancestor(self, commit: str, of: str) -> bool:
        if (commit, of) not in self.ancestry:
            self.ancestry[commit, of] = await self.repo.read.is_ancestor(commit, of=of)
        return self.ancestry[commit, of]

    async def _observe_all(self, failures: list[CheckResult]) -> None:
        unread = [result for result in failures if result.check not in self.observed]
        for start in range(0, len(unread), LOGS_AT_ONCE):
            batch = unread[start : start + LOGS_AT_ONCE]
            found = await asyncio.gather(*map(self._observe, batch))
            self.observed.update(zip((result.check for result in batch), found, strict=True))

    async def _observe(self, result: CheckResult) -> list[Observation]:
        seen = await self.observe(result) if self.observe else []
        return [await _disambiguated(self.repo, each) for each in seen]


async def _disambiguated(repo: RepoContext, observation: Observation) -> Observation:
    """Adds a suffix to the identity if a different failure already has the same fingerprint.

    A test keeps its identity however it fails, and an infrastructure failure goes by its kind.
    """
    evidence, failure = observation.evidence, observation.evidence.failures[0]
    is_one_subject = failure.cause in (Cause.TEST, Cause.INFRASTRUCTURE)
    if is_one_subject or not (failure.fingerprint and evidence.signature):
        return observation
    others = await repo.store.incidents.sharing(observation.identity)
    if not others or any(are_alike(evidence, other.evidence) for other in others):
        return observation
    suffix = digest(*evidence.signature.lines)[:8]
    return replace(observation, identity=observation.identity + suffix)


async def _flakes(repo: RepoContext, ledger: Ledger) -> dict[str, Flake]:
    flakes = {}
    for identity, (evidence, failed) in ledger.flaked.items():
        known = await repo.store.incidents.flake(identity)
        signature = signature_of(evidence)
        said = [*signature.lines, *signature.context, *(known.said if known else ())]
        flakes[identity] = Flake(
            summary=evidence.failures[0].summary,
            attempts=sorted({*(known.attempts if known else ()), failed.attempt}),
            last_seen=ledger.now,
            last_url=failed.url,
            said=list(dict.fromkeys(said))[:DIGESTS_OF_A_FLAKE],
        )
    return flakes


def _is_current(board: Board, result: CheckResult) -> bool:
    return board.pull is None or (board.pull.is_open and result.head == board.pull.head)
