"""Anthropic's Messages API."""

import json
from itertools import groupby
from typing import Any

import anthropic
from anthropic.types import Message

from app.domain.llm import MessageHistory, Reply, StopReason, ToolCall, ToolResult, Turn
from app.llm.anthropic_relay import TIMEOUT, usage_of
from app.llm.replies import translate_errors, validated_reply

_Client = (
    anthropic.AsyncAnthropic | anthropic.AsyncAnthropicBedrock | anthropic.AsyncAnthropicVertex
)

_CACHED: Any = {"cache_control": {"type": "ephemeral"}}
_THINKING = ("thinking", "redacted_thinking")
_STOP_REASONS: dict[str | None, StopReason] = {
    "refusal": StopReason.REFUSED,
    "max_tokens": StopReason.CUT_OFF,
    "model_context_window_exceeded": StopReason.CUT_OFF,
}


class AnthropicMessages:
    def __init__(self, name: str, client: _Client) -> None:
        self.name = name
        self.client = client
        client.max_retries, client.timeout = 0, TIMEOUT

    async def reply(self, conversation: MessageHistory, max_tokens: int) -> Reply:
        with translate_errors("Anthropic Messages", anthropic):
            message = await self.client.messages.create(
                model=self.name,
                max_tokens=max_tokens,
                system=conversation.system,
                tools=[
                    {"name": t.name, "description": t.description, "input_schema": t.schema}
                    for t in conversation.tools
                ],
                messages=_messages(conversation.turns),
            )
            return validated_reply(_reply(message))

    async def close(self) -> None:
        await self.client.close()


def _messages(turns: list[Turn]) -> list[Any]:
    """Joins turns into messages, and marks them all to be cached for the next request."""
    non_empty = (turn for turn in turns if _blocks(turn))  # The API refuses an empty message.
    messages: list[Any] = [
        {"role": role, "content": [block for turn in group for block in _blocks(turn)]}
        for role, group in groupby(
            non_empty, lambda t: "assistant" if isinstance(t, Reply) else "user"
        )
    ]
    messages[-1]["content"][-1] |= _CACHED
    return messages


def _blocks(turn: Turn) -> list[Any]:
    match turn:
        case Reply(outdated=True):
            return _without_thinking(turn.wire)
        case Reply(wire=[*_, last]) if last["type"] in _THINKING:
            # The API refuses a message that ends in thinking, or that keeps only a part of it.
            return _without_thinking(turn.wire)
        case Reply():
            return turn.wire
        case ToolResult(call_id, text, failed):
            return [
                {"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": failed}
            ]
        case _:
            return [{"type": "text", "text": turn}]


def _without_thinking(blocks: list[Any]) -> list[Any]:
    return [block for block in blocks if block["type"] not in _THINKING]


def _reply(message: Message) -> Reply:
    blocks = [block for block in message.content if block.type != "text" or block.text.strip()]
    return Reply(
        text="\n".join(block.text for block in blocks if block.type == "text"),
        calls=tuple(
            ToolCall(block.id, block.name, json.dumps(block.input))
            for block in blocks
            if block.type == "tool_use"
        ),
        stop_reason=_STOP_REASONS.get(message.stop_reason, StopReason.FINISHED),
        usage=usage_of(message.usage.to_dict(warnings=False) if message.usage else {}),
        wire=[block.to_dict(exclude_none=True, warnings=False) for block in blocks],
    )
