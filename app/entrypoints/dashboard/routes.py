"""The dashboard's pages and buttons."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from typing import TypeVar
from uuid import uuid4

from pydantic import BaseModel
from starlette.applications import Starlette
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from app.domain.fixing import Step
from app.domain.views import (
    AuditPaging,
    Following,
    IncidentFilter,
    Listing,
    Order,
    Paging,
    Period,
    Receipt,
    Selection,
)
from app.entrypoints.dashboard.pages import Pages, static_files
from app.entrypoints.dashboard.sign_in import SIGN_OUT, SignInRoutes
from app.entrypoints.http import MAX_BODY_BYTES, explaining, is_same, parsed
from app.github.registration import SIGN_IN_CALLBACK
from app.operations.orders import Orders
from app.operations.queries import Queries
from app.operations.viewers import Viewer
from app.report import scorecard
from app.report.causes import CAUSES
from app.report.views import CAUTIONS, RELEASE
from app.wiring.backend import Backend

Wanted = TypeVar("Wanted", bound=BaseModel)


@dataclass(frozen=True)
class _Visit:
    """A request from somebody who has signed in."""

    request: Request
    form: FormData
    read: Queries
    do: Orders
    render: Callable[..., Response]

    @property
    def id(self) -> str:
        return str(self.request.path_params["id"])

    def wants(self, model: type[Wanted]) -> Wanted:
        path = self.request.path_params
        named = {"repository": f"{path['owner']}/{path['name']}"} if path else {}
        return parsed(model, {**self.request.query_params, **named})


Handler = Callable[[_Visit], Awaitable[Response]]


def dashboard_app(backend: Backend) -> Starlette:
    pages = Pages()
    pages.templates.globals.update(
        CAUSES=CAUSES, CAUTIONS=CAUTIONS, STEPS=list(Step), new_key=uuid4, zip=zip
    )
    door = SignInRoutes(backend, pages)

    async def admit(handler: Handler, request: Request) -> Response:
        session, form = await door.session(request), FormData()
        if session is None:
            return await door.invitation(request)
        if request.method == "POST":
            form = await request.form(max_files=0)
            if not is_same(str(form.get("csrf", "")), session.csrf):
                reason = "This form is out of date, or came from another site. Load its page again."
                raise HTTPException(HTTPStatus.FORBIDDEN, reason)
        viewer = await Viewer.of_session(backend.registry, backend.settings.dashboard, session)
        render = partial(pages.render, viewer=viewer, csrf=session.csrf, request=request)
        return await handler(
            _Visit(request, form, backend.queries(viewer), backend.orders(viewer), render)
        )

    def route(line: str, handler: Handler) -> Route:
        method, path = line.split()
        return Route(path, partial(admit, handler), methods=[method], max_body_size=MAX_BODY_BYTES)

    def problem(_: Request, status: int, reason: str) -> Response:
        title = HTTPStatus(status).phrase
        return pages.render("problem.html", status, status=status, title=title, reason=reason)

    routes = [
        static_files(),
        Route("/sign-in", door.begin),
        Route(SIGN_IN_CALLBACK, door.finish),
        route(f"POST {SIGN_OUT}", lambda visit: door.leave(visit.request)),
        route("GET /", _incidents),
        route("GET /incidents/{owner}/{name}/{id}", _incident),
        route("POST /incidents/{owner}/{name}/{id}", _press_on_incident),
        route("GET /runs", _runs),
        route("GET /runs/{owner}/{name}/{id}", _run),
        route("POST /runs/{owner}/{name}/{id}", _press_on_run),
        route("GET /services", _services),
        route("GET /flaky", _flakes),
        route("GET /scorecard", _scorecard),
        route("GET /audit", _audit),
        route("GET /credit", _credit),
    ]
    return Starlette(routes=routes, exception_handlers=explaining(problem))


async def _incidents(visit: _Visit) -> Response:
    wanted = visit.wants(IncidentFilter)
    return visit.render("incidents.html", page=await visit.read.incidents(wanted), wanted=wanted)


async def _incident(visit: _Visit, receipt: Receipt | None = None) -> Response:
    incident = await visit.read.incident(visit.id, visit.wants(Selection))
    return visit.render("incident.html", _status(receipt), incident=incident, receipt=receipt)


async def _runs(visit: _Visit) -> Response:
    wanted = visit.wants(Listing)
    return visit.render("runs.html", page=await visit.read.runs(wanted), wanted=wanted)


async def _run(visit: _Visit, receipt: Receipt | None = None) -> Response:
    run = await visit.read.run(visit.id, visit.wants(Following))
    return visit.render("run.html", _status(receipt), run=run, receipt=receipt)


async def _services(visit: _Visit) -> Response:
    return visit.render("services.html", page=await visit.read.services(visit.wants(Selection)))


async def _flakes(visit: _Visit) -> Response:
    wanted = visit.wants(Selection)
    return visit.render("flaky.html", page=await visit.read.flakes(wanted), wanted=wanted)


async def _scorecard(visit: _Visit) -> Response:
    wanted = visit.wants(Period)
    card = await visit.read.scorecard(wanted)
    shown = {"figures": scorecard.figures(card), "charts": scorecard.charts(card)}
    return visit.render("scorecard.html", card=card, wanted=wanted, **shown)


async def _audit(visit: _Visit) -> Response:
    return visit.render("audit.html", page=await visit.read.audit(visit.wants(AuditPaging)))


async def _credit(visit: _Visit) -> Response:
    return visit.render("credit.html", credit=await visit.read.credit(visit.wants(Paging)))


async def _press_on_incident(visit: _Visit) -> Response:
    receipt = await visit.do.command(visit.id, visit.wants(Selection), _order(visit.form))
    return await _incident(visit, receipt) if receipt.message else _onward(visit, receipt)


async def _press_on_run(visit: _Visit) -> Response:
    within = visit.wants(Selection)
    verb, _, patch = str(visit.form.get("button")).partition(":")
    if verb == RELEASE:
        receipt = await visit.do.release(visit.id, within, patch)
    else:
        _, run = await visit.read.find_run(visit.id, within)
        receipt = await visit.do.command(next(iter(run.incidents), ""), within, _order(visit.form))
    return await _run(visit, receipt) if receipt.message else _onward(visit, receipt)


def _order(form: FormData) -> Order:
    verb, _, argument = str(form.get("button")).partition(":")
    hint = str(form.get("hint", "")).replace("\r\n", "\n") if verb == "fix" else ""
    return parsed(Order, {"verb": verb, "argument": argument or hint, "key": form.get("key")})


def _onward(visit: _Visit, receipt: Receipt) -> Response:
    path = f"/runs/{receipt.repository}/{receipt.run}" if receipt.run else visit.request.url.path
    return RedirectResponse(path, HTTPStatus.SEE_OTHER)


def _status(receipt: Receipt | None) -> int:
    return HTTPStatus.CONFLICT if receipt and receipt.is_refusal else HTTPStatus.OK
