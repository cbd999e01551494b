"""Keeps a Socket Mode connection open, and reads the few events that Autofix acts on."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.async_client import AsyncBaseSocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest

from app.domain.chat import APPROVE, DECLINE, ChatEvent, Mention, Press
from app.slack.blocks import Json
from app.slack.client import connect
from rules.secrets import Redactor

RECONNECT_SECONDS = 60
"""After so long without a connection, the client is replaced."""
WATCH_SECONDS = 1
REACTIONS = {"white_check_mark": APPROVE, "x": DECLINE}


async def listen(app_token: str, api_url: str, take: Callable[[Json], Awaitable[bool]]) -> None:
    """Passes payloads to `take` until cancelled. Slack resends those that it does not accept."""

    async def receive(client: AsyncBaseSocketModeClient, request: SocketModeRequest) -> None:
        if await take(request.payload):
            await client.send_socket_mode_response({"envelope_id": request.envelope_id})

    # The SDK reconnects by itself, but after a failed handshake it retries a used address for ever.
    while True:
        client = SocketModeClient(app_token, web_client=connect(None, api_url))
        client.socket_mode_request_listeners.append(receive)
        try:
            with suppress(TimeoutError):
                await _stay_connected(client)
        finally:
            await client.close()  # type: ignore[no-untyped-call]


def read_event(payload: Json, redactor: Redactor) -> ChatEvent | None:
    if payload.get("type") == "block_actions":
        return _button(payload)
    event = payload.get("event", {})
    # Two bots that answer every mention would never stop.
    if event.get("type") == "app_mention" and not event.get("bot_id"):
        return Mention(
            user=event["user"],
            channel=event["channel"],
            message=event["ts"],
            thread=event.get("thread_ts", event["ts"]),
            text=redactor.redact(event["text"]),
            is_shared=payload.get("is_ext_shared_channel", False),
        )
    if event.get("type") == "reaction_added" and event["item"]["type"] == "message":
        return _reaction(event)
    return None


async def _stay_connected(client: SocketModeClient) -> None:
    async with asyncio.timeout(RECONNECT_SECONDS) as deadline:
        await client.connect()  # type: ignore[no-untyped-call]
        while True:
            if await client.is_connected():
                deadline.reschedule(asyncio.get_running_loop().time() + RECONNECT_SECONDS)
            await asyncio.sleep(WATCH_SECONDS)


def _button(payload: Json) -> Press:
    message, action = payload["message"], payload["actions"][0]
    return Press(
        user=payload["user"]["id"],
        channel=payload["channel"]["id"],
        message=message["ts"],
        thread=message.get("thread_ts", message["ts"]),
        button=action["action_id"],
        at=action["action_ts"],
    )


def _reaction(event: Json) -> Press | None:
    if event["reaction"] not in REACTIONS:
        return None
    return Press(
        user=event["user"],
        channel=event["item"]["channel"],
        message=event["item"]["ts"],
        thread=event["item"]["ts"],
        button=REACTIONS[event["reaction"]],
        at=event["event_ts"],
    )
