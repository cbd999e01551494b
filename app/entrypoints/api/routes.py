"""The API's routes for reading and for commands."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from typing import TYPE_CHECKING

from pydantic_core import to_jsonable_python
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from app.domain.access import ApiToken, TokenScope
from app.domain.views import (
    AuditPaging,
    CommandBody,
    CommandResponse,
    IncidentFilter,
    Paging,
    RepositoryFilter,
    RepositoryPaging,
    RunQuery,
    ScorecardQuery,
    ServiceQuery,
    TopUp,
)
from app.entrypoints.http import MAX_BODY_BYTES, Fields, error_handlers, parse_fields
from app.operations.queries import Queries, Viewer
from app.wiring.backend import Backend

if TYPE_CHECKING:
    from app.operations.mutations import Mutations

HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}

Authenticate = Callable[[Request, TokenScope], Awaitable[ApiToken]]


@dataclass(frozen=True)
class _Call:
    request: Request
    backend: Backend
    viewer: Viewer

    @property
    def read(self) -> Queries:
        return self.backend.queries(self.viewer)

    @property
    def write(self) -> "Mutations":
        return self.backend.mutations(self.viewer)

    @property
    def id(self) -> str:
        return str(self.request.path_params["id"])

    def query(self, model: type[Fields]) -> Fields:
        return parse_fields(model, self.request.query_params)

    async def body(self, model: type[Fields]) -> Fields:
        return parse_fields(model, await self.request.body())


Handler = Callable[[_Call], Awaitable[object]]


def api_app(backend: Backend, authenticate: Authenticate) -> Starlette:
    async def answer(scope: TokenScope, handler: Handler, request: Request) -> Response:
        viewer = await Viewer.of_token(backend.installed, await authenticate(request, scope))
        value = await handler(_Call(request, backend, viewer))
        is_refusal = isinstance(value, CommandResponse) and value.is_refusal
        status = HTTPStatus.CONFLICT if is_refusal else HTTPStatus.OK
        return JSONResponse(to_jsonable_python(value), status, HEADERS)

    def route(line: str, scope: TokenScope, handler: Handler) -> Route:
        method, path = line.split()
        endpoint = partial(answer, scope, handler)
        return Route(path, endpoint, methods=[method], max_body_size=MAX_BODY_BYTES)

    read, operate = TokenScope.READ, TokenScope.OPERATE
    routes = [
        route("GET /incidents", read, lambda c: c.read.incidents(c.query(IncidentFilter))),
        route(
            "GET /incidents/{id}", read, lambda c: c.read.incident(c.id, c.query(RepositoryFilter))
        ),
        route("POST /incidents/{id}/commands", TokenScope.FIX, _command),
        route("GET /runs", read, lambda c: c.read.runs(c.query(RepositoryPaging))),
        route("GET /runs/{id}", read, lambda c: c.read.run(c.id, c.query(RunQuery))),
        route("GET /flakes", read, lambda c: c.read.flakes(c.query(RepositoryFilter))),
        route("GET /services", read, lambda c: c.read.services(c.query(RepositoryFilter))),
        route("GET /services/{id:path}", read, _service),
        route("GET /scorecard", read, lambda c: c.read.scorecard(c.query(ScorecardQuery))),
        route("GET /audit", operate, lambda c: c.read.audit(c.query(AuditPaging))),
        route("GET /credit", operate, lambda c: c.read.credit(c.query(Paging))),
        route("POST /credit", operate, _add_credit),
        route("DELETE /credit", operate, _turn_credit_off),
    ]
    app = Starlette(routes=routes, exception_handlers=error_handlers(_problem))
    app.router.redirect_slashes = False  # An empty id must not lead to the list.
    return app


def _problem(_: Request, status: int, reason: str) -> Response:
    return PlainTextResponse(reason, status, HEADERS)


async def _command(call: _Call) -> object:
    return await call.write.command(
        call.id, call.query(RepositoryFilter), await call.body(CommandBody)
    )


async def _service(call: _Call) -> object:
    return await call.read.service(call.id, fresh=call.query(ServiceQuery).fresh)


async def _add_credit(call: _Call) -> object:
    await call.write.add_credit(await call.body(TopUp))
    return await call.read.credit(Paging())


async def _turn_credit_off(call: _Call) -> object:
    await call.write.turn_credit_off()
    return await call.read.credit(Paging())
