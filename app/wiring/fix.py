"""Builds what a fix works with: its environments, and the engine that asks its model."""

import asyncio
import shutil
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from threading import Thread

from app.domain.fix import RunEnded
from app.fix.context import FixResources
from app.fix.engines.protocol import Engine
from app.fix.environment import EnvironmentFactory
from app.llm.providers.base import ModelSetupError
from app.settings.limits import Limits
from app.settings.models import ModelSettings
from app.settings.operator import Settings, Variables
from app.wiring.providers import build_tariff, choose_provider
from app.wiring.sandbox import build_sandbox
from rules.secrets import Redactor


@asynccontextmanager
async def open_fix_resources(
    settings: Settings,
    variables: Variables,
    redactor: Redactor,
    *,
    limits: Limits,
    model: str | None = None,
    local: bool = False,
    from_fork: bool = False,
) -> AsyncIterator[FixResources]:
    """`model` is the one that a repository asks for. It is checked only once a run needs it."""
    async with AsyncExitStack() as stack:
        engine = partial(build_engine, settings.model, variables, redactor, model, stack)
        sandbox = build_sandbox(
            settings, variables, local=local, registry_credentials=not from_fork
        )
        yield FixResources(
            EnvironmentFactory(sandbox, settings.environments, variables.environments_folder),
            # An SDK takes a second to import, which other runs must not wait for.
            engine=lambda: asyncio.to_thread(engine),
            preload_engine=partial(_preload_model, settings.model, variables, model),
            limits=limits,
            redactor=redactor,
            cleanup=stack,
        )


def build_engine(
    settings: ModelSettings,
    variables: Variables,
    redactor: Redactor,
    requested: str | None,
    stack: AsyncExitStack,
) -> Engine:
    """Builds the engine, whose connections `stack` closes. Raises ModelSetupError."""
    provider = choose_provider(settings, variables, requested)
    tariff = build_tariff(settings, provider)
    if settings.engine == "builtin":
        from app.fix.engines.builtin import BuiltinEngine

        model = provider.connect(redactor)
        stack.push_async_callback(model.close)
        return BuiltinEngine(model, tariff, redactor)
    from app.fix.engines.claude_code import ClaudeCodeEngine

    relay = provider.relay()
    stack.push_async_callback(relay.close)
    if not (program := shutil.which(settings.claude_program.expanduser())):
        raise ModelSetupError(
            f"Claude Code was not found as {settings.claude_program}. "
            "Install it, or set model.claude_program."
        )
    return ClaudeCodeEngine(Path(program).resolve(), relay, tariff, redactor)


def _preload_model(settings: ModelSettings, variables: Variables, requested: str | None) -> None:
    """Starts to import the model's SDK. That takes a second, which can pass during set-up."""
    if settings.engine == "builtin":
        with suppress(RunEnded):  # It is raised again if a model turns out to be needed.
            sdk = choose_provider(settings, variables, requested).sdk
            Thread(target=import_module, args=[sdk]).start()
