"""The dashboard and the API, which are loaded only when somebody first asks for them."""

import asyncio
from importlib import import_module

from redis.asyncio import Redis
from starlette.applications import Starlette
from starlette.routing import Mount, Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from app.entrypoints.api.auth import authenticate
from app.wiring.server import Wiring

_MODULES = (
    *("app.entrypoints.api.routes", "app.entrypoints.dashboard.routes"),
    *("app.wiring.investigator", "app.wiring.fix", "app.worker.context"),  # For commands.
)


class LazyRoutes:
    def __init__(self, wiring: Wiring, redis: Redis) -> None:
        self._wiring = wiring
        self._redis = redis
        self._app: ASGIApp | None = None
        self._loading = asyncio.Lock()

    def add_to(self, app: Starlette) -> None:
        """Takes what no other route does, and other methods on paths of the API that one does."""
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
