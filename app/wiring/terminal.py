"""Builds one tool for the person at the terminal, and imports only what that tool needs."""

import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from functools import partial
from typing import TYPE_CHECKING

from app.errors import RefusedError
from app.github import api
from app.github.user_token import RunAddress, UserRepository
from app.settings.loading import SettingsError
from app.settings.operator import Settings, Variables
from app.settings.tools import ToolGrant
from app.tools.tool import ReadTool, ToolSource
from app.wiring.settings import read_settings, read_variables
from app.wiring.tools import configured_sources
from rules.secrets import Redactor

if TYPE_CHECKING:
    from app.repo_context import RepoContext
    from rules.service.verdict import HealthReport


@asynccontextmanager
async def terminal_tool(name: str) -> AsyncIterator[ReadTool]:
    """Connects to nothing until a call is run. Raises SettingsError."""
    variables = read_variables()
    settings, redactor = read_settings(variables), Redactor(variables.secrets())
    async with AsyncExitStack() as stack:
        yield ReadTool(_source(name, settings, variables, redactor, stack), redactor)


def _source(
    name: str, settings: Settings, variables: Variables, redactor: Redactor, stack: AsyncExitStack
) -> ToolSource:
    if name == "github":
        from app.investigate.github import GitHubSource

        return GitHubSource(["*/*"], partial(_project, stack))
    if name == "notes":
        from app.investigate.notes import read_notes

        return read_notes(settings.investigator.knowledge_in(variables.data_dir), redactor)
    if name == "diagnose" and settings.services:
        from app.tools.diagnose import Diagnose

        return Diagnose(list(settings.services), terminal_checkup)
    for source in configured_sources(settings.tools, variables, ToolGrant.everything(), local=True):
        if source.name == name:
            return source
    key = {"http": "tools.hosts", "diagnose": "services"}.get(name, f"tools.{name}")
    raise SettingsError(f"{name} is not configured. Set {key} in the settings.")


async def _project(stack: AsyncExitStack, repository: str) -> "RepoContext":
    from app.wiring.server import Wiring

    wiring = Wiring.from_environment()
    redis = await stack.enter_async_context(wiring.redis())
    services = await stack.enter_async_context(wiring.services(redis))
    return await services.repo_named(repository)


async def terminal_checkup(service: str) -> "HealthReport":
    """With what the App has stored of the service, where there is an App."""
    from app.wiring.server import Wiring
    from app.wiring.services import check_service

    wiring = Wiring.from_environment()
    has_store = wiring.variables.redis_url or (wiring.variables.data_dir / "redis").exists()
    async with wiring.redis() if has_store else nullcontext() as redis:
        return await check_service(wiring.settings, wiring.redactor, redis, service)


@asynccontextmanager
async def visiting(typed: str) -> AsyncIterator[tuple[UserRepository, RunAddress]]:
    variables = read_variables()
    address = RunAddress.parse(typed, variables.github_url)
    token = (os.environ.get("GH_TOKEN") or os.environ.get("GITHUB_TOKEN") or "").strip()
    if not token:
        raise RefusedError(
            "GitHub gives no log without a token. Set GH_TOKEN to one that can read Actions, "
            "for instance with GH_TOKEN=$(gh auth token)."
        )
    async with api.connect(variables.github_api_url) as client:
        yield (
            await UserRepository.begin(client, Redactor([token]), token, address.repository),
            address,
        )
