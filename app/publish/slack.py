"""Posts a message to Slack once, however often its job runs."""

import time
from contextlib import suppress
from dataclasses import dataclass

from app.domain.ids import digest
from app.domain.posts import Post, SlackMessage
from app.errors import RefusedError, UnavailableError
from app.slack.client import Slack
from app.store.slack import Attempt, SlackStore


@dataclass(frozen=True)
class Outbox:
    """The caller holds a lease that covers the key."""

    slack: Slack
    store: SlackStore

    async def post(
        self, key: str, channel: str, message: SlackMessage, thread: str | None = None
    ) -> Post:
        """Gives the post that this key already has, if it has one."""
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
        """Has the key's post say this."""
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
