"""Sets a project up by its recipe, makes fresh copies and runs the job's commands in them."""

import asyncio
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import cast

from app.domain.fix import Journal, Outcome, RunEnded
from app.domain.recipe import Recipe, Script
from app.fix.environment.builder import Builder, BuiltWorkspace
from app.fix.environment.cache import RecipeCache, digest_checkout, open_cache
from app.fix.environment.plan import SetupPlan, make_plan
from app.fix.environment.setup import SetupError, SetupRunner
from app.fix.environment.steps import StepRunner
from app.fix.environment.toolchains import Toolchains
from app.fix.replay.commands import ShellCommand
from app.settings.sandbox import EnvironmentSettings
from sandbox.host import in_thread
from sandbox.protocol import Options, PatchError, Result, Sandbox, Stop, Workspace

# Increased to discard cached environments. Earlier ones may hold a registry's token.
_GENERATION = 2


class Environment:
    """A project with its set-up done."""

    def __init__(self, recipe: Recipe, builder: Builder, unpatched: BuiltWorkspace) -> None:
        self.steps = builder.setup.steps
        self._recipe = recipe
        self._builder = builder
        self._unpatched = unpatched
        self._rebuilt: dict[str, BuiltWorkspace | None] = {"": None}
        self._rebuilding = asyncio.Lock()
        self._failed_installs: dict[int, Result] = {}

    @property
    def recipe(self) -> Recipe:
        """The recipe, whose `not_replayed` also says how set-up has differed from CI so far."""
        notes = dict.fromkeys([*self._recipe.not_replayed, *self._builder.setup.notes])
        return self._recipe.model_copy(update={"not_replayed": list(notes)})

    @property
    def builds(self) -> list[Script]:
        """What must run again in a copy before the check sees an edit that was made there."""
        return [*self._builder.plan.reinstalls, *self._builder.plan.builds]

    @property
    def check_commands(self) -> Sequence[ShellCommand]:
        """The check's commands, and those of the project's scripts that it runs."""
        return self._builder.plan.check_commands

    @asynccontextmanager
    async def copy(self, patch: str = "") -> AsyncIterator[Workspace]:
        """A fresh workspace, set up, whose `diff()` is the patch plus later changes.

        Raises PatchError where the patch does not apply, or set-up fails with it.
        """
        rebuilt = await self._rebuilt_for(patch)
        base = rebuilt or self._unpatched
        async with base.workspace.fork() as workspace:
            if rebuilt:
                workspace = cast(Workspace, _Patched(workspace, patch, self._builder))
            elif patch:
                await workspace.apply(patch)
            if base.failed_install:
                self._failed_installs[id(workspace)] = base.failed_install
            try:
                yield workspace
            finally:
                self._failed_installs.pop(id(workspace), None)

    def script(self, run: str, **variables: str) -> Script:
        """A script at the repository's root, with the variables that the failed check had."""
        inherited = self._recipe.check.environment if self._recipe.check else {}
        return Script(run=run, environment=inherited | variables)

    async def run(
        self,
        workspace: Workspace,
        script: Script,
        *,
        online: bool = False,
        seconds: float | None = None,
    ) -> Result:
        """Runs a script as a step of the job. `seconds` can only lower the limit on commands."""
        # Offline, a check that installs could only complain of the network. So where it failed as
        # this copy was set up, with the registries in reach, that is its result.
        failed, check = self._failed_installs.get(id(workspace)), self._recipe.check
        if failed and check and script.run == check.run and not online:
            return failed
        command = self.steps.command(workspace, script, online=online, seconds=seconds)
        result = await workspace.run(command)
        self._builder.setup.note_refusals(result)
        return result

    async def _rebuilt_for(self, patch: str) -> BuiltWorkspace | None:
        async with self._rebuilding:
            if patch not in self._rebuilt:
                try:
                    self._rebuilt[patch] = await self._builder.patched(patch)
                except SetupError as error:
                    raise PatchError(f"With this patch, set-up fails: {error}") from None
        return self._rebuilt[patch]


class EnvironmentFactory:
    def __init__(self, sandbox: Sandbox, settings: EnvironmentSettings, folder: Path) -> None:
        """`folder` keeps built environments and downloaded toolchains, and nothing else."""
        self._sandbox = sandbox
        self._settings = settings
        self._cache = open_cache(settings, folder)
        self._toolchains = Toolchains(settings, self._cache, uses_images=sandbox.uses_images)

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
            options = replace(await self._toolchains.options(recipe, stack), borrow=plan.borrows)
            cache = None
            worth_keeping = self._settings.cache_gb and (plan.has_work or recipe.toolchains)
            if cache_scope and not from_fork and worth_keeping:
                cache = await self._recipe_cache(cache_scope, checkout, recipe, plan, options)
            steps = StepRunner(recipe, command_seconds, plan.variables)
            setup = SetupRunner(recipe, steps, journal)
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
        digests = await digest_checkout(checkout, plan)
        seconds = self._settings.cache_hours * 3600
        return RecipeCache(self._cache, scope, identity, digests, seconds) if digests else None


class _Patched:
    """A workspace that was set up after its patch was applied, so its own diff lacks the patch."""

    def __init__(self, workspace: Workspace, patch: str, builder: Builder) -> None:
        self._workspace = workspace
        self._patch = patch
        self._builder = builder

    def __getattr__(self, name: str) -> object:
        return getattr(self._workspace, name)

    async def diff(self) -> str:
        if not (later := await self._workspace.diff()):
            return self._patch
        pristine = await self._builder.pristine()
        async with pristine.fork() as clean:
            await clean.apply(self._patch)
            await clean.apply(later)
            return await clean.diff()
