"""Everything that the dashboard and the API read, cut down to what the viewer may see."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from redis.asyncio import Redis

from app.domain.access import AuditEntry
from app.domain.credit import Credit
from app.domain.incidents import Flake, Incident, Scope
from app.domain.pages import Page
from app.domain.repository import Repository
from app.domain.runs import Run
from app.domain.scorecard import Scorecard, add_up
from app.domain.views import (
    AuditPaging,
    FlakeRow,
    Following,
    IncidentFilter,
    IncidentRow,
    IncidentView,
    Listing,
    Paging,
    Period,
    RunRow,
    RunView,
    Selection,
    ServiceRow,
)
from app.errors import RefusedError
from app.operations.viewers import UnknownError, Viewer
from app.report import views
from app.report.public_view import veiled_case, veiled_incident, veiled_run
from app.settings.operator import Settings
from app.settings.services import Service
from app.store import listings, scores
from app.store.access import AuditTrail
from app.store.budget import spent_by
from app.store.credit import CreditStore
from app.store.journal import read_transcript
from app.store.repository import RepositoryStore
from app.store.services import ServiceStore, known_services
from app.store.tables import Record
from rules.secrets import Redactor

TURNS_AT_ONCE = 200
MOST_FLAKES = 200
FRESH_SECONDS = 10
"""A verdict of this age is not made again, so that no reader can keep a cluster busy."""
LOOK_SECONDS = 30
POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Queries:
    """Each raises UnknownError or ForbiddenError where the viewer has no right."""

    redis: Redis
    settings: Settings
    redactor: Redactor
    viewer: Viewer

    async def incidents(self, wanted: IncidentFilter) -> Page[IncidentRow]:
        states = {"open": [True], "closed": [False], "all": [True, False]}[wanted.state]
        lists = [
            listings.incident_list(is_open=is_open, cause=wanted.cause, kind=wanted.kind)
            for is_open in states
        ]
        found, older = await self._page(wanted, lists, "incident", Incident)
        rows = [
            views.incident_row(veiled_incident(each) if self._veils(each.scope) else each, home)
            for home, each in found
        ]
        return Page(items=[row for row in rows if wanted.cause in (None, row.cause)], older=older)

    async def incident(self, incident_id: str, within: Selection) -> IncidentView:
        home, incident = await self.find_incident(incident_id, within)
        case = await RepositoryStore(self.redis, home.id).case(incident)
        case = veiled_case(case) if self._veils(incident.scope) else case
        return views.incident_view(case, home, may_act=home.id in self.viewer.writable)

    async def runs(self, wanted: Listing) -> Page[RunRow]:
        found, older = await self._page(wanted, [listings.RUNS], "run", Run)
        return Page(
            items=[views.run_row(self._shown(run), home) for home, run in found], older=older
        )

    async def run(self, run_id: str, wanted: Following) -> RunView:
        """The transcript is read after the run, so that a finished run's is whole."""
        home, run = await self.find_run(run_id, wanted)
        store, viewer, turns = RepositoryStore(self.redis, home.id), self.viewer, []
        if not self._veils(run.scope):
            turns = await read_transcript(store, run.id, wanted.after, TURNS_AT_ONCE + 1)
        run, may_act = self._shown(run), home.id in viewer.writable
        offers = views.run_offers(
            run, home, may_act=may_act, may_release=may_act and viewer.is_operator
        )
        view = views.run_view(run, home, turns[:TURNS_AT_ONCE], offers)
        view.has_more_turns = len(turns) > TURNS_AT_ONCE
        view.cost_usd = await spent_by(store, run.id) or view.cost_usd
        view.patch = self.redactor.redact(view.patch)
        return view

    async def flakes(self, within: Selection) -> Page[FlakeRow]:
        """Of those seen most lately, the most frequent first."""
        homes = self.viewer.selected(within.repository)
        listed = await listings.newest(self.redis, homes, ["flakes"], None, MOST_FLAKES)
        rows = [
            FlakeRow(
                repository=homes[entry.repository].full_name,
                summary=flake.summary,
                times=len(flake.attempts),
                last_seen=flake.last_seen,
                url=flake.last_url,
            )
            for entry, flake in await listings.records(self.redis, listed, "flake", Flake)
        ]
        return Page(items=sorted(rows, key=lambda row: -row.times))

    async def services(self, within: Selection) -> Page[ServiceRow]:
        visible = sorted((await self._services(within)).items())
        return Page(items=[await self._service_row(name, service) for name, service in visible])

    async def service(self, name: str, *, fresh: bool) -> ServiceRow:
        """Where no worker looks in time, the verdict is the stored one, and says how old it is."""
        visible = await self._services(Selection())
        if name not in visible:
            known = ", ".join(sorted(visible)) or "none"
            raise UnknownError(f"There is no such service that you may see. There are: {known}.")
        if fresh:
            with suppress(TimeoutError):
                async with asyncio.timeout(LOOK_SECONDS):
                    await _have_looked_at(ServiceStore(self.redis, name))
        return await self._service_row(name, visible[name])

    async def scorecard(self, period: Period) -> Scorecard:
        homes, today = self.viewer.selected(period.repository), datetime.now(UTC).date()
        days = [today - timedelta(days=back) for back in reversed(range(period.days))]
        failures = await scores.failures_on(self.redis, homes, days)
        runs = await scores.runs_since(self.redis, homes, days[0])
        return await asyncio.to_thread(add_up, days, failures, runs)

    async def audit(self, paging: AuditPaging) -> Page[AuditEntry]:
        self.viewer.require_operator()
        return await self.audit_trail.page(paging.before, paging.limit)

    async def credit(self, paging: Paging) -> Credit:
        self.viewer.require_operator()
        names = {key: home.full_name for key, home in self.viewer.readable.items()}
        return await CreditStore(self.redis).statement(names, paging.before, paging.limit)

    @property
    def audit_trail(self) -> AuditTrail:
        return AuditTrail(self.redis, self.redactor, self.settings.investigator.audit_days)

    async def find_incident(self, key: str, within: Selection) -> tuple[Repository, Incident]:
        return await self._find(key, within, "incident", Incident)

    async def find_run(self, key: str, within: Selection) -> tuple[Repository, Run]:
        return await self._find(key, within, "run", Run)

    async def _find(
        self, key: str, within: Selection, table: str, model: type[Record]
    ) -> tuple[Repository, Record]:
        homes = self.viewer.selected(within.repository)
        places = [listings.Listed(0, home, key) for home in homes]
        found = await listings.records(self.redis, places, table, model)
        if not found:
            raise UnknownError(f"There is no {table} {key} that you may see.")
        if len(found) > 1:
            names = ", ".join(sorted(homes[entry.repository].full_name for entry, _ in found))
            raise RefusedError(f"Name the repository: {table} {key} is in {names}.")
        entry, record = found[0]
        return homes[entry.repository], record

    async def _page(
        self, paging: Listing, lists: list[str], table: str, model: type[Record]
    ) -> tuple[list[tuple[Repository, Record]], str | None]:
        homes, size = self.viewer.selected(paging.repository), paging.limit
        listed = await listings.newest(self.redis, homes, lists, paging.before, size + 1)
        found = await listings.records(self.redis, listed[:size], table, model)
        older = str(listed[size - 1].rank) if len(listed) > size else None
        return [(homes[entry.repository], record) for entry, record in found], older

    async def _services(self, within: Selection) -> dict[str, Service]:
        """A repository with no service in the settings is one, once it has been deployed."""
        viewer = self.viewer
        names = {home.full_name.lower() for home in viewer.selected(within.repository).values()}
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
        return veiled_run(run) if self._veils(run.scope) else run

    def _veils(self, scope: Scope) -> bool:
        return bool(scope.service) and not self.viewer.is_operator


async def _have_looked_at(store: ServiceStore) -> None:
    before = (await store.status()).checked_at
    if before is None or _seconds_since(before) > FRESH_SECONDS:
        await store.hasten()
        while (await store.status()).checked_at == before:  # noqa: ASYNC110
            await asyncio.sleep(POLL_SECONDS)


def _seconds_since(moment: datetime) -> int:
    return max(int((datetime.now(UTC) - moment).total_seconds()), 0)
