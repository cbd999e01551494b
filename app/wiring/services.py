"""Builds what judges the configured services."""

from redis.asyncio import Redis

from app.deployments.monitoring import diagnose
from app.settings.operator import Settings
from app.settings.services import require_service
from app.store.services import ServiceStore
from rules.secrets import Redactor
from rules.service.verdict import HealthReport


async def check_service(
    settings: Settings, redactor: Redactor, redis: Redis | None, name: str
) -> HealthReport:
    """Raises UnknownServiceError and CallFailedError."""
    service = require_service(settings.services, name)
    store = ServiceStore(redis, name) if redis else None
    return (await diagnose(settings, service, redactor, store)).checkup
