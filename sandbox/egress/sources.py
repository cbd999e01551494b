"""Where packages come from."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from sandbox.egress.registries import Registry
from sandbox.files.tree import Tree
from sandbox.protocol import MB, FileError

# These managers call a lockfile stale unless it names a registry exactly as their settings do.
_SETTINGS_OF_LOCKFILES = {"uv.lock": ".config/uv/uv.toml", "Cargo.lock": ".cargo/config.toml"}


@dataclass(frozen=True, slots=True)
class Sources:
    registries: Sequence[Registry] = ()
    home_files: Mapping[str, str] = field(default_factory=dict)
    """Settings that send the sandbox's package managers to those registries."""
    authorities: Sequence[str] = ()
    """Files of CA certificates."""
    problem: str | None = None
    """Why the configuration cannot be used. Offline commands do not mind."""

    def home_files_for(self, copy: Tree, files: Collection[str]) -> dict[str, str]:
        """A token that the repository's own lockfile holds stays in its manager's settings."""
        written = dict(self.home_files)
        for registry in self.registries:
            if (whole := registry.url_with_token) != registry.url:
                for name in _settings_that_need(whole, copy, files):
                    written[name] = written[name].replace(f'{registry.url}"', f'{whole}"')
        return written

    def without_credentials(self) -> "Sources":
        return replace(self, registries=[Registry(registry.url) for registry in self.registries])


def _settings_that_need(url: str, copy: Tree, files: Collection[str]) -> Iterator[str]:
    for file in files:
        if settings := _SETTINGS_OF_LOCKFILES.get(file.rpartition("/")[2]):
            with suppress(FileError):
                if url.rstrip("/").encode() in copy.read(file, 64 * MB):
                    yield settings
