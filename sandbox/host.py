"""Trusted programs and blocking work on the host, which cancellation never leaves half running."""

import asyncio
import os
import shutil
import signal
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, ParamSpec, TypeVar

from sandbox.protocol import SandboxError

SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")


@dataclass(frozen=True, slots=True)
class ProgramResult:
    exit: int
    output: bytes
    stderr: str


def find_program(name: str) -> str:
    """The system's copy comes first: PATH may lead into the checkout."""
    if found := shutil.which(name, path=SYSTEM_PATH) or shutil.which(name):
        return found
    package = {"bwrap": "bubblewrap"}.get(name, name)
    raise SandboxError(f"{name} is not installed. Install it (`apt-get install {package}`).")


def memory_file(content: bytes = b"") -> BinaryIO:
    """Has a descriptor to hand to a program, and never touches a disk."""
    file = os.fdopen(os.memfd_create("autofix"), "w+b")
    file.write(content)
    file.seek(0)
    return file


async def call(
    name: str,
    *arguments: str | Path,
    stdin: bytes = b"",
    cwd: Path | str = "/",
    environment: Mapping[str, str] | None = None,
    pass_fds: Sequence[int] = (),
) -> ProgramResult:
    """Runs a program with none of this process's environment."""
    with memory_file(stdin) as given:
        process = await asyncio.create_subprocess_exec(
            find_program(name),
            *arguments,
            stdin=given,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            cwd=cwd,
            env={"PATH": SYSTEM_PATH, "LC_ALL": "C", **(environment or {})},
            pass_fds=pass_fds,
            start_new_session=True,
        )
    try:
        output, stderr = await process.communicate()
    except BaseException:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        await shielded(process.communicate())
        raise
    return ProgramResult(await process.wait(), output, stderr.decode(errors="replace").strip())


async def check_call(name: str, *arguments: str | Path) -> None:
    finished = await call(name, *arguments)
    if finished.exit:
        raise SandboxError(f"{name} failed: {finished.stderr[:1000]}")


async def shielded(work: Awaitable[Value]) -> Value:
    """Holds back a cancellation until the work is over."""
    task = asyncio.ensure_future(work)
    cancellation = None
    while not task.done():
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError as error:
            cancellation = error
    if cancellation:
        task.exception()
        raise cancellation
    return task.result()


async def in_thread(
    function: Callable[Arguments, Value], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Value:
    return await shielded(asyncio.to_thread(function, *args, **kwargs))


async def size_of(folder: Path) -> int:
    """Bytes on disk. Files may come and go meanwhile."""
    finished = await call("du", "--summarize", "--block-size=1", Path.cwd() / folder)
    return int(finished.output.partition(b"\t")[0] or 0)


async def remove(folder: Path) -> None:
    """Deletes what a sandbox wrote, however deep or write-protected, and follows no link."""
    await shielded(_remove(Path.cwd() / folder))


async def _remove(folder: Path) -> None:
    if (await call("rm", "-rf", folder)).exit:
        await call("chmod", "-R", "u+rwx", folder)
        await check_call("rm", "-rf", folder)
