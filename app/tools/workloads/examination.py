"""Reads a service's state, logs and health address, and has the rules assess them."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import httpx2

from app.settings.operator import Settings
from app.settings.services import Service
from app.tools.tool import CallFailedError, read_up_to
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
RECENT = timedelta(hours=1)
LOG_LINES = 2000
INSTANCES_READ = 3


@dataclass(frozen=True)
class Examination:
    report: HealthReport
    status: WorkloadStatus
    log: str
    """The unredacted log of the least healthy instance, if any is unhealthy."""


async def examine(
    settings: Settings,
    service: Service,
    redactor: Redactor,
    rollout: Rollout | None = None,
    reported: Sequence[LogGroup] = (),
) -> Examination:
    """Assesses a service, with any errors `reported` through the API. Raises CallFailedError."""
    platform, status, logs = platform_of(settings, service), WorkloadStatus(), []
    if platform:
        try:
            status = await platform.status()
        except UnreadableState as error:
            raise CallFailedError(f"The platform's answer cannot be read. {error}") from None
        instances = sorted(status.instances, key=lambda each: not each.is_unhealthy)
        logs = await asyncio.gather(*(_log(platform, one) for one in instances[:INSTANCES_READ]))
    # A request would wake a service that sleeps.
    is_awake = status.availability in (Availability.SERVING, Availability.UNKNOWN)
    answer = await _probe(str(service.health)) if service.health and is_awake else None
    groups = await asyncio.to_thread(groups_of, "\n".join(logs), redactor)
    report = assess_health(
        status, redactor, logs=[*groups, *reported], probe=answer, rollout=rollout
    )
    is_unhealthy = any(each.is_unhealthy for each in status.instances) or not report.is_serving
    return Examination(report, status, logs[0] if logs and is_unhealthy else "")


async def fetch_log(url: str, hosts: Sequence[str]) -> bytes | None:
    """Downloads a deployment's log from a listed host, else returns None. Follows no redirect."""
    try:
        address = httpx2.URL(url)
    except httpx2.InvalidURL:
        return None
    if address.userinfo or address.netloc.decode() not in [host.lower() for host in hosts]:
        return None
    try:
        async with asyncio.timeout(LOG_SECONDS), _client() as client:  # noqa: SIM117
            async with client.stream("GET", address) as response:
                if not response.is_success:
                    raise CallFailedError(f"Its host answered {response.status_code}.")
                if "html" in response.headers.get("content-type", ""):
                    raise CallFailedError("Its address is that of a page, not of a log.")
                log = await read_up_to(response.aiter_raw(), MAX_LOG_BYTES)
    except (TimeoutError, httpx2.HTTPError) as error:
        raise CallFailedError(f"Its host cannot be reached ({type(error).__name__}).") from None
    if len(log) > MAX_LOG_BYTES:
        raise CallFailedError(f"It is larger than {MAX_LOG_BYTES >> 20} MB.")
    return log


async def _probe(url: str) -> Probe:
    """Requests the operator's health address. As in Kubernetes, any status below 400 passes."""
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


def _client() -> httpx2.AsyncClient:
    headers = {"User-Agent": "autofix", "Accept-Encoding": "identity"}
    return httpx2.AsyncClient(headers=headers, timeout=None, trust_env=False)


async def _log(platform: Platform, instance: Instance) -> str:
    """Reads an instance's recent log, or an unhealthy one's last lines however old they are."""
    since = None if instance.is_unhealthy else datetime.now(UTC) - RECENT
    try:
        streams = await platform.logs(
            instance, since, lines=LOG_LINES, previous=instance.restarts > 0
        )
    except CallFailedError:
        return ""  # Its state says enough for a verdict.
    return "\n".join(map(without_times, streams.values()))
