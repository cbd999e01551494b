"""Runs the web server, the workers, or both, until the process is told to stop."""

import asyncio
import gc
import socket
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import structlog
import uvicorn
from redis.asyncio import Redis
from redis.exceptions import RedisError
from starlette.applications import Starlette
from starlette.routing import BaseRoute

from app.entrypoints.metrics import counting
from app.entrypoints.signals import on_stop_signal
from app.entrypoints.web import web_app
from app.settings.loading import SettingsError
from app.store.format import FormatError, check_format
from app.wiring.server import Wiring
from app.wiring.telemetry import tracing

WATCH_SECONDS = 0.1
FORMAT_SECONDS = 1
KEEP_ALIVE_SECONDS = 75
"""Beyond load balancers' minute, so that none sends a delivery on a connection as it closes."""
LAST_REQUESTS_SECONDS = 10
"""How long a stalled caller can hold up stopping."""

log = structlog.get_logger()


class _Server(uvicorn.Server):
    def __init__(self, app: Starlette) -> None:
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            server_header=False,
            lifespan="off",
            ws="none",
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=LAST_REQUESTS_SECONDS,
        )
        super().__init__(config)

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Captures none: uvicorn would end the process before the workers and Redis stop."""
        yield

    def stop(self) -> None:
        self.should_exit = True


async def serve(wiring: Wiring, address: tuple[str, int] | None, *, works: bool) -> None:
    stop = asyncio.Event()
    on_stop_signal(stop.set)
    async with AsyncExitStack() as stack:
        listener = stack.enter_context(_listen(*address)) if address else None
        redis = await stack.enter_async_context(wiring.redis())
        setup_routes: list[BaseRoute] = []
        if not wiring.variables.names_an_app():
            setup_routes = await _set_up(wiring, listener, stop)
            if stop.is_set():
                return
            wiring = wiring.reloaded()
        stack.enter_context(tracing())
        counters = await stack.enter_async_context(counting(redis))
        worker = await stack.enter_async_context(wiring.worker(redis)) if works else None
        server = _Server(web_app(wiring, redis, counters, setup_routes)) if listener else None
        # Whatever can refuse the settings has done so by now, and not from inside the group.
        tasks = await stack.enter_async_context(asyncio.TaskGroup())
        if worker:
            stack.callback(tasks.create_task(worker.run()).cancel)
            log.info("workers started")
        if server and listener:
            stack.callback(tasks.create_task(_listen_to_slack(wiring, redis)).cancel)
            tasks.create_task(server.serve([listener]))
            stack.callback(server.stop)
            log.info("listening", url=_url_of(listener))
        gc.freeze()  # What exists by now stays, so the collector need not go over it again.
        refusal = await _until_stopped(redis, stop)
    if refusal:
        raise refusal


async def _listen_to_slack(wiring: Wiring, redis: Redis) -> None:
    """Stores each of Slack's events, and only then acknowledges it. A worker does the rest."""
    if not (token := wiring.variables.slack_app_token):
        if wiring.settings.slack.channels or wiring.settings.slack.grants:
            log.warning("SLACK_APP_TOKEN is not set, so mentions and buttons will get no answer")
        return
    from app.queue.inbox import Inbox
    from app.slack.socket_mode import listen, read_event

    async def take(payload: dict[str, Any]) -> bool:
        try:
            if event := read_event(payload, wiring.redactor):
                await Inbox(redis).add(event)
        except RedisError as error:
            log.warning("Redis is away", cause=str(error))
            return False
        return True

    await listen(token.get_secret_value(), wiring.variables.slack_api_url, take)


async def _until_stopped(redis: Redis, stop: asyncio.Event) -> FormatError | None:
    """Waits for a signal, or for another release's data: Redis may start late, or be upgraded."""
    while not stop.is_set():
        try:
            with suppress(RedisError):
                await check_format(redis)
        except FormatError as refusal:
            return refusal
        with suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), FORMAT_SECONDS)
    return None


async def _set_up(
    wiring: Wiring, listener: socket.socket | None, stop: asyncio.Event
) -> list[BaseRoute]:
    """Serves set-up until there is an App, and returns the routes that stay afterwards.

    The listener stays open, so requests wait in its backlog until the real server starts.
    """
    credentials = wiring.variables.credentials_path
    if listener is None:
        log.warning("there is no GitHub App yet; waiting for set-up", file=credentials)
        await _until_written(credentials, stop)
        return []
    from app.entrypoints.setup.pages import Setup

    setup, url = Setup(wiring), _url_of(listener)
    server = _Server(setup.app())
    serving = asyncio.create_task(server.serve([listener.dup()]))
    log.warning("there is no GitHub App yet; open this link to create it", link=setup.link(url))
    log.info("listening", url=url)
    await _until_written(credentials, stop)
    server.stop()
    await serving
    return setup.routes


async def _until_written(file: Path, stop: asyncio.Event) -> None:
    while not (stop.is_set() or await asyncio.to_thread(file.exists)):  # noqa: ASYNC110
        await asyncio.sleep(WATCH_SECONDS)


def _url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
        # Connections inherit this. Without it a body waits 40 ms behind its headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener
    except OSError as error:
        raise SettingsError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
