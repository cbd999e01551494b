"""Isolates commands in podman or Docker, and gives them the tools of an image."""

import json
import logging
import os
import resource
import secrets
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from sandbox.engines.protocol import CommandPlan, Invocation, ToolRequest, Toolset
from sandbox.execution.cgroups import Cgroup
from sandbox.execution.limits import ResourceLimits
from sandbox.execution.prelude import START
from sandbox.files.tree import sandbox_uid
from sandbox.host import SYSTEM_PATH, ProgramResult, call, find_program, shielded
from sandbox.protocol import SandboxError

DEFAULT_IMAGE = "docker.io/library/buildpack-deps:bookworm"

_ISOLATION = (
    *("--network=none", "--read-only", "--cap-drop=all", "--security-opt=no-new-privileges"),
    *("--hostname=sandbox", "--log-driver=none", "--no-healthcheck", "--ulimit=nofile=4096:4096"),
    "--security-opt=label=disable",  # Under SELinux, no folder of the host could be read.
)
_GRACE_SECONDS = 180
_MAX_PROCESSES = 16384
_PODMAN_ONLY = ("--read-only-tmpfs=false", "--http-proxy=false", "--image-volume=ignore")
# Unless they are given, Docker fills these in from its own settings, passwords and all.
_DOCKER_ONLY = tuple(
    f"--env={spelling}="
    for name in ("http_proxy", "https_proxy", "ftp_proxy", "all_proxy", "no_proxy")
    for spelling in (name, name.upper())
)
# What the engine's client needs to find its own storage, daemon and image registries.
_CLIENT_VARIABLES = (
    *("HOME", "PATH", "TMPDIR", "XDG_", "DBUS_SESSION_", "CONTAINERS_", "DOCKER_"),
    *("REGISTRY_AUTH_FILE", "SSL_CERT_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"),
)

log = logging.getLogger(__name__)


class ContainerEngine:
    uses_images = True

    def __init__(self, name: str, options: Sequence[str] = (), *, image: str | None = None) -> None:
        """The operator's `image` overrides the one that a workspace asks for."""
        self.name = name
        self._options = options
        self._image = image
        self._warned = False
        self.environment = {
            key: value
            for key, value in os.environ.items()
            if key.upper().startswith(_CLIENT_VARIABLES)
        }

    async def tools(self, request: ToolRequest) -> Toolset:
        image = self._image or request.image or DEFAULT_IMAGE
        inspect = ("image", "inspect", "--format={{.Id}} {{json .Config.Env}}", "--", image)
        found = await self.call(*inspect)
        if found.exit:
            await self.check_call("pull", "--quiet", "--", image)
            found = await self.check_call(*inspect)
        image_id, _, settings = found.stdout.decode().partition(" ")
        variables = dict(setting.split("=", 1) for setting in json.loads(settings) or [])
        return Toolset({"PATH": SYSTEM_PATH, **variables}, image=image_id)

    @asynccontextmanager
    async def launch(self, plan: CommandPlan) -> AsyncIterator[Invocation]:
        name = f"autofix-{secrets.token_hex(6)}"
        located = False

        async def locate() -> tuple[int, Cgroup | None]:
            nonlocal located
            first = await self._first_process(name)
            located = True
            return first, self._enforcing_cgroup(first, plan.limits)

        arguments = self.command(*self._run_arguments(name, plan))
        try:
            yield Invocation(arguments, self.environment, locate, self._explain)
        finally:
            if not located:  # Otherwise it has been killed, and has removed itself.
                await shielded(self.call("rm", "--force", name))

    def command(self, *arguments: str) -> list[str]:
        return [find_program(self.name), *self._options, *arguments]

    async def call(self, *arguments: str) -> ProgramResult:
        return await call(*self.command(*arguments), environment=self.environment)

    async def check_call(self, *arguments: str) -> ProgramResult:
        result = await self.call(*arguments)
        if result.exit:
            raise SandboxError(f"`{self.name} {arguments[0]}` failed: {result.stderr[-1000:]}")
        return result

    async def _first_process(self, container: str) -> int:
        first = int((await self.check_call("inspect", "--format={{.State.Pid}}", container)).stdout)
        if not is_running(first, START):
            raise SandboxError(
                f"Autofix cannot watch {self.name}'s containers. It must run on the same "
                "host as the engine: with rootless podman, or as root with podman or Docker."
            )
        return first

    def _enforcing_cgroup(self, process: int, limits: ResourceLimits) -> Cgroup | None:
        """Asks the kernel which limits hold, since engines accept some that they cannot set."""
        cgroup = Cgroup.of(process)
        if cgroup != Cgroup.of(os.getpid()) and cgroup.enforces(limits):
            return cgroup
        if not self._warned:
            self._warned = True
            log.warning(
                "%s ignores limits on memory or processes; watching them instead", self.name
            )
        return None

    def _explain(self, stderr: str) -> str:
        return f"{self.name} cannot start a container with bash in it: {stderr[-1000:]}"

    def _run_arguments(self, name: str, plan: CommandPlan) -> Iterator[str]:
        limits, uid = plan.limits, sandbox_uid()
        yield from ("run", "--rm", "--interactive", "--pull=never", f"--name={name}", *_ISOLATION)
        yield from (f"--memory={limits.memory}", f"--memory-swap={limits.memory}")
        yield f"--pids-limit={limits.processes}"
        yield f"--ulimit=nproc={_process_ceiling()}"
        yield f"--user={uid}:{os.getegid() if os.geteuid() else uid}"
        yield f"--workdir={plan.directory}"
        if self.name == "podman":
            yield from _PODMAN_ONLY
            yield f"--timeout={int(plan.seconds) + _GRACE_SECONDS}"  # In case this process dies.
            yield from ["--userns=keep-id"] if os.geteuid() else []
        else:
            yield from _DOCKER_ONLY
        for mount, writable in plan.ordered_mounts:
            fields = ["type=bind", f"source={mount.source}", f"target={mount.path}"]
            yield "--mount=" + _csv(fields if writable else [*fields, "readonly"])
        empty_folder = ["type=tmpfs", *(["notmpcopyup"] if self.name == "podman" else [])]
        for path, is_folder in plan.masks.items():
            empty = empty_folder if is_folder else ["type=bind", f"source={os.devnull}"]
            yield "--mount=" + _csv([*empty, f"target={path}", "ro"])
        yield from (f"--entrypoint={START[0]}", str(plan.tools.image), *START[1:])


def is_running(process: int, arguments: Sequence[str]) -> bool:
    """Whether the process has this command line, and this one may look into it."""
    try:
        started = Path(f"/proc/{process}/cmdline").read_bytes().split(b"\0")[:-1]
        visible = Path(f"/proc/{process}/root/proc").is_dir()
    except OSError:
        return False
    return visible and started == list(map(os.fsencode, arguments))


def _process_ceiling() -> int:
    """A process rlimit that the engine is allowed to set, which its default may not be."""
    ceiling = resource.getrlimit(resource.RLIMIT_NPROC)[1]
    return _MAX_PROCESSES if ceiling == resource.RLIM_INFINITY else min(ceiling, _MAX_PROCESSES)


def _csv(fields: list[str]) -> str:
    return ",".join('"' + field.replace('"', '""') + '"' for field in fields)
