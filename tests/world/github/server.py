"""The server: it authenticates, routes, injects faults and keeps the record."""

import json
import re
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from starlette.responses import JSONResponse, PlainTextResponse, Response

from tests.world.github import auth, schemas, smart_http
from tests.world.github.api import ROUTES
from tests.world.github.api.actions import download_log
from tests.world.github.api.routing import ANY_TOKEN, APP, ApiRequest, Reply, Route
from tests.world.github.git import Files, Git
from tests.world.github.installations import Installation, Token
from tests.world.github.manifests import ManifestFlow
from tests.world.github.repository import Repository
from tests.world.github.sign_in import SignIn
from tests.world.github.site import MAINTAINER, ApiError, App, Json, Site, locked
from tests.world.github.webhooks import Webhooks
from tests.world.server import Incoming, StandIn, wait_until

FIRST_VERSION, LATEST_VERSION = "2022-11-28", "2026-03-10"
GONE_FROM_LATEST = ("merge_commit_sha", "assignee")
GIT_PATH = re.compile(r"/([^/]+/[^/]+?)(?:\.git)?/(info/refs|git-upload-pack|git-receive-pack)")
FETCH = "git_fetch"
GIT_REFUSALS = {
    401: "Invalid username or token.",
    403: "Write access to repository not granted.",
    404: "Repository not found.",
}


@dataclass(eq=False)
class Call:
    """One request of the App's."""

    operation: str
    method: str
    path: str
    body: Any = None
    status: int = 0
    token: Token | None = field(default=None, repr=False)  # the one used, or the one minted
    reply: Any = field(default=None, repr=False)
    wrote: bool = field(default=False, repr=False)
    read: bool = field(default=False, repr=False)


@dataclass(frozen=True)
class Fault:
    operation: str
    error: ApiError
    after_write: bool = False


