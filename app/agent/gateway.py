"""Lets a program in the sandbox reach one model, with no key of its own and within the budget.

Repository code can call the gateway too, so a request is rebuilt from the parts that are known
to be plain conversation. Nothing that makes the provider fetch, run or charge for more gets by.
"""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from aiohttp import web
from pydantic import BaseModel, ValidationError

from app.agent.meter import REQUEST_OVERHEAD_TOKENS, ContextFull, Meter, Refusal
from app.domain.fix import RunEnded
from app.errors import UnavailableError
from app.llm.anthropic_relay import AnthropicRelay, Relayed

MAX_REQUEST_BYTES = 8 * 1024 * 1024

Json = dict[str, Any]

_PLAIN_BLOCKS = ("text", "tool_use", "tool_result", "thinking", "redacted_thinking")
_VERSION_HEADERS = ("anthropic-version", "anthropic-beta")
"""The headers that say how the client's request and its reply are to be read."""
_OMITTED = {"type": "text", "text": "[Only text can be sent.]"}


class _Message(BaseModel):
    role: str
    content: str | list[Json]


class _Tool(BaseModel):
    name: str
    description: str = ""
    input_schema: Json


class _Request(BaseModel):
    messages: list[_Message]
    system: str | list[Json] = ""
    tools: list[_Tool] = []
    tool_choice: Json = {}
    thinking: Json = {}
    output_config: Json = {}
    stream: bool = False


@dataclass
class Gateway:
    relay: AnthropicRelay
    meter: Meter
    redact: Callable[[str], str]
    transcribe: Callable[[str, str], Awaitable[None]]
    ended: RunEnded | UnavailableError | None = None
    """Why requests are no longer passed on, which is for the caller to raise."""
    _last: list[Any] = field(default_factory=list)
    """The last request: all but its messages, and then each of them."""
    _last_tokens: int = 0
    _lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    @asynccontextmanager
    async def serve(self) -> AsyncIterator[Path]:
        """Listens on a unix socket, and yields its path."""
        application = web.Application(client_max_size=MAX_REQUEST_BYTES)
        application.router.add_post("/v1/messages", self._handle)
        runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        try:
            with TemporaryDirectory(prefix="autofix-gateway-") as folder:
                socket = Path(folder, "socket")
                await web.UnixSite(runner, socket).start()
                yield socket
        finally:
            await runner.cleanup()

    async def _handle(self, incoming: web.Request) -> web.Response:
        async with self._lock:
            try:
                request = _Request.model_validate_json(await incoming.read())
                if self.ended is None:
                    reply = await self._forward(request, incoming.headers)
                    headers = {"Content-Type": reply.content_type}
                    return web.Response(body=reply.content, headers=headers)
            except ValidationError:
                return _error("Only messages and tools that the client runs are passed on.")
            except ContextFull:
                return _error("prompt is too long")  # The words that make a client compact.
            except (RunEnded, UnavailableError) as ended:
                self.ended = ended
        return _error(str(self.ended))

    async def _forward(self, request: _Request, headers: Mapping[str, str]) -> Relayed:
        body = request.model_dump(exclude_defaults=True)
        for message in body["messages"]:
            # The model's own turns must return untouched, or their signatures break.
            own = message["role"] == "assistant"
            message["content"] = _plain_blocks(message["content"], str if own else self.redact)
        if "system" in body:
            body["system"] = _plain_blocks(body["system"], self.redact)
        parts = [{key: body[key] for key in body.keys() - {"messages"}}, *body["messages"]]
        if parts[: len(self._last)] != self._last:  # It is another conversation.
            self._last, self._last_tokens = [], 0
        new = parts[len(self._last) :]
        tokens = self._last_tokens + len(json.dumps(new)) + REQUEST_OVERHEAD_TOKENS
        for message in (part for part in new if "role" in part):
            await self.transcribe(message["role"], self.redact(_as_text(message["content"])))
        versions = {name: headers[name] for name in _VERSION_HEADERS if name in headers}
        reply = await self.meter.call(
            tokens, lambda max_tokens: self.relay.send(_with_limit(body, max_tokens), versions)
        )
        if reply.refused:
            raise Refusal
        if reply.usage:
            self._last = parts
            self._last_tokens = reply.usage.input_tokens + reply.usage.output_tokens
        return reply


def _plain_blocks(content: Any, redact: Callable[[str], str]) -> list[Json]:
    """Keeps text and tool calls. Drops cache marks, since one that lasts longer costs more."""
    blocks = content if isinstance(content, list) else [{"type": "text", "text": content}]
    plain = []
    for block in blocks:
        known = isinstance(block, dict) and block.get("type") in _PLAIN_BLOCKS
        kept = {k: v for k, v in (block if known else _OMITTED).items() if k != "cache_control"}
        if "text" in kept:
            kept["text"] = redact(str(kept["text"]))
        if kept.get("content"):
            kept["content"] = _plain_blocks(kept["content"], redact)
        plain.append(kept)
    return plain


def _as_text(blocks: list[Json]) -> str:
    def text_of(block: Json) -> str:
        if block["type"] == "tool_use":
            return f"{block.get('name')} {json.dumps(block.get('input'))}"
        return block.get("text") or _as_text(block.get("content") or [])

    return "\n".join(filter(None, map(text_of, blocks)))


def _with_limit(body: Json, max_tokens: int) -> Json:
    limited = body | {"max_tokens": max_tokens, "cache_control": {"type": "ephemeral"}}
    if "budget_tokens" in body.get("thinking", ()):  # It must stay below max_tokens.
        half = max_tokens // 2
        on = {"type": "enabled", "budget_tokens": half}
        limited["thinking"] = on if half >= 1024 else {"type": "disabled"}
    return limited


def _error(message: str) -> web.Response:
    error = {"type": "invalid_request_error", "message": message}
    return web.json_response({"type": "error", "error": error}, status=400)
