"""The dashboard's pages and buttons."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from uuid import uuid4

from starlette.applications import Starlette
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from app.domain.fix import Step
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
)
from app.entrypoints.dashboard.pages import Pages, static_files
from app.entrypoints.dashboard.sign_in import SIGN_OUT, SignInRoutes
from app.entrypoints.http import (
    MAX_BODY_BYTES,
    Fields,
    error_handlers,
    matches_secret,
    parse_fields,
)
from app.github.registration import SIGN_IN_CALLBACK
from app.operations.mutations import Mutations
from app.operations.queries import Queries, Viewer
from app.report import scorecard
from app.report.causes import CAUSES
from app.report.views import CAUTIONS, RELEASE
from app.wiring.backend import Backend


@dataclass(frozen=True)
class _SignedInRequest:
    request: Request
    form: FormData
    read: Queries
    write: Mutations
    render: Callable[..., Response]

    @property
    def id(self) -> str:
        return str(self.request.path_params["id"])

    def query(self, model: type[Fields]) -> Fields:
        path = self.request.path_params
        named = {"repository": f"{path['owner']}/{path['name']}"} if path else {}
        return parse_fields(model, {**self.request.query_params, **named})


Handler = Callable[[_SignedInRequest], Awaitable[Response]]


def dashboard_app(backend: Backend) -> Starlette:
    pages = Pages()
    pages.templates.globals.update(
        CAUSES=CAUSES, CAUTIONS=CAUTIONS, STEPS=list(Step), new_key=uuid4, zip=zip
    )
    sign_in = SignInRoutes(backend, pages)

    async def with_session(handler: Handler, request: Request) -> Response:
        session, form = await sign_in.session(request), FormData()
        if session is None:
            return await sign_in.ask_to_sign_in(request)
        if request.method == "POST":
            form = await request.form(max_files=0)
            if not matches_secret(str(form.get("csrf", "")), session.csrf):
                reason = "This form is out of date, or came from another site. Load its page again."
                raise HTTPException(HTTPStatus.FORBIDDEN, reason)
        viewer = await Viewer.of_session(backend.installed, backend.settings.dashboard, session)
        render = partial(pages.render, viewer=viewer, csrf=session.csrf, request=request)
        read, write = backend.queries(viewer), backend.mutations(viewer)
        return await handler(_SignedInRequest(request, form, read, write, render))

    def route(line: str, handler: Handler) -> Route:
        method, path = line.split()
        endpoint = partial(with_session, handler)
        return Route(path, endpoint, methods=[method], max_body_size=MAX_BODY_BYTES)

    def problem(_: Request, status: int, reason: str) -> Response:
        title = HTTPStatus(status).phrase
        return pages.render("problem.html", status, status=status, title=title, reason=reason)

    routes = [
        static_files(),
        Route("/sign-in", sign_in.begin),
        Route(SIGN_IN_CALLBACK, sign_in.finish),
        route(f"POST {SIGN_OUT}", lambda visit: sign_in.sign_out(visit.request)),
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
    return Starlette(routes=routes, exception_handlers=error_handlers(problem))


async def _incidents(visit: _SignedInRequest) -> Response:
    wanted = visit.query(IncidentFilter)
    return visit.render("incidents.html", page=await visit.read.incidents(wanted), wanted=wanted)


async def _incident(visit: _SignedInRequest, receipt: CommandResponse | None = None) -> Response:
    incident = await visit.read.incident(visit.id, visit.query(RepositoryFilter))
    return visit.render("incident.html", _status(receipt), incident=incident, receipt=receipt)


async def _runs(visit: _SignedInRequest) -> Response:
    wanted = visit.query(RepositoryPaging)
    return visit.render("runs.html", page=await visit.read.runs(wanted), wanted=wanted)


async def _run(visit: _SignedInRequest, receipt: CommandResponse | None = None) -> Response:
    run = await visit.read.run(visit.id, visit.query(RunQuery))
    return visit.render("run.html", _status(receipt), run=run, receipt=receipt)


async def _services(visit: _SignedInRequest) -> Response:
    page = await visit.read.services(visit.query(RepositoryFilter))
    return visit.render("services.html", page=page)


async def _flakes(visit: _SignedInRequest) -> Response:
    wanted = visit.query(RepositoryFilter)
    return visit.render("flaky.html", page=await visit.read.flakes(wanted), wanted=wanted)


async def _scorecard(visit: _SignedInRequest) -> Response:
    wanted = visit.query(ScorecardQuery)
    card = await visit.read.scorecard(wanted)
    shown = {"figures": scorecard.figures(card), "charts": scorecard.charts(card)}
    return visit.render("scorecard.html", card=card, wanted=wanted, **shown)


async def _audit(visit: _SignedInRequest) -> Response:
    return visit.render("audit.html", page=await visit.read.audit(visit.query(AuditPaging)))


async def _credit(visit: _SignedInRequest) -> Response:
    return visit.render("credit.html", credit=await visit.read.credit(visit.query(Paging)))


async def _press_on_incident(visit: _SignedInRequest) -> Response:
    receipt = await visit.write.command(visit.id, visit.query(RepositoryFilter), _body(visit.form))
    return await _incident(visit, receipt) if receipt.message else _redirect(visit, receipt)


async def _press_on_run(visit: _SignedInRequest) -> Response:
    within = visit.query(RepositoryFilter)
    verb, _, patch = str(visit.form.get("button")).partition(":")
    if verb == RELEASE:
        receipt = await visit.write.release(visit.id, within, patch)
    else:
        _, run = await visit.read.find_run(visit.id, within)
        incident = next(iter(run.incidents), "")
        receipt = await visit.write.command(incident, within, _body(visit.form))
    return await _run(visit, receipt) if receipt.message else _redirect(visit, receipt)


def _body(form: FormData) -> CommandBody:
    verb, _, argument = str(form.get("button")).partition(":")
    hint = str(form.get("hint", "")).replace("\r\n", "\n") if verb == "fix" else ""
    fields = {"verb": verb, "argument": argument or hint, "key": form.get("key")}
    return parse_fields(CommandBody, fields)


def _redirect(visit: _SignedInRequest, receipt: CommandResponse) -> Response:
    path = f"/runs/{receipt.repository}/{receipt.run}" if receipt.run else visit.request.url.path
    return RedirectResponse(path, HTTPStatus.SEE_OTHER)


def _status(receipt: CommandResponse | None) -> int:
    return HTTPStatus.CONFLICT if receipt and receipt.is_refusal else HTTPStatus.OK
