"""Finds the host folders that the tools on PATH need, so that only those are mounted."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from sandbox.engines.protocol import ToolRequest, Toolset
from sandbox.files.private import private_in_installation
from sandbox.host import SYSTEM_PATH
from sandbox.protocol import Mount

_SYSTEM = ("usr", "bin", "sbin", "lib", "lib32", "lib64", "nix/store", "sys/devices/system/cpu")
_SYSTEM_SETTINGS = (
    *("alternatives", "ld.so.cache", "localtime", "os-release", "debian_version", "lsb-release"),
    *("ssl/certs", "ssl/openssl.cnf", "pki/tls/certs", "pki/ca-trust", "ca-certificates"),
    *("crypto-policies", "fonts", "mime.types", "protocols", "services", "timezone"),
    *("java*", "maven/m2.conf", "maven/logging", "python3*", "php", "R"),
)
# What shows that the folder above `bin` or `shims` is one tool's installation and nothing else.
_INSTALLATION_MARKS = (
    *("pyvenv.cfg", "conda-meta", "lib/python3*/os.py", "lib/pypy3*", "include/node"),
    *("pkg/tool", "lib/modules", "lib/rustlib", "lib/ruby", "bin/m2.conf", "lib/gradle-*"),
    *("libexec/pyenv", "libexec/rbenv", "libexec/nodenv", "libexec/goenv", "installs"),
    *("tools/image", "Cellar"),
)
_INHERITED_VARIABLES = (
    *("ASDF_DATA_DIR", "CONDA_PREFIX", "GOROOT", "JAVA_HOME", "MISE_DATA_DIR", "PYENV_ROOT"),
    *("PYENV_VERSION", "RBENV_ROOT", "RBENV_VERSION", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"),
    "VOLTA_HOME",
)
# Managers whose shims look under the home folder, which is a different one in the sandbox.
_MANAGERS = {
    "RUSTUP_HOME": ("rustup", ".rustup"),
    "ASDF_DATA_DIR": ("asdf", ".asdf"),
    "MISE_DATA_DIR": ("mise", ".local/share/mise"),
}
_MAX_LINKS = 10


def find_tools(
    environment: Mapping[str, str], request: ToolRequest, hidden: Sequence[Path]
) -> Toolset:
    home = Path(environment.get("HOME") or Path.home())
    private = [path.resolve() for path in hidden]
    entries = _path_entries(environment.get("PATH", ""))
    variables = {name: environment[name] for name in _INHERITED_VARIABLES if name in environment}
    wanted = set()
    for name, (manager, folder) in _MANAGERS.items():
        if any(os.path.lexists(entry / manager) for entry in entries):
            wanted.add(Path(variables.setdefault(name, str(home / folder))))
    if home / ".local/bin" in entries:
        variables["PYTHONUSERBASE"] = str(home / ".local")
    search = _Search(home)
    wanted.update(path for entry in entries for path in search.for_folder(entry))
    wanted.update(path for link in request.interpreters for path in search.for_link(link))
    system = _system_paths()
    mounted = _outermost(
        path
        for path in wanted
        if os.access(path, os.R_OK)
        and not _within(path, [*system, request.checkout])
        and not _within(path.resolve(), [request.checkout, *private])
        and not home.resolve().is_relative_to(path.resolve())
    )
    masks = _masks(mounted, [home.resolve(), *private])
    return Toolset(
        environment={**variables, "PATH": ":".join(map(str, entries))},
        mounts=tuple(Mount(path) for path in [*system, *mounted]),
        masked=tuple(Mount(path) for path in masks if not _within(path, [request.checkout])),
    )


def _path_entries(path: str) -> list[Path]:
    entries = (entry for entry in f"{path}:{SYSTEM_PATH}".split(":") if entry.startswith("/"))
    usable = (entry for entry in entries if os.access(f"{entry}/.", os.R_OK))
    return list(dict.fromkeys(Path(os.path.normpath(entry)) for entry in usable))


class _Search:
    def __init__(self, home: Path) -> None:
        self._shared = {Path("/"), Path("/usr"), Path("/usr/local"), home, home / ".local"}
        self._seen: set[Path] = set()
        self._installation = cache(self._find_installation)

    def for_folder(self, folder: Path) -> Iterator[Path]:
        if folder in self._seen or not os.access(folder, os.R_OK | os.X_OK):
            return
        self._seen.add(folder)
        if folder.resolve() in (Path("/usr/bin"), Path("/usr/sbin")):
            return
        if installation := self._installation(folder):
            yield installation
        else:
            yield folder
            if folder.name == "bin":
                yield from folder.parent.glob("lib/python3*/site-packages")
                yield folder.parent / "lib/node_modules"
        with os.scandir(folder) as entries:
            links = [folder / entry.name for entry in entries if entry.is_symlink()]
        for link in links:
            yield from self.for_link(link)

    def for_link(self, file: Path) -> Iterator[Path]:
        """Follows a link one step at a time, since every step must be there inside."""
        for _ in range(_MAX_LINKS):
            if not (os.access(file, os.X_OK) and file.is_symlink() and file.is_file()):
                return
            file = Path(os.path.normpath(file.parent / file.readlink()))
            if self._installation(file.parent):
                yield from self.for_folder(file.parent)
            elif "node_modules" in file.parts:
                yield Path(*file.parts[: file.parts.index("node_modules") + 1])
            else:
                yield file

    def _find_installation(self, folder: Path) -> Path | None:
        prefix = folder.parent
        if folder.name not in ("bin", "shims", "condabin") or prefix in self._shared:
            return None
        marked = any(next(prefix.glob(mark), None) for mark in _INSTALLATION_MARKS)
        return prefix if marked else None


def _system_paths() -> list[Path]:
    settings = (path for pattern in _SYSTEM_SETTINGS for path in Path("/etc").glob(pattern))
    return [path for path in [*(Path("/", name) for name in _SYSTEM), *settings] if path.exists()]


def _masks(mounted: list[Path], private: list[Path]) -> list[Path]:
    prefixes = [Path("/usr"), Path("/usr/local"), *mounted]
    masks = {path for prefix in prefixes for path in private_in_installation(prefix)}
    for prefix in prefixes:
        inner = (path for path in private if path.exists() and _within(path, [prefix.resolve()]))
        masks |= {prefix / path.relative_to(prefix.resolve()) for path in inner}
    return _outermost(path for path in masks if not path.is_symlink())


def _within(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.parts[: len(folder.parts)] == folder.parts for folder in folders)


def _outermost(paths: Iterable[Path]) -> list[Path]:
    kept: list[Path] = []
    for path in sorted(paths):
        if not _within(path, kept[-1:]):
            kept.append(path)
    return kept
