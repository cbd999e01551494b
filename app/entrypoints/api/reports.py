"""Takes reports of deployments, and running services' logs. A worker does the rest."""

import asyncio
from datetime import UTC, datetime
from functools import partial
from http import HTTPStatus
from uuid import uuid4

from redis.asyncio import Redis
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from app.domain.access import ApiToken, TokenScope
from app.domain.ids import digest
from app.domain.services import MAX_REPORT_BYTES, DeploymentReport, LogReport, ServiceEvent
from app.entrypoints.http import authenticate, parse_fields
from app.queue.jobs import enqueue_delivery
from app.settings.operator import Settings
from app.settings.services import UnknownServiceError, require_service
from app.store.access import TokenStore
from rules.secrets import Redactor

Report = DeploymentReport | LogReport


def report_routes(redis: Redis, settings: Settings, redactor: Redactor) -> list[Route]:
    async def receive(kind: type[Report], request: Request) -> Response:
        token = await authenticate(request, TokenStore(redis), TokenScope.REPORT)
        report = parse_fields(kind, await request.body())
        _check_service(report.service, token, settings)
        report.id = report.id or uuid4().hex
        await asyncio.to_thread(_redact, report, redactor)
        event = ServiceEvent(report=report, received_at=datetime.now(UTC))
        await enqueue_delivery(redis, digest(report.kind, report.service, report.id), event)
        return JSONResponse({"id": report.id}, HTTPStatus.ACCEPTED)

    return [
        Route(path, partial(receive, kind), methods=["POST"], max_body_size=MAX_REPORT_BYTES)
        for path, kind in (("/api/incidents", DeploymentReport), ("/api/logs", LogReport))
    ]


def _check_service(name: str, token: ApiToken, settings: Settings) -> None:
    own = f"This token reports for {token.service}."
    try:
        require_service(settings.services, name)
    except UnknownServiceError:
        raise HTTPException(HTTPStatus.NOT_FOUND, f"There is no such service. {own}") from None
    if name != token.service:
        raise HTTPException(HTTPStatus.FORBIDDEN, own)


def _redact(report: Report, redactor: Redactor) -> None:
    """Redacts the report in place, before it is stored."""
    report.log = redactor.redact(report.log)
    if isinstance(report, DeploymentReport):
        report.message = redactor.redact(report.message)
        report.log_url = report.log_url and redactor.redact(report.log_url)
