"""What every back end offers: copies of a checkout to run commands in and take a diff from."""

import posixpath
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Protocol

MB = 1024 * 1024


class SandboxError(Exception):
    """The sandbox itself cannot work. The message says how to fix it."""


class PatchError(Exception):
    """A patch does not apply, or a change cannot be expressed as one."""


class FileError(Exception):
    """A file cannot be read or written: it is missing, too large, a link, or outside."""


class Stop(StrEnum):
    """The limit that ended a command."""

    TIME = "time"
    MEMORY = "memory"
    PROCESSES = "processes"
    DISK = "disk"
    OUTPUT = "output"


@dataclass(frozen=True, slots=True)
class Mount:
    """A file or folder of the host, read-only inside. It must be readable by everyone."""

    source: Path
    target: str | None = None
    """Where commands see it. By default, at the path that it has on the host."""

    @property
    def path(self) -> str:
        return posixpath.normpath(self.target or self.source)


@dataclass(frozen=True, slots=True)
class SandboxCommand:
    script: str
    """Run by bash. Nothing that it starts outlives it."""
    seconds: float
    directory: str = "."
    environment: Mapping[str, str] = field(default_factory=dict)
    """Added to the workspace's own. Values are taken literally."""
    stdin: bytes = b""
    online: bool = False
    """Whether the operator's registries can be reached, through the proxy."""
    mounts: tuple[Mount, ...] = ()
    """For this command only."""
    ports: Mapping[int, Path] = field(default_factory=dict)
    """Ports on 127.0.0.1 inside, each of which leads to a unix socket of the host."""


@dataclass(frozen=True, slots=True)
class Result:
    exit: int
    """Never 0 where a limit stopped the command."""
    output: str
    """Standard output and error, interleaved. A cut in the middle is marked."""
    seconds: float
    stopped: Stop | None = None
    refused_hosts: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Options:
    """How a workspace, and every fork of it, is set up."""

    mounts: tuple[Mount, ...] = ()
    path: tuple[str, ...] = ()
    """Folders to put at the front of PATH."""
    image: str | None = None
    """The container image, unless the operator has fixed one. Bubblewrap has no use for it."""
    snapshot: Path | None = None
    """A folder that `Workspace.snapshot` filled. It must stay until the workspace is closed."""
    borrow: bool = True
    """Whether a local checkout's own .venv and node_modules are there, read-only.

    Turn it off where set-up is going to install into them.
    """


class Workspace(Protocol):
    """A private copy of a checkout with a home folder. Both last from one command to the next.

    So does /tmp. A workspace does one thing at a time; its forks run side by side.
    """

    @property
    def root(self) -> str:
        """Where commands see the copy."""

    @property
    def home(self) -> str:
        """Where commands see the home folder."""

    async def run(self, command: SandboxCommand) -> Result: ...

    async def build(self, dockerfile: str, context: str, seconds: float) -> Result:
        """Builds an image offline, from base images that the worker has, and throws it away.

        Only podman can: other back ends raise SandboxError.
        """

    async def read(self, path: str, limit: int = 16 * MB) -> bytes:
        """A regular file in the copy, the home folder or /tmp, reached through no link.

        The path is as commands see it: absolute, relative to the root, or starting with `~/`.
        Raises FileError, also for a file of more than `limit` bytes.
        """

    async def write(self, path: str, content: bytes) -> None:
        """Like `read`. Makes missing folders, and keeps the mode of a file that is there."""

    async def apply(self, patch: str) -> None:
        """All of the patch or none of it. It is staged in the copy's git, as if committed."""

    async def diff(self) -> str:
        """Every change since this workspace was opened, less ignored files, as a git patch.

        A fork is opened when it is forked: what its parent did before is not in its diff.
        """

    def fork(self) -> AbstractAsyncContextManager["Workspace"]:
        """A fresh copy of this workspace as it stands. Nothing done there reaches this one."""

    async def snapshot(self, folder: Path) -> None:
        """Keeps what commands added to the copy and the home folder.

        `folder` must be missing or empty, and may be renamed afterwards. Files that came from
        the checkout or a patch are left out: `Options.snapshot` lays another checkout over the
        rest, at the root that this workspace has. Delete it with `sandbox.host.remove`.
        """


class Sandbox(Protocol):
    @property
    def uses_images(self) -> bool:
        """Whether tools come from a container image, and not from the worker's PATH."""

    def open(
        self, checkout: Path, options: Options | None = None
    ) -> AbstractAsyncContextManager[Workspace]:
        """Copies tracked and untracked files, but not ignored ones, and the git history."""
