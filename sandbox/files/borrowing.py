"""Finds the dependencies that are installed in a local checkout, to show them read-only."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from sandbox.files.checkout import Checkout
from sandbox.files.tree import Tree
from sandbox.protocol import Mount

_PROJECT_FILES = {"package.json", "pyproject.toml", "setup.py", "requirements.txt"}
_USUAL_NAMES = (".venv", "venv", "node_modules")
_VERSION_MODULES = ("_version.py", "version.py", "__version__.py")
_CACHES = {".cache", ".tmp", ".vite", ".vite-temp"}


@dataclass(frozen=True, slots=True)
class Borrowed:
    mounts: tuple[Mount, ...] = ()
    path: tuple[str, ...] = ()
    interpreters: tuple[Path, ...] = ()
    """Links on the host to the Pythons that the virtual environments were made from."""


def borrow(checkout: Checkout, root: Path, copy: Tree) -> Borrowed:
    projects = {Path(), *_folders_with(_PROJECT_FILES, checkout)}
    usual = [project / name for project in sorted(projects) for name in _USUAL_NAMES]
    # What a repository ships under these names is only copied: its links may lead anywhere.
    installed = [
        folder
        for folder in dict.fromkeys([*_activated(checkout.path), *usual])
        if not copy.status(str(folder)) and _is_installation(checkout.path / folder)
    ]
    parts = [part for folder in installed for part in _parts(checkout.path, folder, copy)]
    parts += _version_modules(checkout, copy)
    return Borrowed(
        mounts=tuple(Mount(checkout.path / part, str(root / part)) for part in parts),
        path=tuple(
            str(root / folder / (".bin" if folder.name == "node_modules" else "bin"))
            for folder in installed
            if folder.parent == Path()
        ),
        interpreters=tuple(checkout.path / folder / "bin/python" for folder in installed),
    )


def _activated(checkout: Path) -> list[Path]:
    prefixes = (Path(entry).parent for entry in os.get_exec_path())
    return [prefix.relative_to(checkout) for prefix in prefixes if prefix.is_relative_to(checkout)]


def _folders_with(names: Collection[str], checkout: Checkout) -> list[Path]:
    return [Path(file).parent for file in checkout.files if file.rpartition("/")[2] in names]


def _version_modules(checkout: Checkout, copy: Tree) -> Iterator[Path]:
    """An editable install writes the version from git into the package, in an ignored file."""
    packages = _folders_with({"__init__.py"}, checkout)
    for module in (package / name for package in packages for name in _VERSION_MODULES):
        file = checkout.path / module
        if file.is_file() and not file.is_symlink() and not copy.status(str(module)):
            yield module


def _is_installation(folder: Path) -> bool:
    if folder.name == "node_modules":
        return folder.is_dir() and not folder.is_symlink()
    return (folder / "pyvenv.cfg").is_file() or (folder / "conda-meta").is_dir()


def _parts(checkout: Path, folder: Path, copy: Tree) -> Iterator[Path]:
    """Vite fails unless it can write beside the packages, so there each is mounted by itself."""
    if not any((checkout / folder / name).exists() for name in ("vite", "vitest")):
        yield folder
        return
    for entry in (checkout / folder).iterdir():
        if entry.is_symlink() or entry.is_file():
            copy.place(str(folder / entry.name), entry)
        elif entry.name not in _CACHES:
            yield folder / entry.name
