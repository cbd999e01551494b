"""Finds the job's toolchains and servers: in the operator's folder, the worker or conda-forge."""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from app.domain.recipe import Recipe
from app.fix.environment.cache import Cache
from app.fix.environment.programs import PROGRAMS, distance, numbers, satisfies, version_in
from app.settings.sandbox import EnvironmentSettings
from sandbox.host import call, in_thread, remove
from sandbox.protocol import Mount, Options, SandboxError

FETCH_SECONDS = 600

_FOR_MANAGERS = ("HOME", "PATH", "PYENV_ROOT", "PYENV_VERSION", "RUSTUP_HOME")
_FOR_MICROMAMBA = (
    *("HOME", "SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "CONDARC", "MAMBARC"),
    *("HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"),
)


@dataclass(frozen=True)
class InstalledToolchain:
    home: Path
    version: str


class Toolchains:
    """Finds toolchains. It runs the operator's and the worker's programs, never a repository's."""

    def __init__(self, settings: EnvironmentSettings, cache: Cache, *, uses_images: bool) -> None:
        self._settings = settings
        self._cache = cache
        self._uses_images = uses_images

    async def options(self, recipe: Recipe, stack: AsyncExitStack) -> Options:
        """Sandbox options that provide the toolchains. Downloads stay until the stack closes."""
        wanted = wanted_versions(recipe)
        image = None
        if self._uses_images and (main := _main_toolchain(wanted)):
            version = wanted.pop(main)
            tag = "" if version.startswith(">=") else version  # The newest meets a lower bound.
            image = str(PROGRAMS[main].image).format(tag).rstrip(":-")
        if not self._uses_images and shutil.which("python3") and uses_workers_python(recipe):
            del wanted["python"]
        found = [await self._find(name, version, stack) for name, version in wanted.items()]
        homes = dict.fromkeys(one.home for one in found if one and one.home != Path("/usr"))
        mounted = (home for home in homes if self._uses_images or not home.is_relative_to("/usr"))
        return Options(
            mounts=tuple(map(Mount, mounted)),
            path=tuple(str(home / "bin") for home in homes),
            image=image,
        )

    async def _find(
        self, name: str, wanted: str, stack: AsyncExitStack
    ) -> InstalledToolchain | None:
        """The version asked for, or else one of its series, or else the nearest installed."""
        available = []
        async for installation in self._installed(name):
            if satisfies(installation.version, wanted):
                return installation
            available.append(installation)
        wanted = wanted.removeprefix(">=")
        if fetched := await self._fetch(name, wanted, stack):
            return fetched
        series = wanted.rpartition(".")[0]
        known = any(satisfies(one.version, series) for one in available)
        if wanted and not known and (fetched := await self._fetch(name, series, stack)):
            return fetched
        return min(available, key=lambda one: distance(wanted, one.version), default=None)

    async def _installed(self, name: str) -> AsyncIterator[InstalledToolchain]:
        program = PROGRAMS[name]
        for executable in await in_thread(lambda: list(self._executables(name))):
            home = Path(os.path.realpath(executable)).parent.parent  # noqa: ASYNC240
            if program.home_flags:
                home = Path(await _output(executable, *program.home_flags))
            version = version_in(await _output(executable, program.version_flag))
            if version and home.is_absolute():
                yield InstalledToolchain(home, version)

    def _executables(self, name: str) -> Iterator[Path]:
        """Lists candidates. The worker's own would not run with an image's libraries."""
        program = PROGRAMS[name]
        if folder := self._settings.toolchains:
            yield from _newest_first(folder.absolute() / name / "*", program.executable)
        if self._uses_images:
            return
        if (on_path := shutil.which(program.executable)) and Path(on_path).is_absolute():
            yield Path(on_path)
        for location in program.locations:
            yield from _newest_first(Path(location).expanduser(), program.executable)

    async def _fetch(
        self, name: str, wanted: str, stack: AsyncExitStack
    ) -> InstalledToolchain | None:
        if not (self._settings.conda_forge and shutil.which("micromamba")):
            return None
        key = f"toolchain-{name}-{wanted or 'latest'}"
        entry = await stack.enter_async_context(self._cache.use(key))
        if entry is None:
            with suppress(SandboxError, TimeoutError):
                async with asyncio.timeout(FETCH_SECONDS), self._cache.create(key) as folder:
                    await _create(name, wanted, folder, self._cache.path(key))
                entry = await stack.enter_async_context(self._cache.use(key))
        return InstalledToolchain(entry / "home", wanted) if entry else None


def wanted_versions(recipe: Recipe) -> dict[str, str]:
    wanted: dict[str, str] = {one.name: one.version for one in recipe.toolchains}
    return wanted | {service.name: service.version for service in recipe.services}


def uses_workers_python(recipe: Recipe) -> bool:
    return any(one.name == "python" and one.preinstalled for one in recipe.toolchains)


def _main_toolchain(wanted: dict[str, str]) -> str | None:
    """The one that chooses the image. An unversioned Python is often there only for a tool."""
    names = [name for name in wanted if PROGRAMS[name].image]
    return max(names, key=lambda name: (bool(wanted[name]), name != "python"), default=None)


async def _create(name: str, wanted: str, folder: Path, destination: Path) -> None:
    package, *others = PROGRAMS[name].packages
    finished = await call(
        "micromamba",
        *("create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"),
        *("--root-prefix", folder / "downloads", "--prefix", folder / "home"),
        *("--relocate-prefix", destination / "home"),
        *(f"{package}={wanted}" if wanted else package, *others),
        environment=_variables(_FOR_MICROMAMBA),
    )
    if finished.exit:
        raise SandboxError(finished.stderr)
    await remove(folder / "downloads")


async def _output(executable: Path, *flags: str) -> str:
    finished = await call(str(executable), *flags, environment=_variables(_FOR_MANAGERS))
    return "" if finished.exit else os.fsdecode(finished.stdout).strip()


def _variables(names: tuple[str, ...]) -> dict[str, str]:
    return {name: os.environ[name] for name in names if name in os.environ}


def _newest_first(pattern: Path, executable: str) -> list[Path]:
    found = Path("/").glob(str(pattern.relative_to("/") / "bin" / executable))
    usable = (path for path in found if os.access(path, os.X_OK))
    return sorted(usable, key=lambda path: numbers(version_in(str(path))), reverse=True)
