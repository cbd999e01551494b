"""Addresses here are never dialled: the resolver and the transport are fakes."""

import httpx2
import pytest
from starlette.responses import JSONResponse

from app.errors import RefusedError
from app.tools.health import MAX_BODY_BYTES, HealthCheck
from app.tools.tool import CallFailedError, ReadTool
from rules.secrets import Redactor
from tests.world.server import StandIn

PUBLIC = "93.184.216.34"
NEVER = [
    *("169.254.169.254", "168.63.129.16", "100.100.100.200", "0.0.0.0", "224.0.0.1", "127.0.0.2"),
    *("::1", "::", "fe80::1", "fd00:ec2::254", "::ffff:169.254.169.254", "64:ff9b::a00:1"),
    *("2002:a9fe:a9fe::", "::a00:1", "255.255.255.255"),
]
PRIVATE = ["10.0.0.5", "172.16.0.1", "192.168.1.1", "100.64.0.1", "::ffff:100.64.0.1", "fd12::1"]


class Network:
    def __init__(self, *lookups, location=None, chunks=(b"ok",)):
        self.lookups, self.location, self.chunks = list(lookups), location, chunks
        self.requests = []
        hosts, internal = ["api.example.com", "*.shop.example"], ["db.corp:8080", "10.0.0.5"]
        source = HealthCheck(hosts, internal, self._resolve, httpx2.MockTransport(self._answer))
        self.tool = ReadTool(source, Redactor())

    async def get(self, url):
        return await self.tool.run(self.tool.check(url))

    async def _resolve(self, host, port):
        return self.lookups.pop(0)

    def _answer(self, request):
        async def body():
            for chunk in self.chunks:
                yield chunk

        self.requests.append(request)
        headers = {"location": self.location} if self.location else {}
        return httpx2.Response(302 if self.location else 200, headers=headers, content=body())


@pytest.mark.parametrize(
    "url",
    [
        *("https://evil.example/?data=1", "https://api.example.com.evil.example/"),
        *("https://api.example.com@evil.example/", "https://user:pw@api.example.com/"),
        *("https://evil.example#@api.example.com", "https://evil.example\\.shop.example/"),
        *("https://evil.example/.shop.example", "https://notshop.example/", "http://db.corp/"),
        *("https://api.example.com:6443/", "http://localhost/", "http://169.254.169.254/"),
        *("http://2130706433/", "http://0x7f.1/", "http://[::1]/", "file:///etc/passwd"),
        *("gopher://api.example.com/", "POST https://api.example.com/", "http://[", ""),
        "https://exn--.shop.example/",
    ],
)
def test_refused_before_any_lookup(url):
    with pytest.raises(RefusedError):
        Network().tool.check(url.replace("\\", "\\\\"))


@pytest.mark.parametrize(
    ("url", "address"),
    [("api.example.com", address) for address in NEVER + PRIVATE]
    + [("http://db.corp:8080", address) for address in NEVER],
)
async def test_one_bad_address_stops_the_connection(url, address):
    network = Network([PUBLIC, address])
    with pytest.raises(CallFailedError, match="leads to"):
        await network.get(url)
    assert network.requests == []


@pytest.mark.parametrize("address", PRIVATE)
async def test_an_internal_host_may_be_private(address):
    assert "200 OK" in await Network([address]).get("GET http://db.corp:8080/health")


async def test_the_checked_address_is_the_one_used():
    network = Network([PUBLIC])
    await network.get("https://EU.shop.example:443/health?full=1")
    (request,) = network.requests
    assert request.url == f"https://{PUBLIC}/health?full=1"
    assert request.headers["host"] == request.extensions["sni_hostname"] == "eu.shop.example"


@pytest.mark.parametrize("location", ["http://169.254.169.254/", "//evil.example/", "/again"])
async def test_each_redirect_is_checked_again(location):
    network = Network([PUBLIC], ["10.0.0.9"], location=location)
    with pytest.raises(CallFailedError, match=r"302 Found.*\nNot followed"):
        await network.get("https://api.example.com/")
    assert len(network.requests) == 1


async def test_redirects_and_bodies_end():
    with pytest.raises(CallFailedError, match="More than 5 redirects"):
        await Network(*[[PUBLIC]] * 9, location="/again").get("api.example.com")
    chunks = iter([b"x " * MAX_BODY_BYTES] * 5)
    assert "[cut: " in await Network([PUBLIC], chunks=chunks).get("api.example.com")
    assert len(list(chunks)) == 4


async def test_a_real_server():
    class Service(StandIn):
        def handle(self, request):
            parts = {"cache": {"status": "UP", "password": "swordfish"}, "db": {"status": "DOWN"}}
            return JSONResponse(parts, 503)

    with Service() as service:
        tool = ReadTool(HealthCheck([], [service.url.removeprefix("http://")]), Redactor())
        head, body = (await tool.run(tool.check(service.url))).splitlines()
    assert "503 Service Unavailable" in head
    assert body == "db.status=DOWN cache{status=UP password=[REDACTED:autofix]}"
