"""Passes another program's Messages API requests on, and reads what each one used."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import httpx2

from app.domain.llm import Usage
from app.llm import replies

TIMEOUT = httpx2.Timeout(600, connect=10)


@dataclass(frozen=True)
class Relayed:
    content: bytes
    content_type: str
    usage: Usage | None
    refused: bool


class AnthropicRelay:
    def __init__(self, name: str, key: str, base_url: str) -> None:
        self.name = name
        self._client = httpx2.AsyncClient(
            base_url=base_url, headers={"x-api-key": key}, timeout=TIMEOUT
        )

    async def send(self, body: Mapping[str, Any], headers: Mapping[str, str]) -> Relayed:
        """Sends a request, and waits for the whole reply even if streamed. Raises ModelError."""
        try:
            response = await self._client.post(
                "/v1/messages", json={**body, "model": self.name}, headers=headers
            )
        except httpx2.RequestError as error:
            raise replies.connection_error(error) from error
        if not response.is_success:
            raise replies.status_error(response)
        content_type = response.headers.get("content-type", "")
        with replies.expect_format("Anthropic Messages"):
            streamed = content_type.startswith("text/event-stream")
            message = _summarize_stream(response.content) if streamed else response.json()
            usage = usage_of(message["usage"])
        refused = message.get("stop_reason") == "refusal"
        return Relayed(response.content, content_type, usage, refused)

    async def close(self) -> None:
        await self._client.aclose()


def usage_of(counts: Mapping[str, Any]) -> Usage | None:
    """Reads Anthropic's counts, whose `input_tokens` leaves out the cached ones."""
    if counts.get("input_tokens") is None:
        return None
    read = counts.get("cache_read_input_tokens") or 0
    written = counts.get("cache_creation_input_tokens") or 0
    return replies.validated_usage(
        counts["input_tokens"] + read + written, counts.get("output_tokens"), read, written
    )


def _summarize_stream(stream: bytes) -> dict[str, Any]:
    """A stream's usage and stop reason. One that breaks off has no count of its output."""
    message: dict[str, Any] = {"usage": {}}
    for line in stream.splitlines():
        event = json.loads(line.removeprefix(b"data:")) if line.startswith(b"data:") else {}
        if event.get("type") == "message_start":
            message["usage"] = event["message"]["usage"] | {"output_tokens": None}
        elif event.get("type") == "message_delta":
            message["usage"] |= {k: count for k, count in event["usage"].items() if count}
            message |= event["delta"]
        elif event.get("type") == "error":
            raise replies.late_error(json.dumps(event["error"]))
    return message
