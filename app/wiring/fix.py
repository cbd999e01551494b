"""Builds what a fix works with."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path

from app.fix.context import FixResources
from app.fix.environment import EnvironmentFactory
from app.settings.limits import Limits
from app.settings.operator import Settings, Variables
from app.wiring.models import build_engine, preload_model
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
            EnvironmentFactory(sandbox, settings.environments, environments_folder(variables)),
            # An SDK takes a second to import, which other runs must not wait for.
            engine=lambda: asyncio.to_thread(engine),
            preload_engine=partial(preload_model, settings.model, variables, model),
            limits=limits,
            redactor=redactor,
            cleanup=stack,
        )


def environments_folder(variables: Variables) -> Path:
    return variables.data_dir / "environments"
