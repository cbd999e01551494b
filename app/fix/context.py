"""What the steps of one run share."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any

from app.domain.fixing import Budget, FixResult, FixTask, Journal, Outcome, RunEnded, Step
from app.fix.engines.protocol import Engine
from app.fix.environment import Environment, EnvironmentFactory
from app.fix.proof import CheckExecution
from app.settings.limits import Limits
from rules.evidence import Evidence
from rules.secrets import Redactor


@dataclass(frozen=True)
class FixResources:
    environments: EnvironmentFactory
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


class FixContext:
    def __init__(
        self, task: FixTask, resources: FixResources, budget: Budget, journal: Journal
    ) -> None:
        self.task = task
        self.resources = resources
        self.budget = budget
        self.journal = journal
        self.redactor = resources.redactor
        self.result = FixResult(
            outcome=Outcome.FAILED, reason="", not_replayed=task.recipe.not_replayed
        )
        """The result so far, which is kept however the run ends."""
        self._engine: Engine | None = None

    async def engine(self) -> Engine:
        self._engine = self._engine or await self.resources.engine()
        return self._engine

    def update(self, **facts: Any) -> None:
        self.result = self.result.model_copy(update=facts)

    async def progress(self, step: Step, note: str) -> None:
        await self.journal.progress(step, self.redactor.redact(note))


@dataclass(frozen=True)
class Baseline:
    """The project, set up, and what is known of its failure."""

    environment: Environment
    evidence: Evidence
    execution: CheckExecution | None
    """The check on the untouched checkout, where there is one."""
    replayed: bool
    """Whether that check shows the incident's failure."""


@asynccontextmanager
async def time_limit(minutes: float, what: str) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(minutes * 60) as limit:
            yield
    except TimeoutError:
        if not limit.expired():
            raise
        reason = f"{what} took longer than its limit of {minutes:g} minutes."
        raise RunEnded(Outcome.TIMED_OUT, reason) from None
