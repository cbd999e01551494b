"""Gathers what the rules need to judge a service, and has them judge it."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import httpx2

from app.settings.operator import Settings
from app.settings.services import Service
from app.tools.tool import CallFailedError
from app.tools.workloads.platforms import Platform, platform_of
from rules.logs.grouping import LogGroup
from rules.secrets import Redactor
from rules.service.facts import (
    Availability,
    Instance,
    Probe,
    Rollout,
    UnreadableState,
    WorkloadStatus,
)
from rules.service.output import groups_of, without_times
from rules.service.verdict import HealthReport, assess_health

HEALTH_SECONDS = 10
LOG_SECONDS = 30
MAX_LOG_BYTES = 32 * 1024 * 1024


async def probe(url: str) -> Probe:
    """As Kubernetes has it, any status below 400 is a pass. The operator gave the address."""
    shown = str(httpx2.URL(url).copy_with(userinfo=b"", query=None))
    try:
        async with asyncio.timeout(HEALTH_SECONDS), _client() as client:  # noqa: SIM117
            async with client.stream("GET", url) as response:
                problem = f"answers {response.status_code}" if response.is_error else None
    except TimeoutError:
        problem = f"gives no answer in {HEALTH_SECONDS} s"
    except httpx2.HTTPError as error:
        problem = f"cannot be reached ({type(error).__name__})"
    return Probe(shown, problem)


async def fetch_log(url: str, hosts: Sequence[str]) -> bytes | None:
    """None where the host is not listed. A redirect is not followed. Raises CallFailedError."""
    try:
        address = httpx2.URL(url)
    except httpx2.InvalidURL:
        return None
    if address.userinfo or address.netloc.decode() not in [host.lower() for host in hosts]:
        return None
    log = bytearray()
    try:
        async with asyncio.timeout(LOG_SECONDS), _client() as client:  # noqa: SIM117
            async with client.stream("GET", address) as response:
                if not response.is_success:
                    raise CallFailedError(f"Its host answered {response.status_code}.")
                if "html" in response.headers.get("content-type", ""):
                    raise CallFailedError("Its address is that of a page, not of a log.")
                async for chunk in response.aiter_raw():
                    log += chunk
                    if len(log) > MAX_LOG_BYTES:
                        raise CallFailedError(f"It is larger than {MAX_LOG_BYTES >> 20} MB.")
    except (TimeoutError, httpx2.HTTPError) as error:
        raise CallFailedError(f"Its host cannot be reached ({type(error).__name__}).") from None
    return bytes(log)


def _client() -> httpx2.AsyncClient:
    headers = {"User-Agent": "autofix", "Accept-Encoding": "identity"}
    return httpx2.AsyncClient(headers=headers, timeout=None, trust_env=False)


RECENT = timedelta(hours=1)
LINES = 2000
INSTANCES_READ = 3


@dataclass(frozen=True)
class Examination:
    checkup: HealthReport
    condition: WorkloadStatus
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
    platform, condition, logs = platform_of(settings, service), WorkloadStatus(), []
    if platform:
        try:
            condition = await platform.condition()
        except UnreadableState as error:
            raise CallFailedError(f"The platform's answer cannot be read. {error}") from None
        instances = sorted(condition.instances, key=lambda each: not each.is_unhealthy)
        logs = await asyncio.gather(*(_log(platform, one) for one in instances[:INSTANCES_READ]))
    # A request would wake a service that sleeps.
    is_awake = condition.availability in (Availability.SERVING, Availability.UNKNOWN)
    answer = await probe(str(service.health)) if service.health and is_awake else None
    groups = await asyncio.to_thread(groups_of, "\n".join(logs), redactor)
    checkup = assess_health(
        condition, redactor, logs=[*groups, *reported], probe=answer, rollout=rollout
    )
    is_unhealthy = any(each.is_unhealthy for each in condition.instances) or not checkup.is_serving
    return Examination(checkup, condition, logs[0] if logs and is_unhealthy else "")


async def _log(platform: Platform, instance: Instance) -> str:
    """A container that fell over yesterday still has its last words read."""
    since = None if instance.is_unhealthy else datetime.now(UTC) - RECENT
    try:
        streams = await platform.logs(instance, since, lines=LINES, previous=instance.restarts > 0)
    except CallFailedError:
        return ""  # Its state says enough for a verdict.
    return "\n".join(map(without_times, streams.values()))
