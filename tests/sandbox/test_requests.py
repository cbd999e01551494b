"""Random requests to the proxy. Nothing is looked up or connected to: attempts are only noted."""

import asyncio
import posixpath
import re
import socket
from unittest.mock import patch
from urllib.parse import unquote

import httpx2
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sandbox.egress.ports import PROXY_PORT
from sandbox.egress.proxy import Proxy
from sandbox.egress.registries import Registry
from sandbox.egress.relay import Relay
from sandbox.egress.routes import Routes

PUBLIC = "93.184.216.34"
REGISTRIES = [
    Registry("http://npm.test/npm/", "Bearer canary-token"),
    Registry("https://open.test/"),
]
NAMED = {("npm.test", 80), ("open.test", 443), ("listed.test", 80), ("listed.test", 443)}


def joined(*pieces, most):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


noise = joined(*"@.:/\\#?%[];,", "other.test", "inner", "%2e", "::1", ":80", "é", " ", "\0", most=3)
hosts = st.tuples(
    st.just("") | noise,
    st.sampled_from(["npm.test", "NPM.test", "open.test", "listed.test", "a.wild.test"]),
    st.sampled_from(["", ":80", ":443", ":0", ":22"]) | noise,
).map("".join)
paths = joined(*"/?#;\\", "/npm/", "/api", "-/", "../", "%2e%2e/", "%2f", "%25", "a-1.tgz", most=5)
headers = joined(
    *("Host: other.test\r\n", "Content-Length: 3\r\n", "Transfer-Encoding: chunked\r\n"),
    *("X-HTTP-Method-Override: PUT\r\n", "Range: bytes=0-3\r\n", "Upgrade: h2c\r\n", " x\r\n"),
    most=1,
)
lines = st.one_of(
    st.builds("CONNECT {}".format, hosts),
    st.builds("{} http://{}{}".format, st.sampled_from(["GET", "HEAD", "PUT"]), hosts, paths),
    st.builds("GET http://npm.test/npm/{}".format, paths),
    st.builds("GET {}".format, paths),
)
requests = st.builds("{} HTTP/1.1\r\nHost: npm.test\r\n{}\r\n".format, lines, headers)
CASES = {"sent": st.lists(requests, min_size=1, max_size=3).map("".join), "chained": st.booleans()}


async def attempts(sent, chained):
    """The tunnels and the fetches that the proxy tries, its replies, and the hosts it refuses."""
    tunnels, fetches = [], []

    async def resolver(host):
        return ["10.0.0.1" if "inner" in host else PUBLIC]

    async def connect(host, port):
        tunnels.append((host, port))
        raise ConnectionRefusedError

    def fetch(request):
        fetches.append(request)
        return httpx2.Response(200, json={"you": request.headers.get("authorization")})

    variables = {"HTTPS_PROXY": "next.test:3128"} if chained else {}
    routes = Routes(REGISTRIES, ["listed.test", "*.wild.test"], variables, resolver)
    relay = Relay(REGISTRIES, routes, b"")
    proxy = Proxy(routes, relay, set())
    client = httpx2.AsyncClient(transport=httpx2.MockTransport(fetch))
    ours, theirs = socket.socketpair()
    reader, writer = await asyncio.open_connection(sock=theirs)
    with (
        ours,
        patch("httpx2.AsyncClient", lambda **_: client),
        patch("asyncio.open_connection", connect),
        patch("sandbox.egress.routes._connect_through", lambda _, to: connect(to.host, to.port)),
    ):
        ours.sendall(sent.encode())
        ours.shutdown(socket.SHUT_WR)
        await proxy.handlers[PROXY_PORT](reader, writer)
        writer.close()
        await writer.wait_closed()
        return tunnels, fetches, ours.recv(1 << 16), proxy.refused


def check_requests(sent, chained):
    tunnels, fetches, replies, refused = asyncio.run(attempts(sent, chained))
    for host, port in set(tunnels) - NAMED:
        assert port == 443
        assert re.fullmatch(r"([a-z0-9_-]+\.)+wild\.test", host) if chained else host == PUBLIC
    for request in fetches:
        url = request.url
        assert request.method in ("GET", "HEAD")
        assert (url.host, url.port or {"http": 80, "https": 443}[url.scheme]) in NAMED
        assert set(request.headers) <= {"host", "accept-encoding", "authorization"}
        if "authorization" in request.headers:
            path = posixpath.normpath(unquote(url.path).replace("\\", "/"))
            assert (url.scheme, url.netloc) == ("http", b"npm.test")
            assert re.match(r"/npm(/|$)(?!-(/|$))|.*-1\.tgz$", path)
    assert b"canary" not in replies
    assert all(re.fullmatch(r"[\w.:\[\]-]+", name, re.ASCII) for name in refused)


@settings(max_examples=80)
@given(**CASES)
@example("CONNECT other.test\\a.wild.test:443 HTTP/1.1\r\nHost: a\r\n\r\n", True)
def test_no_request_reaches_further_than_the_rules(sent, chained):
    check_requests(sent, chained)
