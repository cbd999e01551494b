"""Keeps each service's incidents up to date, from what it reports and from regular checks."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import structlog
from redis.exceptions import RedisError

from app.context import AppContext
from app.deployments.error_counts import count_batch
from app.deployments.monitoring import ServiceCheck
from app.deployments.tracker import ServiceTracker
from app.deployments.triage import triage_report
from app.domain.services import LogReport, ServiceEvent
from app.errors import RefusedError, UnavailableError
from app.settings.loading import SettingsError
from app.settings.services import Service, UnknownServiceError, require_service
from app.store.services import ServiceStore, known_services

TICK_SECONDS = 1
CHECKS_AT_ONCE = 4

log = structlog.get_logger()


@dataclass(frozen=True)
class ServiceUpdates:
    app: AppContext
    on_errors: Callable[[ServiceTracker], Awaitable[None]]
    """Is called once a service's recurring errors have been recorded, and may start a fix."""

    async def handle_report(self, event: ServiceEvent) -> None:
        report, name = event.report, event.report.service
        service = require_service(self.app.settings.services, name)
        if not isinstance(report, LogReport):
            await triage_report(await self._tracker(name, service), report, event.received_at)
            return
        async with ServiceStore(self.app.redis, name).edit_errors() as errors:
            batch = (str(report.id), report.log, event.received_at)
            await asyncio.to_thread(count_batch, errors, *batch, self.app.redactor)
        if any(error.is_due(event.received_at) for error in errors.tallies.values()):
            await self._act_on_errors(await self._tracker(name, service), report.commit)

    async def watch(self) -> None:
        """Checks each service regularly, until cancelled. A slow one holds up no other."""
        busy: dict[str, asyncio.Task[None]] = {}
        slots = asyncio.Semaphore(CHECKS_AT_ONCE)
        async with asyncio.TaskGroup() as checks:
            while True:
                with suppress(RedisError):
                    stored = await known_services(self.app.redis)
                    for name in {*self.app.settings.services, *stored}:
                        if name not in busy or busy[name].done():
                            busy[name] = checks.create_task(self._check_if_due(name, slots))
                await asyncio.sleep(TICK_SECONDS)

    async def _check_if_due(self, name: str, slots: asyncio.Semaphore) -> None:
        with structlog.contextvars.bound_contextvars(service=name):
            try:
                service = require_service(self.app.settings.services, name)
                every = timedelta(seconds=service.watch_seconds)
                if await ServiceStore(self.app.redis, name).take_turn(every):
                    async with slots:
                        await self._check(name, service)
            except (UnknownServiceError, RedisError):
                pass  # It has left the settings, or Redis is away, which the consumers log.
            except (RefusedError, UnavailableError, TimeoutError) as error:
                log.warning("service not watched", cause=str(error))
            except Exception:
                log.exception("watching failed")

    async def _check(self, name: str, service: Service) -> None:
        store = ServiceStore(self.app.redis, name)
        found = await ServiceCheck(self.app.settings, service, self.app.redactor, store).run()
        label = found.status.revision if found and found.report.is_serving else None
        if label and label != (await store.status()).label:
            await (await self._tracker(name, service)).follow_label(label)
        tallies, now = (await store.errors()).tallies.values(), datetime.now(UTC)
        # GitHub is not called while no incident could change.
        if any(error.is_open or error.is_due(now) or error.has_expired(now) for error in tallies):
            await self._act_on_errors(await self._tracker(name, service))

    async def _act_on_errors(self, tracker: ServiceTracker, running: str | None = None) -> None:
        await tracker.record_errors(running)
        with suppress(SettingsError):  # The wrong file has an issue of its own.
            await self.on_errors(tracker)

    async def _tracker(self, name: str, service: Service) -> ServiceTracker:
        store = ServiceStore(self.app.redis, name)
        repository = await self.app.installed.get((await store.status()).repository or 0)
        if repository is None or repository.full_name.lower() != service.repository.lower():
            repository = await self.app.github.find(service.repository)
            await self.app.installed.remember(repository)
            async with store.edit_status() as status:
                status.repository = repository.id
        return ServiceTracker(self.app.repo(repository), name, service)
