"""Every name here leads to a server of the test's own, or to a resolver that is made up."""

import asyncio
from dataclasses import replace

import pytest
from aiohttp import web

from sandbox.egress.registries import Origin, Registry, basic
from sandbox.egress.routes import HostRefusedError, Routes
from tests.sandbox.sites import WHEEL, fetch, serving, tarball, wheel
from tests.sandbox.support import in_each_engine, network, output, write

TOKEN = "canary-token"
AUTHORIZATION = basic("me", TOKEN)


class Site:
    """A private registry, and under another name the store that it hands its files to."""

    def __init__(self):
        self.requests = []
        self.url = self.store = ""

    async def answer(self, request):
        authorization = request.headers.get("authorization")
        self.requests.append((request.method, request.path, authorization))
        if request.path == "/blob":
            return web.Response(body=wheel())
        if authorization != AUTHORIZATION:
            return web.Response(status=401, text="who?")
        if request.path == "/pypi/simple/demo/":
            link = self.url.replace("//", f"//me:{TOKEN}@") + f"/files/{WHEEL}"
            page = f'<a href="{link}">{WHEEL}</a>'
            return web.Response(text=page, content_type="text/html", headers={"set-cookie": "a=b"})
        if request.path == f"/files/{WHEEL}":
            return web.Response(status=302, headers={"location": f"{self.store}/blob"})
        if request.path == "/npm/@acme/demo":
            dist = {"tarball": f"{self.url}/npm/@acme/demo/-/demo-1.0.0.tgz"}
            versions = {"1.0.0": {"name": "@acme/demo", "version": "1.0.0", "dist": dist}}
            return web.json_response({"dist-tags": {"latest": "1.0.0"}, "versions": versions})
        return web.Response(body=tarball(), status=200 if request.path.endswith(".tgz") else 404)


@pytest.fixture
def address():
    return "https://registry.test"


@pytest.fixture
async def site(address, tmp_path):
    site, scheme = Site(), address.partition(":")[0]
    async with serving(site.answer, scheme, tmp_path) as port:
        site.url, site.store = f"{address}:{port}", f"{scheme}://store.test:{port}"
        yield site


@pytest.fixture
def private(site, tmp_path):
    index = site.url.replace("//", f"//me:{TOKEN}@") + "/pypi/simple"
    return network(
        tmp_path,
        hosts=[Origin.of(site.store).name],
        variables={"SSL_CERT_FILE": str(tmp_path / "corporate.pem"), "PIP_INDEX_URL": index},
        npm={"@acme": Registry(f"{site.url}/npm/", AUTHORIZATION)},
    )


@pytest.mark.usefixtures("with_python")
@in_each_engine
async def test_the_proxy_adds_credentials_to_reads_and_refuses_other_hosts(
    make_sandbox, checkout, site, private
):
    write(checkout, {".npmrc": "registry=https://named-by-the-repository.test"})
    async with make_sandbox(network=private).open(checkout) as workspace:
        replies, refused = await fetch(
            workspace,
            f"GET {site.url}/pypi/simple/demo/",
            f"HEAD {site.url}/files/{WHEEL}",
            f"HEAD {site.store}/blob",
            f"PUT {site.url}/npm/@acme%2fdemo",
            f"GET {site.url}/api/keys",
            "GET https://named-by-the-repository.test/",
            "GET http://registry.test:81/",
        )
    assert replies == [
        f'200 None <a href="{site.url}/files/{WHEEL}">{WHEEL}</a>',
        "200 None ",
        "200 None ",
        "405 None Autofix: The sandbox can only download: GET, HEAD and git's fetch.",
        "401 None who?",
        "Tunnel connection failed: 403 ",
        "403 None Autofix: registry.test:81 is not in the setting sandbox.allowed_hosts.",
    ]
    assert refused == ("named-by-the-repository.test", "registry.test:81")
    assert site.requests == [
        ("GET", "/pypi/simple/demo/", AUTHORIZATION),
        ("HEAD", f"/files/{WHEEL}", AUTHORIZATION),
        *[("HEAD", "/blob", None)] * 2,
        ("GET", "/api/keys", None),
    ]


