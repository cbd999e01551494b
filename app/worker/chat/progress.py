"""Edits one message as an investigation goes on."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from app.domain.errors import RefusedError, UnavailableError
from app.domain.posts import Post
from app.report import answers
from app.slack.client import Slack

EDIT_EVERY_SECONDS = 2
"""Slack allows about 50 edits a minute, for all investigations together."""


@asynccontextmanager
async def showing_progress(slack: Slack, post: Post) -> AsyncIterator[Callable[[list[str]], None]]:
    """Gives a function that takes what has been looked at, and never waits for Slack."""
    latest: list[str] = []
    ended = asyncio.Event()

    def update(looked_at: list[str]) -> None:
        latest[:] = looked_at

    async def keep_up() -> None:
        shown = 0
        while not ended.is_set():
            if len(latest) > shown:
                shown = len(latest)
                await slack.edit(post, answers.progress(latest))
            with suppress(TimeoutError):
                await asyncio.wait_for(ended.wait(), EDIT_EVERY_SECONDS)

    editor = asyncio.create_task(keep_up())
    try:
        yield update
    finally:
        ended.set()
        # The first edit that fails is the last, so that a rate limit is left to the answers.
        with suppress(RefusedError, UnavailableError):
            await editor  # An edit that was cancelled could still arrive, after the answer.
