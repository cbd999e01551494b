"""What the steps of one fix share."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any

from app.domain.fix import Budget, FixResult, FixTask, Journal, Outcome, RunEnded, Step
from app.fix.engines.protocol import Engine
from app.fix.environment import Environment, EnvironmentFactory
from app.fix.proof.checks import CheckExecution
from app.settings.limits import Limits
from rules.evidence import Evidence, Failure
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
    """The caller closes it, so that a result need not wait for its workspaces to be deleted."""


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

    async def set_up(self) -> Environment:
        """Installs the project in the sandbox. Raises RunEnded where that fails."""
        preparing = self.resources.environments.prepare(
            self.task.checkout,
            self.task.recipe,
            cache_scope=self.task.cache_scope,
            from_fork=self.task.from_fork,
            command_seconds=self.resources.limits.command_minutes * 60,
            journal=self.journal,
        )
        return await self.resources.cleanup.enter_async_context(preparing)

    async def engine(self) -> Engine:
        self._engine = self._engine or await self.resources.engine()
        return self._engine

    def update(self, **fields: Any) -> None:
        self.result = self.result.model_copy(update=fields)

    def add_not_replayed(self, notes: Iterable[str]) -> None:
        self.update(not_replayed=list(dict.fromkeys([*self.result.not_replayed, *notes])))

    async def progress(self, step: Step, note: str) -> None:
        await self.journal.progress(step, self.redactor.redact(note))


@dataclass(frozen=True)
class Baseline:
    """The project, set up, and what it shows without a patch."""

    environment: Environment
    evidence: Evidence
    reported: Sequence[Failure] = ()
    """The failures of the incident, all of which a patch must remove.

    With none, it may leave alone failing tests that have nothing to do with it.
    """
    execution: CheckExecution | None = None
    """The check's run, where there is a check and it has run."""
    shows_failure: bool = False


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
