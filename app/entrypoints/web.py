"""Puts together every route that the server answers over HTTP."""

import asyncio
from collections.abc import Sequence
from importlib import import_module

from redis.asyncio import Redis
from redis.exceptions import RedisError
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount, Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from app.entrypoints.api.reports import report_routes
from app.entrypoints.http import authenticate, client_disconnected, redis_unavailable
from app.entrypoints.metrics import metrics_route
from app.entrypoints.webhooks import webhook_route
from app.store.keys import PREFIX
from app.store.metrics import Counters
from app.wiring.server import Wiring

_MODULES = (
    *("app.entrypoints.api.routes", "app.entrypoints.dashboard.routes"),
    *("app.context", "app.operations.mutations"),  # For commands.
)


class LazyRoutes:
    """The dashboard and the API, which are imported only when somebody first asks for them."""

    def __init__(self, wiring: Wiring, redis: Redis) -> None:
        self._wiring = wiring
        self._redis = redis
        self._app: ASGIApp | None = None
        self._loading = asyncio.Lock()

    def add_to(self, app: Starlette) -> None:
        """Handles every request that no other route takes, such as a GET of /api/incidents."""
        app.routes.append(Route("/api/{rest:path}", self))
        app.router.default = self

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with self._loading:
            self._app = self._app or await self._load()
        await self._app(scope, receive, send)

    async def _load(self) -> ASGIApp:
        for name in _MODULES:  # In a thread, so that deliveries are answered meanwhile.
            await asyncio.to_thread(import_module, name)
        from app.entrypoints.api.routes import api_app
        from app.entrypoints.dashboard.routes import dashboard_app
        from app.wiring.backend import Backend

        backend = Backend(self._wiring, self._redis)
        api = api_app(backend, lambda request, scope: authenticate(request, backend.tokens, scope))
        return Router([Mount("/api", api), Mount("", dashboard_app(backend))])


def web_app(
    wiring: Wiring, redis: Redis, counters: Counters, setup_routes: Sequence[BaseRoute]
) -> Starlette:
    """Builds the app. Webhooks come first and pass no middleware, which would slow them all."""

    async def ready(_: Request) -> Response:
        # A write that stores nothing. Redis refuses it when it is full, read-only or cannot save.
        await redis.set(f"{PREFIX}ready", 1, xx=True)
        return PlainTextResponse("ok")

    app = Starlette(
        routes=[
            webhook_route(redis, wiring.delivery_reader(), wiring.webhook_secret(), counters),
            Route("/healthz", PlainTextResponse("ok"), methods=["GET"]),
            Route("/readyz", ready),
            metrics_route(redis),
            *report_routes(redis, wiring.settings, wiring.redactor),
            *setup_routes,
        ],
        exception_handlers={RedisError: redis_unavailable, ClientDisconnect: client_disconnected},
    )
    LazyRoutes(wiring, redis).add_to(app)
    return app
