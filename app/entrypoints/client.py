"""A client of the API, for the command line and the MCP server."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from http import HTTPStatus
from typing import TypeVar
from urllib.parse import quote

import httpx2
from pydantic import TypeAdapter, ValidationError

from app.domain.views import CommandResponse, RunView, Turn
from app.settings.loading import SettingsError
from app.settings.operator import origin

TIMEOUT_SECONDS = 120
POLL_SECONDS = 0.5
OUTAGE_SECONDS = 60
"""How long a run is followed while the server cannot be reached, as during a restart."""

Answer = TypeVar("Answer")


class ApiError(Exception):
    def __init__(self, message: str, status: int = HTTPStatus.SERVICE_UNAVAILABLE) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Client:
    http: httpx2.AsyncClient

    async def call(
        self, answer: type[Answer], method: str, *path: str, body: object = None, **query: object
    ) -> Answer:
        """Makes one request, and parses the answer. Raises ApiError, but not for a refusal."""
        address = "/".join(quote(part, safe="") for part in path)
        given = {name: str(value) for name, value in query.items() if value is not None}
        try:
            response = await self.http.request(method, address, params=given, json=body)
        except httpx2.HTTPError as error:
            reason = str(error) or type(error).__name__
            raise ApiError(f"{self.http.base_url} cannot be reached: {reason}") from None
        try:
            return TypeAdapter(answer).validate_json(response.content)
        except ValidationError:
            status = response.status_code
            if response.is_error and "text/plain" in response.headers.get("content-type", ""):
                raise ApiError(response.text[:500], status) from None
            unlike = f"{response.url} answered {status}, and not as this release of Autofix does."
            raise ApiError(unlike) from None

    async def command(
        self, incident: str, repository: str | None, verb: str, argument: str = ""
    ) -> CommandResponse:
        path, body = ("incidents", incident, "commands"), {"verb": verb, "argument": argument}
        return await self.call(CommandResponse, "POST", *path, body=body, repository=repository)

    async def follow(
        self, run: str, repository: str, on_progress: Callable[[Turn], Awaitable[None]]
    ) -> RunView:
        """Polls a run until it has finished, and gives it without its transcript."""
        after, failures = None, 0
        while True:
            try:
                view = await self.call(
                    RunView, "GET", "runs", run, repository=repository, after=after
                )
            except ApiError as error:
                failures += 1
                is_outage = error.status >= HTTPStatus.INTERNAL_SERVER_ERROR
                if not is_outage or failures * POLL_SECONDS > OUTAGE_SECONDS:
                    raise
            else:
                failures = 0
                for turn in view.transcript:
                    after = turn.id
                    if turn.role == "autofix":
                        await on_progress(turn)
                if view.outcome and not view.has_more_turns:
                    return view.model_copy(update={"transcript": []})
            await asyncio.sleep(POLL_SECONDS)


@asynccontextmanager
async def connect(url: str | None = None) -> AsyncIterator[Client]:
    """Connects to `url`, to AUTOFIX_URL, or else to the API in this very process."""
    async with AsyncExitStack() as stack:
        url = url or os.environ.get("AUTOFIX_URL", "").strip()
        http = _remote(url) if url else await _local(stack)
        yield Client(await stack.enter_async_context(http))


def _remote(url: str) -> httpx2.AsyncClient:
    token = os.environ.get("AUTOFIX_TOKEN", "").strip()
    if not (token.isascii() and token.replace("_", "").isalnum()):
        raise SettingsError("Set AUTOFIX_TOKEN to a token from `autofix tokens create`.")
    try:
        base_url = f"{origin(url)}/api/"
    except ValueError as error:
        raise SettingsError(f"AUTOFIX_URL is wrong: {error}.") from None
    headers = {"Authorization": f"Bearer {token}"}
    return httpx2.AsyncClient(base_url=base_url, headers=headers, timeout=TIMEOUT_SECONDS)


async def _local(stack: AsyncExitStack) -> httpx2.AsyncClient:
    """Serves the API in this process, with no token: whoever reaches the store could make one."""
    from app.domain.access import ApiToken, TokenScope
    from app.entrypoints.api.routes import api_app
    from app.wiring.backend import Backend
    from app.wiring.server import Wiring

    async def as_operator(*_: object) -> ApiToken:
        scopes = (TokenScope.READ, TokenScope.FIX, TokenScope.OPERATE)
        return ApiToken(name="local", scopes=scopes, repositories=("*",))

    wiring = Wiring.from_environment()
    if not wiring.variables.has_store():
        raise SettingsError(
            "No Autofix server keeps its data here. Set AUTOFIX_URL and AUTOFIX_TOKEN."
        )
    logging.getLogger("app").setLevel(logging.WARNING)  # A terminal is no server's log.
    backend = Backend(wiring, await stack.enter_async_context(wiring.redis()))
    transport = httpx2.ASGITransport(api_app(backend, as_operator))
    return httpx2.AsyncClient(transport=transport, base_url="http://autofix/")
