"""The Chat Completions API, which most self-hosted servers and gateways speak."""

import json
from typing import Any

import openai
from openai.types import CompletionUsage
from openai.types.chat import ChatCompletion

from app.domain import llm
from app.llm.openai_client import OpenAIClient, sanitized_call
from app.llm.replies import late_error, translate_errors, validated_reply, validated_usage

_STOP_REASONS = {"length": llm.StopReason.CUT_OFF, "content_filter": llm.StopReason.REFUSED}


class ChatCompletions(OpenAIClient):
    async def reply(self, conversation: llm.MessageHistory, max_tokens: int) -> llm.Reply:
        with translate_errors("Chat Completions", openai):
            completion = await self.client.chat.completions.create(
                model=self.name,
                # Several servers silently ignore its newer name, and the cost cap depends on it.
                max_tokens=max_tokens,
                tools=list(map(_tool, conversation.tools)) or openai.omit,
                messages=[
                    {"role": "system", "content": conversation.system},
                    *map(_message, conversation.turns),
                ],
            )
            if error := getattr(completion, "error", None):  # as gateways pass a failure on
                raise late_error(json.dumps(error))
            return validated_reply(_reply(completion))


def _tool(tool: llm.ToolSpec) -> Any:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.schema}
    return {"type": "function", "function": function}


def _message(turn: llm.Turn) -> Any:
    match turn:
        case llm.Reply():
            return turn.wire[0]
        case llm.ToolResult(call_id, text):
            return {"role": "tool", "tool_call_id": call_id, "content": text}
        case _:
            return {"role": "user", "content": turn}


def _reply(completion: ChatCompletion) -> llm.Reply:
    choice = completion.choices[0]
    message: Any = {
        key: part for key, part in choice.message.to_dict(warnings=False).items() if part
    }
    calls = []
    for call in message.get("tool_calls", ()):
        function = call["function"]
        calls.append(llm.ToolCall(call["id"], function["name"], function["arguments"]))
        call["function"] = sanitized_call(function)
    # Some servers refuse an empty message, and others two in a row from the user.
    blank = {"role": "assistant", "content": "" if calls else "(no reply)"}
    stop_reason = _STOP_REASONS.get(choice.finish_reason, llm.StopReason.FINISHED)
    return llm.Reply(
        text=message.get("content", ""),
        calls=tuple(calls),
        stop_reason=llm.StopReason.REFUSED if "refusal" in message else stop_reason,
        usage=_usage(completion.usage) if completion.usage else None,
        wire=[blank | message],
    )


def _usage(usage: CompletionUsage) -> llm.Usage | None:
    output = usage.completion_tokens
    if usage.total_tokens and usage.prompt_tokens:  # Some count reasoning only in the total.
        output = max(output or 0, usage.total_tokens - usage.prompt_tokens)
    details = usage.prompt_tokens_details
    return validated_usage(
        usage.prompt_tokens,
        output,
        details and details.cached_tokens,
        details and details.cache_write_tokens,
    )
