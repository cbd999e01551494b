"""Isolates commands with bubblewrap, and gives them the host's own tools."""

import io
import json
import os
import shlex
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

from sandbox.engines.protocol import CommandPlan, Invocation, ToolRequest, Toolset
from sandbox.engines.seccomp import compile_filter
from sandbox.engines.toolchains import find_tools
from sandbox.execution.cgroups import Cgroup
from sandbox.execution.prelude import START
from sandbox.files.tree import folders_above, sandbox_uid
from sandbox.host import SYSTEM_PATH, find_program, in_thread, memory_file

_PERMISSION_ERRORS = ("namespace", "ermission", "not permitted")
_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_CONTAINER_MARKS = (Path("/.dockerenv"), Path("/run/.containerenv"))
_CONTAINER_VARIABLES = {"container", "KUBERNETES_SERVICE_HOST"}

_CONTAINER_ADVICE = """\
In a container, run Autofix as an ordinary user, with `--security-opt seccomp=unconfined \
--security-opt apparmor=unconfined --security-opt systempaths=unconfined` or the same in the \
pod's securityContext."""
_APPARMOR_ADVICE = """\
AppArmor forbids user namespaces here, as it does on Ubuntu. Allow them for bubblewrap{where}:
  echo 'abi <abi/4.0>, profile bwrap {path} flags=(unconfined) {{ userns, }}' \
| sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap"""
_SYSCTL_ADVICE = """\
It needs user namespaces. Set the sysctl user.max_user_namespaces above 0 and, where it exists, \
kernel.unprivileged_userns_clone to 1."""

_ISOLATION = (
    *("--unshare-ipc", "--unshare-pid", "--unshare-net", "--unshare-uts", "--unshare-cgroup-try"),
    *("--die-with-parent", "--new-session", "--hostname", "sandbox", "--cap-drop", "ALL"),
)
_MERGED_INTO_USR = {"/bin", "/sbin", "/lib", "/lib32", "/lib64"}


class Bubblewrap:
    uses_images = False

    def __init__(self, *, hidden: Sequence[Path] = (), cgroups: bool = True) -> None:
        """`hidden` paths are masked, even where they lie within a tool's folder."""
        self._hidden = hidden
        self._cgroups = cgroups

    async def tools(self, request: ToolRequest) -> Toolset:
        Cgroup.of(os.getpid()).sweep()
        return await in_thread(find_tools, os.environ, request, self._hidden)

    @asynccontextmanager
    async def launch(self, plan: CommandPlan) -> AsyncIterator[Invocation]:
        with ExitStack() as stack:
            cgroup = None
            if self._cgroups and (cgroup := Cgroup.of(os.getpid()).create_for_command(plan.limits)):
                stack.callback(cgroup.remove)
            yield _invocation(plan, cgroup, stack)


def _invocation(plan: CommandPlan, cgroup: Cgroup | None, stack: ExitStack) -> Invocation:
    """Builds the command line. The files that bubblewrap is handed close with `stack`."""
    info = stack.enter_context(memory_file())
    seccomp = stack.enter_context(memory_file(compile_filter()))
    # Copying a small file takes bubblewrap a fraction of the time that mounting it does.
    copies = {
        mount.path: stack.enter_context(io.FileIO(mount.source)).fileno()
        for mount, _ in plan.ordered_mounts
        if mount.path.rpartition("/")[0] == "/etc" and mount.source.is_file()
    }
    arguments = [
        *(_join_cgroup(cgroup) if cgroup else ()),
        *plan.command_prefix,
        find_program("bwrap"),
        *_ISOLATION,
        *("--seccomp", str(seccomp.fileno()), "--info-fd", str(info.fileno())),
        *("--setenv", "PATH", SYSTEM_PATH),
        *_mount_arguments(plan, copies),
        *_drop_privileges(),
        *START,
    ]

    async def locate() -> tuple[int, Cgroup | None]:
        info.seek(0)
        return json.load(info)["child-pid"], cgroup

    descriptors = (seccomp.fileno(), info.fileno(), *copies.values())
    # No variables: bubblewrap's own can be read inside, at /proc/1/environ.
    return Invocation(arguments, {}, locate, _explain, descriptors)


def _join_cgroup(cgroup: Cgroup) -> list[str]:
    steps = [f"echo 0 >{shlex.quote(str(file))}" for file in cgroup.join_files]
    return [find_program("sh"), "-c", " && ".join([*steps, 'exec "$@"']), "sh"]


def _mount_arguments(plan: CommandPlan, copies: Mapping[str, int]) -> Iterator[str]:
    steps = {
        path: ("--tmpfs",) if is_folder else ("--dev-bind", os.devnull)
        for path, is_folder in plan.masks.items()
    }
    for mount, writable in plan.ordered_mounts:
        steps[mount.path] = ("--bind" if writable else "--ro-bind", str(mount.source))
    steps |= {path: ("--file", str(descriptor)) for path, descriptor in copies.items()}
    # Where /bin and its like are links into /usr, links are cheaper to make than mounts.
    for link in map(Path, steps.keys() & _MERGED_INTO_USR):
        if link.is_symlink():
            steps[str(link)] = ("--symlink", str(link.readlink()))
    # Left to itself, bubblewrap would make the folders above a mount for their owner alone.
    above = {folder for path in steps for folder in folders_above(path)}
    yield from ("--proc", "/proc", "--dev", "/dev")
    for path in sorted(steps.keys() | above):
        yield from (*steps.get(path, ("--dir",)), path)
    masks = (path for path, step in steps.items() if step == ("--tmpfs",))
    for folder in [*masks, "/dev", "/"]:
        yield from ("--remount-ro", folder)
    yield from ("--chdir", plan.directory)


def _drop_privileges() -> list[str]:
    """Switches to the sandbox's user. Root needs setpriv: a user namespace would only rename it."""
    uid = str(sandbox_uid())
    if os.geteuid():
        return ["--unshare-user", "--uid", uid, "--gid", uid, "--"]
    return [
        *("--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID", "--cap-add", "CAP_SETPCAP", "--"),
        *("setpriv", "--reuid", uid, "--regid", uid, "--clear-groups", "--no-new-privs"),
        *("--bounding-set=-all", "--inh-caps=-all"),
    ]


def _explain(stderr: str) -> str:
    advice = _advice() if any(word in stderr for word in _PERMISSION_ERRORS) else []
    return "\n".join([f"Bubblewrap cannot start: {stderr}", *advice])


def _advice() -> list[str]:
    """Says how to allow user namespaces. A container on an Ubuntu host needs two changes."""
    in_container = _CONTAINER_VARIABLES & set(os.environ) or any(map(Path.exists, _CONTAINER_MARKS))
    found = [_CONTAINER_ADVICE] if in_container else []
    if _apparmor_restricts():
        where = ", on the host" if in_container else ""
        path = Path(find_program("bwrap")).resolve()
        found.append(_APPARMOR_ADVICE.format(where=where, path=path))
    return found or [_SYSCTL_ADVICE]


def _apparmor_restricts() -> bool:
    try:
        return _APPARMOR_SWITCH.read_text().strip() == "1"
    except FileNotFoundError:
        return False
    except PermissionError:  # Only a kernel that has the restriction has the file.
        return True
