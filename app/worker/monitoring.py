"""Takes services' reports, and looks at each service in turn."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import structlog
from redis.exceptions import RedisError

from app.deployments.board import ServiceBoard
from app.deployments.error_counts import count_batch
from app.deployments.monitoring import Round
from app.deployments.triage import triage_report
from app.domain.services import LogReport, ServiceEvent
from app.errors import RefusedError, UnavailableError
from app.runs.automatic import start_error_fix
from app.settings.loading import SettingsError
from app.settings.services import Service, UnknownServiceError, require_service
from app.store.services import ServiceStore, known_services
from app.worker.context import WorkerContext

TICK_SECONDS = 1
ROUNDS_AT_ONCE = 4

log = structlog.get_logger()


async def take_report(services: WorkerContext, event: ServiceEvent) -> None:
    report, name = event.report, event.report.service
    service = require_service(services.settings.services, name)
    if not isinstance(report, LogReport):
        await triage_report(await _board(services, name, service), report, event.received_at)
        return
    async with ServiceStore(services.redis, name).changing_errors() as errors:
        batch = (str(report.id), report.log, event.received_at)
        await asyncio.to_thread(count_batch, errors, *batch, services.redactor)
    if any(tally.is_due(event.received_at) for tally in errors.tallies.values()):
        await _act_on_errors(await _board(services, name, service), report.commit)


async def watch(services: WorkerContext) -> None:
    """Runs until it is cancelled. A slow service holds up no other."""
    busy: dict[str, asyncio.Task[None]] = {}
    turns = asyncio.Semaphore(ROUNDS_AT_ONCE)
    async with asyncio.TaskGroup() as rounds:
        while True:
            with suppress(RedisError):
                for name in {*services.settings.services, *await known_services(services.redis)}:
                    if name not in busy or busy[name].done():
                        busy[name] = rounds.create_task(_in_turn(services, name, turns))
            await asyncio.sleep(TICK_SECONDS)


async def _in_turn(services: WorkerContext, name: str, turns: asyncio.Semaphore) -> None:
    with structlog.contextvars.bound_contextvars(service=name):
        try:
            service = require_service(services.settings.services, name)
            every = timedelta(seconds=service.watch_seconds)
            if await ServiceStore(services.redis, name).take_turn(every):
                async with turns:
                    await _look_at(services, name, service)
        except (UnknownServiceError, RedisError):
            pass  # It has left the settings, or the workers are already saying that Redis is away.
        except (RefusedError, UnavailableError, TimeoutError) as error:
            log.warning("service not watched", cause=str(error))
        except Exception:
            log.exception("watching failed")


async def _look_at(services: WorkerContext, name: str, service: Service) -> None:
    store = ServiceStore(services.redis, name)
    found = await Round(services.settings, service, services.redactor, store).make()
    label = found.condition.revision if found and found.checkup.is_serving else None
    if label and label != (await store.status()).label:
        await (await _board(services, name, service)).follow_label(label)
    tallies, now = (await store.errors()).tallies.values(), datetime.now(UTC)
    # GitHub is left alone while there is nothing to tell it.
    if any(tally.is_open or tally.is_due(now) or tally.has_died_out(now) for tally in tallies):
        await _act_on_errors(await _board(services, name, service))


async def _act_on_errors(board: ServiceBoard, running: str | None = None) -> None:
    await board.enter_errors(running)
    with suppress(SettingsError):  # The wrong file has an issue of its own.
        await start_error_fix(board)


async def _board(services: WorkerContext, name: str, service: Service) -> ServiceBoard:
    store = ServiceStore(services.redis, name)
    repository = await services.registry.get((await store.status()).repository or 0)
    if repository is None or repository.full_name.lower() != service.repository.lower():
        repository = await services.github.find(service.repository)
        await services.registry.remember(repository)
        async with store.changing_status() as status:
            status.repository = repository.id
    return ServiceBoard(services.repo(repository), name, service)
