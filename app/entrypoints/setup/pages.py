"""The set-up pages: choose, review, create the App on GitHub, and see what is still missing."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from http import HTTPStatus
from secrets import token_hex
from tempfile import TemporaryFile
from typing import Any, Self
from urllib.parse import urlsplit

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from app.doctor.components import GITHUB, MODEL, SANDBOX, SLACK
from app.entrypoints.dashboard.pages import Pages, static_files
from app.entrypoints.http import matches_secret
from app.errors import RefusedError, UnavailableError
from app.github import api
from app.github.registration import (
    SIGN_IN_CALLBACK,
    WEBHOOK_PATH,
    AppCredentials,
    convert_manifest,
    creation_url,
    read_manifest,
)
from app.settings.loading import SettingsError
from app.settings.operator import origin
from app.wiring.server import Wiring
from app.wiring.settings import store_credentials

MOST_NAME_CHARS = 34
COOKIE = "autofix_setup"
HOME = "/setup"
CREATED = f"{HOME}/created"

Endpoint = Callable[[Request], Awaitable[Response]]


@dataclass(frozen=True)
class AppOptions:
    """What the operator has chosen, from which the App's manifest follows."""

    organisation: str
    """Empty for a personal account."""
    public_url: str | None

    @classmethod
    def read(cls, organisation: str, public_url: str) -> Self:
        """Parses the form's fields, as they were typed or pasted. Raises ValueError."""
        login = organisation.strip().rstrip("/").rpartition("/")[2].removeprefix("@")
        if not re.fullmatch(r"[\w-]{0,39}", login, re.ASCII):
            raise ValueError("Write the organisation as it stands in its address on GitHub.")
        typed = public_url.strip().removesuffix(WEBHOOK_PATH)
        try:
            address = origin(typed) if typed else None
        except ValueError as error:
            raise ValueError(f"For the public address, {error}.") from None
        if urlsplit(address or "").hostname in ("localhost", "127.0.0.1", "::1", "0.0.0.0"):
            raise ValueError(f"GitHub cannot reach {address}. Use a tunnel, or leave it empty.")
        return cls(login, address)

    def manifest(self, here: str, return_path: str, configured: str | None) -> dict[str, Any]:
        """Builds the manifest. `here` is where the operator's browser reaches this server.

        `configured` is the settings' public address, which signing in prefers to the typed one.
        """
        manifest = read_manifest()
        addresses = dict.fromkeys(filter(None, (configured, self.public_url, here)))
        manifest |= {
            # No two Apps on GitHub may have the same name.
            "name": f"{manifest['name']} {self.organisation or token_hex(2)}"[:MOST_NAME_CHARS],
            "redirect_url": here + return_path,
            "callback_urls": [address + SIGN_IN_CALLBACK for address in addresses],
        }
        if self.public_url:
            webhook = {"url": self.public_url + WEBHOOK_PATH, "active": True}
            return manifest | {"url": self.public_url, "hook_attributes": webhook}
        return manifest | {"hook_attributes": manifest["hook_attributes"] | {"active": False}}


class SetupAccess:
    """Lets one browser in: the first to open the link that the server printed."""

    def __init__(self, pages: Pages) -> None:
        self._pages = pages
        self._invitation = token_hex(16)
        self._session = token_hex(16)
        self._is_claimed = False

    @property
    def path(self) -> str:
        return f"{HOME}/start/{self._invitation}"

    async def claim(self, request: Request) -> Response:
        response = RedirectResponse(HOME, HTTPStatus.SEE_OTHER)
        is_invited = matches_secret(request.path_params["invitation"], self._invitation)
        if is_invited and not self._is_claimed:
            self._is_claimed = True
            # Lax, since GitHub sends the browser back from its own site.
            response.set_cookie(COOKIE, self._session, path=HOME, httponly=True, samesite="lax")
        return response

    def guard(self, endpoint: Endpoint) -> Endpoint:
        async def guarded(request: Request) -> Response:
            if matches_secret(request.cookies.get(COOKIE, ""), self._session):
                return await endpoint(request)
            return self._pages.render("locked.html", HTTPStatus.FORBIDDEN)

        return guarded


class Setup:
    def __init__(self, wiring: Wiring) -> None:
        self._wiring = wiring
        self._file = wiring.variables.credentials_path
        self._pages = Pages("app.entrypoints.setup", form_targets=(wiring.variables.github_url,))
        self._access = SetupAccess(self._pages)
        self._options: dict[str, AppOptions] = {}
        self._check_file_can_be_written()

    def link(self, listening_at: str) -> str:
        local = listening_at.replace("0.0.0.0", "localhost").replace("[::]", "localhost")
        return (self._wiring.settings.public_url or local) + self._access.path

    @property
    def routes(self) -> list[BaseRoute]:
        """The pages, which stay once the App runs, to show what is still missing."""
        guard = self._access.guard
        return [
            Route(HOME, guard(self._home)),
            Route(f"{HOME}/start/{{invitation}}", self._access.claim),
            Route(f"{HOME}/review", guard(self._review)),
            Route(CREATED, guard(self._created)),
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
        found = await asyncio.gather(*(part.run(wiring) for part in parts))
        checks = {part.name: checks for part, checks in zip(parts, found, strict=True)}
        return self._pages.render("missing.html", parts=checks, file=self._file)

    async def _review(self, request: Request) -> Response:
        if self._file.exists():
            return RedirectResponse(HOME)
        typed = {key: request.query_params.get(key, "") for key in ("organisation", "public_url")}
        try:
            options = AppOptions.read(**typed)
        except ValueError as error:
            return self._form(**typed, problem=str(error))
        self._options[state := token_hex(16)] = options
        manifest = options.manifest(
            _address_of(request, options), CREATED, self._wiring.settings.public_url
        )
        target = creation_url(self._wiring.variables.github_url, options.organisation)
        return self._pages.render(
            "review.html",
            options=options,
            manifest=manifest,
            field=json.dumps(manifest),
            target=f"{target}?state={state}",
        )

    async def _created(self, request: Request) -> Response:
        """Stores the new App. `state` shows that it is the operator's, not a planted link's."""
        if self._file.exists():
            return RedirectResponse(HOME)
        options = self._options.get(request.query_params.get("state", ""))
        if options is None:
            return self._form(problem="That answer is not to a request from this page.")
        wiring, code = self._wiring, request.query_params.get("code", "")
        try:
            async with api.connect(wiring.variables.github_api_url) as client:
                self._store(await convert_manifest(client, wiring.redactor, code), options)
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

    def _store(self, app: AppCredentials, options: AppOptions) -> None:
        secret = app.webhook_secret
        values = {
            "public_url": options.public_url,
            "github_api_url": self._wiring.variables.github_api_url,
            "github_app_id": app.id,
            "github_client_id": app.client_id,
            "github_client_secret": app.client_secret.get_secret_value(),
            "github_webhook_secret": secret.get_secret_value() if secret else token_hex(20),
            "github_private_key": app.pem.get_secret_value(),
        }
        store_credentials(self._file, values)

    def _check_file_can_be_written(self) -> None:
        """Fails before the App is created, because GitHub gives its secrets only once."""
        try:
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            TemporaryFile(dir=self._file.parent).close()
        except OSError as error:
            raise SettingsError(f"Cannot write in {self._file.parent}: {error.strerror}.") from None


def _address_of(request: Request, options: AppOptions) -> str:
    """The address that the browser used. Behind a proxy, the request has the wrong scheme."""
    if options.public_url and urlsplit(options.public_url).netloc == request.url.netloc:
        return options.public_url
    return f"{request.url.scheme}://{request.url.netloc}"
