"""Starts a command in its sandbox, and watches it until it ends or passes a limit."""

import asyncio
import os
import signal
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, closing, suppress

from sandbox.egress.ports import Handler, serving
from sandbox.engines.protocol import Invocation
from sandbox.execution.cgroups import Cgroup
from sandbox.execution.limits import DiskMeter, ProcessMeter, ResourceLimits
from sandbox.execution.prelude import DONE, READY
from sandbox.host import shielded
from sandbox.protocol import MB, Result, SandboxError, Stop

HEAD_BYTES = 1 * MB
TAIL_BYTES = 3 * MB

_START_SECONDS = 120
_TICK_SECONDS = 0.05
_KILLED = 128 + signal.SIGKILL


async def supervise(
    invocation: Invocation,
    seconds: float,
    limits: ResourceLimits,
    disk: DiskMeter,
    ports: Mapping[int, Handler],
) -> Result:
    async with AsyncExitStack() as stack:
        process = await stack.enter_async_context(_started(invocation))
        pid = process.init_pid
        meter = process.cgroup or stack.enter_context(closing(ProcessMeter(pid, limits)))
        await stack.enter_async_context(serving(ports, pid))
        disk.begin()
        began = time.monotonic()
        # The rlimit is a backstop, set above the limit so that the meter sees it passed.
        process.begin(None if process.cgroup else 2 * limits.processes)
        outcome = await _watch(process, began + seconds, meter, disk, limits.output)
        took = time.monotonic() - began
    if outcome is Stop.DISK:
        await disk.count()
    if isinstance(outcome, Stop):
        return Result(_KILLED, process.output.text(), took, stopped=outcome)
    return Result(outcome, process.output.text(), took)


async def _watch(
    process: "_Process",
    deadline: float,
    meter: Cgroup | ProcessMeter,
    disk: DiskMeter,
    max_output: int,
) -> Stop | int:
    while True:
        await process.wait(_TICK_SECONDS)
        status, command_done = process.exit, process.command_done
        if stop := meter.exceeded():
            return stop
        if process.output.size > max_output:
            return Stop.OUTPUT
        if await disk.exceeded():
            return Stop.DISK
        if status is not None:
            return status
        if time.monotonic() > deadline:
            return Stop.TIME
        if command_done:
            process.resume()


class OutputBuffer:
    """Keeps the start and the end of a command's output."""

    def __init__(self) -> None:
        self.size = 0
        self._head = bytearray()
        self._tail = bytearray()

    def add(self, chunk: bytes) -> None:
        self.size += len(chunk)
        room = HEAD_BYTES - len(self._head)
        self._head += chunk[:room]
        self._tail += chunk[room:]
        del self._tail[:-TAIL_BYTES]

    def text(self) -> str:
        missing = self.size - len(self._head) - len(self._tail)
        cut = f"\n[... {missing:,} bytes of output left out ...]\n" if missing else ""
        return (self._head + cut.encode() + self._tail).decode(errors="replace")


class _Process:
    """An engine's process, with the prelude inside it."""

    init_pid: int
    """The host's id for the first process inside. When it dies, the kernel kills the others."""
    cgroup: Cgroup | None

    def __init__(self, child: asyncio.subprocess.Process, pipe: int) -> None:
        assert child.stdin
        assert child.stderr
        self._child, self._stdin, self._stderr = child, child.stdin, child.stderr
        self._pipe = pipe
        self._pidfd: int | None = None
        self._listener: asyncio.Task[None] | None = None
        self._changed = asyncio.Event()
        self.output = OutputBuffer()
        self.command_done = False
        """What the prelude says. A command gains nothing by forging it."""
        asyncio.get_running_loop().add_reader(pipe, self._read)

    @property
    def exit(self) -> int | None:
        status = self._child.returncode
        return status if status is None or status >= 0 else 128 - status

    async def wait(self, seconds: float) -> None:
        """Sleeps until the prelude pauses, the process ends or the time is up."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._changed.wait()
        self._changed.clear()

    def begin(self, process_rlimit: int | None) -> None:
        self._stdin.write(f"{process_rlimit or ''}\n".encode())

    def resume(self) -> None:
        self._stdin.close()

    async def wait_until_ready(self, invocation: Invocation) -> None:
        try:
            await asyncio.wait_for(self._stderr.readuntil(READY), _START_SECONDS)
        except asyncio.IncompleteReadError as error:
            stderr = error.partial.decode(errors="replace").strip()
            raise SandboxError(invocation.explain(stderr)) from None
        except TimeoutError:
            problem = f"no answer in {_START_SECONDS} seconds"
            raise SandboxError(invocation.explain(problem)) from None
        self._listener = asyncio.create_task(self._listen())
        self.init_pid, self.cgroup = await invocation.locate()
        self._pidfd = os.pidfd_open(self.init_pid)

    async def end(self) -> None:
        self.resume()
        if self._pidfd is not None:
            await _kill_and_wait(self._pidfd)
        else:
            with suppress(ProcessLookupError):
                os.killpg(self._child.pid, signal.SIGKILL)
        await (self._listener or self._listen())
        asyncio.get_running_loop().remove_reader(self._pipe)
        while self._read():
            pass

    async def _listen(self) -> None:
        while chunk := await self._stderr.read(MB):
            if DONE in chunk and not self.command_done:
                self.command_done = True
                self._changed.set()
        await self._child.wait()
        self._changed.set()

    def _read(self) -> bool:
        try:
            self.output.add(os.read(self._pipe, MB))
        except BlockingIOError:
            return False
        return True


@asynccontextmanager
async def _started(invocation: Invocation) -> AsyncIterator[_Process]:
    """Starts the process, yields once it is ready, and leaves nothing running."""
    process: _Process | None = None

    async def start(reading: int, writing: int) -> _Process:
        nonlocal process
        child = await asyncio.create_subprocess_exec(
            *invocation.arguments,
            stdin=asyncio.subprocess.PIPE,
            stdout=writing,
            stderr=asyncio.subprocess.PIPE,
            cwd="/",
            env=dict(invocation.environment),
            pass_fds=invocation.descriptors,
            start_new_session=True,
        )
        process = _Process(child, reading)
        await process.wait_until_ready(invocation)
        return process

    with ExitStack() as stack:
        reading, writing = os.pipe()
        stack.callback(os.close, reading)
        stack.callback(os.close, writing)
        os.set_blocking(reading, False)
        os.fchmod(writing, 0o666)  # Or a command could not open its own /dev/stdout.
        try:
            # An engine that is killed while it starts leaves a child that nobody knows of.
            yield await shielded(start(reading, writing))
        finally:
            if process:
                await shielded(process.end())


async def _kill_and_wait(pidfd: int) -> None:
    loop = asyncio.get_running_loop()
    gone = asyncio.Event()
    with suppress(ProcessLookupError):
        signal.pidfd_send_signal(pidfd, signal.SIGKILL)
    loop.add_reader(pidfd, gone.set)
    await gone.wait()
    loop.remove_reader(pidfd)
    os.close(pidfd)
