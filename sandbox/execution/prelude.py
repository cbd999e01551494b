"""The trusted script that runs first inside, and the files that go with it.

It stops twice, says so on standard error, and waits for a line on standard input: before the
command, so that limits and ports can be put in place, and after it, for a last measurement.
"""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path

from sandbox.execution.limits import ResourceLimits
from sandbox.files.tree import sandbox_uid
from sandbox.protocol import MB, Mount, SandboxCommand, SandboxError

FOLDER = "/run/autofix"
HOME = "/home/sandbox"
START = ("bash", f"{FOLDER}/start")
READY = b"autofix: ready\n"
DONE = b"autofix: done\n"

_SCRIPT = """\
ulimit -c 0 -f {file_kilobytes}
{{ echo 1000 >/proc/self/oom_score_adj; }} 2>/dev/null
echo 'autofix: ready' >&2
read -r processes || exit 1
[ -z "$processes" ] || ulimit -u "$processes" 2>/dev/null
(cd -- {directory} && exec env -i -- {variables} "$BASH" {folder}/script) <{stdin} 2>&1
status=$?
echo 'autofix: done' >&2
read -r _
exit $status
"""


def write_prelude(
    folder: Path,
    command: SandboxCommand,
    variables: Mapping[str, str],
    limits: ResourceLimits,
    seen_at: str = FOLDER,
) -> None:
    """Writes a command's files. Its variables are set only there, after privileges are gone."""
    for name, value in variables.items():
        if not name or "=" in name or "\0" in name + value:
            raise SandboxError(f"{name!r} cannot be passed as an environment variable.")
    start = _SCRIPT.format(
        # Just over the limit, so that the watchdog sees it passed and names the cause.
        file_kilobytes=(limits.disk + MB) // 1024,
        directory=shlex.quote(command.directory),
        variables=shlex.join(f"{name}={value}" for name, value in variables.items()),
        folder=shlex.quote(seen_at),
        stdin=shlex.quote(f"{seen_at}/stdin") if command.stdin else os.devnull,
    )
    write_readable(folder / "start", start.encode(errors="surrogateescape"))
    write_readable(folder / "script", command.script.encode(errors="surrogateescape"))
    if command.stdin:
        write_readable(folder / "stdin", command.stdin)


def write_identity(folder: Path) -> list[Mount]:
    """Writes the passwd, group and hosts files that replace the host's."""
    uid = sandbox_uid()
    files = {
        "passwd": f"root:x:0:0::/root:/bin/bash\nsandbox:x:{uid}:{uid}::{HOME}:/bin/bash\n",
        "group": f"root:x:0:\nsandbox:x:{uid}:\n",
        "hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
    }
    for name, text in files.items():
        write_readable(folder / name, text.encode())
    return [Mount(folder / name, f"/etc/{name}") for name in files]


def write_readable(file: Path, content: bytes) -> None:
    file.write_bytes(content)
    file.chmod(0o644)
