"""Chat Completions, as OpenAI and compatible servers speak it."""

import time
from itertools import pairwise

from starlette.responses import JSONResponse, Response

from tests.world.models import openai_responses
from tests.world.models.conversation import (
    Answer,
    Json,
    ModelRequest,
    check_fields,
    check_past_call,
    check_strict_schema,
    event_stream,
    require,
    text_of,
)
from tests.world.server import Incoming

OPTIONAL = """audio frequency_penalty function_call functions logit_bias logprobs
    max_completion_tokens max_tokens metadata modalities moderation n parallel_tool_calls
    prediction presence_penalty prompt_cache_key prompt_cache_options prompt_cache_retention
    reasoning_effort response_format safety_identifier seed service_tier stop store stream
    stream_options temperature tool_choice tools top_logprobs top_p user verbosity
    web_search_options"""
INSTRUCTING = ("system", "developer")

error_body = openai_responses.error_body


def read(_: Incoming, body: Json) -> ModelRequest:
    check_fields(body, "model messages", OPTIONAL)
    messages = body["messages"]
    _check_messages(messages)
    require(body.get("tools") != [], "Invalid 'tools': empty array.")
    functions = [tool["function"] for tool in body.get("tools", [])]
    for function in functions:
        check_fields(function, "name", "description parameters strict", "tools.function.")
        if function.get("strict"):
            check_strict_schema(function["parameters"], all_required=True)
    output_format = body.get("response_format", {}).get("json_schema", {})
    if output_format.get("strict"):
        check_strict_schema(output_format["schema"], all_required=True)
    return ModelRequest(
        "chat",
        body,
        system="\n".join(text_of(m["content"]) for m in messages if m["role"] in INSTRUCTING),
        messages=[m for m in messages if m["role"] not in INSTRUCTING],
        tools=[function["name"] for function in functions],
        tool_results=[text_of(m["content"]) for m in messages if m["role"] == "tool"],
        max_tokens=body.get("max_completion_tokens") or body.get("max_tokens"),
    )


def write(request: ModelRequest, answer: Answer) -> Response:
    message: Json = {"role": "assistant", "content": None, "refusal": None}
    message["refusal" if answer.ending == "refusal" else "content"] = answer.text or None
    calls = [
        {
            "id": f"call_{call.id}",
            "type": "function",
            "function": {"name": call.name, "arguments": call.arguments},
        }
        for call in answer.calls
    ]
    finish = "length" if answer.ending == "cut_off" else "tool_calls" if calls else "stop"
    choice = {"index": 0, "finish_reason": finish, "logprobs": None}
    head = {"id": f"chatcmpl-{answer.id}", "created": int(time.time()), "model": request.model}
    usage = {
        "prompt_tokens": answer.usage.all_input,
        "prompt_tokens_details": {"cached_tokens": answer.usage.cache_read},
        "completion_tokens": answer.usage.output,
        "total_tokens": answer.usage.all_input + answer.usage.output,
    }
    streams = request.body.get("stream")
    if calls:
        message["tool_calls"] = [c | {"index": i} if streams else c for i, c in enumerate(calls)]
    if not streams:
        choices = [choice | {"message": message}]
        return JSONResponse(
            head | {"object": "chat.completion", "choices": choices, "usage": usage}
        )
    head["object"] = "chat.completion.chunk"
    chunks = [head | {"choices": [choice | {"delta": message}]}]
    if request.body.get("stream_options", {}).get("include_usage"):
        chunks.append(head | {"choices": [], "usage": usage})
    return event_stream(chunks, last="data: [DONE]\n\n")


def _check_messages(messages: list[Json]) -> None:
    require(messages, "Invalid 'messages': empty array.")
    awaited: set[str] = set()
    unanswered = "An assistant message with 'tool_calls' must be followed by a tool message each."
    for message in messages:
        role = message["role"]
        require(role in (*INSTRUCTING, "user", "assistant", "tool"), f"Invalid role: {role!r}.")
        if role == "tool":
            require(
                message["tool_call_id"] in awaited,
                "A message with role 'tool' must answer a preceding message with 'tool_calls'.",
            )
            awaited.remove(message["tool_call_id"])
            continue
        require(not awaited, unanswered)
        require(message.get("tool_calls") != [], "Invalid 'tool_calls': empty array.")
        for call in message.get("tool_calls") or []:
            check_past_call(call["function"])
        awaited = {call["id"] for call in message.get("tool_calls") or []}
        # Moonshot and Mistral refuse an empty string too.
        require(awaited or message.get("content"), f"The {role}'s message must not be empty.")
    require(not awaited, unanswered)
    roles = pairwise(message["role"] for message in messages)
    require(("tool", "user") not in roles, "Unexpected role 'user' after role 'tool'")  # Mistral
