"""Receives GitHub's webhooks. Each is verified, queued and answered; a worker does the rest."""

from http import HTTPStatus
from uuid import uuid4

from pydantic_core import from_json
from redis.asyncio import Redis
from redis.exceptions import RedisError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from app.entrypoints.http import redis_unavailable
from app.github.webhooks import DeliveryReader, MalformedPayloadError, is_signed
from app.queue.jobs import Intake
from app.store.metrics import Counters

MAX_DELIVERY_BYTES = 25 * 1024 * 1024


def webhook_route(redis: Redis, reader: DeliveryReader, secret: bytes, counters: Counters) -> Route:
    intake = Intake(redis)
    stored = Response(status_code=HTTPStatus.ACCEPTED.value)
    needs_no_work = Response(status_code=HTTPStatus.NO_CONTENT.value)

    async def take(request: Request) -> Response:
        body, headers = await request.body(), request.headers
        if not is_signed(secret, body, headers.get("x-hub-signature-256", "")):
            return PlainTextResponse("The signature does not match.", HTTPStatus.UNAUTHORIZED)
        name = headers.get("x-github-event", "")
        if reader.skips(name, body):
            return needs_no_work
        delivery = headers.get("x-github-delivery") or uuid4().hex
        event = reader.read(name, delivery, _payload(body))
        if event is None:
            return needs_no_work
        await intake.store(delivery, event)
        return stored

    async def answer(request: Request) -> Response:
        try:
            response = await take(request)
        except MalformedPayloadError as error:
            response = PlainTextResponse(str(error), HTTPStatus.BAD_REQUEST)
        except ClientDisconnect:
            response = PlainTextResponse("The body broke off.", HTTPStatus.BAD_REQUEST)
        except HTTPException as too_large:
            response = PlainTextResponse(too_large.detail, too_large.status_code)
        except RedisError as error:
            response = await redis_unavailable(request, error)
        counters.add("deliveries", str(response.status_code))
        return response

    return Route("/webhooks/github", answer, methods=["POST"], max_body_size=MAX_DELIVERY_BYTES)


def _payload(body: bytes) -> dict[str, object]:
    try:
        payload = from_json(body, allow_inf_nan=False, cache_strings="keys")
    except ValueError as error:
        raise MalformedPayloadError(f"The body is not JSON: {error}.") from None
    if not isinstance(payload, dict):
        raise MalformedPayloadError("The body is not a JSON object.")
    return payload
