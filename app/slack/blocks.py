"""Renders a message in Block Kit, redacted and within Slack's limits."""

import re
from typing import Any

from app.domain.posts import Button, SlackMessage
from rules.secrets import Redactor

SECTION_CHARS = 3000
PROSE_CHARS = 8000

Json = dict[str, Any]

_CODE = r"```(?:\w*\n)?(.+?)\n?```|`([^`\n]+)`"


def render(message: SlackMessage, redactor: Redactor) -> Json:
    """The arguments that give a message its content. `text` is what a notification shows."""
    markup, plain, footer = (
        redactor.redact(text)[:SECTION_CHARS]
        for text in (message.markup, message.plain, message.footer)
    )
    blocks: list[Json] = []
    if markup:
        blocks.append({"type": "section", "text": _markup(markup)})
    if plain:
        blocks.append({"type": "section", "text": _plain(_break_links(plain)[:SECTION_CHARS])})
    if prose := _prose(redactor.redact(message.prose)[:PROSE_CHARS]):
        section = {"type": "rich_text_section", "elements": prose}
        blocks.append({"type": "rich_text", "elements": [section]})
    if footer:
        blocks.append({"type": "context", "elements": [_markup(footer)]})
    if message.buttons:
        blocks.append({"type": "actions", "elements": list(map(_button, message.buttons))})
    return {"text": markup or footer, "blocks": blocks, "parse": "none"}


def _markup(text: str) -> Json:
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def _plain(text: str) -> Json:
    return {"type": "plain_text", "text": text, "emoji": False}


def _prose(text: str) -> list[Json]:
    """Splits text into plain and code elements. Neither can be a mention or a link."""
    return [
        {"type": "text", "text": part, "style": {"code": index % 3 > 0, "unlink": True}}
        for index, part in enumerate(re.split(_CODE, _break_links(text), flags=re.DOTALL))
        if part
    ]


def _break_links(text: str) -> str:
    """Rewrites addresses so that no client fetches them."""
    return re.sub(r"(?i)(https?):(?=//)", r"\1[:]", text)


def _button(button: Button) -> Json:
    style = {"style": "primary"} if button.is_primary else {}
    return {"type": "button", "action_id": button.id, "text": _plain(button.label), **style}
