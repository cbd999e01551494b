"""Lets one browser in: the first to open the link."""

from collections.abc import Awaitable, Callable
from http import HTTPStatus
from secrets import token_hex

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from app.entrypoints.dashboard.pages import Pages
from app.entrypoints.http import is_same

COOKIE = "autofix_setup"
HOME = "/setup"

Endpoint = Callable[[Request], Awaitable[Response]]


class Admission:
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
        if not self._is_claimed and is_same(request.path_params["invitation"], self._invitation):
            self._is_claimed = True
            # Lax, since GitHub sends the browser back from its own site.
            response.set_cookie(COOKIE, self._session, path=HOME, httponly=True, samesite="lax")
        return response

    def guarding(self, endpoint: Endpoint) -> Endpoint:
        async def guarded(request: Request) -> Response:
            if is_same(request.cookies.get(COOKIE, ""), self._session):
                return await endpoint(request)
            return self._pages.render("locked.html", HTTPStatus.FORBIDDEN)

        return guarded
