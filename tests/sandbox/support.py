import os
import subprocess
from pathlib import Path

import pytest

from sandbox.egress.managers import read_sources
from sandbox.egress.network import Network
from sandbox.egress.routes import Routes
from sandbox.protocol import SandboxCommand

# For what does not depend on the kind of disk, or on who keeps the limits.
in_each_engine = pytest.mark.parametrize(
    "backend", ["bubblewrap", pytest.param("podman", marks=pytest.mark.heavy)]
)


def git(folder, *arguments, stdin=None):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    options = ["-c", "protocol.file.allow=always", "-c", "maintenance.auto=false"]
    return subprocess.run(
        ["git", *identity, *options, *map(str, arguments)],
        cwd=folder,
        input=stdin,
        env={"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"},
        check=True,
        capture_output=True,
        text=True,
    ).stdout


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def commit(folder, files):
    write(folder, files)
    git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "A commit")
    return folder


def network(home, hosts=(), variables=None, **registries):
    sources = read_sources({"HOME": str(home), **(variables or {})}, system=home, **registries)
    return Network(sources, Routes(sources.registries, hosts, {}))


async def output(workspace, script, **details):
    result = await workspace.run(SandboxCommand(script, seconds=60, **details))
    assert (result.exit, result.stopped) == (0, None), result.output
    return result.output


def processes_with(word):
    found = []
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if word.encode() in file.read_bytes():
                found.append(file.parent.name)
        except OSError:
            continue
    return found
