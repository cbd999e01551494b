"""Checks one service: its state now, and the errors that are new in its log."""

import asyncio
from dataclasses import dataclass
from datetime import UTC, datetime

import structlog

from app.deployments.error_counts import count_stream
from app.domain.services import Cursor, ErrorLog
from app.settings.operator import Settings
from app.settings.services import Service
from app.store.services import ServiceStore
from app.tools.tool import CallFailedError
from app.tools.workloads.examination import RECENT, Examination, examine
from app.tools.workloads.platforms import Platform, platform_of
from rules.logs.entries import Level
from rules.logs.grouping import LogGroup
from rules.secrets import Redactor
from rules.service.facts import Instance

MOST_LINES = 100_000

log = structlog.get_logger()


async def diagnose(
    settings: Settings, service: Service, redactor: Redactor, store: ServiceStore | None
) -> Examination:
    """Examines a service, using its stored reports too. Raises CallFailedError, redacted."""
    rollout = (await store.status()).rollout if store else None
    reported = _recent(await store.errors()) if store and not service.has_workload else []
    if not (service.has_workload or service.health or rollout or reported):
        raise CallFailedError(
            "Nothing is known of it: it has no workload, no health address and no report."
        )
    try:
        return await examine(settings, service, redactor, rollout, reported)
    except CallFailedError as error:
        raise CallFailedError(redactor.redact(str(error))) from None


def _recent(errors: ErrorLog) -> list[LogGroup]:
    since = datetime.now(UTC) - RECENT
    return [
        LogGroup(
            key,
            Level.ERROR,
            each.summary,
            each.sample,
            each.summary,
            each.count,
            position,
            position,
        )
        for position, (key, each) in enumerate(errors.tallies.items())
        if each.last_seen > max(since, each.mended_at or since)
    ]


@dataclass(frozen=True)
class ServiceCheck:
    settings: Settings
    service: Service
    redactor: Redactor
    store: ServiceStore

    async def run(self) -> Examination | None:
        found, problem = None, None
        try:
            found = await diagnose(self.settings, self.service, self.redactor, self.store)
        except CallFailedError as error:
            problem = str(error)
        async with self.store.edit_status() as status:
            status.checkup, status.problem = found.report if found else None, problem
            status.checked_at = datetime.now(UTC)
        if found and (platform := platform_of(self.settings, self.service)):
            await self._follow(platform, found.status.instances)
        return found

    async def _follow(self, platform: Platform, instances: tuple[Instance, ...]) -> None:
        for instance in instances:
            try:
                await self._count(platform, instance)
            except CallFailedError as error:
                log.warning("log not read", cause=str(error))
        present = {_name_of(instance) for instance in instances}
        # A cursor is of no more use once a new one would start beyond it.
        since = datetime.now(UTC) - RECENT
        async with self.store.edit_errors() as errors:
            errors.cursors = {
                key: cursor
                for key, cursor in errors.cursors.items()
                if key.rpartition(":")[0] in present or cursor.at > since
            }

    async def _count(self, platform: Platform, instance: Instance) -> None:
        """Counts new errors. The cursors say what of the fetched log is unread."""
        name, start = _name_of(instance), Cursor(at=datetime.now(UTC) - RECENT)
        cursors = (await self.store.errors()).cursors
        known = [each for key, each in cursors.items() if key.startswith(f"{name}:")] or [start]
        streams = await platform.logs(
            instance,
            # Every stream was read up to the newest cursor, but for an entry that was held back.
            min([max(c.at for c in known), *(c.at for c in known if c.held_back)]),
            lines=MOST_LINES,
            # An entry that was held back may be the last words of the container before this one.
            previous=instance.restarts > 0
            and any(each.restarts != instance.restarts or each.held_back for each in known),
        )
        async with self.store.edit_errors() as errors:
            for stream, text in streams.items():
                cursor = errors.cursors.setdefault(f"{name}:{stream}", start.model_copy())
                await asyncio.to_thread(count_stream, errors, cursor, text, self.redactor)
                cursor.restarts = instance.restarts


def _name_of(instance: Instance) -> str:
    return f"{instance.name}/{instance.container}"
