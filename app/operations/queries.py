"""Everything that the dashboard and the API read, cut down to what the viewer may see."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Self

from redis.asyncio import Redis

from app.domain.access import ApiToken, AuditEntry, Session, TokenScope
from app.domain.incidents import Flake, Incident, Scope
from app.domain.repository import Repository
from app.domain.runs import Run
from app.domain.scorecard import Scorecard, add_up
from app.domain.views import (
    AuditPaging,
    Credit,
    FlakeRow,
    IncidentFilter,
    IncidentRow,
    IncidentView,
    Page,
    Paging,
    RepositoryFilter,
    RepositoryPaging,
    RunQuery,
    RunRow,
    RunView,
    ScorecardQuery,
    ServiceRow,
)
from app.errors import ForbiddenError, NotVisibleError, RefusedError
from app.operations.request import Sender
from app.report import views
from app.report.public_view import public_case, public_incident, public_run
from app.settings.operator import DashboardSettings, Settings
from app.settings.services import Service
from app.settings.tools import covers
from app.store import listings, scores
from app.store.access import AuditTrail
from app.store.budget import spent_by
from app.store.credit import CreditStore
from app.store.installations import InstalledRepositories
from app.store.journal import read_transcript
from app.store.repository import RepositoryStore
from app.store.services import ServiceStore, known_services
from app.store.tables import Record
from rules.secrets import Redactor

TURNS_AT_ONCE = 200
MOST_FLAKES = 200
FRESH_SECONDS = 10
"""A verdict of this age is not made again, so that no reader can keep a cluster busy."""
REFRESH_SECONDS = 30
POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Viewer:
    """Who is reading, and which repositories they may read and write."""

    sender: Sender
    channel: str
    """`api` or `dashboard`, for the audit trail."""
    readable: dict[int, Repository]
    writable: frozenset[int]
    is_operator: bool

    @classmethod
    async def of_session(
        cls, installed: InstalledRepositories, settings: DashboardSettings, session: Session
    ) -> Self:
        readable = {each.id: each for each in await installed.get_many(session.readable)}
        is_operator = settings.is_operator(session.login, session.account)
        writable = frozenset(session.writable)
        return cls(Sender(session.login), "dashboard", readable, writable, is_operator)

    @classmethod
    async def of_token(cls, installed: InstalledRepositories, token: ApiToken) -> Self:
        readable = {each.id: each for each in await installed.all() if token.covers(each.full_name)}
        writable = frozenset(readable if TokenScope.FIX in token.scopes else ())
        sender = Sender(f"{token.name} (API)", token.repositories)
        return cls(sender, "api", readable, writable, TokenScope.OPERATE in token.scopes)

    def selected(self, name: str | None) -> dict[int, Repository]:
        if name is None:
            return self.readable
        for repository in self.readable.values():
            if repository.full_name.lower() == name.lower():
                return {repository.id: repository}
        raise NotVisibleError(f"Autofix knows nothing of {name} that you may see.")

    def oversees(self, repository: str) -> bool:
        """Whether this is an operator who may see the repository's services, installed or not."""
        granted = self.sender.granted
        return self.is_operator and (granted is None or covers(granted, repository))

    def require_operator(self) -> None:
        if not self.is_operator:
            raise ForbiddenError("This is for Autofix's operators.")


