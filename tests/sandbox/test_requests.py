"""Random requests to the proxy. Nothing is looked up or connected to: attempts are only noted."""

import asyncio
import posixpath
import re
import socket
import tempfile
from pathlib import Path
from unittest.mock import patch
from urllib.parse import unquote

import httpx2
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sandbox.egress.network import Network, PackageSources
from sandbox.egress.ports import PROXY_PORT
from sandbox.egress.registries import Registry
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
    st.builds(
        "{} http{}://{}{}".format,
        st.sampled_from(["GET", "HEAD", "PUT"]),
        st.sampled_from(["", "s"]),
        hosts,
        paths,
    ),
    st.builds("GET http://npm.test/npm/{}".format, paths),
    st.builds("GET {}".format, paths),
)
requests = st.builds("{} HTTP/1.1\r\nHost: npm.test\r\n{}\r\n".format, lines, headers)
CASES = {"sent": st.lists(requests, min_size=1, max_size=3).map("".join), "chained": st.booleans()}


async def attempts(sent, chained):
    """The fetches that the proxy tries, its replies, and the hosts that it refuses."""
    fetches = []

    async def resolver(host):
        return ["10.0.0.1" if "inner" in host else PUBLIC]

    def fetch(request):
        fetches.append(request)
        said = httpx2.ByteStream(request.headers.get("authorization", "").encode())
        return httpx2.Response(200, headers={"content-type": "text/html"}, stream=said)

    variables = {"HTTPS_PROXY": "next.test:3128"} if chained else {}
    routes = Routes(REGISTRIES, ["listed.test", "*.wild.test"], variables, resolver)
    ours, theirs = socket.socketpair()
    reader, writer = await asyncio.open_connection(sock=theirs)
    with (
        ours,
        tempfile.TemporaryDirectory() as folder,
        patch("httpx2.AsyncHTTPTransport", lambda **_: httpx2.MockTransport(fetch)),
        patch("sandbox.egress.certificates.client_context"),
    ):
        proxy = Network(PackageSources(REGISTRIES), routes).proxy(Path(folder))
        ours.sendall(sent.encode())
        ours.shutdown(socket.SHUT_WR)
        await proxy.handlers[PROXY_PORT](reader, writer)
        writer.close()
        await writer.wait_closed()
        return fetches, ours.recv(1 << 16), proxy.refused


def check_requests(sent, chained):
    fetches, replies, refused = asyncio.run(attempts(sent, chained))
    for request in fetches:
        url = request.url
        assert (request.method, request.content) in (("GET", b""), ("HEAD", b""))
        if (url.host, url.port or {"http": 80, "https": 443}[url.scheme]) not in NAMED:
            assert (url.scheme, url.port) == ("https", None)
            assert re.fullmatch(r"([a-z0-9_-]+\.)+wild\.test", request.headers["host"])
            assert url.host == (request.headers["host"] if chained else PUBLIC)
        assert set(request.headers) <= {"host", "accept-encoding", "authorization", "range"}
        if "authorization" in request.headers:
            path = posixpath.normpath(unquote(url.path).replace("\\", "/"))
            assert (url.scheme, url.netloc) == ("http", b"npm.test")
            assert re.match(r"/npm(/|$)(?!-(/|$))|.*-1\.tgz$", path)
            assert "range" not in request.headers
    assert b"canary" not in replies
    assert all(re.fullmatch(r"[\w.:\[\]-]+", name, re.ASCII) for name in refused)
    return fetches


@settings(max_examples=80)
@given(**CASES)
@example("CONNECT other.test\\a.wild.test:443 HTTP/1.1\r\nHost: a\r\n\r\n", True)
def test_no_request_reaches_further_than_the_rules(sent, chained):
    check_requests(sent, chained)


def test_a_wildcards_host_is_reached_at_the_address_that_was_checked():
    [request] = check_requests("GET https://a.wild.test/ HTTP/1.1\r\nHost: b\r\n\r\n", False)
    assert (request.url.host, request.extensions["sni_hostname"]) == (PUBLIC, "a.wild.test")
