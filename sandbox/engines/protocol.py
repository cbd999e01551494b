"""What a workspace needs from the program that isolates its commands."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Protocol

from sandbox.execution.cgroups import Cgroup
from sandbox.execution.limits import ResourceLimits
from sandbox.files.tree import folders_above
from sandbox.protocol import Mount


@dataclass(frozen=True, slots=True)
class ToolRequest:
    checkout: Path
    image: str | None = None
    interpreters: Sequence[Path] = ()
    """Links to programs that must work, whether or not they are on PATH."""


@dataclass(frozen=True, slots=True)
class Toolset:
    """The programs that a workspace's commands can use."""

    environment: Mapping[str, str]
    mounts: tuple[Mount, ...] = ()
    masked: tuple[Mount, ...] = ()
    """Files and folders within the mounts that commands must not see."""
    image: str | None = None


@dataclass(frozen=True)
class CommandPlan:
    tools: Toolset
    mounts: Sequence[Mount]
    """Read-only, besides the tools' own."""
    writable: Sequence[Mount]
    directory: str
    limits: ResourceLimits
    seconds: float
    command_prefix: Sequence[str]
    """See `Disk.command_prefix`."""

    @cached_property
    def ordered_mounts(self) -> list[tuple[Mount, bool]]:
        """All mounts, outer ones first, each with whether it is writable."""
        mounts = {mount.path: (mount, False) for mount in (*self.tools.mounts, *self.mounts)}
        mounts |= {mount.path: (mount, True) for mount in self.writable}
        return [mounts[path] for path in sorted(mounts)]

    @cached_property
    def masks(self) -> dict[str, bool]:
        """The paths to cover with something empty, each with whether it is a folder."""
        masks = {
            mask.path: mask.source.is_dir() for mask in self.tools.masked if mask.source.exists()
        }
        mounted = {mount.path for mount, _ in self.ordered_mounts}
        either = mounted | masks.keys()
        return {
            path: is_folder
            for path, is_folder in masks.items()
            if path not in mounted and _nearest(path, either) in mounted
        }


def _nearest(path: str, folders: Collection[str]) -> str | None:
    return next((above for above in reversed(folders_above(path)) if above in folders), None)


@dataclass(frozen=True, slots=True)
class Invocation:
    """The command line that starts the prelude inside a sandbox, once."""

    arguments: Sequence[str]
    environment: Mapping[str, str] = field(repr=False)
    locate: Callable[[], Awaitable[tuple[int, Cgroup | None]]]
    """Gives the host's id for the first process inside, and a cgroup that enforces the limits."""
    explain: Callable[[str], str]
    """Turns standard error into a message for the operator, where the prelude did not start."""
    descriptors: Sequence[int] = ()


class IsolationEngine(Protocol):
    @property
    def uses_images(self) -> bool: ...

    async def tools(self, request: ToolRequest) -> Toolset: ...

    def launch(self, plan: CommandPlan) -> AbstractAsyncContextManager[Invocation]: ...
