"""Posts a message to Slack once, however often its job runs."""

import time
from contextlib import suppress
from dataclasses import dataclass

from app.context import AppContext
from app.domain.ids import digest
from app.domain.posts import Post, SlackMessage
from app.errors import RefusedError, UnavailableError
from app.report.credit import warning
from app.slack.client import Slack
from app.store.credit import CreditStore
from app.store.slack import Attempt, SlackStore


@dataclass(frozen=True)
class Outbox:
    """Remembers each post by a key. The caller holds a lease that covers the key."""

    slack: Slack
    store: SlackStore

    async def post(
        self, key: str, channel: str, message: SlackMessage, thread: str | None = None
    ) -> Post:
        """Posts the message, unless this key already has a post."""
        earlier = await self.store.attempts.get(key)
        if earlier and (found := earlier.post or await self._find(key, channel, thread, earlier)):
            return found  # Its content is unknown: it may have been edited since.
        attempt = earlier or Attempt(at=time.time())
        await self.store.attempts.put(key, attempt)
        try:
            attempt.post = await self.slack.post(channel, message, thread, mark=digest(key))
        except UnavailableError as outage:
            attempt.not_before = time.time() + (outage.retry_after or 0)
            await self.store.attempts.put(key, attempt)
            raise
        await self.store.attempts.put(key, attempt)
        return attempt.post.model_copy(update={"content": digest(message)})

    async def show(self, key: str, channel: str, message: SlackMessage, thread: str) -> Post:
        """Posts the message, or edits the key's post to say it."""
        post = await self.post(key, channel, message, thread)
        if post.content != digest(message):
            await self.slack.edit(post, message)
        return post

    async def _find(
        self, key: str, channel: str, thread: str | None, attempt: Attempt
    ) -> Post | None:
        """The message of an attempt that Slack never confirmed, if it arrived all the same."""
        if (wait := attempt.not_before - time.time()) > 0:
            raise UnavailableError("It is too soon to ask Slack again.", wait)
        with suppress(RefusedError):  # With no history to look at, twice is better than never.
            attempt.post = await self.slack.find(channel, thread, digest(key), attempt.at)
            await self.store.attempts.put(key, attempt)
        return attempt.post


async def warn_of_low_credit(app: AppContext) -> None:
    """Warns, once for each top-up, that the prepaid credit is running out."""
    credit, channel = CreditStore(app.redis), app.settings.slack.channel
    if not (app.slack and channel and (due := await credit.warning_due())):
        return
    top_up, balance = due
    async with credit.warning():
        await Outbox(app.slack, SlackStore(app.redis)).post(top_up, channel, warning(balance))
        await credit.mark_warned(top_up)
