"""Where packages come from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from sandbox.egress.registries import Registry


@dataclass(frozen=True, slots=True)
class Sources:
    registries: Sequence[Registry] = ()
    home_files: Mapping[str, str] = field(default_factory=dict)
    """Settings that send the sandbox's package managers to those registries."""
    authorities: Sequence[str] = ()
    """Files of CA certificates."""
    problem: str | None = None
    """Why the configuration cannot be used. Offline commands do not mind."""

    def without_credentials(self) -> "Sources":
        return replace(self, registries=[Registry(registry.url) for registry in self.registries])
