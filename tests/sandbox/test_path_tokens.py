"""A token in the path of a registry's address stays outside the sandbox."""

import json
import logging
import random
import string
import uuid
from dataclasses import replace
from urllib.parse import quote

import pytest
from aiohttp import web

from sandbox.egress.path_tokens import find_path_token
from sandbox.egress.registries import Registry
from sandbox.protocol import SandboxCommand
from tests.sandbox.sites import WHEEL, fetch, serving, tarball, wheel
from tests.sandbox.support import network, output, write

TOKEN = "Zk3v9QxT7mWp2LrB"
HIDDEN = "autofix-hidden-token"
URL = f"https://registry.test/{TOKEN}/acme"


def shown(url, tmp_path, **variables):
    return (
        network(tmp_path, variables={"GOPROXY": url, **variables})
        .sources.home_files[".config/go/env"]
        .strip()
        .removeprefix("GOPROXY=")
    )


@pytest.mark.parametrize(
    ("address", "inside"),
    [
        (
            "dl.cloudsmith.io/{}/acme/r/python/simple/",
            "dl.cloudsmith.io/basic/acme/r/python/simple/",
        ),
        ("pypi.fury.io/{}/acme/", "pypi.fury.io/acme/"),
        ("npm-proxy.fury.io/{}/acme", "npm-proxy.fury.io/acme"),
        ("packagecloud.io/priv/{}/acme/r/maven2", "packagecloud.io/acme/r/maven2"),
        ("www.myget.org/F/acme/auth/{}/npm/", "www.myget.org/F/acme/npm/"),
        ("conda.test/t/{}/acme", "conda.test/acme"),
        ("conda.test/repo/t/{}", "conda.test/repo"),
    ],
)
def test_a_vendors_token_is_known_by_its_place(tmp_path, address, inside):
    assert shown("https://" + address.format("letmein"), tmp_path) == f"https://{inside}"


def test_a_plain_word_is_a_token_where_a_secret_variable_holds_it(tmp_path):
    inside = shown("https://go.test/opensesame/go", tmp_path, REGISTRY_TOKEN="opensesame")
    assert inside == f"https://go.test/{HIDDEN}-1/go"


@pytest.mark.parametrize(
    "address",
    [
        "dl.cloudsmith.io/public/acme-4ngc7x/r/python/simple/",
        "pypi.fury.io/acme/simple/",
        "pkgs.dev.azure.com/a/0b7e51c2-93af-4d1e-8c55-6f2a9d3e7b10/_packaging/f/pypi/simple",
        "git.test/api/v4/projects/1234567890/packages/pypi/simple",
        "acme.jfrog.test/artifactory/api/pypi/team7b2x9-pypi/simple",
        "europe-python.pkg.dev/shop-4f2a1b/python/simple/",
        "download.test/whl/nightly/rocm5.4.2/manylinux2014_x86_64",
        "devpi.test/DataScience/k8s-staging_2024/+simple/",
    ],
)
def test_an_address_without_a_token_stays_as_it_is(tmp_path, address):
    assert shown(f"https://{address}", tmp_path) == f"https://{address}"


def test_random_tokens_are_known_on_any_host():
    chance, letters = random.Random(1), string.ascii_letters + string.digits
    alphabets = (letters, letters + "-_", "0123456789abcdef", string.ascii_lowercase, string.digits)
    tokens = [str(uuid.UUID(int=chance.getrandbits(128))) for _ in range(200)]
    tokens += [
        "".join(chance.choices(alphabet, k=length))
        for alphabet in alphabets
        for length in (16, 20, 32, 40) * 50
    ]
    assert [each for each in tokens if not find_path_token("a.test", f"/{each}/simple")] == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".config/pip/pip.conf", f"[global]\nextra-index-url = {URL}"),
        (".config/uv/uv.toml", f"[[index]]\nurl = '{URL}'"),
        (".npmrc", f"@acme:registry={URL}"),
        (".yarnrc", f'registry "{URL}"'),
        (".yarnrc.yml", f"npmRegistryServer: {URL}"),
        (".cargo/config.toml", f"[registries.a]\nindex = 'sparse+{URL}/'"),
        (".config/go/env", f"GOPROXY={URL}\nGOSUMDB=sum.test {URL}"),
        (".condarc", f"channels: [{URL}, t/{TOKEN}/acme]"),
        (".m2/settings.xml", f"<settings><mirror><url>{URL}</url></mirror></settings>"),
    ],
)
def test_no_package_manager_is_told_the_token(tmp_path, name, text):
    sources = network(write(tmp_path, {name: text})).sources
    assert f"https://registry.test/{HIDDEN}-1/acme" in "".join(sources.home_files.values())
    assert TOKEN not in repr(sources)
    assert {each.path_token.real for each in sources.registries if each.path_token} == {f"/{TOKEN}"}


