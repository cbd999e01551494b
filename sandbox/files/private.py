"""Finds the settings and credentials that lie in a tool's installation or a project's packages."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from sandbox.egress.path_tokens import find_path_token

# No package needs these to run, wherever they lie.
_NAMES = {
    *(".env", ".envrc", ".netrc", ".git", ".git-credentials", ".ssh", ".aws", ".pypirc"),
    *("pip.conf", "pip.ini", "uv.toml", ".npmrc", ".yarnrc", ".yarnrc.yml", ".condarc", ".mambarc"),
    # Records of the addresses that packages came from.
    *(".package-lock.json", ".yarn-integrity", ".modules.yaml"),
}
_PATTERNS = (
    *("etc/npmrc", "etc/yarnrc", "lib/node_modules/npm/npmrc", ".pnpm/lock.yaml", "etc/gemrc"),
    *("condarc", "condarc.d", "conda-meta", "pkgs", "etc/conda/activate.d/env_vars.*"),
    *("conf/settings*.xml", "gradle.properties", "init.d", "credentials", "credentials.toml"),
    *("uv-receipt.toml", "pipx_metadata.json", "var"),  # Homebrew keeps databases in the last.
)
# Where a manager keeps further installations.
_NESTED_INSTALLATIONS = ("versions/*", "versions/*/envs/*", "envs/*", "installs/*/*")
# People add their own variables to these.
_ACTIVATION = ("bin/activate", "bin/activate.*", "bin/Activate.ps1", "bin/p*activate")
_PART_OF_A_VENV = {"pyvenv.cfg", ".gitignore", "CACHEDIR.TAG"}


def private_in_installation(prefix: Path) -> Iterator[Path]:
    """Checks only the usual paths, since every workspace mounts every toolchain."""
    nested = (inner for pattern in _NESTED_INSTALLATIONS for inner in prefix.glob(pattern))
    for home in (prefix, *nested):
        is_venv = os.path.lexists(home / "pyvenv.cfg")
        # Packages install into an environment's folders, so a loose file is a person's.
        is_environment = is_venv or os.path.lexists(home / "conda-meta")
        found = [
            path
            for path in _children(home)
            if _has_private_name(path.name) or (is_environment and _is_loose(path))
        ]
        for pattern in (*_PATTERNS, *(_ACTIVATION if is_venv else ())):
            found += home.glob(pattern)
        yield from _maskable(found, prefix)


def private_in_packages(folder: Path) -> Iterator[Path]:
    """Looks through all of a checkout's virtual environment or node_modules."""
    yield from private_in_installation(folder)
    for parent, folders, files in os.walk(folder):
        names = [name for name in (*folders, *files) if _has_private_name(name)]
        if "direct_url.json" in files and _url_has_credentials(Path(parent, "direct_url.json")):
            names.append("direct_url.json")
        yield from _maskable([Path(parent, name) for name in names], folder)


def _has_private_name(name: str) -> bool:
    return name in _NAMES or name.startswith(".env.")


def _is_loose(path: Path) -> bool:
    return path.name not in _PART_OF_A_VENV and (path.name.startswith(".") or path.is_file())


def _url_has_credentials(record: Path) -> bool:
    """Whether a package was installed from an address that holds any."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        url = urlsplit(json.loads(record.read_bytes())["url"])
        token = find_path_token(url.hostname or "", url.path.rpartition("/")[0])
        return url.scheme.startswith("http") and bool(url.username or url.query or token)
    return False


def _children(folder: Path) -> list[Path]:
    with suppress(OSError):
        return list(folder.iterdir())
    return []


def _maskable(paths: list[Path], prefix: Path) -> Iterator[Path]:
    """The paths that have content. A link cannot be masked, so its target in `prefix` is."""
    for path in paths:
        with suppress(OSError, ValueError, RuntimeError):
            real = prefix / path.resolve().relative_to(prefix.resolve())
            is_folder = real.is_dir() and not path.is_symlink()
            if is_folder or (real.is_file() and real.stat().st_size):
                yield real
