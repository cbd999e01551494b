"""The files that decide what set-up installs, and digests of them."""

import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from hashlib import file_digest, sha256
from pathlib import Path

from sandbox.git import git
from sandbox.host import in_thread

_DEPENDENCY_FILE = re.compile(
    r"""(^|/)(
        pyproject\.toml | setup\.(py|cfg) | tox\.(ini|toml) | noxfile\.py | Pipfile
      | (uv|poetry|hatch|pdm|pylock)\.toml | [^/]*(requirements|constraints)[^/]*\.(txt|in|pip)
      | requirements/.* | package(-lock)?\.json | npm-shrinkwrap\.json | pnpm-[^/]*\.yaml
      | \.(npmrc|yarnrc|yarnrc\.yml|pnpmfile\.cjs) | patches/[^/]*\.patch | [^/]*\.lockb?
      | go\.(mod|sum|work) | Cargo\.toml | \.cargo/config(\.toml)? | pom\.xml
      | [^/]*\.gradle(\.kts)? | [^/]*\.versions\.toml | Gemfile | composer\.json
      | \.pre-commit-config\.yaml
    )$""",
    re.VERBOSE,
)


def is_dependency_file(path: str, named: Collection[str]) -> bool:
    """Whether it is a manifest, a lockfile or one of the paths `named` by install commands."""
    return bool(_DEPENDENCY_FILE.search(path)) or any(
        path == name or path.startswith(name + "/") for name in named
    )


@dataclass(frozen=True)
class Digests:
    dependencies: str
    sources: str


async def digest_checkout(
    checkout: Path, named: Collection[str], *, with_sources: bool
) -> Digests | None:
    """Hashes the files that a copy gets. None for a folder that is not under git."""
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    if not (names := await git(checkout, *listing, accept=(0, 128))):
        return None
    paths = sorted(set(os.fsdecode(names).rstrip("\0").split("\0")))
    return await in_thread(_digest, checkout, paths, named, with_sources)


def _digest(
    checkout: Path, paths: list[str], named: Collection[str], with_sources: bool
) -> Digests:
    dependencies, sources = sha256(), sha256()
    for file in (file for path in paths for file in _files_at(checkout / path)):
        path = str(file.relative_to(checkout))
        is_dependency = is_dependency_file(path, named)
        if is_dependency or with_sources:
            record = os.fsencode(path) + b"\0" + _content(file)
            sources.update(record)
            dependencies.update(record if is_dependency else b"")
    return Digests(dependencies.hexdigest(), sources.hexdigest() if with_sources else "")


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
