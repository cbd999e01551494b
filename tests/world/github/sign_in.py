"""The OAuth web flow, and what a person's own token can read.

Whoever is `at_the_browser` has authorised the App already, so GitHub sends them straight back.
"""

import json
import re
import secrets
from base64 import b64encode, urlsafe_b64encode
from hashlib import sha256
from urllib.parse import parse_qsl, urlencode

from starlette.responses import JSONResponse, RedirectResponse, Response

from tests.world.github import schemas
from tests.world.github.api.routing import ApiRequest, Reply
from tests.world.github.installations import Installation
from tests.world.github.repository import Repository
from tests.world.github.site import MAINTAINER, Json, Site, locked
from tests.world.server import Incoming

ROLES = ("read", "triage", "write", "maintain", "admin")
PERMISSIONS = ("pull", "triage", "push", "maintain", "admin")
REPOSITORIES = "/user/installations/{installation_id}/repositories"


class SignIn:
    def __init__(self, site: Site, problems: list[str]) -> None:
        self.site, self._problems = site, problems
        self.client_secret = secrets.token_hex(20)
        self.at_the_browser: str | None = MAINTAINER  # None presses Cancel
        self.tokens: dict[str, str] = {}  # the logins of those that are alive
        self._codes: dict[str, Json] = {}

    @locked
    def handle(self, request: Incoming) -> Response | None:
        path = request.path.removeprefix("/api/v3")
        if (request.method, request.path) == ("GET", "/login/oauth/authorize"):
            return self._authorize(request)
        if (request.method, request.path) == ("POST", "/login/oauth/access_token"):
            return self._exchange(request)
        if (request.method, path) == ("DELETE", f"/applications/{self.site.app.client_id}/token"):
            return self._revoke(request)
        if request.method == "GET" and re.match("/user(/|$)", path):
            return self._read(request, path)
        return None

    def _authorize(self, request: Incoming) -> Response:
        asked = dict(request.query)
        callbacks = self.site.app.callback_urls
        if asked["client_id"] != self.site.app.client_id or not callbacks:
            return Response(status_code=404)
        callback = asked.setdefault("redirect_uri", callbacks[0])
        answer = {"error": "access_denied"}
        if callback not in callbacks:  # An App's must match exactly.
            callback, answer = callbacks[0], _error("redirect_uri_mismatch", "The redirect_uri")
        elif self.at_the_browser:
            answer = {"code": secrets.token_hex(10)}
            self._codes[answer["code"]] = asked | {"login": self.at_the_browser}
        query = urlencode(answer | {"state": asked["state"]})
        return RedirectResponse(f"{callback}?{query}", 302)

    def _exchange(self, request: Incoming) -> Response:
        sent = dict(parse_qsl(request.body.decode()))
        asked = self._codes.pop(sent.get("code", ""), {})
        challenge = urlsafe_b64encode(sha256(sent.get("code_verifier", "").encode()).digest())
        if (sent["client_id"], sent["client_secret"]) != self._client:
            answer = _error("incorrect_client_credentials", "The client_id and/or client_secret")
        elif asked.get("code_challenge") != challenge.decode().rstrip("="):
            answer = _error("bad_verification_code", "The code")
        elif sent.get("redirect_uri") not in (None, asked["redirect_uri"]):
            answer = _error("redirect_uri_mismatch", "The redirect_uri")
        else:
            answer = {"access_token": f"ghu_{secrets.token_hex(18)}", "token_type": "bearer"}
            self.tokens[answer["access_token"]] = asked["login"]
        wants_json = "json" in request.headers.get("accept", "")
        return JSONResponse(answer) if wants_json else Response(urlencode(answer))

    def _revoke(self, request: Incoming) -> Response:
        basic = b64encode(":".join(self._client).encode()).decode()
        if request.headers.get("authorization") != f"Basic {basic}":
            return JSONResponse({"message": "Not Found"}, 404)
        del self.tokens[json.loads(request.body)["access_token"]]
        return Response(status_code=204)

    def _read(self, request: Incoming, path: str) -> Response:
        login = self.tokens.get(request.bearer)
        if login is None:
            return JSONResponse({"message": "Bad credentials"}, 401)
        if path == "/user":
            return JSONResponse(self.site.user(login))
        reached = [
            repo
            for repo in self.site.repositories.values()
            if login in repo.collaborators
            and repo.installation
            and repo in repo.installation.repositories
        ]
        page = ApiRequest(self.site, request, {}, None, None, None, []).page
        if path == "/user/installations":
            installations = list(dict.fromkeys(repo.installation for repo in reached))
            return self._checked(path, page(installations, Installation.json, "installations"))
        inside = [
            r for r in reached if path == REPOSITORIES.format(installation_id=r.installation.id)
        ]
        return self._checked(
            REPOSITORIES, page(inside, lambda r: _as_seen(r, login), "repositories")
        )

    def _checked(self, template: str, reply: Reply) -> Response:
        self._problems += schemas.reply_violations("GET", template, reply.status, reply.body)
        return JSONResponse(reply.body, reply.status, reply.headers)

    @property
    def _client(self) -> tuple[str, str]:
        return self.site.app.client_id, self.client_secret


def _as_seen(repo: Repository, login: str) -> Json:
    level = ROLES.index(repo.collaborators[login])
    return repo.json() | {"permissions": {name: n <= level for n, name in enumerate(PERMISSIONS)}}


def _error(code: str, subject: str) -> Json:
    return {"error": code, "error_description": f"{subject} passed is incorrect."}
