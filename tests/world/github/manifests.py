"""Creating the App from a manifest, and installing it, as a person does in a browser.

The App that comes of it is this GitHub's one App, with the manifest's permissions and events.
Deliveries still go to `webhooks.url`, which plays the tunnel behind the public address.
"""

import json
import re
import secrets
from urllib.parse import parse_qsl, urlencode, urlsplit

from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from tests.world.github import schemas
from tests.world.github.sign_in import SignIn
from tests.world.github.site import MAINTAINER, Json, locked
from tests.world.server import Incoming

CONVERSIONS = "/app-manifests/{code}/conversions"
CONFIRM = "/settings/apps/from-manifest"
FIELDS = {
    *("name", "url", "hook_attributes", "redirect_url", "callback_urls", "setup_url"),
    *("description", "public", "default_events", "default_permissions"),
    *("request_oauth_on_install", "setup_on_update"),
}


class ManifestFlow:
    def __init__(self, sign_in: SignIn, problems: list[str]) -> None:
        self.site, self._sign_in, self._problems = sign_in.site, sign_in, problems
        self.manifest: Json = {}  # the last that was sent
        self.on_install = lambda: None
        self._state = self._code = None

    @locked
    def handle(self, request: Incoming) -> Response | None:
        line = f"{request.method} {request.path}"
        if found := re.fullmatch(r"POST (?:/organizations/([^/]+))?/settings/apps/new", line):
            return self._offer(request, found[1] or MAINTAINER)
        if line == f"POST {CONFIRM}":
            return self._create()
        if found := re.fullmatch(f"POST /api/v3{CONVERSIONS.format(code='([^/]*)')}", line):
            return self._convert(request, found[1])
        if line == f"GET /github-apps/{self.site.app.slug}/installations/new":
            self.on_install()
            return _page("Installed")
        return None

    def _offer(self, request: Incoming, owner: str) -> Response:
        self.manifest = manifest = json.loads(dict(parse_qsl(request.body.decode()))["manifest"])
        webhook = urlsplit(manifest["hook_attributes"]["url"]).hostname
        if set(manifest) - FIELDS or len(manifest["name"]) > 34 or not manifest["url"]:
            self._problems.append(f"GitHub would refuse the manifest {manifest}")
        if webhook in ("localhost", "127.0.0.1"):
            self._problems.append("GitHub refuses a webhook that is not on the internet")
        self._state, self.site.app.owner = request.query.get("state"), owner
        button = f"<button>Create GitHub App for {owner}</button>"
        return _page(f'<form method="post" action="{CONFIRM}">{button}</form>')

    def _create(self) -> Response:
        app = self.site.app
        app.permissions = self.manifest["default_permissions"]
        app.events = self.manifest["default_events"]
        app.callback_urls = self.manifest.get("callback_urls", [])
        if not self.manifest["hook_attributes"].get("active", True):
            self.site.webhooks.url = None
        self._code = secrets.token_hex(20)
        query = urlencode({"code": self._code, "state": self._state})
        return RedirectResponse(f"{self.manifest['redirect_url']}?{query}", 302)

    def _convert(self, request: Incoming, code: str) -> Response:
        if "authorization" in request.headers:
            return JSONResponse({"message": "Bad credentials"}, 401)
        if code != self._code:
            return JSONResponse({"message": "Not Found"}, 404)
        self._code, app = None, self.site.app
        created = self.site.app_json(app.slug) | {
            "events": app.events,
            "pem": app.private_key,
            "webhook_secret": app.webhook_secret,
            "client_secret": self._sign_in.client_secret,
        }
        self._problems += schemas.reply_violations("POST", CONVERSIONS, 201, created)
        return JSONResponse(created, 201)


def _page(content: str) -> Response:
    return HTMLResponse(f'<!doctype html><link rel="icon" href="data:,">{content}')
