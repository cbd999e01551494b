"""Serves a plain function over real HTTP, from a background thread."""

import socket
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self, TypeVar

import uvicorn
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, QueryParams
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response

T = TypeVar("T")
Server = TypeVar("Server", bound="StandIn")


@dataclass(frozen=True)
class Incoming:
    method: str
    path: str
    query: QueryParams
    headers: Headers
    body: bytes
    raw_path: str = ""  # still percent-encoded

    @property
    def bearer(self) -> str:
        scheme, _, credential = self.headers.get("authorization", "").partition(" ")
        return credential if scheme.lower() in ("bearer", "token") else ""


class StandIn:
    """A context manager that answers requests at `url` with `handle`, each in its own thread.

    `problems` collects what should fail a test even when the client swallowed the error.
    """

    def __init__(self) -> None:
        self.problems: list[str] = []
        self._sockets: list[socket.socket] = []
        self.url = self.add_origin()
        config = uvicorn.Config(
            self._serve, interface="asgi3", lifespan="off", ws="none", log_config=None,
            access_log=False, timeout_keep_alive=600, timeout_graceful_shutdown=2,
        )  # fmt: skip
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=(self._sockets,))
        self._thread.daemon = True

    def add_origin(self) -> str:
        """Takes one more port, before the server starts, and returns its address."""
        listener = socket.socket(proto=socket.IPPROTO_TCP)  # asyncio then turns Nagle off
        listener.bind(("127.0.0.1", 0))
        self._sockets.append(listener)
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    def handle(self, request: Incoming) -> Response:
        raise NotImplementedError

    def __enter__(self) -> Self:
        self._thread.start()
        wait_until(lambda: self._server.started, "the server to start")
        return self

    def __exit__(self, *_: object) -> None:
        self._server.should_exit = True
        self._thread.join()

    def assert_no_problems(self) -> None:
        if self.problems:
            raise AssertionError("\n".join(self.problems))

    async def _serve(self, scope, receive, send) -> None:
        request = Request(scope, receive)
        try:
            body = await request.body()
        except ClientDisconnect:
            return
        path, raw_path = scope["path"], scope["raw_path"].decode()
        incoming = Incoming(
            request.method, path, request.query_params, request.headers, body, raw_path
        )
        try:
            response = await run_in_threadpool(self.handle, incoming)
        except Exception:  # noqa: BLE001 - the test's thread raises it, through `problems`
            self.problems.append(traceback.format_exc())
            response = PlainTextResponse("The stand-in crashed.", 500)
        await response(scope, receive, send)


@contextmanager
def stopped_in_background(stand_in: Server) -> Iterator[Server]:
    """For tests that are quicker than the fifth of a second in which a stand-in stops."""
    try:
        yield stand_in.__enter__()
    finally:
        threading.Thread(target=stand_in.__exit__).start()


def wait_until(found: Callable[[], T], what: str, timeout: float = 30) -> T:
    """Polls until `found` returns something true, and returns that."""
    deadline = time.monotonic() + timeout
    while not (result := found()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {timeout:g} s for {what}.")
        time.sleep(0.01)
    return result
