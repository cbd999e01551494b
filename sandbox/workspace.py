"""Implements `Workspace`, for any engine and any kind of disk."""

import asyncio
import os
import posixpath
import stat
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from sandbox.egress.network import Network
from sandbox.egress.ports import Handler, forward
from sandbox.engines.image_build import build
from sandbox.engines.protocol import CommandPlan, IsolationEngine, Toolset
from sandbox.execution.limits import DiskMeter, ResourceLimits
from sandbox.execution.prelude import FOLDER, HOME, write_prelude
from sandbox.execution.supervisor import supervise
from sandbox.files.baseline import DiffBase
from sandbox.files.disks import Disk, save_snapshot
from sandbox.files.patches import apply_patch, make_patch
from sandbox.files.scratch import Scratch
from sandbox.files.tree import Tree, folders_above
from sandbox.git import GitError, join_paths
from sandbox.host import in_thread, shielded
from sandbox.protocol import MB, FileError, Mount, PatchError, Result, SandboxCommand, SandboxError

# So that `git diff --exit-code` after a formatter sees the formatter's changes, not the patch.
_STAGE = "git update-index --add --remove --replace -z --stdin"


@dataclass(frozen=True, slots=True)
class WorkspaceConfig:
    """What a workspace shares with all of its forks."""

    engine: IsolationEngine
    new_disk: Callable[[Scratch], Disk]
    network: Network
    limits: ResourceLimits
    root: str
    tools: Toolset
    mounts: Sequence[Mount]
    environment: Mapping[str, str]
    has_history: bool

    @property
    def areas(self) -> dict[str, str]:
        """Maps each folder of a disk to where commands see it. `work` may lie in the others."""
        return {"work": self.root, "home": HOME, "tmp": "/tmp", "shm": "/dev/shm"}


