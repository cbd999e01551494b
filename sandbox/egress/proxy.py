"""The proxy through which an online command reads from the operator's hosts."""

import asyncio
import os
import re
import socket
from collections.abc import Callable
from contextlib import aclosing, suppress
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import cast

import h11
import httpx2

from sandbox.egress.certificates import SYSTEM_BUNDLES, CertificateAuthority
from sandbox.egress.ports import PROXY_PORT, Handler
from sandbox.egress.read_only import MAX_BODY_BYTES, ProxyRequest, UploadError, ensure_read_only
from sandbox.egress.registries import CA_VARIABLES, Origin
from sandbox.egress.relay import HostResponse, Relay
from sandbox.egress.routes import HostRefusedError, Routes
from sandbox.execution.prelude import FOLDER, write_readable
from sandbox.protocol import Mount

_BUNDLE, _JAVA_STORE = "ca.pem", "ca.p12"
_MAX_REFUSED = 20
_FIRST_BYTE_SECONDS = 30
_TLS_HANDSHAKE = b"\x16"
_ADDRESS = f"http://127.0.0.1:{PROXY_PORT}"
_VARIABLES = {
    **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), _ADDRESS),
    **dict.fromkeys(("YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"), _ADDRESS),
    **dict.fromkeys(("NO_PROXY", "no_proxy"), "localhost,127.0.0.1,::1"),
    **dict.fromkeys(
        (*CA_VARIABLES, "PIP_CERT", "DENO_CERT", "HEX_CACERTS_PATH"), f"{FOLDER}/{_BUNDLE}"
    ),
    "NODE_USE_ENV_PROXY": "1",
    "JAVA_TOOL_OPTIONS": f"-Djavax.net.ssl.trustStore={FOLDER}/{_JAVA_STORE} "
    + " ".join(
        f"-D{scheme}.proxyHost=127.0.0.1 -D{scheme}.proxyPort={PROXY_PORT}"
        for scheme in ("http", "https")
    ),
}


