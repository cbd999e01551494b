"""Fetches from a host for the sandbox, with credentials that the sandbox never sees."""

import re
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

import httpx2

from sandbox.egress.credentials import AuthorizedRequest, RegistryCredentials
from sandbox.egress.read_only import ProxyRequest
from sandbox.egress.registries import Origin
from sandbox.egress.routes import Routes
from sandbox.protocol import MB

MAX_INDEX_BYTES = 128 * MB
_MAX_REDIRECTS = 5
_TIMEOUT = httpx2.Timeout(600, connect=60).as_dict()
# Allow-lists, so that no method override is sent and no session cookie is returned.
_REQUEST_HEADERS = {
    *(b"accept", b"user-agent", b"cache-control", b"if-none-match", b"if-modified-since"),
}
_REPLY_HEADERS = {
    *(b"content-type", b"content-disposition", b"location"),
    *(b"cache-control", b"etag", b"last-modified", b"retry-after"),
}
# Only without credentials: a secret that is compressed, or read in pieces, is not recognised.
_ANONYMOUS_HEADERS = {
    *(b"accept-encoding", b"range", b"if-range", b"authorization", b"git-protocol"),
    b"content-type",
}
_DROPPED_REPLY_HEADERS = {
    *(b"connection", b"keep-alive", b"transfer-encoding", b"trailer", b"upgrade"),
    *(b"alt-svc", b"set-cookie"),
}
_ARCHIVE = re.compile(r"(\.(whl|t?gz|zip|[jawe]ar|aar|crate|conda|bz2|zst|xz)|/download)$")


@dataclass(frozen=True, slots=True)
class HostResponse:
    status: int
    headers: list[tuple[bytes, bytes]]
    body: AsyncIterator[bytes]


class Relay:
    """Serves one connection from the sandbox."""

    def __init__(
        self, credentials: RegistryCredentials, routes: Routes, trust: Callable[[], ssl.SSLContext]
    ) -> None:
        self._credentials = credentials
        self._routes = routes
        self._trust = trust
        self._transports: dict[Origin, httpx2.AsyncHTTPTransport] = {}

    @asynccontextmanager
    async def fetch(self, origin: Origin, request: ProxyRequest) -> AsyncIterator[HostResponse]:
        """Sends a request. Raises HostRefusedError, or ConnectionError where the host fails."""
        # What git fetches is compressed, so a token in it could not be taken out.
        is_git = request.method == "POST"
        authorized = None if is_git else self._credentials.authorize(origin, request.target)
        try:
            async with AsyncExitStack() as stack:
                response = await self._send_first(stack, origin, request, authorized)
                may_redirect = authorized or self._may_redirect(origin)
                for _ in range(_MAX_REDIRECTS if may_redirect and not is_git else 0):
                    if not (onward := _external_redirect(response, origin)):
                        break
                    address = await self._routes.address_of_redirect(Origin.of(str(onward)))
                    headers = _allowed_headers(_REQUEST_HEADERS, request)
                    outgoing = httpx2.Request(request.method, onward, headers=headers)
                    response = await self._send(stack, outgoing, address)
                if authorized:
                    yield self._scrubbed(response, origin, request)
                else:
                    yield _unchanged(response)
        except httpx2.TransportError as error:
            # Other messages may quote the request or the reply.
            reason = str(error) if isinstance(error, httpx2.ConnectError) else ""
            raise ConnectionError(reason or type(error).__name__) from None
        except httpx2.DecodingError:
            raise ConnectionError("its reply cannot be decoded") from None

    async def aclose(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()

    def _may_redirect(self, origin: Origin) -> bool:
        """Whether to follow this origin to other hosts. Any other might be an open redirect."""
        return bool(self._credentials.private_at(origin)) or self._routes.is_plain_registry(origin)

    async def _send_first(
        self,
        stack: AsyncExitStack,
        origin: Origin,
        request: ProxyRequest,
        authorized: AuthorizedRequest | None,
    ) -> httpx2.Response:
        headers = _allowed_headers(
            _REQUEST_HEADERS | (set() if authorized else _ANONYMOUS_HEADERS), request
        )
        if authorized and authorized.authorization:
            headers[b"authorization"] = authorized.authorization.encode()
        url = f"{origin.scheme}://{origin.name}{(authorized or request).target}"
        outgoing = httpx2.Request(
            request.method, url, headers=headers, content=request.body or None
        )
        return await self._send(stack, outgoing, await self._routes.address_of(origin))

    async def _send(
        self, stack: AsyncExitStack, request: httpx2.Request, address: str
    ) -> httpx2.Response:
        """Sends to the address that was checked, and not by a client, which logs the path."""
        origin = Origin.of(str(request.url))
        if origin not in self._transports:
            self._transports[origin] = httpx2.AsyncHTTPTransport(
                verify=self._trust(), proxy=self._routes.next_proxy(origin), trust_env=False
            )
        pinned = httpx2.Request(
            request.method,
            request.url.copy_with(host=address),
            headers=request.headers,
            stream=request.stream,
            extensions={"timeout": _TIMEOUT},
        )
        if address != origin.host:
            pinned.extensions["sni_hostname"] = origin.host
        response = await self._transports[origin].handle_async_request(pinned)
        stack.push_async_callback(response.aclose)
        response.request = request
        return response

    def _scrubbed(
        self, response: httpx2.Response, origin: Origin, request: ProxyRequest
    ) -> HostResponse:
        shown = f"{origin.scheme}://{origin.name}{request.target}"
        source = None if response.is_error else shown
        headers = [
            (name, self._credentials.scrub(value, source, has_links=True))
            for name, value in response.headers.raw
            if name.lower() in _REPLY_HEADERS
        ]
        kind = response.headers.get("content-type", "")
        is_page = bool(re.search("json|html", kind)) or not response.is_success
        if is_page or not _ARCHIVE.search(request.target.partition("?")[0]):
            body = self._scrubbed_body(response, source if response.is_success else None, is_page)
            return HostResponse(response.status_code, headers, body)
        for name in ("content-length", "content-encoding"):
            if name in response.headers:
                headers.append((name.encode(), response.headers[name].encode()))  # noqa: PERF401
        return HostResponse(response.status_code, headers, response.aiter_raw())

    async def _scrubbed_body(
        self, response: httpx2.Response, source: str | None, is_page: bool
    ) -> AsyncIterator[bytes]:
        """Scrubs the body: some indexes repeat the caller's credentials in their links."""
        body = bytearray()
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > MAX_INDEX_BYTES:
                raise ConnectionError("the index is too large")
        yield self._credentials.scrub(bytes(body), source, has_links=is_page)


def _allowed_headers(names: set[bytes], request: ProxyRequest) -> dict[bytes, bytes]:
    passed = {name: value for name, value in request.headers.items() if name in names}
    return {b"accept-encoding": b"identity"} | passed


def _external_redirect(response: httpx2.Response, origin: Origin) -> httpx2.URL | None:
    """A redirect to another origin. The client follows the others, for their relative links."""
    if not response.has_redirect_location:
        return None
    url = response.url.join(response.headers["location"])
    return None if Origin.of(str(url)) == origin else url


def _unchanged(response: httpx2.Response) -> HostResponse:
    headers = [
        each for each in response.headers.raw if each[0].lower() not in _DROPPED_REPLY_HEADERS
    ]
    return HostResponse(response.status_code, headers, response.aiter_raw())
