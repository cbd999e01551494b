"""Keeps one service's incidents: its failed deployments, and the errors that recur in its log."""

from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from app.context import RepoContext
from app.domain.incidents import CheckResult, Incident, ResultKind, Scope, ScopeKind
from app.domain.services import ErrorCount
from app.settings.services import Service
from app.store.services import ServiceStore
from app.triage.job_logs import repository_rules, triage_log
from app.triage.ledger import Observation
from app.triage.results import record_results
from app.triage.scopes import ResultScope
from rules.evidence import Evidence
from rules.service.facts import Rollout

ERROR_CHECK = "error:"
MOST_OPEN_ERRORS = 10


@dataclass(frozen=True)
class ServiceTracker:
    repo: RepoContext
    name: str
    service: Service

    @property
    def scope(self) -> Scope:
        return Scope(kind=ScopeKind.ENVIRONMENT, name=self.service.environment, service=self.name)

    @property
    def store(self) -> ServiceStore:
        return ServiceStore(self.repo.store.redis, self.name)

    async def commit(self, named: str | None) -> str:
        """The named commit in full, or else the last one deployed, or else the newest."""
        read, repository = self.repo.read, self.repo.repository
        if named:
            return await read.full_commit(named) or named.lower()
        deployed = (await self.store.status()).commit
        return deployed or await read.branch_head(repository.default_branch) or ""

    async def record_deployment(self, result: CheckResult, seen: list[Observation]) -> None:
        await record_observed(self.repo, self.scope, result, seen)
        handled = self.repo.store.deployment_handled(self.name, result)
        latest = (await self.repo.store.incidents.board(self.scope)).results[result.check]
        if latest.order != result.order or await handled.is_set():
            return
        if result.passed:
            await self.deployed(result.commit)
        else:
            reason = seen[0].evidence.failures[0].summary
            failed = Rollout(result.commit, False, result.stage, reason, result.still_serving)
            async with self.store.edit_status() as status:
                status.rollout = failed
        await handled.set()

    async def deployed(self, commit: str) -> None:
        """Closes failed deployments, whoever reported them, and errors whose fix this brings."""
        for incident in await self.repo.store.incidents.open_in(self.scope):
            for check, failed in incident.sightings.items():
                if failed.kind is ResultKind.LOGGED_ERROR:
                    async with self._errors_lease():
                        await self._close_if_fixed(incident, check, commit)
                else:
                    await self._record_pass(check, commit)
        async with self.store.edit_status() as status:
            status.commit, status.rollout = commit, Rollout(commit, passed=True)

    async def follow_label(self, label: str) -> None:
        """Treats a change in the revision that the workload serves as an unreported deployment."""
        before = await self.store.status()
        # An image may have inherited the label from its base, which is another repository's.
        commit = await self.repo.read.full_commit(label)
        # The last deployment, good or bad, has already been reported.
        is_known = before.rollout and before.rollout.commit == commit
        if commit and before.label and commit != before.commit and not is_known:
            await self.deployed(commit)
        async with self.store.edit_status() as status:
            status.label, status.commit = label, status.commit or commit

    async def record_errors(self, running: str | None = None) -> None:
        """Opens, reopens and closes incidents until they agree with the counts.

        `running` is the commit that wrote the latest lines, where their sender has said.
        """
        async with self._errors_lease():
            tallies, now = (await self.store.errors()).tallies, datetime.now(UTC)
            room = MOST_OPEN_ERRORS - sum(error.is_open for error in tallies.values())
            for key, error in sorted(tallies.items(), key=lambda each: -each[1].count):
                if error.has_expired(now):
                    await self._forget(key, error)
                elif error.is_due(now) and (error.shown or room > 0):
                    room -= not error.is_open
                    await self._record_error(key, error, await self.commit(running), now)

    def _errors_lease(self) -> AbstractAsyncContextManager[None]:
        """Held while an error's count and its incident change together."""
        return self.repo.store.lease(f"errors:{self.name}")

    async def _record_error(self, key: str, error: ErrorCount, commit: str, now: datetime) -> None:
        repo = self.repo
        if error.mended_at and await self._is_replaced(commit):
            async with self.store.edit_errors() as errors:
                errors.tallies.get(key, error).mended_at = error.last_seen
            return
        found = await triage_log(repo, error.sample, await repository_rules(repo), self.name)
        failure = replace(found.failures[0], summary=error.summary, fingerprint=key)
        result = CheckResult(
            check=ERROR_CHECK + key,
            kind=ResultKind.LOGGED_ERROR,
            name=f"The log of {self.name}",
            commit=commit,
            passed=False,
            order=order_at(now),
            occurrences=error.count,
            has_service_log=True,
        )
        evidence = Evidence(commit, failures=(failure,), excerpt=found.excerpt)
        await record_observed(repo, self.scope, result, [Observation(key, evidence)])
        async with self.store.edit_errors() as errors:
            if stored := errors.tallies.get(key):
                stored.shown, stored.shown_at = error.count, now
                if stored.mended_at == error.mended_at:
                    stored.mended_at = None

    async def _is_replaced(self, commit: str) -> bool:
        """Whether a later commit is live. An old version's last lines can arrive after that."""
        read, deployed = self.repo.read, await self.commit(None)
        return commit != deployed and await read.is_ancestor(commit, of=deployed)

    async def _forget(self, key: str, error: ErrorCount) -> None:
        if error.is_open:
            await self._record_pass(ERROR_CHECK + key, await self.commit(None))
        async with self.store.edit_errors() as errors:
            errors.tallies.pop(key, None)

    async def _record_pass(self, check: str, commit: str) -> None:
        """Records a pass just after the check's last result, so that any real result is newer."""
        if last := (await self.repo.store.incidents.board(self.scope)).results.get(check):
            order = (last.order[0], last.order[1] + 1)
            passed = CheckResult(
                check=check, kind=last.kind, name=last.name, commit=commit, passed=True, order=order
            )
            await record_observed(self.repo, self.scope, passed, [])

    async def _close_if_fixed(self, incident: Incident, check: str, commit: str) -> None:
        """Closes an error whose merged fix this commit holds. Each fix closes it only once."""
        read, store = self.repo.read, self.repo.store
        for run in await store.runs.of_incident(incident.id):
            if run.pull is None or await store.fix_deployed(run.id).is_set():
                continue
            pull = await read.pull(run.pull.number)
            merged = pull.merge_commit_sha if pull.merged_at else None
            if merged and await read.is_ancestor(merged, of=commit):
                async with self.store.edit_errors() as errors:
                    if error := errors.tallies.get(check.removeprefix(ERROR_CHECK)):
                        error.mended_at = datetime.now(UTC)
                await self._record_pass(check, commit)
                await store.fix_deployed(run.id).set()


def order_at(moment: datetime) -> tuple[int, int]:
    return round(moment.timestamp() * 1_000_000), 0


async def record_observed(
    repo: RepoContext, scope: Scope, result: CheckResult, seen: list[Observation]
) -> None:
    async def observed(_: CheckResult) -> list[Observation]:
        return seen

    await record_results(repo, [ResultScope(scope)], [result], observed)
