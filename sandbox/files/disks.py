"""A workspace's files: a writable folder on read-only layers, as an overlay or else a copy.

A snapshot keeps what set-up added to one disk, as a layer for later ones.
"""

import asyncio
import os
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Protocol

from sandbox.files.scratch import Scratch
from sandbox.files.tree import Tree, chown_to_sandbox
from sandbox.host import SYSTEM_PATH, check_call, find_program, in_thread, remove, shielded, size_of
from sandbox.protocol import SandboxError

Touched = Callable[[str], bool]
"""Whether a file of the copy may have changed, or anything in a folder, which ends with a slash."""


class Disk(Protocol):
    """Holds the copy of the checkout in its folder `work`."""

    @property
    def path(self) -> Path:
        """Where this process finds the files."""

    @property
    def command_prefix(self) -> Sequence[str]:
        """What to put before a program so that it sees the files at `mount_point`."""

    @property
    def mount_point(self) -> Path: ...

    async def fill(self, layers: Sequence[Path], files: Collection[str]) -> None:
        """Stacks the layers, later ones on top, and starts tracking `files` of the copy."""

    def touched(self) -> Touched:
        """Compares with what `fill` left. Valid until the disk is written to again."""

    async def written(self) -> int:
        """Bytes that have been added since `fill`."""

    async def layers(self) -> Sequence[Path]:
        """What to fill a fork's disk with, before this one is written to again."""

    async def close(self) -> None: ...


class CopiedDisk:
    command_prefix: Sequence[str] = ()

    def __init__(self, scratch: Scratch) -> None:
        self.path = self.mount_point = scratch.path / "files"
        self._initial_size = 0
        self._file_states: dict[str, tuple[int, ...]] = {}

    async def fill(self, layers: Sequence[Path], files: Collection[str]) -> None:
        await check_call("cp", "--archive", "--reflink=auto", layers[0], self.path)
        for layer in layers[1:]:
            await in_thread(self._copy_layer, layer)
        self._initial_size = await size_of(self.path)
        self._file_states = await in_thread(
            lambda: {path: self._file_state(path) for path in files}
        )

    def touched(self) -> Touched:
        return lambda path: (
            path.endswith("/") or self._file_states.get(path) != self._file_state(path)
        )

    async def written(self) -> int:
        return await size_of(self.path) - self._initial_size

    async def layers(self) -> Sequence[Path]:
        if os.geteuid():  # Tests leave unreadable files there, which only root could copy.
            await check_call("chmod", "-R", "u+rX", self.path / "tmp")
        return [self.path]

    async def close(self) -> None:
        """Nothing is mounted."""

    def _file_state(self, path: str) -> tuple[int, ...]:
        """Differs after any change to the file: no command can set its ctime back."""
        status = os.lstat(f"{self.path}/work/{path}")
        return status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def _copy_layer(self, layer: Path) -> None:
        """Copies file by file, as cp would write through a link in the layer below."""
        tree = Tree(self.path)
        for folder, folders, files in os.walk(layer):
            for source in (Path(folder, name) for name in folders + files):
                path = str(source.relative_to(layer))
                if source.is_symlink() or not source.is_dir():
                    tree.place(path, source)
                else:
                    tree.make_folder(path)


