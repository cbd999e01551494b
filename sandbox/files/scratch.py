"""Temporary folders for workspaces, deleted when their last user ends, even by being killed."""

import fcntl
import os
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from sandbox.host import remove
from sandbox.protocol import SandboxError

_PREFIX = "autofix-workspace-"
_CLAIMED = "claimed"


class Scratch:
    """A locked folder. A child keeps its parent's alive, since a fork's files rest on it."""

    def __init__(self, base: Path, parent: "Scratch | None" = None) -> None:
        try:
            base.mkdir(parents=True, exist_ok=True)
            self.path = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=base.resolve()))
        except OSError as error:
            raise SandboxError(f"Cannot make a workspace in {base}: {error.strerror}.") from None
        self._lock = os.open(self.path, os.O_RDONLY)
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        (self.path / _CLAIMED).touch()
        self._users = 1
        self._parent = parent
        if parent:
            parent._users += 1

    async def __aenter__(self) -> "Scratch":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.release()

    def child(self) -> "Scratch":
        return Scratch(self.path.parent, self)

    def new_folder(self, purpose: str) -> Path:
        return Path(tempfile.mkdtemp(prefix=f"{purpose}-", dir=self.path))

    @asynccontextmanager
    async def temporary(self, purpose: str) -> AsyncIterator[Path]:
        folder = self.new_folder(purpose)
        try:
            yield folder
        finally:
            await remove(folder)

    async def release(self) -> None:
        self._users -= 1
        if self._users:
            return
        try:
            await remove(self.path)
        finally:
            os.close(self._lock)
            if self._parent:
                await self._parent.release()


async def sweep(base: Path) -> None:
    """Deletes the folders of workers that died."""
    for folder in _claimed_folders(base):
        with suppress(OSError, SandboxError):
            lock = os.open(folder, os.O_RDONLY | os.O_NOFOLLOW)
            try:
                if os.fstat(lock).st_uid == os.geteuid():
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    await remove(folder)
            finally:
                os.close(lock)


def _claimed_folders(base: Path) -> list[Path]:
    """The marked folders. One without the mark may be too new to have been locked."""
    return [path for path in base.glob(f"{_PREFIX}*") if os.path.lexists(path / _CLAIMED)]
