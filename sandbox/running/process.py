"""An engine's process, with the prelude inside it."""

import asyncio
import os
import signal
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress

from sandbox.engines.protocol import Invocation
from sandbox.host import to_the_end
from sandbox.protocol import MB, SandboxError
from sandbox.running.cgroups import Cgroup
from sandbox.running.output import Output
from sandbox.running.prelude import DONE, READY

_START_SECONDS = 120


class Process:
    first: int
    """The host's id for the first process inside. When it dies, the kernel kills the others."""
    cgroup: Cgroup | None

    def __init__(self, child: asyncio.subprocess.Process, pipe: int) -> None:
        assert child.stdin
        assert child.stderr
        self._child, self._stdin, self._stderr = child, child.stdin, child.stderr
        self._pipe = pipe
        self._pidfd: int | None = None
        self._listener: asyncio.Task[None] | None = None
        self._news = asyncio.Event()
        self.output = Output()
        self.paused = False
        """Whether the prelude says that the command is over. Forging this gains nothing."""
        asyncio.get_running_loop().add_reader(pipe, self._read)

    @property
    def exit(self) -> int | None:
        status = self._child.returncode
        return status if status is None or status >= 0 else 128 - status

    async def wait(self, seconds: float) -> None:
        """Returns early when the prelude pauses or the process ends."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._news.wait()
        self._news.clear()

    def begin(self, process_rlimit: int | None) -> None:
        self._stdin.write(f"{process_rlimit or ''}\n".encode())

    def let_go(self) -> None:
        self._stdin.close()

    async def wait_until_ready(self, launch: Invocation) -> None:
        try:
            await asyncio.wait_for(self._stderr.readuntil(READY), _START_SECONDS)
        except asyncio.IncompleteReadError as error:
            complaint = error.partial.decode(errors="replace").strip()
            raise SandboxError(launch.explain(complaint)) from None
        except TimeoutError:
            raise SandboxError(launch.explain(f"no answer in {_START_SECONDS} seconds")) from None
        self._listener = asyncio.create_task(self._listen())
        self.first, self.cgroup = await launch.locate()
        self._pidfd = os.pidfd_open(self.first)

    async def end(self) -> None:
        self.let_go()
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
            if DONE in chunk and not self.paused:
                self.paused = True
                self._news.set()
        await self._child.wait()
        self._news.set()

    def _read(self) -> bool:
        try:
            self.output.add(os.read(self._pipe, MB))
        except BlockingIOError:
            return False
        return True


@asynccontextmanager
async def started(launch: Invocation) -> AsyncIterator[Process]:
    """Yields once the prelude is ready, and leaves nothing running."""
    process: Process | None = None

    async def start(reading: int, writing: int) -> Process:
        nonlocal process
        child = await asyncio.create_subprocess_exec(
            *launch.arguments,
            stdin=asyncio.subprocess.PIPE,
            stdout=writing,
            stderr=asyncio.subprocess.PIPE,
            cwd="/",
            env=dict(launch.environment),
            pass_fds=launch.descriptors,
            start_new_session=True,
        )
        process = Process(child, reading)
        await process.wait_until_ready(launch)
        return process

    with ExitStack() as stack:
        reading, writing = os.pipe()
        stack.callback(os.close, reading)
        stack.callback(os.close, writing)
        os.set_blocking(reading, False)
        os.fchmod(writing, 0o666)  # Or a command could not open its own /dev/stdout.
        try:
            # An engine that is killed while it starts leaves a child that nobody knows of.
            yield await to_the_end(start(reading, writing))
        finally:
            if process:
                await to_the_end(process.end())


async def _kill_and_wait(pidfd: int) -> None:
    loop = asyncio.get_running_loop()
    gone = asyncio.Event()
    with suppress(ProcessLookupError):
        signal.pidfd_send_signal(pidfd, signal.SIGKILL)
    loop.add_reader(pidfd, gone.set)
    await gone.wait()
    loop.remove_reader(pidfd)
    os.close(pidfd)
