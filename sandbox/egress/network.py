"""What online commands may reach: the package sources, and the routes to them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from sandbox.egress.credentials import RegistryCredentials
from sandbox.egress.registries import Registry
from sandbox.egress.routes import Routes
from sandbox.files.tree import Tree
from sandbox.protocol import MB, FileError, SandboxError

if TYPE_CHECKING:
    from sandbox.egress.proxy import Proxy

# These managers call a lockfile stale unless it names a registry exactly as their settings do.
_SETTINGS_OF_LOCKFILES = {"uv.lock": ".config/uv/uv.toml", "Cargo.lock": ".cargo/config.toml"}


@dataclass(frozen=True, slots=True)
class PackageSources:
    registries: Sequence[Registry] = ()
    home_files: Mapping[str, str] = field(default_factory=dict)
    """Settings that send the sandbox's package managers to those registries."""
    authorities: Sequence[str] = ()
    """Files of CA certificates."""
    problem: str | None = None
    """Why the configuration cannot be used. Offline commands do not mind."""

    def home_files_for(self, copy: Tree, files: Collection[str]) -> dict[str, str]:
        """The settings for one checkout. A token stays in them if its own lockfile holds it."""
        written = dict(self.home_files)
        for registry in self.registries:
            if (whole := registry.url_with_token) != registry.url:
                for name in _settings_that_need(whole, copy, files):
                    written[name] = written[name].replace(f'{registry.url}"', f'{whole}"')
        return written

    def without_credentials(self) -> "PackageSources":
        return replace(self, registries=[Registry(registry.url) for registry in self.registries])


def _settings_that_need(url: str, copy: Tree, files: Collection[str]) -> Iterator[str]:
    for file in files:
        if settings := _SETTINGS_OF_LOCKFILES.get(file.rpartition("/")[2]):
            with suppress(FileError):
                if url.rstrip("/").encode() in copy.read(file, 64 * MB):
                    yield settings


@dataclass(frozen=True)
class Network:
    sources: PackageSources
    routes: Routes

    def proxy(self, folder: Path) -> "Proxy":
        """Makes one command's proxy, and writes the certificates to trust into `folder`."""
        # These are slow to import, and a proof never goes online.
        from sandbox.egress.certificates import client_context
        from sandbox.egress.proxy import Proxy
        from sandbox.egress.relay import Relay

        if self.sources.problem:
            raise SandboxError(self.sources.problem)
        trust = cache(partial(client_context, self.sources.authorities))
        return Proxy(self.routes, partial(Relay, self._credentials, self.routes, trust), folder)

    @cached_property
    def _credentials(self) -> RegistryCredentials:
        """Shared by all commands, as the links in a package manager's cache outlive each."""
        return RegistryCredentials(self.sources.registries)
