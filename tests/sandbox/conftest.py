import os
import shlex
import sys
from pathlib import Path

import pytest

from sandbox.engines.bubblewrap import Bubblewrap
from sandbox.engines.container import ContainerEngine
from sandbox.execution.limits import ResourceLimits
from sandbox.factory import WorkspaceFactory
from tests.sandbox.support import commit, network

IMAGE = os.environ.get("AUTOFIX_TEST_IMAGE", "localhost/autofix-test:1")
PODMAN_OPTIONS = shlex.split(os.environ.get("AUTOFIX_TEST_PODMAN", "--runtime=runc"))


@pytest.fixture(params=["bubblewrap", "fallbacks", pytest.param("podman", marks=pytest.mark.heavy)])
def backend(request):
    """`fallbacks` is bubblewrap on a host that allows neither overlays nor cgroups."""
    return request.param


@pytest.fixture
def podman():
    return ContainerEngine("podman", PODMAN_OPTIONS, image=IMAGE)


@pytest.fixture
def make_sandbox(backend, podman, tmp_path):
    folder = tmp_path / "workspaces"
    best = backend == "bubblewrap"

    def make(limits=None, **details):
        details.setdefault("network", network(tmp_path / "nobody"))
        engine = podman if backend == "podman" else Bubblewrap(cgroups=best)
        return WorkspaceFactory(
            engine, folder, limits=limits or ResourceLimits(), overlays=best, **details
        )

    yield make
    assert not list(folder.glob("*"))


@pytest.fixture
def with_python(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")


@pytest.fixture
def checkout(tmp_path):
    files = {"a.txt": "one\n", "src/b.txt": "two\n", ".gitignore": ".env\nbuild/\n"}
    return commit(tmp_path / "project", files)


@pytest.fixture
async def workspace(make_sandbox, checkout):
    async with make_sandbox().open(checkout) as opened:
        yield opened
