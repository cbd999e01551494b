"""Gathers what the rules need to judge a service, and has them judge it."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from app.settings.operator import Settings
from app.settings.services import Service
from app.tools.tool import CallFailedError
from app.tools.workloads.platforms import Platform, platform_of
from app.tools.workloads.web import probe
from rules.logs.grouping import LogGroup
from rules.secrets import Redactor
from rules.service.facts import Condition, Instance, Presence, Rollout, UnreadableState
from rules.service.logs import groups_of, without_times
from rules.service.verdict import Checkup, judge

RECENT = timedelta(hours=1)
LINES = 2000
INSTANCES_READ = 3


@dataclass(frozen=True)
class Examination:
    checkup: Checkup
    condition: Condition
    log: str
    """Of the instance in most trouble, if any is in trouble. Not yet redacted."""


async def examine(
    settings: Settings,
    service: Service,
    redactor: Redactor,
    rollout: Rollout | None = None,
    reported: Sequence[LogGroup] = (),
) -> Examination:
    """`reported` are errors from logs that Autofix cannot read itself. Raises CallFailedError."""
    platform, condition, logs = platform_of(settings, service), Condition(), []
    if platform:
        try:
            condition = await platform.condition()
        except UnreadableState as error:
            raise CallFailedError(f"The platform's answer cannot be read. {error}") from None
        instances = sorted(condition.instances, key=lambda each: not each.is_troubled)
        logs = await asyncio.gather(*(_log(platform, one) for one in instances[:INSTANCES_READ]))
    # A request would wake a service that sleeps.
    is_awake = condition.presence in (Presence.SERVING, Presence.UNKNOWN)
    answer = await probe(str(service.health)) if service.health and is_awake else None
    groups = await asyncio.to_thread(groups_of, "\n".join(logs), redactor)
    checkup = judge(condition, redactor, logs=[*groups, *reported], probe=answer, rollout=rollout)
    is_troubled = any(each.is_troubled for each in condition.instances) or not checkup.is_serving
    return Examination(checkup, condition, logs[0] if logs and is_troubled else "")


async def _log(platform: Platform, instance: Instance) -> str:
    """A container that fell over yesterday still has its last words read."""
    since = None if instance.is_troubled else datetime.now(UTC) - RECENT
    try:
        streams = await platform.logs(instance, since, lines=LINES, previous=instance.restarts > 0)
    except CallFailedError:
        return ""  # Its state says enough for a verdict.
    return "\n".join(map(without_times, streams.values()))
