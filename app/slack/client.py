"""Posts, edits and finds Slack messages."""

import re
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from http import HTTPStatus

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from app.domain.posts import Post, SlackMessage
from app.errors import RefusedError, UnavailableError
from app.slack.blocks import Json, render
from rules.secrets import Redactor

TIMEOUT_SECONDS = 10
SETTLING_SECONDS = 15
"""A call that has timed out may still take effect."""
RATE_LIMIT_SECONDS = 60
"""The wait after a rate limit, if Slack names none."""
PAGE_SIZE = 200
MOST_PAGES = 50
CLOCK_SKEW_SECONDS = 300
EVENT_TYPE = "autofix_post"
RATE_LIMITS = ("ratelimited", "rate_limited")
TRANSIENT_ERRORS = (
    *("internal_error", "fatal_error", "request_timeout", "service_unavailable"),
    *("team_added_to_org", "org_login_required"),  # while a workspace moves into an organisation
)

Method = Callable[..., Awaitable[AsyncSlackResponse]]


def connect(token: str | None, api_url: str) -> AsyncWebClient:
    return AsyncWebClient(token, base_url=api_url, timeout=TIMEOUT_SECONDS, retry_handlers=[])


@dataclass(frozen=True)
class Slack:
    client: AsyncWebClient
    redactor: Redactor

    async def post(
        self, channel: str, message: SlackMessage, thread: str | None, mark: str
    ) -> Post:
        """Posts a message with `mark` hidden in it, by which `find` can find it again."""
        answer = await call(
            self.client.chat_postMessage,
            channel=channel,
            thread_ts=thread,
            metadata=_metadata(mark),
            unfurl_links=False,
            unfurl_media=False,
            **render(message, self.redactor),
        )
        return Post(ref=answer["ts"], channel=answer["channel"])

    async def edit(self, post: Post, message: SlackMessage) -> None:
        content = render(message, self.redactor)
        await call(self.client.chat_update, channel=post.channel, ts=post.ref, **content)

    async def find(self, channel: str, thread: str | None, mark: str, since: float) -> Post | None:
        client, channel = self.client, await self._id_of(channel)
        method: Method = client.conversations_replies if thread else client.conversations_history
        async for message in pages(
            method,
            "messages",
            channel=channel,
            ts=thread,
            oldest=f"{since - CLOCK_SKEW_SECONDS:.6f}",
            include_all_metadata=True,
        ):
            if message.get("metadata") == _metadata(mark):
                return Post(ref=message["ts"], channel=channel)
        return None

    async def _id_of(self, channel: str) -> str:
        """Looks up a channel's ID. Of Slack's methods, only posting takes a name."""
        if re.fullmatch(r"[A-Z0-9]{9,}", channel):
            return channel
        types = "public_channel,private_channel"
        async for joined in pages(self.client.users_conversations, "channels", types=types):
            if joined["name"] == channel.removeprefix("#").lower():
                return str(joined["id"])
        return channel


async def call(method: Method, **arguments: object) -> AsyncSlackResponse:
    """Calls a method of the Web API. Its errors become RefusedError or UnavailableError."""
    try:
        return await method(**arguments)
    except SlackApiError as error:
        raise _error_of(error.response) from None
    except TimeoutError:
        raise UnavailableError("Slack did not answer in time.", SETTLING_SECONDS) from None
    except aiohttp.ClientError as error:
        raise UnavailableError(f"Slack cannot be reached ({type(error).__name__}).") from None


async def pages(method: Method, field: str, **arguments: object) -> AsyncIterator[Json]:
    cursor = None
    for _ in range(MOST_PAGES):
        answer = await call(method, limit=PAGE_SIZE, cursor=cursor, **arguments)
        for item in answer[field]:
            yield item
        if not (cursor := (answer["response_metadata"] or {}).get("next_cursor")):
            return


def _metadata(mark: str) -> Json:
    return {"event_type": EVENT_TYPE, "event_payload": {"mark": mark}}


def _error_of(response: AsyncSlackResponse | aiohttp.ClientResponse) -> Exception:
    if isinstance(response, aiohttp.ClientResponse):  # The body was not JSON.
        return UnavailableError(f"Slack answered {response.status}.")
    error = response.get("error") if isinstance(response.data, dict) else None
    if response.status_code == HTTPStatus.TOO_MANY_REQUESTS or error in RATE_LIMITS:
        wait = float(response.headers.get("Retry-After", RATE_LIMIT_SECONDS))
        return UnavailableError("Slack's rate limit has been reached.", wait)
    # An answer that names no error is a proxy's, and says nothing of what Slack did.
    if response.status_code != HTTPStatus.OK or error is None or error in TRANSIENT_ERRORS:
        return UnavailableError(f"Slack answered {error or response.status_code}.")
    needed = f" ({response['needed']})" if response["needed"] else ""
    return RefusedError(f"Slack refused: {error}{needed}.")
