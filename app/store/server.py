"""Autofix's own Redis: a child process on a private socket, with every write on disk."""

import asyncio
import fcntl
import os
import shutil
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from redis.exceptions import BusyLoadingError, RedisError

from app.settings.loading import SettingsError
from app.store.connection import connect

SOCKET = "redis.sock"
LOG = "redis.log"
LOCK = "lock"
START_SECONDS = 60
RESTART_SECONDS = 1
POLL_SECONDS = 0.01
OPTIONS = (
    *("--port", "0", "--unixsocket", SOCKET, "--unixsocketperm", "700", "--logfile", LOG),
    *("--appendonly", "yes", "--appendfsync", "always", "--save", ""),
)
# A server that outlived a killed Autofix would be nobody's to stop, and would undo a restore.
UNTIL_PARENT_ENDS = ("setpriv", "--pdeathsig", "TERM")


@asynccontextmanager
async def own_redis(folder: Path) -> AsyncIterator[str]:
    """Keeps a server running on `folder`, and yields its address."""
    program = shutil.which("redis-server") or shutil.which("valkey-server")
    if program is None:
        raise SettingsError("Install redis-server or valkey-server, or set AUTOFIX_REDIS_URL.")
    try:
        await asyncio.to_thread(folder.mkdir, mode=0o700, parents=True, exist_ok=True)
        await asyncio.to_thread((folder / LOCK).touch)
    except OSError as error:
        raise SettingsError(
            f"Cannot use {folder}: {error.strerror}. AUTOFIX_DATA_DIR must be a writable folder."
        ) from None
    # A socket's path may be 107 bytes at most, and the folder's can be longer.
    descriptor = os.open(folder, os.O_PATH)
    url = f"unix:///proc/self/fd/{descriptor}/{SOCKET}"
    has_ended = asyncio.Event()
    supervisor = asyncio.create_task(_keep_running(program, folder, has_ended))
    try:
        if not await _wait_until_ready(url, has_ended):
            raise SettingsError(f"Redis did not start. See {folder / LOG}.")
        yield url
    finally:
        supervisor.cancel()
        await asyncio.wait([supervisor])
        os.close(descriptor)


async def _keep_running(program: str, folder: Path, has_ended: asyncio.Event) -> None:
    """Runs the server whenever the folder's lock is free. The server inherits the lock."""
    with (folder / LOCK).open("w") as lock:
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                try:
                    await _run(program, folder, lock.fileno())
                finally:
                    has_ended.set()
            await asyncio.sleep(RESTART_SECONDS)


async def _run(program: str, folder: Path, lock: int) -> None:
    # In a session of its own, Ctrl-C reaches Autofix alone, which stops Redis last.
    server = await asyncio.create_subprocess_exec(
        *(*UNTIL_PARENT_ENDS, program, *OPTIONS),
        cwd=folder,
        env={},
        pass_fds=[lock],
        start_new_session=True,
    )
    try:
        await server.wait()
    finally:
        if server.returncode is None:
            server.terminate()
            await server.wait()


async def _wait_until_ready(url: str, has_ended: asyncio.Event) -> bool:
    redis, deadline = connect(url), time.monotonic() + START_SECONDS
    try:
        while not has_ended.is_set() and time.monotonic() < deadline:
            try:
                return bool(await redis.ping())
            except BusyLoadingError:  # A large store takes as long as it takes.
                deadline = time.monotonic() + START_SECONDS
            except RedisError:
                pass
            await asyncio.sleep(POLL_SECONDS)
        return False
    finally:
        await redis.aclose(close_connection_pool=True)
