"""Keeps each service's incidents up to date, from what it reports and from regular checks."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import structlog
from redis.exceptions import RedisError

from app.context import AppContext
from app.deployments.board import ServiceBoard
from app.deployments.error_counts import count_batch
from app.deployments.monitoring import Round
from app.deployments.triage import triage_report
from app.domain.services import LogReport, ServiceEvent
from app.errors import RefusedError, UnavailableError
from app.settings.loading import SettingsError
from app.settings.services import Service, UnknownServiceError, require_service
from app.store.services import ServiceStore, known_services

TICK_SECONDS = 1
ROUNDS_AT_ONCE = 4

log = structlog.get_logger()


@dataclass(frozen=True)
class ServiceUpdates:
    app: AppContext
    on_errors: Callable[[ServiceBoard], Awaitable[None]]
    """Is called once a service's recurring errors have been recorded, and may start a fix."""

    async def handle_report(self, event: ServiceEvent) -> None:
        report, name = event.report, event.report.service
        service = require_service(self.app.settings.services, name)
        if not isinstance(report, LogReport):
            await triage_report(await self._board(name, service), report, event.received_at)
            return
        async with ServiceStore(self.app.redis, name).changing_errors() as errors:
            batch = (str(report.id), report.log, event.received_at)
            await asyncio.to_thread(count_batch, errors, *batch, self.app.redactor)
        if any(tally.is_due(event.received_at) for tally in errors.tallies.values()):
            await self._act_on_errors(await self._board(name, service), report.commit)

    async def watch(self) -> None:
        """Checks each service regularly, until cancelled. A slow one holds up no other."""
        busy: dict[str, asyncio.Task[None]] = {}
        slots = asyncio.Semaphore(ROUNDS_AT_ONCE)
        async with asyncio.TaskGroup() as rounds:
            while True:
                with suppress(RedisError):
                    for name in {
                        *self.app.settings.services,
                        *await known_services(self.app.redis),
                    }:
                        if name not in busy or busy[name].done():
                            busy[name] = rounds.create_task(self._check_if_due(name, slots))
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
        found = await Round(self.app.settings, service, self.app.redactor, store).make()
        label = found.condition.revision if found and found.checkup.is_serving else None
        if label and label != (await store.status()).label:
            await (await self._board(name, service)).follow_label(label)
        tallies, now = (await store.errors()).tallies.values(), datetime.now(UTC)
        # GitHub is left alone while there is nothing to tell it.
        if any(tally.is_open or tally.is_due(now) or tally.has_died_out(now) for tally in tallies):
            await self._act_on_errors(await self._board(name, service))

    async def _act_on_errors(self, board: ServiceBoard, running: str | None = None) -> None:
        await board.enter_errors(running)
        with suppress(SettingsError):  # The wrong file has an issue of its own.
            await self.on_errors(board)

    async def _board(self, name: str, service: Service) -> ServiceBoard:
        store = ServiceStore(self.app.redis, name)
        repository = await self.app.installed.get((await store.status()).repository or 0)
        if repository is None or repository.full_name.lower() != service.repository.lower():
            repository = await self.app.github.find(service.repository)
            await self.app.installed.remember(repository)
            async with store.changing_status() as status:
                status.repository = repository.id
        return ServiceBoard(self.app.repo(repository), name, service)
