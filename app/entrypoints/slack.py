"""Receives Slack's events. Each is stored, and only then acknowledged; a worker does the rest."""

import structlog
from redis.asyncio import Redis
from redis.exceptions import RedisError

from app.queue.inbox import Inbox
from app.slack.blocks import Json
from app.slack.socket_mode import listen, read_event
from app.wiring.server import Wiring

log = structlog.get_logger()


async def take_slack_events(wiring: Wiring, redis: Redis) -> None:
    """Runs until it is cancelled."""

    async def take(payload: Json) -> bool:
        try:
            if event := read_event(payload, wiring.redactor):
                await Inbox(redis).add(event)
        except RedisError as error:
            log.warning("Redis is away", cause=str(error))
            return False
        return True

    token = wiring.variables.slack_app_token
    assert token
    await listen(token.get_secret_value().strip(), wiring.variables.slack_api_url, take)