@pytest.mark.usefixtures("with_python")
@pytest.mark.parametrize("backend", ["bubblewrap"])
@pytest.mark.parametrize(
    "address", ["http://registry.test", "http://127.0.0.1", "https://127.0.0.1"]
)
async def test_a_forks_code_gets_no_credentials(make_sandbox, checkout, site, private):
    request = f"HEAD {site.url}/pypi/simple/demo/"
    for sources, status in (
        (private.sources, "200"),
        (private.sources.without_credentials(), "401"),
    ):
        async with make_sandbox(network=replace(private, sources=sources)).open(
            checkout
        ) as workspace:
            assert (await fetch(workspace, request))[0] == [f"{status} None "]
            await fetch(workspace, request, online=False)
    assert [authorization for *_, authorization in site.requests] == [AUTHORIZATION, None]


@pytest.mark.heavy
@pytest.mark.usefixtures("with_python")
@pytest.mark.parametrize("backend", ["bubblewrap"])
@pytest.mark.parametrize(
    "address", ["https://registry.test", "http://registry.test", "http://127.0.0.1"]
)
async def test_real_clients_install_private_packages(make_sandbox, checkout, site, private):
    write(checkout, {"package.json": "{}"})
    async with make_sandbox(network=private).open(checkout) as workspace:
        said = await output(
            workspace,
            "export NODE_NO_WARNINGS=1;"  # Node.js 22 calls its own proxy support experimental.
            "set -e; python -m venv /tmp/v; /tmp/v/bin/pip install -q demo;"
            "/tmp/v/bin/python -m demo; npm install --silent @acme/demo; rm -r node_modules ~/.npm;"
            f"npm ci --silent; ls node_modules/@acme; ! grep -rl {TOKEN} . ~ /tmp",
            online=True,
        )
        assert said == "private\ndemo\n"
        assert f"{site.url}/npm/@acme/demo/-/".encode() in await workspace.read("package-lock.json")


@pytest.mark.parametrize(
    "inner", ["127.0.0.1", "169.254.169.254", "10.0.0.1", "::ffff:10.0.0.1", "64:ff9b::10.0.0.1"]
)
async def test_wildcards_and_redirects_lead_only_to_public_addresses(inner):
    async def resolver(host):
        return ["93.184.216.34", *([inner] if "inner" in host else [])]

    routes = Routes([], ["*.example.test", "inner.test"], {}, resolver)
    assert await routes.address_of(Origin.of("https://a.example.test")) == "93.184.216.34"
    assert await routes.address_of(Origin.of("https://inner.test")) == "inner.test"
    for url in ("inner.example.test", "a.example.test:22", "notexample.test", "inner.test:22"):
        with pytest.raises(HostRefusedError):
            await routes.address_of(Origin.of(f"https://{url}"))
    await routes.address_of_redirect(Origin.of("https://store.test"))
    for url in ("https://inner.store.test", "http://store.test"):
        with pytest.raises(HostRefusedError):
            await routes.address_of_redirect(Origin.of(url))


@pytest.mark.usefixtures("with_python")
@pytest.mark.parametrize("backend", ["bubblewrap"])
async def test_the_workers_own_proxy_is_used(make_sandbox, checkout, tmp_path):
    heads = []

    async def upstream(reader, writer):
        heads.append((await reader.readuntil(b"\r\n\r\n")).decode())
        writer.write(b"HTTP/1.1 403 No\r\ncontent-length: 0\r\n\r\n")
        writer.close()

    async with await asyncio.start_server(upstream, "127.0.0.1", 0) as server:
        port = server.sockets[0].getsockname()[1]
        variables = {"HTTPS_PROXY": f"me:{TOKEN}@127.0.0.1:{port}", "no_proxy": "near.test"}
        routes = Routes([], ["far.test"], variables)
        chained = replace(network(tmp_path), routes=routes)
        async with make_sandbox(network=chained).open(checkout) as workspace:
            replies, _ = await fetch(workspace, "GET https://far.test/")
    assert replies == ["502 None Autofix: The host cannot be reached: ProxyError"]
    assert heads[0].startswith("CONNECT far.test:443 ")
    assert AUTHORIZATION in heads[0]
    assert routes.next_proxy(Origin.of("https://near.test")) is None