class OverlayDisk:
    """An overlay in its own mount namespace, held by a process that ends when this one does.

    Bubblewrap's own `--overlay` needs 0.11, which most distributions lack, and lasts only for one
    command.
    """

    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        self.mount_point = scratch.path / "files"
        self._upper = scratch.path / "upper"
        self._lower: list[Path] = []
        self._inherited = 0
        self._holder: asyncio.subprocess.Process | None = None
        self._pid = 0
        """The process that bubblewrap started in the namespace."""

    @property
    def path(self) -> Path:
        return Path(f"/proc/{self._namespace_pid()}/root{self.mount_point}")

    @property
    def command_prefix(self) -> Sequence[str]:
        user = ["--user", "--preserve-credentials"] if os.geteuid() else []
        return [find_program("nsenter"), f"--target={self._namespace_pid()}", "--mount", *user]

    async def fill(self, layers: Sequence[Path], files: Collection[str]) -> None:
        self.mount_point.mkdir()
        for layer in layers:
            self._add_layer(layer)
        self._inherited = len(layers)
        await shielded(self._mount())

    def touched(self) -> Touched:
        """Looks in the upper layers, into which the kernel copies every changed path."""
        trees = [Tree(layer / "work") for layer in self._own_layers()]
        return lambda path: any(tree.status(path.rstrip("/")) for tree in trees)

    async def written(self) -> int:
        return sum([await size_of(layer) for layer in self._own_layers()])

    async def layers(self) -> Sequence[Path]:
        """Seals what was written as one more layer, and carries on above it."""
        if any(self._upper.iterdir()):
            await self.close()
            self._add_layer(self._upper.rename(self._scratch.new_folder("layer")))
            await self._mount()
        return list(self._lower)

    async def close(self) -> None:
        if holder := self._holder:
            self._holder = None
            assert holder.stdin
            holder.stdin.close()
            await shielded(holder.communicate())

    def _own_layers(self) -> list[Path]:
        return [*self._lower[self._inherited :], self._upper]

    def _add_layer(self, layer: Path) -> None:
        """Links the layer under a number: mount options are limited in length and characters."""
        (self._scratch.path / str(len(self._lower))).symlink_to(layer.absolute())
        self._lower.append(layer)

    async def _mount(self) -> None:
        self._upper.mkdir()
        chown_to_sandbox(self._upper)
        lower = ":".join(map(str, reversed(range(len(self._lower)))))
        work = self._scratch.new_folder("overlay").name
        # Without `volatile`, unmounting waits until the host's whole disk is flushed.
        options = f"lowerdir={lower},upperdir=upper,workdir={work},userxattr,volatile"
        self._holder = await asyncio.create_subprocess_exec(
            # Not `unshare`: on Ubuntu, only bubblewrap may make a user namespace.
            find_program("bwrap"),
            *(["--unshare-user", "--uid", "0", "--gid", "0"] if os.geteuid() else []),
            *("--cap-add", "ALL", "--dev-bind", "/", "/", "--", "sh", "-c"),
            *('mount -t overlay -o "$0" overlay files && echo $$ && read _', options),
            cwd=self._scratch.path,
            env={"PATH": SYSTEM_PATH, "LIBMOUNT_FORCE_MOUNT2": "always"},
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            start_new_session=True,
        )
        assert self._holder.stdout
        answer = await self._holder.stdout.readline()
        if not answer.strip().isdigit():
            await self.close()
            raise SandboxError(f"Cannot mount an overlay: {answer.decode(errors='replace')}")
        self._pid = int(answer)

    def _namespace_pid(self) -> int:
        if self._holder is None or self._holder.returncode is not None:
            raise SandboxError("The workspace is closed.")
        return self._pid


async def overlays_work(base: Path) -> bool:
    """Tries an overlay. It needs Linux 5.11, permission to mount, and no overlay below it."""
    async with Scratch(base) as scratch:
        disk = OverlayDisk(scratch)
        try:
            layer = scratch.new_folder("layer")
            (layer / "probe/inner").mkdir(parents=True)
            await disk.fill([layer], ())
            (disk.path / "probe/inner").rmdir()
            (disk.path / "probe/inner").mkdir()  # Fails where extended attributes are missing.
        except (SandboxError, OSError):
            return False
        finally:
            await disk.close()
    return True


async def save_snapshot(disk: Path, root: str, left_out: Collection[str], folder: Path) -> None:
    layer = await in_thread(_start_snapshot, folder)
    try:
        await check_call("cp", "--archive", "--reflink=auto", disk / "work", disk / "home", layer)
        await remove(layer / "work/.git")
        await in_thread(_finish_snapshot, layer, root, left_out)
    except BaseException:
        await remove(folder)
        raise


def read_snapshot(folder: Path) -> tuple[Path, str]:
    """Returns its layer, and the root that the paths within it assume."""
    try:
        return folder.resolve() / "files", os.fsdecode((folder / "root").read_bytes())
    except OSError:
        raise SandboxError(f"{folder} holds no finished snapshot.") from None


def _start_snapshot(folder: Path) -> Path:
    if folder.exists() and any(folder.iterdir()):
        raise SandboxError(f"Cannot save a snapshot in {folder}: it is not empty.")
    (folder / "files").mkdir(parents=True)
    folder.chmod(0o700)
    return folder.absolute() / "files"


def _finish_snapshot(layer: Path, root: str, left_out: Collection[str]) -> None:
    tree = Tree(layer / "work")
    for path in left_out:
        tree.remove(path)
    (layer.parent / "root").write_bytes(os.fsencode(root))
