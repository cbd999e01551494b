"""The `http` tool: a health check by one GET, to the operator's hosts only."""

import asyncio
import re
import socket
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx2

from app.errors import RefusedError
from app.settings.tools import overlap
from app.tools.tool import (
    CallFailedError,
    CheckedCall,
    ToolContext,
    ToolSource,
    read_up_to,
    split_words,
)
from rules.compact.web import compact_response

TIMEOUT_SECONDS = 15
MAX_BODY_BYTES = 256 * 1024
MAX_REDIRECTS = 5

Address = IPv4Address | IPv6Address
Resolver = Callable[[str, int], Awaitable[list[str]]]

_ADVICE = "Use another host."
_PORTS = {"http": 80, "https": 443}
_SHOWN_HEADERS = ("content-type", "server", "retry-after", "www-authenticate")
# Clouds' metadata services outside link-local space, and IPv6 that stands for some IPv4 address.
_FORBIDDEN = (
    *("168.63.129.16/32", "100.100.100.200/32", "192.0.0.0/24", "0.0.0.0/8"),
    *("fd00:ec2::/32", "fd20:ce::/32", "64:ff9b::/32", "2002::/16", "2001::/32", "fec0::/10"),
)


async def resolve(host: str, port: int) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in found]


@dataclass(frozen=True)
class HealthCheck(ToolSource):
    hosts: Sequence[str]
    internal_hosts: Sequence[str] = ()
    resolver: Resolver = resolve
    transport: httpx2.AsyncBaseTransport | None = None
    name = "http"

    @property
    def description(self) -> str:
        return f"Health check: GET one URL, for its status, time and body. Hosts: {self._listed}."

    @property
    def _listed(self) -> str:
        return ", ".join([*self.hosts, *self.internal_hosts])

    def check(self, arguments: str) -> CheckedCall:
        words = split_words(arguments, "http")
        words = words[1:] if len(words) == 2 and words[0].upper() == "GET" else words
        if len(words) != 1:
            raise RefusedError("Give one URL and nothing else. It is fetched with GET.")
        url = self._permitted(words[0] if "://" in words[0] else f"https://{words[0]}")
        return CheckedCall(f"GET {url}", partial(self._fetch, url), compact_response)

    def _permitted(self, text: str, base: httpx2.URL | None = None) -> httpx2.URL:
        try:
            url = base.join(text) if base else httpx2.URL(text)
            literal = _as_address(url.host)  # Decoding a host can fail too.
        except (httpx2.InvalidURL, ValueError):
            raise RefusedError("That is not a URL. Write https://HOST/PATH.") from None
        if url.scheme not in _PORTS or url.userinfo:
            raise RefusedError("Use an http or https URL, with no user or password in it.")
        if not any(_matches(entry, url) for entry in (*self.hosts, *self.internal_hosts)):
            raise RefusedError(
                f"{url.netloc.decode()} may not be checked. Use one of: {self._listed}."
            )
        if literal:
            self._check_address(literal, url)
        return url

    def _check_address(self, address: Address, url: httpx2.URL) -> None:
        address = getattr(address, "ipv4_mapped", None) or address
        is_special = address.is_link_local or address.is_multicast or address.is_reserved
        is_forbidden = any(address in ip_network(network) for network in _FORBIDDEN)
        if is_forbidden or (is_special and not address.is_loopback):
            raise RefusedError(f"{url.host} leads to {address}, which is never reached. {_ADVICE}")
        if address.is_loopback and url.host != "localhost" and not _as_address(url.host):
            raise RefusedError(f"{url.host} leads to this machine itself. {_ADVICE}")
        if not address.is_global and not any(_matches(entry, url) for entry in self.internal_hosts):
            raise RefusedError(
                f"{url.host} leads to the private address {address}. "
                f"{_ADVICE} The operator can allow this one under tools.internal_hosts."
            )

    async def _fetch(self, url: httpx2.URL) -> str:
        hops: list[str] = []
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                while len(hops) <= MAX_REDIRECTS:
                    head, location, body = await self._get(url)
                    hops.append(head)
                    if location is None:
                        return "\n".join([*hops, "", body])
                    url = self._permitted(location, url)
            problem = f"More than {MAX_REDIRECTS} redirects."
        except RefusedError as error:
            problem = f"Not followed: {error}" if hops else str(error)
        except TimeoutError:
            problem = f"{url} gave no answer in {TIMEOUT_SECONDS} s."
        except (httpx2.HTTPError, OSError, UnicodeError) as error:
            problem = f"{url} cannot be reached: {type(error).__name__}: {error}"
        raise CallFailedError("\n".join([*hops, problem]))

    async def _get(self, url: httpx2.URL) -> tuple[str, str | None, str]:
        """Sends one GET to the address that was checked, since a second lookup could differ."""
        found = await self.resolver(url.raw_host.decode(), url.port or _PORTS[url.scheme])
        addresses = [ip_address(address) for address in found]
        for address in addresses:
            self._check_address(address, url)
        pinned = min(addresses, key=lambda address: address.version)
        request = httpx2.Request(
            "GET",
            url.copy_with(host=str(pinned)),
            headers={"Host": url.netloc.decode(), "Accept": "*/*", "User-Agent": "autofix"},
            extensions={"sni_hostname": url.raw_host.decode()},
        )
        started = time.monotonic()
        # A bare transport follows no redirect, keeps no cookie and takes no proxy.
        async with self.transport or httpx2.AsyncHTTPTransport() as transport:
            response = await transport.handle_async_request(request)
            body = await read_up_to(response.aiter_raw(), MAX_BODY_BYTES)
            await response.aclose()
        headers = (
            f"{key}: {response.headers[key]}" for key in _SHOWN_HEADERS if key in response.headers
        )
        head = (
            f"GET {url} ({pinned}): {response.status_code} {response.reason_phrase} "
            f"in {(time.monotonic() - started) * 1000:.0f} ms"
        )
        location = response.headers["location"] if response.has_redirect_location else None
        return "; ".join([head, *headers]), location, body[:MAX_BODY_BYTES].decode(errors="replace")


def build(context: ToolContext) -> HealthCheck | None:
    tools, patterns = context.settings.tools, context.grant.hosts
    hosts, internal_hosts = overlap(tools.hosts, patterns), overlap(tools.internal_hosts, patterns)
    return HealthCheck(hosts, internal_hosts) if hosts or internal_hosts else None


def _matches(entry: str, url: httpx2.URL) -> bool:
    """Whether a listed host covers a URL. An entry without a port has the scheme's own."""
    host = url.raw_host.decode().removesuffix(".")
    host = f"[{host}]" if ":" in host else host
    spellings = [f"{host}:{url.port or _PORTS[url.scheme]}", *([] if url.port else [host])]
    if entry.startswith("*."):
        pattern = rf"[a-z0-9_.-]+{re.escape(entry[1:])}"
        return any(re.fullmatch(pattern, spelling) for spelling in spellings)
    return entry in spellings


def _as_address(host: str) -> Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None
