"""What a fix works with."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass

from app.domain.fixing import FixTask, Journal
from app.domain.settings.limits import Limits
from app.fix.engines.protocol import Engine
from app.fix.environment import Environment, Environments
from rules.secrets import Redactor


@dataclass(frozen=True)
class Workshop:
    environments: Environments
    engine: Callable[[], Awaitable[Engine]]
    """Called only once a model is needed. Raises RunEnded where none can be used."""
    preload_engine: Callable[[], None]
    """Returns at once, and makes a later `engine()` quicker."""
    limits: Limits
    redactor: Redactor
    cleanup: AsyncExitStack
    """Closed with the workshop, so that a result need not wait for its workspaces to be deleted."""

    async def prepare(self, task: FixTask, journal: Journal) -> Environment:
        """Raises RunEnded where set-up fails."""
        preparing = self.environments.prepare(
            task.checkout,
            task.recipe,
            cache_scope=task.cache_scope,
            from_fork=task.from_fork,
            command_seconds=self.limits.command_minutes * 60,
            journal=journal,
        )
        return await self.cleanup.enter_async_context(preparing)