@dataclass(frozen=True)
class Queries:
    """The reads of one viewer. Each may raise NotVisibleError or ForbiddenError."""

    redis: Redis
    settings: Settings
    redactor: Redactor
    viewer: Viewer

    async def incidents(self, query: IncidentFilter) -> Page[IncidentRow]:
        states = {"open": [True], "closed": [False], "all": [True, False]}[query.state]
        lists = [
            listings.incident_list(is_open=is_open, cause=query.cause, kind=query.kind)
            for is_open in states
        ]
        found, older = await self._page(query, lists, "incident", Incident)
        rows = [
            views.incident_row(
                public_incident(each) if self._hides_details(each.scope) else each, repository
            )
            for repository, each in found
        ]
        return Page(items=[row for row in rows if query.cause in (None, row.cause)], older=older)

    async def incident(self, incident_id: str, within: RepositoryFilter) -> IncidentView:
        repository, incident = await self.find_incident(incident_id, within)
        case = await RepositoryStore(self.redis, repository.id).case(incident)
        case = public_case(case) if self._hides_details(incident.scope) else case
        return views.incident_view(case, repository, may_act=repository.id in self.viewer.writable)

    async def runs(self, query: RepositoryPaging) -> Page[RunRow]:
        found, older = await self._page(query, [listings.RUNS], "run", Run)
        return Page(
            items=[views.run_row(self._shown(run), repository) for repository, run in found],
            older=older,
        )

    async def run(self, run_id: str, query: RunQuery) -> RunView:
        """A run with its transcript, which is read last so that a finished run's is whole."""
        repository, run = await self.find_run(run_id, query)
        store, viewer, turns = RepositoryStore(self.redis, repository.id), self.viewer, []
        if not self._hides_details(run.scope):
            turns = await read_transcript(store, run.id, query.after, TURNS_AT_ONCE + 1)
        run, may_act = self._shown(run), repository.id in viewer.writable
        offers = views.run_offers(
            run, repository, may_act=may_act, may_release=may_act and viewer.is_operator
        )
        view = views.run_view(run, repository, turns[:TURNS_AT_ONCE], offers)
        view.has_more_turns = len(turns) > TURNS_AT_ONCE
        view.cost_usd = await spent_by(store, run.id) or view.cost_usd
        view.patch = self.redactor.redact(view.patch)
        return view

    async def flakes(self, within: RepositoryFilter) -> Page[FlakeRow]:
        """The most recently seen flakes, the most frequent first."""
        repositories = self.viewer.selected(within.repository)
        listed = await listings.newest(self.redis, repositories, ["flakes"], None, MOST_FLAKES)
        rows = [
            FlakeRow(
                repository=repositories[entry.repository].full_name,
                summary=flake.summary,
                times=len(flake.attempts),
                last_seen=flake.last_seen,
                url=flake.last_url,
            )
            for entry, flake in await listings.records(self.redis, listed, "flake", Flake)
        ]
        return Page(items=sorted(rows, key=lambda row: -row.times))

    async def services(self, within: RepositoryFilter) -> Page[ServiceRow]:
        visible = sorted((await self._services(within)).items())
        return Page(items=[await self._service_row(name, service) for name, service in visible])

    async def service(self, name: str, *, fresh: bool) -> ServiceRow:
        """A service's verdict. With `fresh`, waits a while for a worker to check it again."""
        visible = await self._services(RepositoryFilter())
        if name not in visible:
            known = ", ".join(sorted(visible)) or "none"
            raise NotVisibleError(f"There is no such service that you may see. There are: {known}.")
        if fresh:
            with suppress(TimeoutError):
                async with asyncio.timeout(REFRESH_SECONDS):
                    await _refresh_verdict(ServiceStore(self.redis, name))
        return await self._service_row(name, visible[name])

    async def scorecard(self, period: ScorecardQuery) -> Scorecard:
        repositories, today = self.viewer.selected(period.repository), datetime.now(UTC).date()
        days = [today - timedelta(days=back) for back in reversed(range(period.days))]
        failures = await scores.failures_on(self.redis, repositories, days)
        runs = await scores.runs_since(self.redis, repositories, days[0])
        return await asyncio.to_thread(add_up, days, failures, runs)

    async def audit(self, paging: AuditPaging) -> Page[AuditEntry]:
        self.viewer.require_operator()
        return await self.audit_trail.page(paging.before, paging.limit)

    async def credit(self, paging: Paging) -> Credit:
        self.viewer.require_operator()
        names = {key: repository.full_name for key, repository in self.viewer.readable.items()}
        return await CreditStore(self.redis).statement(names, paging.before, paging.limit)

    @property
    def audit_trail(self) -> AuditTrail:
        return AuditTrail(self.redis, self.redactor, self.settings.investigator.audit_days)

    async def find_incident(
        self, key: str, within: RepositoryFilter
    ) -> tuple[Repository, Incident]:
        return await self._find(key, within, "incident", Incident)

    async def find_run(self, key: str, within: RepositoryFilter) -> tuple[Repository, Run]:
        return await self._find(key, within, "run", Run)

    async def _find(
        self, key: str, within: RepositoryFilter, table: str, model: type[Record]
    ) -> tuple[Repository, Record]:
        repositories = self.viewer.selected(within.repository)
        places = [listings.Listed(0, repository, key) for repository in repositories]
        found = await listings.records(self.redis, places, table, model)
        if not found:
            raise NotVisibleError(f"There is no {table} {key} that you may see.")
        if len(found) > 1:
            names = ", ".join(
                sorted(repositories[entry.repository].full_name for entry, _ in found)
            )
            raise RefusedError(f"Name the repository: {table} {key} is in {names}.")
        entry, record = found[0]
        return repositories[entry.repository], record

    async def _page(
        self, paging: RepositoryPaging, lists: list[str], table: str, model: type[Record]
    ) -> tuple[list[tuple[Repository, Record]], str | None]:
        repositories, size = self.viewer.selected(paging.repository), paging.limit
        listed = await listings.newest(self.redis, repositories, lists, paging.before, size + 1)
        found = await listings.records(self.redis, listed[:size], table, model)
        older = str(listed[size - 1].rank) if len(listed) > size else None
        return [(repositories[entry.repository], record) for entry, record in found], older

    async def _services(self, within: RepositoryFilter) -> dict[str, Service]:
        """The visible services: those in the settings, and other repositories once deployed."""
        viewer = self.viewer
        names = {
            repository.full_name.lower()
            for repository in viewer.selected(within.repository).values()
        }
        implied = {n: Service(repository=n) for n in await known_services(self.redis) if n in names}
        return {
            name: service
            for name, service in (implied | self.settings.services).items()
            if service.repository.lower() in names
            or (within.repository is None and viewer.oversees(service.repository))
        }

    async def _service_row(self, name: str, service: Service) -> ServiceRow:
        status = await ServiceStore(self.redis, name).status()
        checkup, in_full = status.checkup, self.viewer.is_operator
        return ServiceRow(
            name=name,
            repository=service.repository,
            environment=service.environment,
            verdict=checkup.verdict if checkup else None,
            checked_at=status.checked_at,
            age_seconds=_seconds_since(status.checked_at) if status.checked_at else None,
            commit=status.commit,
            findings=list(checkup.findings) if checkup and in_full else [],
            problem=status.problem if in_full else None,
        )

    def _shown(self, run: Run) -> Run:
        return public_run(run) if self._hides_details(run.scope) else run

    def _hides_details(self, scope: Scope) -> bool:
        return bool(scope.service) and not self.viewer.is_operator


async def _refresh_verdict(store: ServiceStore) -> None:
    before = (await store.status()).checked_at
    if before is None or _seconds_since(before) > FRESH_SECONDS:
        await store.request_check()
        while (await store.status()).checked_at == before:  # noqa: ASYNC110
            await asyncio.sleep(POLL_SECONDS)


def _seconds_since(moment: datetime) -> int:
    return max(int((datetime.now(UTC) - moment).total_seconds()), 0)
