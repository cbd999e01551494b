"""Implements `Sandbox`: copies a checkout and opens a workspace on it."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from sandbox.egress.network import Network, PackageSources
from sandbox.engines.protocol import IsolationEngine, ToolRequest
from sandbox.execution.limits import ResourceLimits
from sandbox.execution.prelude import HOME, write_identity
from sandbox.files.baseline import DiffBase
from sandbox.files.checkout import SourceFiles, copy_history, read_checkout
from sandbox.files.disks import CopiedDisk, Disk, OverlayDisk, overlays_work, read_snapshot
from sandbox.files.local_dependencies import LocalDependencies, find_local_dependencies
from sandbox.files.private import private_in_installation
from sandbox.files.scratch import Scratch, sweep
from sandbox.files.tree import Tree
from sandbox.git import GitError
from sandbox.host import in_thread
from sandbox.protocol import Mount, Options, SandboxError
from sandbox.workspace import DiskWorkspace, WorkspaceConfig

_ENVIRONMENT = {"HOME": HOME, "USER": "sandbox", "LANG": "C.UTF-8", "SHELL": "/bin/bash"}
_GIT_IDENTITY = "[user]\n\tname = Autofix\n\temail = autofix@localhost\n"


@dataclass
class WorkspaceFactory:
    engine: IsolationEngine
    folder: Path
    """Where workspaces are kept."""
    network: Network
    limits: ResourceLimits
    local: bool = False
    """Whether a checkout's own dependencies are mounted too."""
    overlays: bool = True
    _new_disk: Callable[[Scratch], Disk] | None = None

    @property
    def uses_images(self) -> bool:
        return self.engine.uses_images

    @asynccontextmanager
    async def open(
        self, checkout: Path, options: Options | None = None
    ) -> AsyncIterator[DiskWorkspace]:
        async with Scratch(self.folder) as scratch, AsyncExitStack() as stack:
            try:
                path = await in_thread(_existing_folder, checkout)
                source = await read_checkout(path, scratch.new_folder("rules"))
                opening = await self._prepare(source, options or Options(), scratch)
                workspace = await stack.enter_async_context(opening)
            except (GitError, OSError) as error:
                raise SandboxError(f"Cannot copy {checkout}: {error}") from None
            yield workspace

    async def _prepare(
        self, checkout: SourceFiles, options: Options, scratch: Scratch
    ) -> AbstractAsyncContextManager[DiskWorkspace]:
        layer = scratch.new_folder("layer")
        layers, root, snapshot_copy = [layer], str(checkout.path), None
        if options.snapshot:
            below, root = read_snapshot(options.snapshot)
            layers, snapshot_copy = [below, layer], below / "work"
        await _copy_checkout(layer, checkout, self.network.sources)
        dependencies = LocalDependencies()
        if self.local and options.borrow:
            copy, temp = Tree(layer / "work"), scratch.new_folder("dependencies")
            dependencies = await in_thread(
                find_local_dependencies, checkout, Path(root), copy, temp
            )
        tools = await self.engine.tools(
            ToolRequest(checkout.path, options.image, dependencies.interpreters)
        )
        masked = await in_thread(_private_files, options.mounts)
        tools = replace(tools, masked=(*tools.masked, *dependencies.masked, *masked))
        path = ":".join([*options.path, *dependencies.path, tools.environment["PATH"]])
        config = WorkspaceConfig(
            engine=self.engine,
            new_disk=await self._choose_disk(),
            network=self.network,
            limits=self.limits,
            root=root,
            tools=tools,
            mounts=[*dependencies.mounts, *options.mounts, *write_identity(scratch.path)],
            environment={**tools.environment, **_ENVIRONMENT, "PATH": path},
            has_history=checkout.has_history,
        )
        baseline = await in_thread(
            DiffBase.of, checkout.files, layer / "work", checkout.rules, snapshot_copy
        )
        return DiskWorkspace.opened(config, scratch, layers, baseline, set(checkout.files))

    async def _choose_disk(self) -> Callable[[Scratch], Disk]:
        if self._new_disk is None:
            await sweep(self.folder)
            # A container engine cannot see a mount that lives in another namespace.
            layered = self.overlays and not self.uses_images and await overlays_work(self.folder)
            self._new_disk = OverlayDisk if layered else CopiedDisk
        return self._new_disk


def _existing_folder(checkout: Path) -> Path:
    path = checkout.resolve()
    if not path.is_dir():
        raise SandboxError(f"{checkout} is not a folder.")
    if Path.home().resolve().is_relative_to(path) and not (path / ".git").exists():
        raise SandboxError(f"{checkout} holds your home folder. Name the project's own folder.")
    return path


def _private_files(toolchains: Sequence[Mount]) -> list[Mount]:
    return [
        Mount(path, str(mount.path / path.relative_to(mount.source)))
        for mount in toolchains
        for path in private_in_installation(mount.source)
    ]


async def _copy_checkout(layer: Path, checkout: SourceFiles, sources: PackageSources) -> None:
    tree = Tree(layer)
    for area in ("work", "home", "tmp", "shm"):
        tree.make_folder(area)
    await in_thread(checkout.copy_to, Tree(layer / "work"))
    settings = await in_thread(sources.home_files_for, Tree(layer / "work"), checkout.files)
    for name, text in {".gitconfig": _GIT_IDENTITY, **settings}.items():
        tree.write(f"home/{name}", text.encode())
    if checkout.has_history:
        await copy_history(checkout.path, layer / "work")
