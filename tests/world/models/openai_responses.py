"""OpenAI's Responses API, which Azure serves too. Field names follow the SDK's request types."""

import time
from collections.abc import Iterator

from starlette.responses import JSONResponse, Response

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
from tests.world.models.script import HttpError
from tests.world.server import Incoming

OPTIONAL = """access_programs background background_options context_management conversation image
    include instructions max_output_tokens max_tool_calls metadata moderation parallel_tool_calls
    previous_response_id prompt prompt_cache_key prompt_cache_options prompt_cache_retention
    reasoning safety_identifier service_tier storage_routing store stream stream_options
    temperature text tool_choice tools top_logprobs top_p truncation user"""
MIN_OUTPUT_TOKENS = 16


def read(_: Incoming, body: Json) -> ModelRequest:
    check_fields(body, "model input", OPTIONAL)
    limit = body.get("max_output_tokens")
    require(
        limit is None or limit >= MIN_OUTPUT_TOKENS,
        f"Invalid 'max_output_tokens': expected a value >= {MIN_OUTPUT_TOKENS}, got {limit}.",
    )
    require(not body.get("previous_response_id"), "Previous response not found.")
    items = body["input"]
    if isinstance(items, str):
        items = [{"role": "user", "content": items}]
    functions = [tool for tool in body.get("tools", []) if tool["type"] == "function"]
    for tool in functions:
        check_fields(tool, "type name", "parameters strict description defer_loading", "tools.")
        if tool.get("strict"):
            check_strict_schema(tool["parameters"], all_required=True)
    output_format = body.get("text", {}).get("format", {})
    if output_format.get("type") == "json_schema":
        check_fields(output_format, "type name schema", "description strict", "text.format.")
        if output_format.get("strict"):
            check_strict_schema(output_format["schema"], all_required=True)
    _check_items(items)
    outputs = [item for item in items if item.get("type") == "function_call_output"]
    return ModelRequest(
        "responses",
        body,
        system=body.get("instructions") or "",
        messages=items,
        tools=[tool["name"] for tool in functions],
        tool_results=[text_of(item["output"]) for item in outputs],
        max_tokens=limit,
    )


def write(request: ModelRequest, answer: Answer) -> Response:
    cut = answer.ending == "cut_off"
    status = "incomplete" if cut else "completed"
    usage = answer.usage
    response = {
        "id": f"resp_{answer.id}",
        "object": "response",
        "created_at": int(time.time()),
        "model": request.model,
        "status": status,
        "error": None,
        "incomplete_details": {"reason": "max_output_tokens"} if cut else None,
        "output": [item | {"status": status} for item in _output(answer)],
        "parallel_tool_calls": request.body.get("parallel_tool_calls", True),
        "tool_choice": request.body.get("tool_choice", "auto"),
        "tools": request.body.get("tools", []),
        "usage": {
            "input_tokens": usage.all_input,
            "input_tokens_details": {
                "cached_tokens": usage.cache_read,
                "cache_write_tokens": usage.cache_write,
            },
            "output_tokens": usage.output,
            "output_tokens_details": {"reasoning_tokens": usage.output // 2 * answer.thinks},
            "total_tokens": usage.all_input + usage.output,
        },
    }
    if not request.body.get("stream"):
        return JSONResponse(response)
    return event_stream(e | {"sequence_number": n} for n, e in enumerate(_events(response)))


def error_body(error: HttpError) -> Json:
    kind = "server_error" if error.status >= 500 else "invalid_request_error"
    code = error.code or {401: "invalid_api_key", 429: "rate_limit_exceeded"}.get(error.status)
    return {"error": {"message": error.message, "type": kind, "param": None, "code": code}}


def _check_items(items: list[Json]) -> None:
    for item, following in zip(items, [*items[1:], {}], strict=True):
        if item.get("type") == "reasoning":
            require(item.get("encrypted_content"), f"Item with id '{item['id']}' not found.")
            led_to = following.get("type") in ("message", "function_call")
            require(led_to, "A reasoning item was provided without its required following item.")
        elif item.get("type") == "function_call":
            check_past_call(item)
    calls = [item["call_id"] for item in items if item.get("type") == "function_call"]
    answered = [item["call_id"] for item in items if item.get("type") == "function_call_output"]
    for call_id in calls:
        require(call_id in answered, f"No tool output found for function call {call_id}.")
    for call_id in answered:
        require(call_id in calls, f"No tool call found for function call output {call_id}.")


def _output(answer: Answer) -> Iterator[Json]:
    if answer.thinks:
        sealed = {"summary": [], "encrypted_content": answer.id}
        yield {"type": "reasoning", "id": f"rs_{answer.id}", **sealed}
    if answer.ending == "refusal":
        part = {"type": "refusal", "refusal": answer.text}
    else:
        part = {"type": "output_text", "text": answer.text, "annotations": []}
    if answer.text:
        yield {"type": "message", "id": f"msg_{answer.id}", "role": "assistant", "content": [part]}
    for call in answer.calls:
        yield {
            "type": "function_call",
            "id": f"fc_{call.id}",
            "call_id": f"call_{call.id}",
            "name": call.name,
            "arguments": call.arguments,
        }


def _events(response: Json) -> Iterator[Json]:
    opening = {"status": "in_progress", "output": [], "usage": None}
    yield {"type": "response.created", "response": response | opening}
    for index, item in enumerate(response["output"]):
        for stage in "added", "done":
            yield {"type": f"response.output_item.{stage}", "output_index": index, "item": item}
    yield {"type": f"response.{response['status']}", "response": response}
