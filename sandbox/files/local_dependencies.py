"""Finds the dependencies that are installed in a local checkout, to mount them read-only."""

import os
import shlex
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from sandbox.execution.prelude import write_readable
from sandbox.files.checkout import SourceFiles
from sandbox.files.private import private_in_packages
from sandbox.files.tree import Tree
from sandbox.protocol import Mount

_PROJECT_FILES = {"package.json", "pyproject.toml", "setup.py", "requirements.txt"}
_USUAL_NAMES = (".venv", "venv", "node_modules")
_VERSION_MODULES = ("_version.py", "version.py", "__version__.py")
_CACHES = {".cache", ".tmp", ".vite", ".vite-temp"}
_ACTIVATE = """\
export VIRTUAL_ENV={}
export PATH="$VIRTUAL_ENV/bin:$PATH"
deactivate() {{ PATH=${{PATH#"$VIRTUAL_ENV/bin:"}}; unset VIRTUAL_ENV; }}
"""


@dataclass(frozen=True, slots=True)
class LocalDependencies:
    mounts: tuple[Mount, ...] = ()
    path: tuple[str, ...] = ()
    interpreters: tuple[Path, ...] = ()
    """Links on the host to the Pythons that the virtual environments were made from."""
    masked: tuple[Mount, ...] = ()


def find_local_dependencies(
    checkout: SourceFiles, root: Path, copy: Tree, temp: Path
) -> LocalDependencies:
    """Plans the mounts. `temp` is a folder for files that replace the checkout's own."""
    projects = {Path(), *_folders_with(_PROJECT_FILES, checkout)}
    usual = [project / name for project in sorted(projects) for name in _USUAL_NAMES]
    # What a repository ships under these names is only copied: its links may lead anywhere.
    installed = [
        folder
        for folder in dict.fromkeys([*_environments_on_path(checkout.path), *usual])
        if not copy.status(str(folder)) and _is_installation(checkout.path / folder)
    ]
    private = {path for folder in installed for path in private_in_packages(checkout.path / folder)}
    hidden = {path.relative_to(checkout.path) for path in private}
    parts = [
        part
        for folder in installed
        for part in _paths_to_mount(checkout.path, folder, copy, hidden)
    ]
    parts += _version_modules(checkout, copy)
    mounts = [Mount(checkout.path / part, str(root / part)) for part in parts]
    mounts += [
        _plain_activation(root / folder, temp / str(number))
        for number, folder in enumerate(installed)
        if folder / "bin/activate" in hidden
    ]
    # Where a folder is mounted entry by entry, its private entries are left out, not masked.
    masked = (path for path in hidden if not set(parts).isdisjoint(path.parents))
    return LocalDependencies(
        mounts=tuple(mounts),
        masked=tuple(Mount(checkout.path / path, str(root / path)) for path in masked),
        path=tuple(
            str(root / folder / (".bin" if folder.name == "node_modules" else "bin"))
            for folder in installed
            if folder.parent == Path()
        ),
        interpreters=tuple(checkout.path / folder / "bin/python" for folder in installed),
    )


def _plain_activation(venv: Path, file: Path) -> Mount:
    write_readable(file, os.fsencode(_ACTIVATE.format(shlex.quote(str(venv)))))
    return Mount(file, str(venv / "bin/activate"))


def _environments_on_path(checkout: Path) -> list[Path]:
    prefixes = (Path(entry).parent for entry in os.get_exec_path())
    return [prefix.relative_to(checkout) for prefix in prefixes if prefix.is_relative_to(checkout)]


def _folders_with(names: Collection[str], checkout: SourceFiles) -> list[Path]:
    return [Path(file).parent for file in checkout.files if file.rpartition("/")[2] in names]


def _version_modules(checkout: SourceFiles, copy: Tree) -> Iterator[Path]:
    """The ignored files into which an editable install writes a package's version."""
    packages = _folders_with({"__init__.py"}, checkout)
    for module in (package / name for package in packages for name in _VERSION_MODULES):
        file = checkout.path / module
        if file.is_file() and not file.is_symlink() and not copy.status(str(module)):
            yield module


def _is_installation(folder: Path) -> bool:
    if folder.name == "node_modules":
        return folder.is_dir() and not folder.is_symlink()
    return (folder / "pyvenv.cfg").is_file() or (folder / "conda-meta").is_dir()


def _paths_to_mount(checkout: Path, folder: Path, copy: Tree, hidden: set[Path]) -> Iterator[Path]:
    """The folder or, since Vite must write beside the packages, each package by itself."""
    if not any((checkout / folder / name).exists() for name in ("vite", "vitest")):
        yield folder
        return
    for entry in (checkout / folder).iterdir():
        if folder / entry.name in hidden:
            continue
        if entry.is_symlink() or entry.is_file():
            copy.place(str(folder / entry.name), entry)
        elif entry.name not in _CACHES:
            yield folder / entry.name
