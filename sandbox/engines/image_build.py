"""Builds a Dockerfile with podman, to see whether it builds. The image is not kept.

A Dockerfile can make the builder itself fetch any address (FROM, ADD), so the builder too runs
with no network, in namespaces of its own. Docker's daemon cannot be confined like that,
and root's podman would run the steps as the host's root.
"""

import json
import os
import shlex
import tempfile
from pathlib import Path

from sandbox.engines.container import ContainerEngine, is_running
from sandbox.engines.protocol import Invocation, IsolationEngine
from sandbox.execution.limits import DiskMeter, ResourceLimits
from sandbox.execution.prelude import write_prelude
from sandbox.execution.supervisor import supervise
from sandbox.host import find_program, in_thread, shielded
from sandbox.protocol import Result, SandboxCommand, SandboxError

_NAMESPACES = ("--net", "--pid", "--fork", "--kill-child", "--mount-proc")


async def build(
    engine: IsolationEngine, context: Path, seconds: float, limits: ResourceLimits, temp: Path
) -> Result:
    """Builds the Dockerfile in `temp`, a folder that holds nothing else."""
    if not isinstance(engine, ContainerEngine) or engine.name != "podman" or os.geteuid() == 0:
        raise SandboxError("Building a Dockerfile needs rootless podman as the back end.")
    storage = temp / "storage"
    state = tempfile.mkdtemp(prefix="autofix-", dir="/tmp")  # Podman wants a short path.

    # The layers belong to subordinate users, for whom only `podman unshare` can act.
    async def written() -> int:
        return (await engine.call("unshare", "du", "-sxB1", str(storage))).du_bytes

    try:
        script = await _build_script(engine, temp / "Dockerfile", context, storage, state)
        variables = await _variables(engine)
        write_prelude(temp, SandboxCommand(script, seconds), variables, limits, str(temp))
        disk = DiskMeter(written, temp, limits.disk)
        return await supervise(_invocation(engine, temp), seconds, limits, disk, ports={})
    finally:
        await shielded(engine.call("unshare", "rm", "-rf", str(storage), state))


async def _build_script(
    engine: ContainerEngine, dockerfile: Path, context: Path, storage: Path, state: str
) -> str:
    """Reads base images from the usual store, and writes layers to `storage`."""
    store = json.loads((await engine.check_call("info", "--format={{json .Store}}")).stdout)
    driver = store["graphDriverName"]
    arguments = engine.command(
        *(f"--root={storage}", f"--runroot={state}", f"--storage-driver={driver}"),
        *(f"--storage-opt={driver}.imagestore={store['graphRoot']}", "--events-backend=none"),
        *("--cgroup-manager=cgroupfs", "build", "--pull=never", "--network=none"),
        *("--layers=false", "--http-proxy=false", f"--file={dockerfile}", str(context)),
    )
    return shlex.join(arguments)


async def _variables(engine: ContainerEngine) -> dict[str, str]:
    """What tells the inner podman that it is in its user namespace already."""
    listing = os.fsdecode((await engine.check_call("unshare", "env", "--null")).stdout)
    return dict(each.split("=", 1) for each in listing.split("\0") if each)


def _invocation(engine: ContainerEngine, temp: Path) -> Invocation:
    prelude = ("bash", str(temp / "start"))

    def find_prelude() -> tuple[int, None]:
        processes = (int(folder.name) for folder in Path("/proc").glob("[0-9]*"))
        return next(process for process in processes if is_running(process, prelude)), None

    return Invocation(
        engine.command("unshare", find_program("unshare"), *_NAMESPACES, *prelude),
        engine.environment,
        locate=lambda: in_thread(find_prelude),
        explain=lambda stderr: f"podman cannot start a build: {stderr}",
    )
