"""Turns Slack's messages and threads into plain text, as people saw them."""

import re
from collections import deque
from collections.abc import Iterator, Mapping

from app.domain.chat import Mention, ThreadMessage
from app.slack.blocks import Json
from app.slack.client import Slack, pages
from app.slack.people import People

LATEST_MESSAGES = 20
MOST_NAMES = 5
"""How many users are looked up for one message. Any others stay as their IDs."""

_TEXT_FIELDS = ("pretext", "title", "text", "value", "fields", "elements", "blocks")


async def read_thread(slack: Slack, people: People, mention: Mention) -> list[ThreadMessage]:
    """The first message, and the latest before the mention. Slack lists the oldest first."""
    first: list[Json] = []
    latest: deque[Json] = deque(maxlen=LATEST_MESSAGES)
    replies = slack.client.conversations_replies
    async for message in pages(
        replies, "messages", channel=mention.channel, ts=mention.thread, latest=mention.message
    ):
        if message["ts"] == mention.thread:
            first = [message]
        else:
            latest.append(message)
    return [await _thread_message(message, people) for message in (*first, *latest)]


async def readable(text: str, people: People) -> str:
    users = list(dict.fromkeys(re.findall(r"<@(\w+)[|>]", text)))[:MOST_NAMES]
    return unwrap(text, {user: (await people.person(user)).name for user in users})


def unwrap(text: str, names: Mapping[str, str]) -> str:
    """Undoes Slack's markup. It links whatever looks like a host, even a cluster's name."""

    def plain(match: re.Match[str]) -> str:
        target, _, label = match[1].partition("|")
        sign, name = target[:1], target[1:]
        if sign in ("@", "#"):
            return sign + (label or names.get(name, name))
        if sign == "!":
            return label or f"@{name}"
        if not label or re.fullmatch(rf"\w+:(//)?{re.escape(label)}/?", target):
            return label or target
        return f"{label} ({target})"

    text = re.sub(r"<([^<>]+)>", plain, text)
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


async def _thread_message(message: Json, people: People) -> ThreadMessage:
    """Collects a message's text. An app's, such as an alert, is often only in its blocks."""
    if message.get("bot_id") or "user" not in message:
        author = message.get("bot_profile", {}).get("name") or message.get("username") or "an app"
        parts = list(_texts(message.get("blocks"))) or [message.get("text", "")]
    else:
        author, parts = (await people.person(message["user"])).name, [message.get("text", "")]
    parts += _texts(message.get("attachments"))
    parts += (f"[a file, not read: {file.get('name')}]" for file in message.get("files", []))
    return ThreadMessage(author=author, text=await readable("\n".join(filter(None, parts)), people))


def _texts(value: object) -> Iterator[str]:
    match value:
        case str():
            yield value
        case list():
            for item in value:
                yield from _texts(item)
        case {"type": "actions"}:
            pass
        case {"type": "rich_text_section", "elements": elements}:
            yield "".join(part.get("text") or part.get("url", "") for part in elements)
        case dict():
            yield from _texts([value.get(key) for key in _TEXT_FIELDS])