class DiskWorkspace:
    home = HOME

    def __init__(
        self,
        config: WorkspaceConfig,
        scratch: Scratch,
        disk: Disk,
        baseline: DiffBase,
        tracked: set[str],
    ) -> None:
        self.root = config.root
        self._config = config
        self._scratch = scratch
        self._disk = disk
        self._baseline = baseline
        self._tracked = tracked
        """The files that came from the checkout or a patch, and not from a command."""
        self._fork_baseline: DiffBase | None = None
        """Cached until this workspace is next written to."""
        self._meter = DiskMeter(disk.written, scratch.path, config.limits.disk)
        self._lock = asyncio.Lock()
        self._prelude = scratch.new_folder("prelude")
        self._prelude.chmod(0o755)

    @classmethod
    @asynccontextmanager
    async def opened(
        cls,
        config: WorkspaceConfig,
        scratch: Scratch,
        layers: Sequence[Path],
        baseline: DiffBase,
        tracked: set[str],
    ) -> AsyncIterator["DiskWorkspace"]:
        disk = config.new_disk(scratch)
        try:
            await disk.fill(layers, baseline.originals)
            yield cls(config, scratch, disk, baseline, tracked)
        finally:
            await disk.close()

    async def run(self, command: SandboxCommand) -> Result:
        config = self._config
        handlers: dict[int, Handler] = {
            port: partial(forward, path) for port, path in command.ports.items()
        }
        variables = {**config.environment, **command.environment}
        mounts = [*config.mounts, *command.mounts, Mount(self._prelude, FOLDER)]
        refused: list[str] = []
        async with self._writing(), AsyncExitStack() as stack:
            stack.callback(self._clear_prelude)
            if command.online:
                proxy = config.network.proxy(self._prelude)
                handlers |= proxy.handlers
                variables |= proxy.variables
                mounts += proxy.mounts
                refused = proxy.refused
            write_prelude(self._prelude, command, variables, config.limits)
            plan = self._plan(mounts, command.seconds)
            invocation = await stack.enter_async_context(config.engine.launch(plan))
            result = await supervise(invocation, plan.seconds, plan.limits, self._meter, handlers)
        return replace(result, refused_hosts=tuple(refused))

    async def build(self, dockerfile: str, context: str, seconds: float) -> Result:
        async with self._lock, self._scratch.temporary("build") as temp:
            with _raising_as(FileError, f"Cannot build {dockerfile}"):
                tree = Tree(self._disk.path)
                folder = posixpath.dirname(self._locate(f"{context}/.dockerignore"))
                (temp / "Dockerfile").write_bytes(tree.read(self._locate(dockerfile), MB))
                # The builder opens these on the host, so no link may lead to them.
                for name in (".dockerignore", ".containerignore"):
                    tree.regular_file(f"{folder}/{name}")
            config = self._config
            return await build(config.engine, tree.root / folder, seconds, config.limits, temp)

    async def read(self, path: str, limit: int = 16 * MB) -> bytes:
        async with self._lock:
            with _raising_as(FileError, f"Cannot read {path}"):
                return await in_thread(Tree(self._disk.path).read, self._locate(path), limit)

    async def write(self, path: str, content: bytes) -> None:
        async with self._writing():
            with _raising_as(FileError, f"Cannot write {path}"):
                await in_thread(Tree(self._disk.path).write, self._locate(path), content)

    async def apply(self, patch: str) -> None:
        if not patch.strip():
            return
        async with self._writing(), self._scratch.temporary("patch") as temp:
            with _raising_as(PatchError, "Cannot apply the patch"):
                paths = await apply_patch(patch, self._baseline, self._work_tree(), temp)
            self._tracked.update(paths)
            self._baseline = self._baseline.with_known(paths)
        if self._config.has_history:
            await self.run(SandboxCommand(_STAGE, seconds=60, stdin=join_paths(paths)))

    async def diff(self) -> str:
        async with self._lock, self._scratch.temporary("diff") as temp:
            with _raising_as(PatchError, "Cannot read the change"):
                changes = await self._changes()
                return await make_patch(self._baseline.originals, self._work_tree(), changes, temp)

    @asynccontextmanager
    async def fork(self) -> AsyncIterator["DiskWorkspace"]:
        async with self._scratch.child() as scratch, AsyncExitStack() as stack:
            async with self._lock:
                with _raising_as(SandboxError, "Cannot copy the workspace"):
                    baseline = await self._baseline_for_forks()
                    layers = await shielded(self._disk.layers())
                    fork = await stack.enter_async_context(
                        self.opened(self._config, scratch, layers, baseline, set(self._tracked))
                    )
            yield fork

    async def snapshot(self, folder: Path) -> None:
        async with self._lock:
            with _raising_as(SandboxError, "Cannot save a snapshot"):
                await save_snapshot(self._disk.path, self.root, self._tracked, folder)

    def _work_tree(self) -> Tree:
        return Tree(self._disk.path / "work")

    async def _changes(self) -> list[str]:
        return await self._baseline.changes(self._work_tree().root, self._disk.touched())

    async def _baseline_for_forks(self) -> DiffBase:
        if self._fork_baseline is None:
            changes, store = await self._changes(), self._scratch.new_folder("originals")
            self._fork_baseline = await in_thread(
                self._baseline.for_fork, self._work_tree(), changes, store, self._config.limits.disk
            )
        return self._fork_baseline

    @asynccontextmanager
    async def _writing(self) -> AsyncIterator[None]:
        async with self._lock:
            self._fork_baseline = None
            yield

    def _clear_prelude(self) -> None:
        for file in self._prelude.iterdir():
            file.unlink()

    def _locate(self, path: str) -> str:
        """Maps a path as commands see it to one on the disk."""
        expanded = HOME + path[1:] if path.startswith("~/") else path
        found = self._on_disk(posixpath.normpath(posixpath.join(self.root, expanded)))
        if found is None or "\0" in path:
            raise FileError("it is outside the workspace")
        return found

    def _on_disk(self, path: str) -> str | None:
        for area, target in self._config.areas.items():
            if path.startswith(f"{target}/"):
                return area + path.removeprefix(target)
        return None

    def _plan(self, mounts: Sequence[Mount], seconds: float) -> CommandPlan:
        config = self._config
        writable = [
            Mount(self._disk.mount_point / area, target) for area, target in config.areas.items()
        ]
        plan = CommandPlan(
            config.tools,
            mounts,
            writable,
            self.root,
            config.limits,
            seconds,
            self._disk.command_prefix,
        )
        # An engine would follow a link that an earlier command left on the way to a mount point.
        tree = Tree(self._disk.path)
        read_only = {mount.path for mount in mounts if mount.path.startswith(f"{self.root}/")}
        with _raising_as(SandboxError, "Cannot prepare a mount"):
            for mount, is_writable in plan.ordered_mounts:
                is_folder = is_writable or stat.S_ISDIR(mount.source.stat().st_mode)
                is_covered = not read_only.isdisjoint(folders_above(mount.path))
                if not is_covered and (point := self._on_disk(mount.path)):
                    (tree.make_folder if is_folder else tree.make_file)(point)
        return plan


@contextmanager
def _raising_as(kind: type[Exception], action: str) -> Iterator[None]:
    try:
        yield
    except (FileError, GitError, UnicodeError) as error:
        raise kind(f"{action}: {error}.") from None
    except OSError as error:
        name = f" ({Path(os.fsdecode(error.filename)).name})" if error.filename else ""
        raise kind(f"{action}: {error.strerror}{name}.") from None
