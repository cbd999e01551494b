import os
import secrets

import pytest

from sandbox.engines.container import ContainerEngine
from sandbox.engines.protocol import ToolRequest
from sandbox.execution.cgroups import Cgroup
from sandbox.execution.limits import ResourceLimits
from sandbox.protocol import MB, FileError, Options, SandboxError, Stop
from tests.sandbox.conftest import IMAGE, PODMAN_OPTIONS
from tests.sandbox.support import output, processes_with, write

rootless = pytest.mark.skipif(os.geteuid() == 0, reason="root may not build")
in_podman = pytest.mark.parametrize("backend", [pytest.param("podman", marks=pytest.mark.heavy)])


@in_podman
async def test_the_callers_image_is_used_unless_one_is_configured(make_sandbox, checkout):
    async with make_sandbox().open(checkout, Options(image="localhost/never-asked-for")) as fixed:
        assert await output(fixed, "command -v python3") == "/usr/bin/python3\n"
    tools = await ContainerEngine("podman", PODMAN_OPTIONS).tools(ToolRequest(checkout, IMAGE))
    assert tools == fixed._config.tools


@rootless
@in_podman
async def test_a_dockerfile_is_built_offline(workspace):
    steps = "COPY b.txt /\nRUN cat /b.txt && tail -n +3 /proc/net/dev | wc -l"
    await workspace.write("Dockerfile", f"FROM {IMAGE}\n{steps}\n".encode())
    built = await workspace.build("Dockerfile", "src", 120)
    assert built.exit == 0, built.output
    assert "\ntwo\n1\n" in built.output
    await workspace.write("Dockerfile", f"FROM {IMAGE}\nRUN ls /absent\n".encode())
    failed = await workspace.build("Dockerfile", ".", 120)
    assert failed.exit != 0
    assert "cannot access '/absent'" in failed.output
    await output(workspace, "ln -s /tmp out")
    with pytest.raises(FileError, match="out is a link"):
        await workspace.build("Dockerfile", "out", 120)


@rootless
@in_podman
async def test_a_build_has_limits_too(make_sandbox, checkout):
    mark = f"9.{secrets.randbelow(10**9)}"
    write(
        checkout,
        {"Dockerfile": f"FROM {IMAGE}\nRUN for i in $(seq 300); do sleep {mark} & done; wait"},
    )
    async with make_sandbox(ResourceLimits(processes=200)).open(checkout) as workspace:
        assert (await workspace.build("Dockerfile", ".", 120)).stopped is Stop.PROCESSES
    assert not processes_with(mark)


async def test_bubblewrap_says_that_it_cannot_build(sandbox, checkout):
    async with sandbox.open(write(checkout, {"Dockerfile": "FROM scratch"})) as workspace:
        with pytest.raises(SandboxError, match="needs rootless podman"):
            await workspace.build("Dockerfile", ".", 1)


def test_an_ignored_limit_is_noticed_in_version_2(tmp_path):
    group, limits = Cgroup(tmp_path, tmp_path), ResourceLimits(memory=64 * MB, processes=32)
    assert not group.enforces(limits)
    write(tmp_path, {"memory.max": "max\n", "pids.max": "32\n"})
    assert not group.enforces(limits)
    write(tmp_path, {"memory.max": f"{64 * MB}\n", "memory.events": "max 7\noom_kill 0\n"})
    assert (group.enforces(limits), group.exceeded()) == (True, None)
    write(tmp_path, {"memory.events": "max 7\noom_kill 1\n"})
    assert group.exceeded() is Stop.MEMORY


def test_delegated_controllers_are_turned_on_in_version_2(tmp_path):
    write(tmp_path, {"cgroup.subtree_control": ""})
    Cgroup(tmp_path / "main", tmp_path / "main").create_for_command(ResourceLimits())
    assert (tmp_path / "cgroup.subtree_control").read_text() == "+memory +pids"
