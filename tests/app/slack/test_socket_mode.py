import asyncio

from app.slack import socket_mode
from tests.world.slack import Slack


async def test_a_rate_limit_and_a_failed_handshake_are_followed_by_a_new_address(monkeypatch):
    monkeypatch.setattr(socket_mode, "RECONNECT_SECONDS", 2)
    heard = asyncio.Queue()

    async def take(payload):
        heard.put_nowait(payload["event"]["text"])
        return True

    with Slack() as slack:
        addresses = [slack.sockets.new_address(), slack.sockets.new_address() + "expired"]
        fresh = slack.sockets.new_address
        slack.sockets.new_address = lambda: addresses.pop() if addresses else fresh()
        slack.rate_limit_next("apps.connections.open", seconds=0)
        slack.mention(slack.create_channel("help"), "why?")
        listener = asyncio.create_task(socket_mode.listen(slack.app_token, slack.api_url, take))
        try:
            assert await asyncio.wait_for(heard.get(), 30) == "<@U0AUTOFIX> why?"
        finally:
            listener.cancel()
            await asyncio.wait([listener])
