"""Choose, review, create on GitHub, and then see what is still missing."""

import asyncio
import json
from http import HTTPStatus
from secrets import token_hex
from tempfile import TemporaryFile
from urllib.parse import urlsplit

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from app.doctor.parts import GITHUB, MODEL, SANDBOX, SLACK
from app.entrypoints.dashboard.pages import Pages, static_files
from app.entrypoints.setup.admission import HOME, Admission
from app.entrypoints.setup.plan import AppOptions
from app.errors import RefusedError, UnavailableError
from app.github import api
from app.github.registration import WEBHOOK_PATH, AppCredentials, convert, creation_url
from app.settings.loading import SettingsError
from app.wiring.server import Wiring
from app.wiring.settings import credentials_path, store_credentials

CREATED = f"{HOME}/created"


class Setup:
    def __init__(self, wiring: Wiring) -> None:
        self._wiring = wiring
        self._file = credentials_path(wiring.variables)
        self._pages = Pages("app.entrypoints.setup", form_targets=(wiring.variables.github_url,))
        self._admission = Admission(self._pages)
        self._plans: dict[str, AppOptions] = {}
        self._check_file_can_be_written()

    def link(self, listening_at: str) -> str:
        local = listening_at.replace("0.0.0.0", "localhost").replace("[::]", "localhost")
        return (self._wiring.settings.public_url or local) + self._admission.path

    @property
    def routes(self) -> list[BaseRoute]:
        """They stay once the App runs, to show what is still missing."""
        guarding = self._admission.guarding
        return [
            Route(HOME, guarding(self._home)),
            Route(f"{HOME}/start/{{invitation}}", self._admission.claim),
            Route(f"{HOME}/review", guarding(self._review)),
            Route(CREATED, guarding(self._created)),
            static_files(),
        ]

    def app(self) -> Starlette:
        """All that the server answers until there is an App."""
        waiting = PlainTextResponse("Autofix is not set up yet.", HTTPStatus.SERVICE_UNAVAILABLE)
        return Starlette(
            routes=[
                *self.routes,
                Route("/", RedirectResponse(HOME)),
                Route("/healthz", PlainTextResponse("ok")),
                Route("/readyz", waiting),
                Route(WEBHOOK_PATH, waiting),
            ]
        )

    async def _home(self, _: Request) -> Response:
        if not self._file.exists():
            return self._form(public_url=self._wiring.settings.public_url or "")
        wiring, parts = self._wiring.reloaded(), (GITHUB, MODEL, SLACK, SANDBOX)
        found = await asyncio.gather(*(part.examine(wiring) for part in parts))
        checks = {part.name: checks for part, checks in zip(parts, found, strict=True)}
        return self._pages.render("missing.html", parts=checks, file=self._file)

    async def _review(self, request: Request) -> Response:
        if self._file.exists():
            return RedirectResponse(HOME)
        typed = {key: request.query_params.get(key, "") for key in ("organisation", "public_url")}
        try:
            plan = AppOptions.read(**typed)
        except ValueError as error:
            return self._form(**typed, problem=str(error))
        self._plans[state := token_hex(16)] = plan
        manifest = plan.manifest(
            _address_of(request, plan), CREATED, self._wiring.settings.public_url
        )
        target = creation_url(self._wiring.variables.github_url, plan.organisation)
        return self._pages.render(
            "review.html",
            plan=plan,
            manifest=manifest,
            field=json.dumps(manifest),
            target=f"{target}?state={state}",
        )

    async def _created(self, request: Request) -> Response:
        """The state shows that this App is the operator's, not one that a link has planted."""
        if self._file.exists():
            return RedirectResponse(HOME)
        plan = self._plans.get(request.query_params.get("state", ""))
        if plan is None:
            return self._form(problem="That answer is not to a request from this page.")
        wiring, code = self._wiring, request.query_params.get("code", "")
        try:
            async with api.connect(wiring.variables.github_api_url) as client:
                self._store(await convert(client, wiring.redactor, code), plan)
        except UnavailableError as outage:
            return self._form(problem=f"{outage} Reload this page within the hour.")
        except RefusedError as refusal:
            return self._form(problem=f"{refusal} Delete the App there, and begin again.")
        return RedirectResponse(HOME, HTTPStatus.SEE_OTHER)

    def _form(self, organisation: str = "", public_url: str = "", problem: str = "") -> Response:
        status = HTTPStatus.BAD_REQUEST if problem else HTTPStatus.OK
        return self._pages.render(
            "choose.html", status, organisation=organisation, public_url=public_url, problem=problem
        )

    def _store(self, app: AppCredentials, plan: AppOptions) -> None:
        secret = app.webhook_secret
        values = {
            "public_url": plan.public_url,
            "github_api_url": self._wiring.variables.github_api_url,
            "github_app_id": app.id,
            "github_client_id": app.client_id,
            "github_client_secret": app.client_secret.get_secret_value(),
            "github_webhook_secret": secret.get_secret_value() if secret else token_hex(20),
            "github_private_key": app.pem.get_secret_value(),
        }
        store_credentials(self._file, values)

    def _check_file_can_be_written(self) -> None:
        """GitHub gives the secrets only once."""
        try:
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            TemporaryFile(dir=self._file.parent).close()
        except OSError as error:
            raise SettingsError(f"Cannot write in {self._file.parent}: {error.strerror}.") from None


def _address_of(request: Request, plan: AppOptions) -> str:
    """Behind a proxy, only the public address has the right scheme."""
    if plan.public_url and urlsplit(plan.public_url).netloc == request.url.netloc:
        return plan.public_url
    return f"{request.url.scheme}://{request.url.netloc}"
