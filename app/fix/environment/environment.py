"""Fresh copies of a project that is set up, and the way to run the job's commands in them."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import cast

from app.domain.recipe import Recipe, Script
from app.fix.environment.builder import Builder, BuiltWorkspace
from app.fix.environment.setup import SetupError
from app.fix.environment.steps import HostAccess
from app.fix.replay.commands import ShellCommand
from sandbox.protocol import PatchError, Result, Workspace


class Environment:
    """A project with its set-up done."""

    def __init__(self, recipe: Recipe, builder: Builder, unpatched: BuiltWorkspace) -> None:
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

    async def run(
        self,
        workspace: Workspace,
        script: Script,
        *,
        online: bool = False,
        stdin: bytes = b"",
        seconds: float | None = None,
        host_access: HostAccess | None = None,
    ) -> Result:
        """Runs a script as a step of the job. `seconds` can only lower the limit on commands."""
        # Offline, a check that installs could only complain of the network. So where it failed as
        # this copy was set up, with the registries in reach, that is its result.
        failed, check = self._failed_installs.get(id(workspace)), self._recipe.check
        if failed and check and script.run == check.run and not online:
            return failed
        result = await self._builder.setup.steps.run(
            workspace, script, online=online, stdin=stdin, seconds=seconds, host_access=host_access
        )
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
