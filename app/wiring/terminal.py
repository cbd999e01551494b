"""Builds what commands use in a terminal. Each function imports only what it needs."""

import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from functools import partial
from typing import TYPE_CHECKING

from app.errors import RefusedError
from app.settings.loading import SettingsError
from app.settings.tools import ToolGrant
from app.tools.tool import ReadTool, ToolContext
from app.wiring.settings import read_settings, read_variables
from app.wiring.tools import TOOLS, check_service
from rules.secrets import Redactor

if TYPE_CHECKING:
    from redis.asyncio import Redis

    from app.context import RepoContext
    from app.github.user_token import RunAddress, UserRepository
    from app.wiring.server import Wiring
    from rules.service.verdict import HealthReport


@asynccontextmanager
async def terminal_tool(name: str) -> AsyncIterator[ReadTool]:
    """Builds one tool, which connects to nothing until a call is run. Raises SettingsError."""
    variables, entry, grant = read_variables(), TOOLS[name], ToolGrant.everything()
    settings, redactor = read_settings(variables), Redactor(variables.secrets())
    async with AsyncExitStack() as stack:
        find = partial(_find_repo, stack)
        context = ToolContext(
            settings, variables, redactor, grant, True, check_service_in_terminal, find
        )
        if not (tool := entry.build(context)):
            key = entry.settings.partition(" ")[0]
            raise SettingsError(f"{name} is not configured. Set {key} in the settings.")
        yield tool


async def check_service_in_terminal(service: str) -> "HealthReport":
    """Diagnoses a service, using what the App has stored of it where there is an App."""
    from app.wiring.server import Wiring

    wiring = Wiring.from_environment()
    async with terminal_redis(wiring) if wiring.variables.has_store() else nullcontext() as redis:
        return await check_service(wiring.settings, wiring.redactor, redis, service)


@asynccontextmanager
async def terminal_redis(wiring: "Wiring") -> AsyncIterator["Redis"]:
    """Connects to the App's Redis. A command cannot wait out an outage, so that is an error."""
    from redis.exceptions import RedisError

    try:
        async with wiring.redis() as redis:
            yield redis
    except RedisError as error:
        raise SettingsError(f"Redis cannot be reached: {error}") from None


@asynccontextmanager
async def open_with_user_token(typed: str) -> AsyncIterator[tuple["UserRepository", "RunAddress"]]:
    """Opens the repository of an address with the caller's own token."""
    from app.github import api
    from app.github.user_token import RunAddress, UserRepository

    variables = read_variables()
    address = RunAddress.parse(typed, variables.github_url)
    token = (os.environ.get("GH_TOKEN") or os.environ.get("GITHUB_TOKEN") or "").strip()
    if not token:
        raise RefusedError(
            "GitHub's logs need a token. Set GH_TOKEN to one that can read Actions, "
            "for instance with GH_TOKEN=$(gh auth token)."
        )
    async with api.connect(variables.github_api_url) as client:
        repo = await UserRepository.begin(client, Redactor([token]), token, address.repository)
        yield repo, address


async def _find_repo(stack: AsyncExitStack, repository: str) -> "RepoContext":
    from app.wiring.server import Wiring

    wiring = Wiring.from_environment()
    redis = await stack.enter_async_context(terminal_redis(wiring))
    app = await stack.enter_async_context(wiring.app_context(redis))
    return await app.repo_named(repository)
