"""A worker's periodic tasks, most of which repair what crashes and downtime leave behind."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

import structlog
from redis.exceptions import RedisError

from app.context import AppContext
from app.errors import RefusedError, UnavailableError
from app.fix.environment import sweep_environments
from app.github.api import NotFoundError
from app.github.models import Delivery
from app.github.webhooks import DeliveryReader, MalformedPayloadError
from app.publish.slack import warn_of_low_credit
from app.queue.inbox import Inbox
from app.queue.jobs import JobKind, enqueue_delivery
from app.queue.retries import LONGEST_WAIT_SECONDS
from app.refresh import refresh_incidents
from app.store.incidents import refreshing, unrefreshed
from app.store.leases import LeaseHeldError
from sandbox.files.scratch import sweep

LATE_BY = timedelta(minutes=15)
"""GitHub can list a delivery some minutes after later ones."""
SOON_SECONDS = 5

log = structlog.get_logger()


@dataclass(frozen=True)
class Upkeep:
    app: AppContext
    delivery_reader: DeliveryReader
    environments: Path
    started_at: datetime = field(default_factory=lambda: datetime.now(UTC))

    async def run(self) -> None:
        app = self.app
        # Unlike `gather`, a group waits on stopping until each task has released its lease.
        async with asyncio.TaskGroup() as tasks:
            for loop in (
                _every(1, self._wake_runs),
                _every(1, self._wake_slack_events),
                _every(5, lambda: warn_of_low_credit(app)),
                _every(30, self._refresh_incidents),
                _every(app.settings.worker.catch_up_seconds, self._catch_up),
                _every(600, lambda: sweep(app.scratch)),
                _every(600, self._sweep_environments),
            ):
                tasks.create_task(loop)

    async def _wake_runs(self) -> None:
        """Queues the runs that were postponed until now, or whose worker died."""
        for repository_id, run in await self.app.installed.runs_due():
            repo = await self.app.repo_by_id(repository_id)
            if repo is None:
                await self.app.installed.drop_run(repository_id, run)
            elif not await repo.store.is_leased(f"run:{run}"):
                await repo.jobs.wake(JobKind.RUN, run)

    async def _wake_slack_events(self) -> None:
        if self.app.slack:
            await Inbox(self.app.redis).wake_due()

    async def _refresh_incidents(self) -> None:
        """Reports the incidents whose worker died between storing and reporting them."""
        for repository_id, incident in await unrefreshed(self.app.redis):
            async with refreshing(self.app.redis, repository_id, [incident]):
                if repo := await self.app.repo_by_id(repository_id):
                    await refresh_incidents(repo, await repo.store.incidents.get_many([incident]))

    async def _sweep_environments(self) -> None:
        """Deletes this worker's old environments, and those of uninstalled repositories."""

        async def is_gone(scope: str) -> bool:  # The other scopes are those of `autofix fix`.
            return scope.isdecimal() and await self.app.installed.get(int(scope)) is None

        await sweep_environments(self.app.settings.environments, self.environments, is_gone)

    async def _catch_up(self) -> None:
        """Fetches failed deliveries. GitHub never sends one again, but keeps it for three days."""
        installed, period = self.app.installed, self.app.settings.worker.catch_up_seconds
        async with installed.catching_up():
            now, last = datetime.now(UTC), await installed.caught_up_to()
            if last and last > max(self.started_at, now - timedelta(seconds=period)):
                return  # Another worker has just looked.
            for missed in await self.app.github.failed_deliveries((last or now) - LATE_BY):
                is_wanted = self.delivery_reader.reads(missed.event, missed.action)
                if is_wanted and not await installed.has_caught(missed.guid):
                    await self._fetch(missed)
                    await installed.mark_caught(missed.guid)
            await installed.set_caught_up_to(now)

    async def _fetch(self, missed: Delivery) -> None:
        with suppress(MalformedPayloadError, NotFoundError):  # It must not hold up later ones.
            payload = await self.app.github.delivery_payload(missed.id)
            if event := self.delivery_reader.read(missed.event, missed.guid, payload):
                await enqueue_delivery(self.app.redis, missed.guid, event)
                log.info("caught up", delivery=missed.guid)


async def _every(seconds: float, task: Callable[[], Awaitable[None]]) -> None:
    while True:
        pause = seconds
        try:
            await task()
        except (RedisError, LeaseHeldError):
            pause = min(seconds, SOON_SECONDS)  # The consumers already log that Redis is away.
        except (UnavailableError, TimeoutError) as error:
            log.warning("upkeep postponed", cause=str(error))
        except RefusedError as refusal:  # Somebody has to correct the settings first.
            log.warning("upkeep refused", cause=str(refusal))
            pause = max(seconds, LONGEST_WAIT_SECONDS)
        except Exception:  # One unreadable record must not stop every worker, again and again.
            log.exception("upkeep failed")
        await asyncio.sleep(pause)
