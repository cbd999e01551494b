"""Where the proxy may connect, and through which further proxy."""

import asyncio
import ipaddress
import socket
from collections.abc import Awaitable, Callable, Collection, Mapping
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

from sandbox.egress.registries import Origin, Registry

Resolver = Callable[[str], Awaitable[list[str]]]

_HOLDING_IPV4 = (ipaddress.ip_network("::ffff:0:0/96"), ipaddress.ip_network("64:ff9b::/96"))


class HostRefusedError(Exception):
    """Names a host that the operator has not allowed."""


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in found]


class Routes:
    def __init__(
        self,
        registries: Collection[Registry],
        hosts: Collection[str],
        environment: Mapping[str, str],
        resolver: Resolver = resolve,
    ) -> None:
        """`hosts` are `name`, `name:port` or `*.name`. `environment` may name a proxy."""
        self._registries = {registry.origin for registry in registries}
        self.named = self._registries | {
            Origin.of(f"{scheme}://{host}")
            for host in hosts
            for scheme in ("http", "https")
            if not host.startswith("*.")
        }
        self._suffixes = tuple(host[1:].lower() for host in hosts if host.startswith("*."))
        self._resolve = resolver
        self._proxies = {
            name.lower().removesuffix("_proxy"): value
            for name, value in environment.items()
            if name.lower().endswith("_proxy") and value
        }

    def is_named(self, origin: Origin) -> bool:
        return any(origin[1:] == named[1:] for named in self.named)

    def is_plain_registry(self, origin: Origin) -> bool:
        return origin.scheme == "http" and origin in self._registries

    def next_proxy(self, origin: Origin) -> str | None:
        if origin.is_loopback or proxy_bypass_environment(origin.name, self._proxies):
            return None
        proxy = self._proxies.get(origin.scheme)
        return f"http://{proxy}" if proxy and "://" not in proxy else proxy

    async def address_of(self, origin: Origin) -> str:
        """Where to connect. A wildcard's names must be public: anybody may own one."""
        if self.is_named(origin):
            return origin.host
        if origin.port != 443 or not origin.host.endswith(self._suffixes):
            raise HostRefusedError(origin.name)
        return await self._public_address(origin)

    async def address_of_redirect(self, origin: Origin) -> str:
        """Where to follow a registry's redirect: any public host that TLS can verify."""
        if self.is_named(origin):
            return origin.host
        if origin.scheme != "https":
            raise HostRefusedError(origin.name)
        return await self._public_address(origin)

    async def _public_address(self, origin: Origin) -> str:
        if self.next_proxy(origin):
            return origin.host  # That proxy looks the name up, and applies its own rules.
        addresses = await self._resolve(origin.host)
        if not all(map(_is_public, addresses)):
            raise HostRefusedError(origin.name)
        return addresses[0]


def _is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    if any(address in network for network in _HOLDING_IPV4):
        address = ipaddress.IPv4Address(address.packed[-4:])
    return address.is_global
