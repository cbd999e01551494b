"""Listens on a sandbox's loopback from outside, so that nothing has to be installed inside."""

import asyncio
import fcntl
import os
import socket
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path

from sandbox.host import call
from sandbox.protocol import SandboxError

Handler = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]

PROXY_PORT = 61080
MAX_CONNECTIONS = 256
_NS_GET_USERNS = 0xB701
# A socket stays in the network namespace where it was made, whoever holds it afterwards.
_SOCKET_MAKER = """
import _socket as s, sys
channel, count = map(int, sys.argv[1:])
made = [s.socket() for _ in range(count)]
rights = b"".join(each.fileno().to_bytes(4, sys.byteorder) for each in made)
s.socket(fileno=channel).sendmsg([b"."], [(s.SOL_SOCKET, s.SCM_RIGHTS, rights)])
"""


@asynccontextmanager
async def serving(handlers: Mapping[int, Handler], process: int) -> AsyncIterator[None]:
    """Serves each port in the network namespace of `process`."""
    connections: set[asyncio.Task[None]] = set()

    def accept(
        handler: Handler, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        if len(connections) >= MAX_CONNECTIONS:
            writer.transport.abort()
            return
        task = asyncio.create_task(_serve(handler, reader, writer))
        connections.add(task)
        task.add_done_callback(connections.discard)

    async with AsyncExitStack() as stack:
        stack.push_async_callback(_cancel, connections)
        sockets = await _sockets_inside(process, len(handlers)) if handlers else []
        for listener in sockets:
            stack.enter_context(listener)
        for listener, (port, handler) in zip(sockets, handlers.items(), strict=True):
            listener.bind(("127.0.0.1", port))
            server = await asyncio.start_server(partial(accept, handler), sock=listener)
            stack.callback(server.close)
        yield


async def forward(path: Path, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    """Carries bytes to and from a unix socket of the host, until that end has finished."""
    host_reader, host_writer = await asyncio.open_unix_connection(path)
    upload = asyncio.create_task(_pump(reader, host_writer))
    try:
        await _pump(host_reader, writer)
    finally:
        upload.cancel()
        host_writer.close()


async def _pump(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        while chunk := await reader.read(256 * 1024):
            writer.write(chunk)
            await writer.drain()
        writer.write_eof()
    except OSError:
        writer.close()


async def _serve(
    handler: Handler, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    try:
        with suppress(OSError):  # Either end may hang up at any time.
            await handler(reader, writer)
    finally:
        writer.close()


async def _cancel(tasks: set[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


async def _sockets_inside(process: int, count: int) -> list[socket.socket]:
    with ExitStack() as stack:
        ours, theirs = map(stack.enter_context, socket.socketpair())
        network = os.open(f"/proc/{process}/ns/net", os.O_RDONLY)
        stack.callback(os.close, network)
        owner = fcntl.ioctl(network, _NS_GET_USERNS)
        stack.callback(os.close, owner)
        user = [f"--user=/proc/self/fd/{owner}", "--preserve-credentials"] if os.geteuid() else []
        result = await call(
            "nsenter",
            *(*user, f"--net=/proc/self/fd/{network}"),
            *(sys.executable, "-I", "-S", "-c", _SOCKET_MAKER, str(theirs.fileno()), str(count)),
            environment={"LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", "")},
            pass_fds=(network, owner, theirs.fileno()),
        )
        if result.exit:
            raise SandboxError(f"Cannot open a port in the sandbox: {result.stderr}")
        _, descriptors, _, _ = socket.recv_fds(ours, 1, count)
        return [socket.socket(fileno=descriptor) for descriptor in descriptors]