class GitHub(StandIn):
    def __init__(
        self, permissions: dict[str, str], events: Iterable[str] = (), *, slug: str = "autofix"
    ) -> None:
        super().__init__()
        self.app = App({"metadata": "read"} | permissions, list(events), slug)
        self.webhooks = Webhooks(self.app, self.problems)
        self.site = Site(self.url, self.add_origin(), self.app, self.webhooks)
        self.sign_in = SignIn(self.site, self.problems)
        self.manifests = ManifestFlow(self.sign_in, self.problems)
        self.api_url = self.site.api_url
        self.api_versions = [FIRST_VERSION, LATEST_VERSION]
        # What each new token's first calls are answered, while it spreads over GitHub's servers.
        # 401: it is unknown. 403: its permissions are. 404: the same, as git is mostly told it.
        self.new_tokens_meet: list[int] = []
        self.calls: list[Call] = []  # in order, with mints, revocations and fetches
        self._installations: dict[str, Installation] = {}
        self._faults: list[Fault] = []
        self._hooks: dict[str, Callable[[], object]] = {}
        self._allowed: set[str] = set()
        self._folder = tempfile.TemporaryDirectory(prefix="github-")

    def __enter__(self) -> Self:
        self.webhooks.start()
        return super().__enter__()

    def __exit__(self, *error: object) -> None:
        super().__exit__(*error)
        self.webhooks.stop()
        self._folder.cleanup()

    # Setting the scene

    @locked
    def create_repository(
        self,
        full_name: str,
        files: Files,
        *,
        private: bool = True,
        collaborators: dict[str, str] | None = None,
        default_branch: str = "main",
    ) -> Repository:
        """A repository with one commit, on which the App is installed."""
        owner = full_name.partition("/")[0]
        if owner not in self._installations:
            self._installations[owner] = Installation(self.site, owner)
        git = Git(Path(self._folder.name) / full_name.replace("/", "+"))
        people, installation = (
            {MAINTAINER: "write"} | (collaborators or {}),
            self._installations[owner],
        )
        repo = Repository(self.site, full_name, git, private, people, default_branch, installation)
        repo.commit(default_branch, files, "Initial commit")
        installation.repositories.append(repo)
        return repo

    @locked
    def fail_next(
        self, operation: str, status: int = 502, *, times: int = 1, after_write: bool = False
    ) -> None:
        """With `after_write`, the call takes effect and only its answer is an error."""
        error = ApiError(status, "Server Error" if status >= 500 else "Refused by the test")
        self._faults += [Fault(_known(operation), error, after_write)] * times

    @locked
    def rate_limit_next(
        self, operation: str, status: int = 403, *, seconds: int = 1, secondary: bool = False
    ) -> None:
        if secondary:
            message = "You have exceeded a secondary rate limit."
            headers = {"retry-after": str(seconds), "x-ratelimit-remaining": "4000"}
        else:
            message = "API rate limit exceeded for installation."
            reset = str(int(time.time()) + seconds)
            headers = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": reset}
        self._faults.append(Fault(_known(operation), ApiError(status, message, headers=headers)))

    def before_next(self, operation: str, action: Callable[[], object]) -> None:
        """Runs `action` just before that call is served, to stage a race."""
        self._hooks[_known(operation)] = action

    # Reading what the App did

    @property
    def tokens(self) -> list[Token]:
        return [token for each in list(self._installations.values()) for token in each.tokens]

    @property
    def writes(self) -> list[Call]:
        return [call for call in self.calls if call.wrote]

    @property
    def unread_writes(self) -> list[Call]:
        return [w for w in self.writes if not w.read and w.operation not in self._allowed]

    def expect(self, operation: str, *, timeout: float = 30) -> Call:
        """Waits for the oldest unread write of this kind, and marks it read."""
        _known(operation)

        def oldest() -> Call | None:
            return next((w for w in self.writes if w.operation == operation and not w.read), None)

        try:
            write = wait_until(oldest, operation, timeout)
        except TimeoutError as error:
            latest = [(call.operation, call.status) for call in self.calls[-15:]]
            error.add_note(f"Latest calls: {latest}\nProblems: {self.problems}")
            raise
        write.read = True
        return write

    @locked
    def take_writes(self) -> list[Call]:
        """Every unread write, now marked read."""
        writes = self.unread_writes
        for write in writes:
            write.read = True
        return writes

    def allow(self, *operations: str) -> None:
        """Writes of these kinds need not be read."""
        self._allowed.update(map(_known, operations))

    def assert_finished(self) -> None:
        self.webhooks.wait()
        self.assert_no_problems()
        if self.unread_writes:
            raise AssertionError("Unexpected writes:\n" + "\n".join(map(repr, self.unread_writes)))
        if self._faults:
            raise AssertionError(f"Faults that no call met: {self._faults}")

    # Serving

    def handle(self, request: Incoming) -> Response:
        if request.path.startswith("/_blobs/"):
            return download_log(self.site, request)
        if response := self.sign_in.handle(request) or self.manifests.handle(request):
            return response
        if found := GIT_PATH.fullmatch(request.path):
            return self._serve_git(request, *found.groups())
        for route in ROUTES:
            if (arguments := route.match(request.method, request.path)) is not None:
                return self._serve_api(request, route, arguments)
        self.problems.append(f"The stand-in has no {request.method} {request.path}")
        return JSONResponse({"message": "Not Found", "status": "404"}, 404)

    def _serve_git(self, request: Incoming, full_name: str, service_path: str) -> Response:
        password = smart_http.basic_password(request)
        call = Call(FETCH, request.method, request.path, token=self._token(password))
        self._hooks.pop(FETCH, lambda: None)()
        try:
            response = smart_http.upload_pack(
                self._admit_fetch(call, request, full_name, anonymous=password is None),
                service_path,
                request,
            )
        except ApiError as error:
            challenge = {"WWW-Authenticate": 'Basic realm="GitHub"'}
            response = PlainTextResponse(error.body["message"], error.status, challenge)
        call.status = response.status_code
        self.calls.append(call)
        return response

    @locked
    def _admit_fetch(
        self, call: Call, request: Incoming, full_name: str, *, anonymous: bool
    ) -> Repository:
        if "git-receive-pack" in f"{request.path}?{request.query}":
            self.problems.append("The App tried to push; its commits must go through the API.")
            raise ApiError(403, "Pushing is not possible here.")
        repo = self.site.repositories.get(full_name.lower())
        if not (anonymous and repo and not repo.private):
            auth.check_token(call.token)
            if status := self._refusal_as_new(call.token):
                raise ApiError(status, GIT_REFUSALS[status])
            repo = auth.find_repository(self.site, call.token, full_name)
            auth.check_permission(call.token, repo, "contents=read")
        if fault := self._take_fault(FETCH):
            raise fault.error
        return repo

    def _serve_api(self, request: Incoming, route: Route, arguments: Json) -> Response:
        call = Call(route.name, request.method, request.path.removeprefix("/api/v3"))
        version = request.headers.get("x-github-api-version", FIRST_VERSION)
        self._hooks.pop(route.name, lambda: None)()
        with self.site.lock:
            try:
                if version not in self.api_versions:
                    raise ApiError(400, f"The version {version} is not supported.")
                reply = self._perform(call, self._admit(call, request, route, arguments), route)
            except ApiError as error:
                reply = Reply(error.body, error.status, error.headers)
            call.status = reply.status
            self.calls.append(call)
            if reply.body is None or isinstance(reply.body, bytes):
                return Response(reply.body, reply.status, reply.headers)
            text = json.dumps(reply.body)
        if reply.status < 300:
            self.problems += schemas.reply_violations(
                route.method, route.template, reply.status, json.loads(text)
            )
        body = json.loads(text, object_hook=None if version == FIRST_VERSION else _as_of_latest)
        return JSONResponse(body, reply.status, reply.headers)

    def _admit(self, call: Call, request: Incoming, route: Route, arguments: Json) -> ApiRequest:
        if route.needs == APP:
            auth.check_jwt(self.app, request.bearer)
        else:
            call.token = self._token(request.bearer)
            auth.check_token(call.token)
            status = self._refusal_as_new(call.token)
            if status == 401:
                raise ApiError(401, "Bad credentials")
            if status and route.needs != ANY_TOKEN:
                raise auth.not_accessible(route.needs)
        repo = None
        if "repo" in arguments and route.needs != APP:
            full_name = f"{arguments.pop('owner')}/{arguments.pop('repo')}"
            repo = auth.find_repository(self.site, call.token, full_name)
            auth.check_permission(call.token, repo, route.needs)
        try:
            call.body = json.loads(request.body or "null")
        except ValueError as error:
            raise ApiError(400, "Problems parsing JSON") from error
        if call.body and (
            wrong := schemas.request_violations(route.method, route.template, call.body)
        ):
            self.problems += wrong
            raise ApiError(422, "Invalid request.\n\n" + "\n".join(wrong))
        installations = list(self._installations.values())
        return ApiRequest(
            self.site, request, arguments, call.body or {}, call.token, repo, installations
        )

    def _perform(self, call: Call, request: ApiRequest, route: Route) -> Reply:
        fault = self._take_fault(route.name)
        if fault and not fault.after_write:
            raise fault.error
        result = route.handler(request, **request.arguments)
        reply = result if isinstance(result, Reply) else Reply(result, route.status)
        call.reply, call.token = reply.body, request.token
        call.wrote = route.method != "GET" and request.repo is not None
        if fault:
            raise fault.error
        return reply

    def _token(self, value: str | None) -> Token | None:
        return next((token for token in self.tokens if token.value == value), None)

    def _refusal_as_new(self, token: Token) -> int | None:
        token.uses += 1
        return next(iter(self.new_tokens_meet[token.uses - 1 :]), None)

    def _take_fault(self, operation: str) -> Fault | None:
        fault = next((fault for fault in self._faults if fault.operation == operation), None)
        if fault:
            self._faults.remove(fault)
        return fault


def _known(operation: str) -> str:
    names = sorted([FETCH, *(route.name for route in ROUTES)])
    if operation not in names:
        raise ValueError(f"No operation {operation!r}. There are: {', '.join(names)}.")
    return operation


def _as_of_latest(node: Json) -> Json:
    return {key: value for key, value in node.items() if key not in GONE_FROM_LATEST}