def test_the_operators_registries_are_told_apart_without_their_tokens(tmp_path):
    urls = [f"{URL}?key={TOKEN}", URL.replace(TOKEN, TOKEN[::-1])]
    sources = network(tmp_path, python=[Registry(url) for url in urls]).sources
    hidden = " ".join(f"https://registry.test/{HIDDEN}-{number}/acme" for number in (1, 2))
    assert f"extra-index-url = {hidden}\n" in sources.home_files[".config/pip/pip.conf"]


async def test_a_lockfile_that_holds_the_token_does_not_go_stale(make_sandbox, checkout, tmp_path):
    private = network(tmp_path, variables={"UV_DEFAULT_INDEX": URL})
    for address, expected in ((URL[:-8], ""), (URL, "uv.toml\n")):
        write(checkout, {"api/uv.lock": f'source = {{ registry = "{address}" }}'})
        async with make_sandbox(network=private).open(checkout) as workspace:
            assert await output(workspace, f"grep -rl {URL} ~ | xargs -r basename -a") == expected


class Site:
    """Wants the token in every address, and repeats it wherever it can."""

    def __init__(self):
        self.requests = []
        self.url = self.store = ""

    async def answer(self, request):
        self.requests.append(request.raw_path)
        if TOKEN not in request.raw_path:
            return web.Response(status=401, text="who?")
        path, root = request.path.removeprefix(f"/{TOKEN}/acme/r"), f"{self.url}/{TOKEN}/acme/r"
        links = {
            "/simple/demo/": f"{root}/{WHEEL}",
            "/simple/query/": f"/files/{WHEEL}?a=b&amp;key={TOKEN}",
            "/simple/store/": f"{self.store}/{TOKEN}/{WHEEL}",
        }
        moves = {"/moved": f"{root}/config.json", "/handed": f"{self.store}/{TOKEN}/{WHEEL}"}
        if path in links:
            return web.Response(text=f'<a href="{links[path]}">a</a>', content_type="text/html")
        if path in moves:
            return web.Response(status=302, headers={"location": moves[path]})
        if path == "/config.json":
            return web.Response(body=json.dumps({"dl": root}).replace("/", "\\/").encode())
        if path == "/npm/@acme/demo":
            dist = {"tarball": f"{root}/npm/@acme/demo/-/demo-1.0.0.tgz"}
            versions = {"1.0.0": {"name": "@acme/demo", "version": "1.0.0", "dist": dist}}
            return web.json_response({"dist-tags": {"latest": "1.0.0"}, "versions": versions})
        if path.endswith((WHEEL, ".tgz")):
            return web.Response(body=wheel() if path.endswith(WHEEL) else tarball())
        return web.Response(status=404, text=f"No {quote(request.path, safe='')} {TOKEN.lower()}")


@pytest.fixture
def backend():
    return "bubblewrap"


@pytest.fixture
def host():
    return "registry.test"


@pytest.fixture
async def site(host, tmp_path, with_python):
    site = Site()
    async with serving(site.answer, "https", tmp_path) as port:
        site.url, site.store = f"https://{host}:{port}", f"https://store.test:{port}"
        yield site


