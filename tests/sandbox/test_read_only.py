"""Nothing can be uploaded, even to a host that takes uploads from anybody."""

import asyncio
import gzip
import os
import shutil

import pytest
from aiohttp import web

from sandbox.egress.read_only import ProxyRequest, UploadError, ensure_read_only
from sandbox.protocol import SandboxCommand
from tests.sandbox.sites import fetch, serving
from tests.sandbox.support import commit, git, network, output

pytestmark = pytest.mark.usefixtures("with_python")

REFUSAL = "405 None Autofix: The sandbox can only download: GET, HEAD and git's fetch."
GIT = {b"content-type": b"application/x-git-upload-pack-request"}
ZIPPED = {**GIT, b"content-encoding": b"gzip"}
WANT = b"0032want " + b"a" * 40 + b"\n0000"
JAVA = """class Get { public static void main(String[] url) throws Exception {
    new java.net.URL(url[0]).openStream().transferTo(System.out); } }"""


class Forge:
    """Serves the git repositories in a folder, and accepts whatever else it is sent."""

    def __init__(self, folder):
        self.folder = folder
        self.requests = []
        self.url = ""

    async def answer(self, request):
        body = await request.read()
        self.requests.append((request.method, request.path, body))
        if request.path == "/away":
            return web.Response(status=302, headers={"location": "https://store.test/"})
        if not request.path.startswith("/library/"):
            return web.Response(text="thanks")
        backend = await asyncio.create_subprocess_exec(
            *("git", "-c", "http.receivepack=true", "http-backend"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env={
                "PATH": os.environ["PATH"],
                "GIT_PROJECT_ROOT": str(self.folder),
                "GIT_HTTP_EXPORT_ALL": "1",
                "GIT_PROTOCOL": request.headers.get("git-protocol", ""),
                "REQUEST_METHOD": request.method,
                "PATH_INFO": request.path,
                "QUERY_STRING": request.query_string,
                "CONTENT_TYPE": request.content_type,
            },
        )
        head, _, content = (await backend.communicate(body))[0].partition(b"\r\n\r\n")
        headers = dict(line.split(": ") for line in head.decode().splitlines())
        return web.Response(body=content, headers=headers)


@pytest.fixture
def backend():
    return "bubblewrap"


@pytest.fixture
def address():
    return "https://registry.test"


@pytest.fixture
async def forge(address, tmp_path):
    forge = Forge(tmp_path)
    async with serving(forge.answer, address.partition(":")[0], tmp_path) as port:
        forge.url = f"{address}:{port}"
        yield forge


@pytest.fixture
async def online(make_sandbox, checkout, forge, tmp_path):
    listed = network(
        tmp_path,
        hosts=[forge.url.partition("//")[2]],
        variables={"SSL_CERT_FILE": str(tmp_path / "corporate.pem")},
    )
    async with make_sandbox(network=listed).open(checkout) as workspace:
        yield workspace


@pytest.mark.parametrize(
    "address",
    ["https://registry.test", "http://registry.test", "https://127.0.0.1", "http://127.0.0.1"],
)
async def test_a_listed_host_can_only_be_read(online, forge):
    uploads = [f"{method} {forge.url}/a code" for method in ("POST", "PUT", "PATCH", "GET", "HEAD")]
    uploads += [f"DELETE {forge.url}/a", f"GET {forge.url}/a?{'code' * 3000}"]
    replies, _ = await fetch(online, f"GET {forge.url}/a", *uploads)
    assert [reply[:3] for reply in replies] == ["200", *["405"] * len(uploads)]
    assert replies[1] == REFUSAL
    assert forge.requests == [("GET", "/a", b"")]


async def test_a_tunnel_carries_nothing_but_reads(online, forge):
    plain = forge.url.replace("https", "http")
    script = (
        f"curl -s --proxytunnel -T a.txt {plain}/a; curl -s -T a.txt {forge.url}/a;"
        f"curl -s -X GET -H 'Transfer-Encoding: chunked' -d @a.txt {forge.url}/a"
    )
    assert (await output(online, script, online=True)).count("can only download") == 3
    assert forge.requests == []


async def test_a_listed_host_cannot_redirect_to_one_that_is_not(online, forge):
    assert (await fetch(online, f"GET {forge.url}/away"))[1] == ("store.test",)


@pytest.mark.parametrize("version", [0, 2])
async def test_git_fetches_and_cannot_push(online, forge, tmp_path, version):
    library = commit(tmp_path / "library", {"a.txt": "first\n"})
    for option in ("allowFilter", "allowAnySHA1InWant"):
        git(library, "config", f"uploadpack.{option}", "true")
    history = "reset refs/heads/main\nfrom refs/heads/main^0\n" + "".join(
        "commit refs/heads/main\ncommitter <> 0 +0000\ndata 0\n"
        f"reset refs/tags/v{number}\nfrom refs/heads/main\n"
        for number in range(30)  # Git compresses a request for this many.
    )
    git(library, "fast-import", "--quiet", stdin=history)
    script = f"""set -e; cd /tmp; git config --global protocol.version {version}
        git clone -q {forge.url}/library whole
        git clone -q --depth 1 --filter=blob:none {forge.url}/library part
        cd part; git fetch -q --unshallow; git rev-list --count HEAD; cat a.txt"""
    assert await output(online, script, online=True) == "31\nfirst\n"
    pushed = await online.run(
        SandboxCommand(f"git push {forge.url}/library HEAD:new", 60, online=True)
    )
    assert "405" in pushed.output
    assert git(library, "branch", "--list", "new") == ""


async def test_the_proxy_is_trusted_where_the_variables_are_dropped(online, forge):
    script = f'env -i https_proxy="$https_proxy" curl -sS {forge.url}/a'
    assert await output(online, script, online=True) == "thanks"


async def test_a_host_with_an_unknown_certificate_is_not_read(online, forge, tmp_path):
    (tmp_path / "corporate.pem").unlink()
    [reply], _ = await fetch(online, f"GET {forge.url}/a")
    assert reply.startswith("502")
    assert "CERTIFICATE_VERIFY_FAILED" in reply


@pytest.mark.heavy
@pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")
async def test_java_finds_and_trusts_the_proxy(online, forge):
    await online.write("Get.java", JAVA.encode())
    assert (await output(online, f"java Get.java {forge.url}/a", online=True)).endswith("thanks")


@pytest.mark.parametrize(
    ("target", "headers", "body"),
    [
        ("/a/git-receive-pack", GIT, WANT),
        ("/upload?/git-upload-pack", GIT, WANT),
        ("/a/git-upload-pack", {b"content-type": b"text/plain"}, WANT),
        ("/a/git-upload-pack", GIT, b"print('code')"),
        ("/a/git-upload-pack", GIT, WANT + b"0011print('code')"),
        ("/a/git-upload-pack", ZIPPED, gzip.compress(WANT + b"code")),
        ("/a/git-upload-pack", ZIPPED, gzip.compress(WANT * 100_000)),
        ("/a/git-upload-pack", ZIPPED, WANT),
    ],
    ids=range(8),
)
def test_an_upload_cannot_pass_for_gits_fetch(target, headers, body):
    assert (
        ensure_read_only(
            ProxyRequest("POST", "/a/git-upload-pack", ZIPPED, gzip.compress(WANT))
        ).body
        == WANT
    )
    with pytest.raises(UploadError):
        ensure_read_only(ProxyRequest("POST", target, headers, body))
