"""What online commands may reach."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from sandbox.egress.routes import Routes
from sandbox.egress.sources import Sources
from sandbox.protocol import SandboxError
from sandbox.running.prelude import share

if TYPE_CHECKING:
    from sandbox.egress.proxy import Proxy


@dataclass(frozen=True, slots=True)
class Network:
    sources: Sources
    routes: Routes

    @asynccontextmanager
    async def proxy(self, folder: Path) -> AsyncIterator["Proxy"]:
        """For one command. The certificates that it should trust go into its prelude's folder."""
        # These are slow to import, and a proof never goes online.
        from sandbox.egress.proxy import BUNDLE, Proxy
        from sandbox.egress.relay import Relay
        from sandbox.egress.trust import gather_bundle

        if self.sources.problem:
            raise SandboxError(self.sources.problem)
        bundle = gather_bundle(self.sources.authorities)
        relay = Relay(self.sources.registries, self.routes, bundle)
        private = {each.origin.host for each in self.sources.registries if each.authorization}
        proxy = Proxy(self.routes, relay, private)
        share(folder / BUNDLE, bundle + proxy.authority)
        try:
            yield proxy
        finally:
            await relay.close()
