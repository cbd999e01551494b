"""Everything that the server answers over HTTP."""

from collections.abc import Sequence

from redis.asyncio import Redis
from redis.exceptions import RedisError
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from app.entrypoints.api.reports import report_routes
from app.entrypoints.http import hung_up, redis_away
from app.entrypoints.metrics import metrics_route
from app.entrypoints.site import LazyRoutes
from app.entrypoints.webhooks import webhook_route
from app.store.connection import PREFIX
from app.store.metrics import Counters
from app.wiring.server import Wiring


def web_app(
    wiring: Wiring, redis: Redis, tally: Counters, setup_routes: Sequence[BaseRoute]
) -> Starlette:
    """Deliveries come first, and pass no middleware: each layer would slow them all."""

    async def ready(_: Request) -> Response:
        # A write that stores nothing. Redis refuses it when it is full, read-only or cannot save.
        await redis.set(f"{PREFIX}ready", 1, xx=True)
        return PlainTextResponse("ok")

    app = Starlette(
        routes=[
            webhook_route(redis, wiring.delivery_reader(), wiring.webhook_secret(), tally),
            Route("/healthz", _alive),
            Route("/readyz", ready),
            metrics_route(redis),
            *report_routes(redis, wiring.settings, wiring.redactor),
            *setup_routes,
        ],
        exception_handlers={RedisError: redis_away, ClientDisconnect: hung_up},
    )
    LazyRoutes(wiring, redis).add_to(app)
    return app


async def _alive(_: Request) -> Response:
    return PlainTextResponse("ok")
