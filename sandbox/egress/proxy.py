"""The proxy through which an online command reaches the operator's hosts."""

import asyncio
import re
import ssl
from contextlib import suppress
from functools import partial

import h11
import httpx2

from sandbox.egress.ports import PROXY_PORT, Handler, splice
from sandbox.egress.registries import Origin
from sandbox.egress.relay import Relay, Reply
from sandbox.egress.routes import RefusedError, Routes
from sandbox.egress.trust import impersonate
from sandbox.running.prelude import FOLDER

BUNDLE = "ca.pem"

_MAX_REFUSED = 20
_ADDRESS = f"http://127.0.0.1:{PROXY_PORT}"
_VARIABLES = {
    **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), _ADDRESS),
    **dict.fromkeys(("YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"), _ADDRESS),
    **dict.fromkeys(("NO_PROXY", "no_proxy"), "localhost,127.0.0.1,::1"),
    **dict.fromkeys(
        (
            *("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT"),
            *("NODE_EXTRA_CA_CERTS", "CARGO_HTTP_CAINFO", "CONDA_SSL_VERIFY", "GIT_SSL_CAINFO"),
        ),
        f"{FOLDER}/{BUNDLE}",
    ),
    "NODE_USE_ENV_PROXY": "1",
}


class Proxy:
    """Serves one command."""

    def __init__(self, routes: Routes, relay: Relay, private_hosts: set[str]) -> None:
        self.refused: list[str] = []
        self.variables = _VARIABLES
        self._routes = routes
        self._relay = relay
        self.authority = b""
        self._tls: ssl.SSLContext | None = None
        if private_hosts:
            self.authority, self._tls = impersonate(private_hosts)

    @property
    def handlers(self) -> dict[int, Handler]:
        """Clients go straight to a registry on the loopback, so it gets its own port inside."""
        local = sorted(
            (origin for origin in self._routes.named if origin.is_loopback),
            key=lambda origin: bool(self._relay.private_at(origin)),
        )
        ports: dict[int, Handler] = {each.port: partial(self._direct, each) for each in local}
        return {**ports, PROXY_PORT: partial(self._converse, None)}

    async def _direct(
        self, origin: Origin, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        if self._relay.private_at(origin):
            await self._stand_in_for(origin, reader, writer)
        else:
            await splice((reader, writer), await self._routes.connect(origin))

    async def _stand_in_for(
        self, origin: Origin, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        if origin.scheme == "https":
            assert self._tls
            await writer.start_tls(self._tls)
        await self._converse(origin, reader, writer)

    async def _converse(
        self, origin: Origin | None, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        """With no origin, each request names its own."""
        client = _Client(reader, writer)
        with suppress(h11.ProtocolError):
            while request := await client.next_request():
                try:
                    await self._answer(client, request, origin)
                except RefusedError as error:
                    self._note(str(error))
                    await client.fail(403, f"{error} is not in the setting sandbox.allowed_hosts.")
                except (ValueError, httpx2.InvalidURL):
                    await client.fail(400, "That is not a valid address.")
                except (OSError, EOFError) as error:
                    await client.fail(502, f"The host cannot be reached: {error}")

    async def _answer(self, client: "_Client", request: h11.Request, origin: Origin | None) -> None:
        method, target = request.method.decode(), request.target.decode()
        if origin is None and method == "CONNECT":
            await self._tunnel(client, Origin.of(f"https://{target}"))
            return
        if origin is None:
            origin = Origin.of(target)
            target = re.sub(r"^\w+://[^/?#]*/?", "/", target)
            if origin not in self._routes.named:
                raise RefusedError(origin.name)
        if method not in ("GET", "HEAD") or not target.startswith("/"):
            await client.fail(405, "Registries can only be read.")
            return
        async with self._relay.fetch(method, origin, target, request.headers) as reply:
            await client.send(reply, with_body=method == "GET")

    async def _tunnel(self, client: "_Client", origin: Origin) -> None:
        # Some clients tunnel to a plain registry too.
        for each in (origin, origin._replace(scheme="http")):
            if self._relay.private_at(each):
                client.hand_over()
                await self._stand_in_for(each, client.reader, client.writer)
                return
        outside = await self._routes.connect(origin)
        outside[1].write(client.hand_over())
        await splice((client.reader, client.writer), outside)

    def _note(self, host: str) -> None:
        if host not in self.refused and len(self.refused) < _MAX_REFUSED:
            self.refused.append(host)


class _Client:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer = reader, writer
        self._http = h11.Connection(h11.SERVER)

    async def next_request(self) -> h11.Request | None:
        """Reads past the request's body, which is never passed on."""
        if self._http.their_state is not h11.IDLE:
            if set(self._http.states.values()) != {h11.DONE}:
                return None
            self._http.start_next_cycle()
        request = None
        while not isinstance(event := self._http.next_event(), h11.EndOfMessage):
            if event is h11.NEED_DATA:
                self._http.receive_data(await self.reader.read(64 * 1024))
            elif isinstance(event, h11.Request):
                request = event
            elif isinstance(event, h11.ConnectionClosed):
                return None
        return request

    def hand_over(self) -> bytes:
        """Accepts a CONNECT. Returns what the client sent ahead."""
        self._write(h11.Response(status_code=200, headers=[], reason=b"OK"))
        return self._http.trailing_data[0]

    async def send(self, reply: Reply, *, with_body: bool) -> None:
        self._write(h11.Response(status_code=reply.status, headers=reply.headers))
        async for chunk in reply.body:
            if chunk and with_body:
                self._write(h11.Data(chunk))
                await self.writer.drain()
        self._write(h11.EndOfMessage())

    async def fail(self, status: int, reason: str) -> None:
        """Raises h11's error, and so hangs up, where a reply is already under way."""
        body = f"Autofix: {reason}\n".encode()
        headers = [("content-length", str(len(body))), ("connection", "close")]
        self._write(h11.Response(status_code=status, headers=headers))
        self.writer.write(body)
        await self.writer.drain()

    def _write(self, event: h11.Event) -> None:
        self.writer.write(self._http.send(event) or b"")
