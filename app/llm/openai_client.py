"""What OpenAI's two APIs share."""

import json
import re
from typing import Any

import openai


class OpenAIClient:
    def __init__(self, name: str, key: str, base_url: str) -> None:
        self.name = name
        self.client = openai.AsyncOpenAI(api_key=key, base_url=base_url, max_retries=0)

    async def close(self) -> None:
        await self.client.close()


def sanitized_call(call: dict[str, Any]) -> dict[str, Any]:
    """Repairs a tool call for sending back: servers refuse even their own model's broken one."""
    try:
        is_object = isinstance(json.loads(call["arguments"]), dict)
    except (ValueError, RecursionError):
        is_object = False
    return call | {
        "name": re.sub(r"[^A-Za-z0-9_-]|^$", "_", call["name"]),
        "arguments": call["arguments"] if is_object else "{}",
    }
