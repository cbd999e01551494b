"""Signing in and out. Nothing else is reached without a session."""

import secrets
from http import HTTPStatus
from urllib.parse import quote, unquote, urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from app.domain.access import Session
from app.entrypoints.dashboard.pages import Pages
from app.entrypoints.http import matches_secret
from app.errors import RefusedError
from app.github.registration import SIGN_IN_CALLBACK
from app.github.sign_in import SignIn
from app.wiring.backend import Backend

SIGN_OUT = "/sign-out"
ATTEMPT_SECONDS = 600
LONGEST_PATH = 1000
NOT_SET_UP = (
    "Signing in is not set up. Set AUTOFIX_GITHUB_CLIENT_ID and AUTOFIX_GITHUB_CLIENT_SECRET; "
    "docs/dashboard.md says where to find them."
)


class SignInRoutes:
    def __init__(self, backend: Backend, pages: Pages) -> None:
        self._backend = backend
        self._pages = pages
        self._public_url = backend.settings.public_url or ""
        # Never taken from a request: behind a proxy its scheme or host is not what the App lists.
        self._callback = self._public_url + SIGN_IN_CALLBACK if self._public_url else None

    async def session(self, request: Request) -> Session | None:
        secret = self._cookie(request, "session")
        return await self._backend.sessions.find(secret) if secret else None

    async def ask_to_sign_in(self, request: Request) -> Response:
        """Shows the sign-in page. An expired session is renewed through GitHub, with no click."""
        if request.url.path == SIGN_OUT and self._cookie(request, "session"):
            return await self.sign_out(request)
        is_visit = request.method == "GET"
        path = quote(request.scope["path"])
        back = f"{path}?{request.url.query}" if is_visit and request.url.query else path
        address = f"{self._public_url}/sign-in?{urlencode({'next': back})}"
        if is_visit and self._cookie(request, "session"):
            return RedirectResponse(address, HTTPStatus.SEE_OTHER)
        status = HTTPStatus.UNAUTHORIZED
        return self._pages.render("sign_in.html", status, address=address, too_late=not is_visit)

    async def begin(self, request: Request) -> Response:
        state, verifier = secrets.token_urlsafe(), secrets.token_urlsafe()
        address = self._github().address(self._callback, state, verifier)
        response = RedirectResponse(address, HTTPStatus.SEE_OTHER)
        back = quote(request.query_params.get("next", "/")[:LONGEST_PATH], safe="")
        self._set_cookie(
            request, response, "attempt", f"{state}.{verifier}.{back}", ATTEMPT_SECONDS
        )
        return response

    async def finish(self, request: Request) -> Response:
        if self._callback and request.query_params.get("error") == "redirect_uri_mismatch":
            reason = f"The App's owner must add {self._callback} to its callback URLs on GitHub."
            raise HTTPException(HTTPStatus.FORBIDDEN, reason)
        state, verifier, back, *_ = [*self._cookie(request, "attempt").split(".", 2), "", ""]
        if not matches_secret(request.query_params.get("state", ""), state):
            reason = "This sign-in began in another browser or at another address, or has expired."
            raise HTTPException(HTTPStatus.BAD_REQUEST, reason)
        if not (code := request.query_params.get("code")):
            raise HTTPException(HTTPStatus.FORBIDDEN, "The sign-in was not completed on GitHub.")
        try:
            session = await self._github().finish(self._callback, code, verifier)
        except RefusedError as refusal:
            raise HTTPException(HTTPStatus.FORBIDDEN, str(refusal)) from None
        dashboard = self._backend.settings.dashboard
        if not (session.readable or dashboard.is_operator(session.login, session.account)):
            reason = f"{session.login} has access to no repository that Autofix is installed on."
            raise HTTPException(HTTPStatus.FORBIDDEN, reason)
        response = RedirectResponse(_own_path(unquote(back)), HTTPStatus.SEE_OTHER)
        self._set_cookie(request, response, "attempt", "", 0)
        self._set_cookie(request, response, "session", await self._backend.sessions.open(session))
        return response

    async def sign_out(self, request: Request) -> Response:
        await self._backend.sessions.close(self._cookie(request, "session"))
        response = RedirectResponse("/", HTTPStatus.SEE_OTHER)
        self._set_cookie(request, response, "session", "", 0)
        return response

    def _github(self) -> SignIn:
        if sign_in := self._backend.sign_in:
            return sign_in
        raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, NOT_SET_UP)

    def _is_secure(self, request: Request) -> bool:
        return (self._public_url or str(request.base_url)).startswith("https:")

    def _cookie_name(self, request: Request, name: str) -> str:
        """The cookie's name, with the prefix that keeps neighbouring hosts from setting it."""
        return f"{'__Host-' if self._is_secure(request) else ''}autofix-{name}"

    def _cookie(self, request: Request, name: str) -> str:
        return request.cookies.get(self._cookie_name(request, name), "")

    def _set_cookie(
        self,
        request: Request,
        response: Response,
        name: str,
        value: str,
        seconds: int | None = None,
    ) -> None:
        name, secure = self._cookie_name(request, name), self._is_secure(request)
        response.set_cookie(name, value, seconds, secure=secure, httponly=True, samesite="lax")


def _own_path(path: str) -> str:
    """The path if it stays on this site, or else `/`. A browser reads //host as another site."""
    return path if path.startswith("/") and not path.startswith("//") else "/"
