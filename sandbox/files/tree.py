"""File operations in a folder that untrusted code writes to. They never follow a link.

Nothing may be running in the folder meanwhile: the workspace's lock sees to that.
"""

import io
import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path, PurePosixPath

from sandbox.protocol import MB, FileError

_UNUSED_UID = 60900  # In a range that neither distributions nor systemd hand out.


def sandbox_uid() -> int:
    """Who runs commands and owns their files, as the host sees it."""
    return os.geteuid() or _UNUSED_UID


def chown_to_sandbox(path: Path | str) -> None:
    if os.geteuid() == 0:
        os.lchown(path, _UNUSED_UID, _UNUSED_UID)


def folders_above(path: str) -> list[str]:
    """The parents, outermost first."""
    return [path[:at] for at, character in enumerate(path) if character == "/" and at]


def is_file_or_link(status: os.stat_result | None) -> bool:
    return bool(status and (stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)))


class Tree:
    """A folder. Paths within it are relative, normalised and free of `..`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._real_folders: set[str] = set()
        """Known to be folders and not links, like all those above them."""

    def status(self, path: str) -> os.stat_result | None:
        """The path's lstat, or None where it is missing or lies beyond a link."""
        return None if self._obstacle(path) else self._lstat(path)

    def read(self, path: str, limit: int) -> bytes:
        status = self.regular_file(path)
        if status is None:
            raise FileError("there is no such file")
        if status.st_size > limit:
            raise FileError(f"it has {status.st_size:,} bytes, and the limit is {limit:,}")
        return (self.root / path).read_bytes()

    def write(self, path: str, content: bytes) -> None:
        status = self.regular_file(path)
        target = Path(self._clear(path))
        target.write_bytes(content)
        target.chmod(status.st_mode & 0o777 if status else 0o644)
        chown_to_sandbox(target)

    def place(self, path: str, source: Path | str) -> None:
        """Copies a file or a link here, over whatever file or link is in the way."""
        target, status = self._clear(path), os.lstat(source)
        if stat.S_ISLNK(status.st_mode):
            os.symlink(os.readlink(source), target)  # noqa: PTH115, PTH211 - Path would tidy it up
        else:
            _copy_file(source, target, status.st_mode & 0o777)
        os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns), follow_symlinks=False)
        chown_to_sandbox(target)

    def make_folder(self, path: str) -> None:
        if path in self._real_folders:
            return
        for folder in [*folders_above(path), path]:
            if not self._is_folder(folder):
                (self.root / folder).unlink(missing_ok=True)
                (self.root / folder).mkdir()
                chown_to_sandbox(self.root / folder)

    def make_file(self, path: str) -> None:
        status = self.status(path)
        if not (status and stat.S_ISREG(status.st_mode)):
            Path(self._clear(path)).touch()

    def remove(self, path: str) -> None:
        """Removes a file or link and, as git does, the folders that this leaves empty."""
        if is_file_or_link(self.status(path)):
            (self.root / path).unlink()
            with suppress(OSError):
                for folder in reversed(folders_above(path)):
                    (self.root / folder).rmdir()
                    self._real_folders.discard(folder)

    def regular_file(self, path: str) -> os.stat_result | None:
        """The file's lstat, or None. Raises FileError if it, or a parent, is of another kind."""
        obstacle = self._obstacle(path)
        status = self._lstat(obstacle or path)
        if status is None or (not obstacle and stat.S_ISREG(status.st_mode)):
            return status
        name = PurePosixPath(obstacle or path).name
        if stat.S_ISLNK(status.st_mode):
            raise FileError(f"{name} is a link to {(self.root / (obstacle or path)).readlink()}")
        raise FileError(f"{name} is not a {'folder' if obstacle else 'regular file'}")

    def _clear(self, path: str) -> str:
        """Makes room for a new file, and returns its place on the host."""
        if "/" in path:
            self.make_folder(path.rpartition("/")[0])
        target = f"{self.root}/{path}"
        if status := self._lstat(path):
            if stat.S_ISDIR(status.st_mode):
                shutil.rmtree(target)
                self._real_folders.clear()
            else:
                Path(target).unlink()
        return target

    def _obstacle(self, path: str) -> str | None:
        if path.rpartition("/")[0] in self._real_folders:
            return None
        return next((above for above in folders_above(path) if not self._is_folder(above)), None)

    def _is_folder(self, path: str) -> bool:
        if path not in self._real_folders:
            status = self._lstat(path)
            if not (status and stat.S_ISDIR(status.st_mode)):
                return False
            self._real_folders.add(path)
        return True

    def _lstat(self, path: str) -> os.stat_result | None:
        try:
            return os.lstat(f"{self.root}/{path}")
        except FileNotFoundError:
            return None


def _copy_file(source: Path | str, target: str, mode: int) -> None:
    """Copies a small file three times as fast as shutil, and without extended attributes."""
    with io.FileIO(source) as reading, io.FileIO(target, "x") as writing:
        while os.sendfile(writing.fileno(), reading.fileno(), None, 1024 * MB):
            pass
        os.fchmod(writing.fileno(), mode)
