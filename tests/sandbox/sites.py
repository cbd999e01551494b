"""Registries on the loopback, packages for them to serve, and a client for the sandbox."""

import asyncio
import io
import json
import socket
import tarfile
import zipfile
from contextlib import asynccontextmanager
from unittest.mock import patch

from aiohttp import web

from sandbox.egress.certificates import CertificateAuthority
from sandbox.protocol import SandboxCommand
from tests.sandbox.support import write

HOSTS = ("registry.test", "store.test", "dl.cloudsmith.io", "127.0.0.1")
WHEEL = "demo-1.0-py3-none-any.whl"
FETCH = """python3 -c '
import sys, urllib.request as u
for line in sys.stdin:
    method, url, *body = line.split()
    try:
        reply = u.urlopen(u.Request(url, "".join(body).encode() or None, method=method))
    except u.HTTPError as error:
        reply = error
    except OSError as error:
        print(error.reason)
        continue
    print(reply.status, reply.headers["set-cookie"], reply.read(200).decode("latin-1").strip())
'"""


def wheel():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("demo.py", "print('private')")
        info = "demo-1.0.dist-info"
        archive.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n")
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr(f"{info}/RECORD", "")
    return content.getvalue()


def tarball():
    manifest = json.dumps({"name": "@acme/demo", "version": "1.0.0"}).encode()
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:gz") as archive:
        member = tarfile.TarInfo("package/package.json")
        member.size = len(manifest)
        archive.addfile(member, io.BytesIO(manifest))
    return content.getvalue()


@asynccontextmanager
async def serving(answer, scheme, folder):
    """Yields the port. Each of HOSTS leads to it, and no other name is looked up."""

    def look_up(host, *details, **more):
        assert (host.decode() if isinstance(host, bytes) else host) in HOSTS
        return real("127.0.0.1", *details, **more)

    assert isinstance(asyncio.get_running_loop(), asyncio.BaseEventLoop), "uvloop skips the patch"
    real, authority = socket.getaddrinfo, CertificateAuthority()
    write(folder, {"corporate.pem": authority.as_pem()})
    tls = authority.server_context(*HOSTS) if scheme == "https" else None
    runner = web.ServerRunner(web.Server(answer, access_log=None), shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=tls).start()
    with patch("socket.getaddrinfo", look_up):
        yield runner.addresses[0][1]
    await runner.cleanup()


async def fetch(workspace, *requests, online=True):
    result = await workspace.run(
        SandboxCommand(FETCH, 60, stdin="\n".join(requests).encode(), online=online)
    )
    return result.output.splitlines(), result.refused_hosts
