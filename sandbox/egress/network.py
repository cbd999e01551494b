"""What online commands may reach."""

from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from sandbox.egress.credentials import RegistryCredentials
from sandbox.egress.routes import Routes
from sandbox.egress.sources import Sources
from sandbox.protocol import SandboxError

if TYPE_CHECKING:
    from sandbox.egress.proxy import Proxy


@dataclass(frozen=True)
class Network:
    sources: Sources
    routes: Routes

    def proxy(self, folder: Path) -> "Proxy":
        """For one command. The certificates that it should trust go into its prelude's folder."""
        # These are slow to import, and a proof never goes online.
        from sandbox.egress.proxy import Proxy
        from sandbox.egress.relay import Relay
        from sandbox.egress.trust import client_context

        if self.sources.problem:
            raise SandboxError(self.sources.problem)
        trust = cache(partial(client_context, self.sources.authorities))
        return Proxy(self.routes, partial(Relay, self._credentials, self.routes, trust), folder)

    @cached_property
    def _credentials(self) -> RegistryCredentials:
        """Outlives a command, as the links in a package manager's cache do."""
        return RegistryCredentials(self.sources.registries)
