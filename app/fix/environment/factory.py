"""Builds the environment that a recipe describes."""

import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from pathlib import Path

from app.domain.fixing import Journal, Outcome, RunEnded
from app.domain.recipe import Recipe
from app.fix.environment.builder import Builder
from app.fix.environment.cache import RecipeCache, open_cache
from app.fix.environment.environment import Environment
from app.fix.environment.inputs import digest_checkout
from app.fix.environment.plan import SetupPlan, make_plan
from app.fix.environment.setup import SetupError, SetupRunner
from app.fix.environment.steps import StepRunner
from app.fix.environment.toolchains import Toolchains
from app.settings.sandbox import EnvironmentSettings
from sandbox.host import in_thread
from sandbox.protocol import Options, Sandbox, Stop

# Increased to discard cached environments. Earlier ones may hold a registry's token.
_GENERATION = 2


class EnvironmentFactory:
    def __init__(self, sandbox: Sandbox, settings: EnvironmentSettings, folder: Path) -> None:
        """`folder` keeps built environments and downloaded toolchains, and nothing else."""
        self._sandbox = sandbox
        self._settings = settings
        self._cache = open_cache(settings, folder)

    @asynccontextmanager
    async def prepare(
        self,
        checkout: Path,
        recipe: Recipe,
        *,
        cache_scope: str | None,
        from_fork: bool,
        command_seconds: float,
        journal: Journal,
    ) -> AsyncIterator[Environment]:
        """Runs the recipe's set-up, or restores it from the cache. Raises RunEnded if it fails."""
        plan = await in_thread(make_plan, checkout, recipe)
        async with AsyncExitStack() as stack:
            toolchains = Toolchains(
                self._settings, self._cache, uses_images=self._sandbox.uses_images
            )
            options = replace(await toolchains.options(recipe, stack), borrow=plan.borrows)
            cache = None
            worth_keeping = self._settings.cache_gb and (plan.has_work or recipe.toolchains)
            if cache_scope and not from_fork and worth_keeping:
                cache = await self._recipe_cache(cache_scope, checkout, recipe, plan, options)
            setup = SetupRunner(
                recipe, StepRunner(recipe, command_seconds, plan.variables), journal
            )
            builder = Builder(self._sandbox, checkout, options, plan, setup, cache, stack)
            try:
                unpatched = await builder.unpatched()
            except SetupError as error:
                outcome = (
                    Outcome.TIMED_OUT if error.stopped is Stop.TIME else Outcome.NOT_REPRODUCIBLE
                )
                differences = " ".join([*recipe.not_replayed, *setup.notes])
                raise RunEnded(outcome, f"Set-up failed: {error}\n{differences}".strip()) from None
            yield Environment(recipe, builder, unpatched)

    async def _recipe_cache(
        self, scope: str, checkout: Path, recipe: Recipe, plan: SetupPlan, options: Options
    ) -> RecipeCache | None:
        # Checks that need no warming share an environment, since they leave nothing in it.
        relevant = recipe.model_copy(update={"check": plan.warming, "not_replayed": []})
        tools = os.environ.get("PATH")
        identity = repr(
            (_GENERATION, relevant.model_dump_json(), plan.install_commands, options, tools)
        )
        digests = await digest_checkout(
            checkout, plan.named_files, with_sources=plan.follows_sources
        )
        seconds = self._settings.cache_hours * 3600
        return RecipeCache(self._cache, scope, identity, digests, seconds) if digests else None
