"""Builds the workspaces that copies are forked from, or takes them from the cache.

Only set-up ever runs in these, and only those of the unpatched checkout are cached.
"""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from app.fix.environment.cache import EntryMetadata, RecipeCache
from app.fix.environment.plan import SetupPlan
from app.fix.environment.setup import SetupRunner
from app.fix.environment.steps import run_internal
from rules.patch import PatchFormatError, parse_patch
from sandbox.protocol import Options, PatchError, Result, Sandbox, SandboxError, Workspace

# A snapshot leaves out the checkout's own files, and so what set-up did to them.
_MARK_START = "cp .git/index .git/start && GIT_INDEX_FILE=.git/start git add --update"
_KEEP_EDITS = "[ -f .git/start ] && GIT_INDEX_FILE=.git/start git diff --binary >~/.job/edits"
_REDO_EDITS = "[ ! -s ~/.job/edits ] || git apply --whitespace=nowarn ~/.job/edits"
# What was compiled for another commit must not look newer than this commit's sources.
_TOUCH_SOURCES = "git ls-files -z | xargs -0 touch -c -h --"


@dataclass(frozen=True)
class BuiltWorkspace:
    workspace: Workspace
    sources: str = ""
    """The digest of the sources that were there when it was built."""
    failed_install: Result | None = None
    """How the check went online, where it is an install and failed."""


@dataclass
class Builder:
    sandbox: Sandbox
    checkout: Path
    options: Options
    plan: SetupPlan
    setup: SetupRunner
    cache: RecipeCache | None
    stack: AsyncExitStack
    """Keeps every workspace open."""
    _installed: BuiltWorkspace | None = None
    _pristine: Workspace | None = None

    async def unpatched(self) -> BuiltWorkspace:
        if not self.plan.follows_sources:
            return await self._with_installs()
        return await self._cached(self._build_unpatched, by_sources=True)

    async def patched(self, patch: str) -> BuiltWorkspace | None:
        """Sets up again with the patch. None if a copy of the unpatched workspace will do."""
        try:
            paths = [path for file in parse_patch(patch) for path in file.paths]
        except PatchFormatError as error:
            raise PatchError(f"Cannot apply the patch: {error}") from None
        if self.plan.has_work and any(map(self.plan.is_dependency_file, paths)):
            workspace = await self._fork(await self.pristine())
            await workspace.apply(patch)
            await self._install(workspace)
            return await self._build(workspace, reinstall=False)
        if self.plan.follows_sources:
            workspace = await self._fork((await self._with_installs()).workspace)
            await workspace.apply(patch)
            return await self._build(workspace, reinstall=True)
        return None

    async def pristine(self) -> Workspace:
        """The checkout with no set-up, to fork from: that is far quicker than opening it anew."""
        self._pristine = self._pristine or await self._open()
        return self._pristine

    @property
    def _sources(self) -> str:
        return self.cache.digests.sources if self.cache else ""

    async def _with_installs(self) -> BuiltWorkspace:
        if self._installed is None:
            self._installed = await self._cached(self._install_unpatched, by_sources=False)
        return self._installed

    async def _install_unpatched(self) -> BuiltWorkspace:
        workspace = await self._open()
        await self._install(workspace)
        if self.plan.follows_sources:
            return BuiltWorkspace(workspace, self._sources)
        return await self._build(workspace, reinstall=False)

    async def _build_unpatched(self) -> BuiltWorkspace:
        installed = await self._with_installs()
        reinstall = installed.sources != self._sources
        if not (reinstall or self.plan.builds or self.plan.warming):
            return installed
        return await self._build(await self._fork(installed.workspace), reinstall=reinstall)

    async def _install(self, workspace: Workspace) -> None:
        await self.setup.provide_toolchains(workspace, uses_pip=self.plan.uses_pip)
        await self.setup.run(workspace, self.plan.installs)
        await self.setup.compile(workspace, self.plan.compiling)

    async def _build(self, workspace: Workspace, *, reinstall: bool) -> BuiltWorkspace:
        await self.setup.rerun(workspace, self.plan.reinstalls if reinstall else [])
        await self.setup.run(workspace, self.plan.builds)
        if self.plan.warming is None:
            return BuiltWorkspace(workspace, self._sources)
        workspace = await self._fork(workspace)
        result = await self.setup.warm(workspace, self.plan.shortcut or self.plan.warming)
        failed = self.plan.check_is_install and result.exit != 0
        return BuiltWorkspace(workspace, self._sources, result if failed else None)

    async def _cached(
        self, build: Callable[[], Awaitable[BuiltWorkspace]], *, by_sources: bool
    ) -> BuiltWorkspace:
        if self.cache is None:
            return await build()
        store, key = self.cache.store, self.cache.key(by_sources=by_sources)
        entry = await self.stack.enter_async_context(store.use(key, self.cache.max_seconds))
        if entry and (restored := await self._restore(entry)):
            return restored
        base = await build()
        is_new = base is not self._installed and not base.failed_install
        if is_new and not (await run_internal(base.workspace, _KEEP_EDITS)).exit:
            metadata = EntryMetadata(
                scope=self.cache.scope, notes=self.setup.notes, sources=base.sources
            )
            with suppress(SandboxError, OSError):  # a full cache must not cost the run
                async with store.create(key) as folder:
                    await base.workspace.snapshot(folder / "snapshot")
                    metadata.write(folder)
        return base

    async def _restore(self, entry: Path) -> BuiltWorkspace | None:
        workspace = await self._open(entry / "snapshot")
        touch = _TOUCH_SOURCES if self.plan.warming or self.plan.compiling else "true"
        if (await run_internal(workspace, f"{{ {_REDO_EDITS}; }} && {touch}")).exit:
            return None
        metadata = EntryMetadata.read(entry)
        self.setup.notes += metadata.notes
        return BuiltWorkspace(workspace, metadata.sources)

    async def _open(self, snapshot: Path | None = None) -> Workspace:
        opening = self.sandbox.open(self.checkout, replace(self.options, snapshot=snapshot))
        workspace = await self.stack.enter_async_context(opening)
        if self.cache:
            await run_internal(workspace, _MARK_START)
        return workspace

    async def _fork(self, workspace: Workspace) -> Workspace:
        return await self.stack.enter_async_context(workspace.fork())
