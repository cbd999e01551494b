"""A size-limited cache of environments and toolchains on disk, which processes can share.

An environment's key comes from its recipe and from digests of the checkout's files.

An entry is whole or absent, since it is filled under another name. Whoever uses or fills one
holds a shared lock on the folder, and only a folder that can be locked alone is deleted.
"""

import fcntl
import math
import os
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from hashlib import file_digest, sha256
from pathlib import Path
from uuid import uuid4

from pydantic import BaseModel

from app.fix.environment.plan import SetupPlan
from app.settings.sandbox import EnvironmentSettings
from sandbox.git import git, split_paths
from sandbox.host import in_thread, remove, size_of

_PREFIX = "environment-"
_METADATA = "label.json"
_SIZE = "size"
_UNFINISHED = "unfinished-"
_GRACE_SECONDS = 60
"""A new folder is not locked for a moment after it is made."""


class Cache:
    def __init__(self, folder: Path, limit_bytes: float) -> None:
        self._folder = folder.absolute()
        self._limit = limit_bytes

    def path(self, key: str) -> Path:
        return self._folder / key

    def keys(self, prefix: str) -> list[str]:
        return [entry.name for entry in self._folder.glob(f"{prefix}*")]

    @contextmanager
    def peek(self, key: str, max_seconds: float = math.inf) -> Iterator[Path | None]:
        """The entry, which nobody deletes meanwhile, or None where it is missing or too old."""
        entry = self.path(key)
        with _locked(entry, fcntl.LOCK_SH) as held:
            if held and _age(entry / _SIZE) < max_seconds:
                yield entry
                return
        yield None

    @asynccontextmanager
    async def use(self, key: str, max_seconds: float = math.inf) -> AsyncIterator[Path | None]:
        """Like `peek`, but counts as a use."""
        with self.peek(key, max_seconds) as entry:
            if entry:
                os.utime(entry)
            yield entry
        await self._trim()

    @asynccontextmanager
    async def create(self, key: str) -> AsyncIterator[Path]:
        """An empty folder. It becomes the entry, unless the block raises or that is in use."""
        folder = self._unfinished()
        await in_thread(folder.mkdir, parents=True)
        try:
            with _locked(folder, fcntl.LOCK_SH):
                yield folder
                (folder / _SIZE).write_text(str(await size_of(folder)))
                await self.delete(key)
                with suppress(OSError):
                    folder.rename(self.path(key))
                await self._trim()
        finally:
            await remove(folder)

    async def delete(self, key: str) -> bool:
        """Deletes the entry unless it is in use, and says whether it did."""
        folder = self.path(key)
        with _locked(folder, fcntl.LOCK_EX) as held:
            if held:
                await remove(await in_thread(folder.rename, self._unfinished()))
        return held

    async def _trim(self) -> None:
        """Deletes what was used longest ago, and what a killed process left unfinished."""
        entries, abandoned = await in_thread(self._scan)
        for folder in abandoned:
            await self.delete(folder.name)
        excess = sum(size for _, size, _ in entries) - self._limit
        for _, size, folder in sorted(entries):
            if excess > 0 and await self.delete(folder.name):
                excess -= size

    def _scan(self) -> tuple[list[tuple[float, int, Path]], list[Path]]:
        entries, abandoned = [], []
        for folder in self._folder.glob("*"):
            with suppress(FileNotFoundError):
                if not folder.name.startswith(_UNFINISHED):
                    entries.append((-_age(folder), int((folder / _SIZE).read_text()), folder))
                elif _age(folder) > _GRACE_SECONDS:
                    abandoned.append(folder)
        return entries, abandoned

    def _unfinished(self) -> Path:
        return self._folder / f"{_UNFINISHED}{uuid4().hex}"


class EntryMetadata(BaseModel):
    scope: str
    notes: list[str]
    """How set-up differed from CI."""
    sources: str
    """The digest of the sources that were there when it was built."""

    @classmethod
    def read(cls, entry: Path) -> "EntryMetadata":
        return cls.model_validate_json((entry / _METADATA).read_bytes())

    def write(self, entry: Path) -> None:
        (entry / _METADATA).write_text(self.model_dump_json())


@dataclass(frozen=True)
class Digests:
    dependencies: str
    sources: str


@dataclass(frozen=True)
class RecipeCache:
    """Where one recipe's environments are kept."""

    store: Cache
    scope: str
    identity: str
    """All that they depend on but the scope and the checkout's files."""
    digests: Digests
    max_seconds: float

    def key(self, *, by_sources: bool) -> str:
        sources = self.digests.sources if by_sources else ""
        facts = "\0".join([self.scope, self.identity, self.digests.dependencies, sources])
        return _PREFIX + sha256(facts.encode(errors="surrogateescape")).hexdigest()[:32]


def open_cache(settings: EnvironmentSettings, folder: Path) -> Cache:
    return Cache(folder, settings.cache_gb * 1024**3)


async def sweep_environments(
    settings: EnvironmentSettings, folder: Path, is_gone: Callable[[str], Awaitable[bool]]
) -> None:
    """Deletes the environments that are too old to be used, and those of a scope that `is_gone`.

    One that a run is using stays until a later sweep.
    """
    cache = open_cache(settings, folder)
    for key in cache.keys(_PREFIX):
        with cache.peek(key, settings.cache_hours * 3600) as entry:
            scope = EntryMetadata.read(entry).scope if entry else None
        if scope is None or await is_gone(scope):
            await cache.delete(key)


async def digest_checkout(checkout: Path, plan: SetupPlan) -> Digests | None:
    """Hashes the files that set-up depends on. None for a folder that is not under git."""
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    paths = split_paths(await git(checkout, *listing, accept=(0, 128)))
    return await in_thread(_digest, checkout, sorted(set(paths)), plan) if paths else None


def _digest(checkout: Path, paths: list[str], plan: SetupPlan) -> Digests:
    dependencies, sources = sha256(), sha256()
    for file in (file for path in paths for file in _files_at(checkout / path)):
        path = str(file.relative_to(checkout))
        is_dependency = plan.is_dependency_file(path)
        if is_dependency or plan.follows_sources:
            record = os.fsencode(path) + b"\0" + _content(file)
            sources.update(record)
            dependencies.update(record if is_dependency else b"")
    return Digests(dependencies.hexdigest(), sources.hexdigest() if plan.follows_sources else "")


def _files_at(path: Path) -> Iterator[Path]:
    """The file, or all that are in a submodule, which git lists as one folder."""
    if path.is_symlink() or not path.is_dir():
        yield path
    else:
        for child in sorted(set(path.iterdir()) - {path / ".git"}):
            yield from _files_at(child)


def _content(file: Path) -> bytes:
    """A digest of the file, or of a link's own text."""
    if file.is_symlink():
        return sha256(os.fsencode(file.readlink())).digest()
    if not file.is_file():
        return b""
    with file.open("rb") as stream:
        return file_digest(stream, "sha256").digest() + bytes([os.access(file, os.X_OK)])


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime


@contextmanager
def _locked(folder: Path, kind: int) -> Iterator[bool]:
    """Tries to lock the folder. Yields False if it is busy, gone or has just been replaced."""
    with ExitStack() as stack:
        held = False
        with suppress(FileNotFoundError, BlockingIOError):
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
            held = os.path.samestat(os.fstat(descriptor), folder.stat())
        yield held
