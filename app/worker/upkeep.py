"""Repairs what crashes and downtime leave behind."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import structlog
from redis.exceptions import RedisError

from app.errors import RefusedError, UnavailableError
from app.fix.environment import sweep_environments
from app.github.api import NotFoundError
from app.github.models import Delivery
from app.github.webhooks import MalformedPayloadError
from app.publish.slack import Outbox
from app.queue.consumer import LONGEST_SECONDS
from app.queue.jobs import JobKind, enqueue_delivery
from app.refresh import refresh_incidents
from app.report.credit import warning
from app.store.credit import CreditStore
from app.store.inbox import Inbox
from app.store.incidents import refreshing, unrefreshed
from app.store.leases import LeaseHeldError
from app.store.slack import SlackStore
from app.worker.context import WorkerContext
from sandbox.files.scratch import sweep


async def warn_of_low_credit(services: WorkerContext) -> None:
    credit, channel = CreditStore(services.redis), services.settings.slack.channel
    if not (services.slack and channel and (due := await credit.warning_due())):
        return
    top_up, balance = due
    async with credit.warning():
        await Outbox(services.slack, SlackStore(services.redis)).post(
            top_up, channel, warning(balance)
        )
        await credit.note_warned(top_up)


LATE_BY = timedelta(minutes=15)
"""GitHub can list a delivery some minutes after later ones."""

SOON_SECONDS = 5

log = structlog.get_logger()

_Task = Callable[[WorkerContext], Awaitable[None]]


async def keep_up(services: WorkerContext, environments: Path) -> None:
    catch_up = partial(_catch_up, started_at=datetime.now(UTC))
    schedule: list[tuple[float, _Task]] = [
        (1, _wake_runs),
        (1, _wake_slack_events),
        (5, warn_of_low_credit),
        (30, _refresh_the_rest),
        (services.settings.worker.catch_up_seconds, catch_up),
        (600, lambda services: sweep(services.scratch)),
        (600, partial(_sweep_environments, folder=environments)),
    ]
    # Unlike `gather`, a group waits on stopping until each task has given back its lease.
    async with asyncio.TaskGroup() as tasks:
        for seconds, task in schedule:
            tasks.create_task(_every(seconds, task, services))


async def _every(seconds: float, task: _Task, services: WorkerContext) -> None:
    while True:
        pause = seconds
        try:
            await task(services)
        except (RedisError, LeaseHeldError):
            pause = min(seconds, SOON_SECONDS)  # The workers say when Redis is away.
        except (UnavailableError, TimeoutError) as error:
            log.warning("upkeep postponed", cause=str(error))
        except RefusedError as refusal:  # Somebody has to mend the settings first.
            log.warning("upkeep refused", cause=str(refusal))
            pause = max(seconds, LONGEST_SECONDS)
        except Exception:  # One unreadable record must not stop every worker, again and again.
            log.exception("upkeep failed")
        await asyncio.sleep(pause)


async def _wake_runs(services: WorkerContext) -> None:
    """Those that were postponed, or whose worker died."""
    for repository_id, run in await services.registry.runs_due():
        repository = await services.registry.get(repository_id)
        if repository is None:
            await services.registry.drop_run(repository_id, run)
            continue
        repo = services.repo(repository)
        if not await repo.store.is_leased(f"run:{run}"):
            await repo.jobs.wake(JobKind.RUN, run)


async def _wake_slack_events(services: WorkerContext) -> None:
    if services.slack:
        await Inbox(services.redis).wake_due()


async def _refresh_the_rest(services: WorkerContext) -> None:
    """A worker can die between saving an incident and saying so."""
    for repository_id, incident in await unrefreshed(services.redis):
        async with refreshing(services.redis, repository_id, [incident]):
            if repository := await services.registry.get(repository_id):
                repo = services.repo(repository)
                await refresh_incidents(repo, await repo.store.incidents.get_many([incident]))


async def _sweep_environments(services: WorkerContext, folder: Path) -> None:
    """Each worker has a disk of its own, which the job that handles an uninstall cannot reach."""

    async def is_gone(scope: str) -> bool:  # The others are those of `autofix fix`.
        return scope.isdecimal() and await services.registry.get(int(scope)) is None

    await sweep_environments(services.settings.environments, folder, is_gone)


async def _catch_up(services: WorkerContext, started_at: datetime) -> None:
    """GitHub never sends a delivery again, but it keeps each for three days."""
    registry, period = services.registry, services.settings.worker.catch_up_seconds
    async with registry.catching_up():
        now, last = datetime.now(UTC), await registry.caught_up_to()
        if last and last > max(started_at, now - timedelta(seconds=period)):
            return  # Another worker has just looked.
        for missed in await services.github.failed_deliveries((last or now) - LATE_BY):
            is_read = services.deliveries.reads(missed.event, missed.action)
            if is_read and not await registry.has_caught(missed.guid):
                await _fetch(services, missed)
                await registry.note_caught(missed.guid)
        await registry.note_caught_up_to(now)


async def _fetch(services: WorkerContext, missed: Delivery) -> None:
    """One that cannot be read must not hold up those after it."""
    with suppress(MalformedPayloadError, NotFoundError):
        payload = await services.github.delivery_payload(missed.id)
        if event := services.deliveries.read(missed.event, missed.guid, payload):
            await enqueue_delivery(services.redis, missed.guid, event)
            log.info("caught up", delivery=missed.guid)
