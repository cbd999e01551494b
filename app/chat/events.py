"""Sees one stored Slack event through: work out the response once, and post it once."""

import structlog
from redis.exceptions import RedisError

from app.chat.commands import handle_press
from app.chat.context import ChatContext
from app.chat.questions import reply_key, respond_to_mention
from app.domain.chat import Expiry, Mention, Press, Received, Response
from app.domain.posts import SlackMessage
from app.errors import RefusedError, UnavailableError
from app.queue.consumer import backoff
from app.report import answers
from app.store.inbox import Inbox

MOST_STARTS = 300
"""About a day, at the longest back-off."""

log = structlog.get_logger()


async def deal_with(chat: ChatContext, key: str) -> None:
    """Raises LeaseHeldError where another worker has the event."""
    inbox = Inbox(chat.services.redis)
    async with inbox.lease(key):
        received = await inbox.get(key)
        if received and not received.done and received.starts < MOST_STARTS:
            received.starts += 1
            await inbox.save(received)
            try:
                await _see_through(chat, inbox, received)
            except UnavailableError as outage:
                log.warning("Slack event postponed", cause=str(outage))
                await inbox.postpone(key, backoff(received.starts, outage))
                return
            except RefusedError as refusal:
                log.warning("Slack event refused", cause=str(refusal))
            received.done = True
            await inbox.save(received)
        await inbox.retire(key)


async def _see_through(chat: ChatContext, inbox: Inbox, received: Received) -> None:
    event = received.event
    if isinstance(event, Expiry):
        await chat.actions.expire(event.action)
        return
    if received.response is None:
        received.response = await _respond(chat, event)
        await inbox.save(received)
    response, channel, thread = received.response, event.channel, event.thread
    if response.reply:
        await _reply(chat, event, response.reply, response.thread or thread)
    if response.hand_over:
        await chat.outbox.post(f"hand-over:{event.key}", channel, response.hand_over, thread)
    if response.action:
        await chat.actions.open(response.action)


async def _reply(
    chat: ChatContext, event: Mention | Press, reply: SlackMessage, thread: str
) -> None:
    """Slack may not like the blocks, and somebody may have deleted the progress message."""
    for key in (reply_key(event), f"anew:{event.key}"):
        for message in (reply, answers.simplified(reply)):
            try:
                await chat.outbox.show(key, event.channel, message, thread)
            except RefusedError as refusal:
                log.warning("reply refused", cause=str(refusal))
            else:
                return


async def _respond(chat: ChatContext, event: Mention | Press) -> Response:
    """Whatever goes wrong, the person hears of it."""
    try:
        if isinstance(event, Mention):
            return await respond_to_mention(chat, event)
        return await handle_press(chat, event)
    except (UnavailableError, RedisError):
        raise
    except RefusedError as refusal:
        return Response(reply=answers.failed(str(refusal)))
    except Exception:
        log.exception("Slack event failed")
        return Response(reply=answers.failed(answers.FAULT))