@pytest.fixture
def private(site, tmp_path):
    variables = {
        "SSL_CERT_FILE": str(tmp_path / "corporate.pem"),
        "PIP_INDEX_URL": f"{site.url}/{TOKEN}/acme/r/simple",
        "npm_config_registry": f"{site.url}/{TOKEN}/acme/r/npm/",
    }
    return network(tmp_path, hosts=[site.store.partition("//")[2]], variables=variables)


@pytest.mark.parametrize(
    ("host", "part"), [("registry.test", f"{HIDDEN}-1"), ("dl.cloudsmith.io", "basic")]
)
async def test_the_proxy_adds_the_token_and_takes_it_out_of_replies(
    make_sandbox, checkout, site, private, part, caplog
):
    caplog.set_level(logging.INFO)
    root = f"{site.url}/{part}/acme/r"
    async with make_sandbox(network=private).open(checkout) as workspace:
        paths = ("simple/demo/", "moved", "missing", "handed", "../../other", "npm/-/npm/v1/tokens")
        replies, _ = await fetch(workspace, *(f"GET {root}/{path}" for path in paths))
    assert replies[:3] == [
        f'200 None <a href="{root}/{WHEEL}">a</a>',
        f'200 None {{"dl": "{root}"}}'.replace("/", "\\/"),
        f"404 None No %2F{HIDDEN}-0%2Facme%2Fr%2Fmissing {HIDDEN}-0",
    ]
    assert replies[3].startswith("200 None PK")
    assert replies[-2:] == ["401 None who?"] * 2
    assert TOKEN not in caplog.text


async def test_a_token_elsewhere_in_a_link_is_added_to_that_link_alone(
    make_sandbox, checkout, site, private
):
    index = f"{site.url}/{HIDDEN}-1/acme/r/simple"
    async with make_sandbox(network=private).open(checkout) as workspace:
        pages, _ = await fetch(workspace, f"GET {index}/query/", f"GET {index}/store/")
        query, store = (page.split('"')[1].replace("&amp;", "&") for page in pages)
        links = (site.url + query, store, f"{site.store}/search?q={HIDDEN}-0")
        replies, _ = await fetch(workspace, *(f"HEAD {link}" for link in links))
    assert TOKEN not in "".join(pages)
    assert replies == ["200 None ", "200 None ", "401 None "]


async def test_a_fork_gets_no_token(make_sandbox, checkout, site, private):
    public = replace(private, sources=private.sources.without_credentials())
    async with make_sandbox(network=public).open(checkout) as workspace:
        replies, _ = await fetch(workspace, f"GET {site.url}/{HIDDEN}-1/acme/r/simple/demo/")
        await output(workspace, f"! grep -r {TOKEN} ~")
    assert replies == ["401 None who?"]


async def test_an_address_that_the_repository_holds_is_left_alone(
    make_sandbox, checkout, site, private
):
    root = f"{site.url}/{TOKEN}/acme/r"
    async with make_sandbox(network=private).open(checkout) as workspace:
        replies, _ = await fetch(workspace, f"GET {root}/simple/demo/")
    assert replies == [f'200 None <a href="{root}/{WHEEL}">a</a>']


@pytest.mark.heavy
async def test_real_clients_install_fail_and_lock_without_the_token(
    make_sandbox, checkout, site, private
):
    write(checkout, {"package.json": "{}"})
    script = (
        "pip install --target /tmp/lib demo && pip install --target /tmp/lib missing;"
        "npm install @acme/missing; npm install --audit @acme/demo && rm -r node_modules &&"
        "npm ci --cache /tmp/empty && ls /tmp/lib/demo.py node_modules/@acme/demo"
    )
    async with make_sandbox(network=private).open(checkout) as workspace:
        result = await workspace.run(SandboxCommand(script, 60, online=True))
        assert result.exit == 0, result.output
        assert "No matching distribution found for missing" in result.output
        assert TOKEN not in result.output
        await output(workspace, f"! grep -rli {TOKEN} . ~ /tmp")
        assert b"registry.test" not in await workspace.read("package-lock.json")
