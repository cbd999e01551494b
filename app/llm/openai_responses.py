"""OpenAI's Responses API, which Azure OpenAI serves too."""

from hashlib import sha256
from typing import Any

import openai
from openai.types.responses import Response, ResponseUsage

from app.domain.llm import MessageHistory, Reply, StopReason, ToolCall, ToolResult, Turn, Usage
from app.llm.openai_client import OpenAIClient, sanitized_call
from app.llm.replies import late_error, translate_errors, validated_reply, validated_usage


class OpenAIResponses(OpenAIClient):
    async def reply(self, conversation: MessageHistory, max_tokens: int) -> Reply:
        with translate_errors("OpenAI Responses", openai):
            response = await self.client.responses.create(
                model=self.name,
                max_output_tokens=max_tokens,
                instructions=conversation.system,
                tools=[
                    {
                        "type": "function",
                        "name": tool.name,
                        "description": tool.description,
                        "parameters": tool.schema,
                        "strict": False,
                    }
                    for tool in conversation.tools
                ],
                input=[item for turn in conversation.turns for item in _items(turn)],
                # Private code is not kept by the provider, so reasoning travels with each request.
                store=False,
                include=["reasoning.encrypted_content"],
                prompt_cache_key=sha256(str(conversation.turns[0]).encode()).hexdigest(),
            )
            if response.error:
                raise late_error(f"{response.error.code}: {response.error.message}")
            return validated_reply(_reply(response))


def _items(turn: Turn) -> list[Any]:
    match turn:
        case Reply():
            return turn.wire
        case ToolResult(call_id, text):
            return [{"type": "function_call_output", "call_id": call_id, "output": text}]
        case _:
            return [{"role": "user", "content": turn}]


def _reply(response: Response) -> Reply:
    output = list(response.output)
    while output and output[-1].type == "reasoning":
        output.pop()  # Sent back without the item that it led to, reasoning is refused.
    wire = [item.to_dict(exclude_none=True, warnings=False) for item in output]
    return Reply(
        text=response.output_text,
        calls=tuple(
            ToolCall(item.call_id, item.name, item.arguments)
            for item in output
            if item.type == "function_call"
        ),
        stop_reason=_stop_reason(response),
        usage=_usage(response.usage) if response.usage else None,
        wire=[sanitized_call(item) if item["type"] == "function_call" else item for item in wire],
    )


def _usage(usage: ResponseUsage) -> Usage | None:
    details = usage.input_tokens_details
    return validated_usage(
        usage.input_tokens,
        usage.output_tokens,
        details and details.cached_tokens,
        details and details.cache_write_tokens,
    )


def _stop_reason(response: Response) -> StopReason:
    parts = (part for item in response.output if item.type == "message" for part in item.content)
    reason = response.incomplete_details.reason if response.incomplete_details else None
    if reason == "content_filter" or any(part.type == "refusal" for part in parts):
        return StopReason.REFUSED
    return StopReason.CUT_OFF if response.status == "incomplete" else StopReason.FINISHED
