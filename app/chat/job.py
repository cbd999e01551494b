"""The job for one stored Slack event: it works out the response once, and posts it once."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager

import structlog
from redis.exceptions import RedisError

from app.chat.commands import handle_press
from app.chat.context import ChatContext
from app.chat.questions import reply_key, respond_to_mention
from app.domain.chat import Expiry, InboxEntry, Mention, Press, Response
from app.domain.posts import SlackMessage
from app.errors import RefusedError, UnavailableError
from app.queue.retries import DurableJob
from app.report import answers
from app.store.tables import set_fields

log = structlog.get_logger()


class ChatJob(DurableJob[InboxEntry]):
    def __init__(self, chat: ChatContext, key: str) -> None:
        super().__init__(chat.inbox.schedule, key)
        self._chat = chat

    def lease(self) -> AbstractAsyncContextManager[None]:
        return self._chat.inbox.lease(self.name)

    async def update(self, change: Callable[[InboxEntry], object]) -> InboxEntry | None:
        entry = await self._chat.inbox.events.update(
            self.name, lambda entry: entry.done or change(entry)
        )
        return None if entry is None or entry.done else entry

    async def work(self, record: InboxEntry) -> None:
        chat, event = self._chat, record.event
        if isinstance(event, Expiry):
            await chat.approvals.expire(event.proposal)
        else:
            response = record.response or await _respond(chat, event)
            await self.update(set_fields(response=response))
            await _post(chat, event, response)
        await self.update(set_fields(done=True))

    async def give_up(self, reason: str) -> None:
        """Posts nothing: `_respond` has already turned what it could into a reply."""
        await self.update(set_fields(done=True))


async def _post(chat: ChatContext, event: Mention | Press, response: Response) -> None:
    channel, thread = event.channel, event.thread
    if response.reply:
        await _reply(chat, event, response.reply, response.thread or thread)
    if response.hand_over:
        await chat.outbox.post(f"hand-over:{event.key}", channel, response.hand_over, thread)
    if response.proposal:
        await chat.approvals.open(response.proposal)


async def _reply(
    chat: ChatContext, event: Mention | Press, reply: SlackMessage, thread: str
) -> None:
    """Falls back to plainer blocks, and to a new message if the progress message was deleted."""
    for key in (reply_key(event), f"anew:{event.key}"):
        for message in (reply, answers.simplified(reply)):
            try:
                await chat.outbox.show(key, event.channel, message, thread)
            except RefusedError as refusal:
                log.warning("reply refused", cause=str(refusal))
            else:
                return


async def _respond(chat: ChatContext, event: Mention | Press) -> Response:
    """Works out the response. Any error but an outage becomes a reply that says so."""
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
