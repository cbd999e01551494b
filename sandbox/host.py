"""Runs trusted programs and blocking work on the host. Cancellation leaves none half done."""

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
    stdout: bytes
    stderr: str

    @property
    def du_bytes(self) -> int:
        return int(self.stdout.partition(b"\t")[0] or 0)


def find_program(name: str) -> str:
    """Locates a program, preferring the system's copy: PATH may lead into the checkout."""
    if found := shutil.which(name, path=SYSTEM_PATH) or shutil.which(name):
        return found
    package = {"bwrap": "bubblewrap"}.get(name, name)
    raise SandboxError(f"{name} is not installed. Install it (`apt-get install {package}`).")


def memory_file(content: bytes = b"") -> BinaryIO:
    """Opens an in-memory file whose descriptor can be handed to a program."""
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
    with memory_file(stdin) as input_file:
        process = await asyncio.create_subprocess_exec(
            find_program(name),
            *arguments,
            stdin=input_file,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            cwd=cwd,
            env={"PATH": SYSTEM_PATH, "LC_ALL": "C", **(environment or {})},
            pass_fds=pass_fds,
            start_new_session=True,
        )
    try:
        stdout, stderr = await process.communicate()
    except BaseException:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        await shielded(process.communicate())
        raise
    return ProgramResult(await process.wait(), stdout, stderr.decode(errors="replace").strip())


async def check_call(name: str, *arguments: str | Path) -> None:
    result = await call(name, *arguments)
    if result.exit:
        raise SandboxError(f"{name} failed: {result.stderr[:1000]}")


async def shielded(work: Awaitable[Value]) -> Value:
    """Awaits the work to its end, and only then raises any cancellation."""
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
    """Measures the bytes on disk, even while files come and go."""
    return (await call("du", "--summarize", "--block-size=1", Path.cwd() / folder)).du_bytes


async def remove(folder: Path) -> None:
    """Deletes what a sandbox wrote, however deep or write-protected, and follows no link."""
    await shielded(_remove(Path.cwd() / folder))


async def _remove(folder: Path) -> None:
    if (await call("rm", "-rf", folder)).exit:
        await call("chmod", "-R", "u+rwx", folder)
        await check_call("rm", "-rf", folder)