class Proxy:
    """Serves one command. It terminates TLS, so that every request can be checked."""

    def __init__(self, routes: Routes, new_relay: Callable[[], Relay], folder: Path) -> None:
        authority = CertificateAuthority()
        write_readable(folder / _BUNDLE, authority.as_pem())
        write_readable(folder / _JAVA_STORE, authority.as_java_store())
        self.refused: list[str] = []
        self.variables = _VARIABLES
        bundles = (path.resolve() for path in map(Path, SYSTEM_BUNDLES) if path.exists())
        self.mounts = [Mount(folder / _BUNDLE, str(path)) for path in bundles]
        """For programs that read none of the variables, or whose caller drops them."""
        self._routes = routes
        self._new_relay = new_relay
        self._tls_for = lru_cache(authority.server_context)

    @property
    def handlers(self) -> dict[int, Handler]:
        """The proxy's port, and that of each loopback registry, which clients reach directly."""
        local = sorted(origin for origin in self._routes.named if origin.is_loopback)
        ports: dict[int, Handler] = {each.port: partial(self._serve_as, each) for each in local}
        return {**ports, PROXY_PORT: partial(self._serve_requests, None)}

    async def _serve_as(
        self, origin: Origin, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        """Answers as that origin, over TLS or not: some clients tunnel to a plain registry."""
        is_secure = await _first_byte(writer) == _TLS_HANDSHAKE
        if is_secure:
            await writer.start_tls(self._tls_for(origin.host))
        origin = origin._replace(scheme="https" if is_secure else "http")
        await self._serve_requests(origin, reader, writer)

    async def _serve_requests(
        self, origin: Origin | None, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        """Serves one connection. With no origin, each request names its own."""
        client = _Client(reader, writer)
        async with aclosing(self._new_relay()) as relay:
            with suppress(h11.ProtocolError):
                while request := await client.next_request():
                    await self._answer(client, relay, request, origin)

    async def _answer(
        self, client: "_Client", relay: Relay, request: ProxyRequest, origin: Origin | None
    ) -> None:
        try:
            if origin is None and request.method == "CONNECT":
                await self._tunnel(client, Origin.of(f"https://{request.target}"))
                return
            if origin is None:
                origin = Origin.of(request.target)
                request = replace(request, target=re.sub(r"^\w+://[^/?#]*/?", "/", request.target))
            if origin.scheme == "http" and origin not in self._routes.named:
                raise HostRefusedError(origin.name)
            async with relay.fetch(origin, ensure_read_only(request)) as reply:
                await client.send(reply, with_body=request.method != "HEAD")
        except HostRefusedError as error:
            if str(error) not in self.refused and len(self.refused) < _MAX_REFUSED:
                self.refused.append(str(error))
            await client.fail(403, f"{error} is not in the setting sandbox.allowed_hosts.")
        except UploadError:
            await client.fail(405, "The sandbox can only download: GET, HEAD and git's fetch.")
        except (ValueError, httpx2.InvalidURL):
            await client.fail(400, "That is not a valid address.")
        except (OSError, EOFError) as error:
            await client.fail(502, f"The host cannot be reached: {error}")

    async def _tunnel(self, client: "_Client", origin: Origin) -> None:
        await self._routes.address_of(origin)
        client.accept_tunnel()
        await self._serve_as(origin, client.reader, client.writer)


async def _first_byte(writer: asyncio.StreamWriter) -> bytes:
    """Peeks at the socket: TLS cannot start from what the stream has already read."""
    transport = cast("asyncio.Transport", writer.transport)
    transport.pause_reading()
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    with socket.socket(fileno=os.dup(writer.get_extra_info("socket").fileno())) as same:
        loop.add_reader(same.fileno(), readable.set)
        try:
            await asyncio.wait_for(readable.wait(), _FIRST_BYTE_SECONDS)
        finally:
            loop.remove_reader(same.fileno())
        first = same.recv(1, socket.MSG_PEEK)
    transport.resume_reading()
    return first


class _Client:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer = reader, writer
        self._http = h11.Connection(h11.SERVER)

    async def next_request(self) -> ProxyRequest | None:
        """Reads a request, even one that is too long, so that the client gets the refusal."""
        if self._http.their_state is not h11.IDLE:
            if set(self._http.states.values()) != {h11.DONE}:
                return None
            self._http.start_next_cycle()
        head, body = None, bytearray()
        while not isinstance(event := self._http.next_event(), h11.EndOfMessage):
            if event is h11.NEED_DATA:
                if self._http.they_are_waiting_for_100_continue:
                    self._write(h11.InformationalResponse(status_code=100, headers=[]))
                self._http.receive_data(await self.reader.read(64 * 1024))
            elif isinstance(event, h11.Request):
                head = event
            elif isinstance(event, h11.Data) and len(body) <= MAX_BODY_BYTES:
                body += event.data
            elif isinstance(event, h11.ConnectionClosed):
                return None
        assert head
        return ProxyRequest(
            head.method.decode(), head.target.decode(), dict(head.headers), bytes(body)
        )

    def accept_tunnel(self) -> None:
        self._write(h11.Response(status_code=200, headers=[], reason=b"OK"))

    async def send(self, reply: HostResponse, *, with_body: bool) -> None:
        self._write(h11.Response(status_code=reply.status, headers=reply.headers))
        async for chunk in reply.body:
            if chunk and with_body:
                self._write(h11.Data(chunk))
                await self.writer.drain()
        self._write(h11.EndOfMessage())

    async def fail(self, status: int, reason: str) -> None:
        """Sends an error. If a reply is under way, h11 raises, which closes the connection."""
        body = f"Autofix: {reason}\n".encode()
        headers = [("content-length", str(len(body))), ("connection", "close")]
        self._write(h11.Response(status_code=status, headers=headers))
        self.writer.write(body)
        await self.writer.drain()

    def _write(self, event: h11.Event) -> None:
        self.writer.write(self._http.send(event) or b"")
