"""Anthropic's Messages API. Field names follow the SDK's request types."""

import json
import re
from collections.abc import Iterator
from hashlib import sha256

from starlette.responses import JSONResponse, Response

from tests.world.models.conversation import (
    Answer,
    IssuedCall,
    Json,
    ModelRequest,
    check_fields,
    check_strict_schema,
    event_stream,
    objects_in,
    require,
    text_of,
    without_cache_marks,
)
from tests.world.models.script import HttpError
from tests.world.server import Incoming

OPTIONAL = """cache_control container diagnostics inference_geo metadata output_config service_tier
    speed stop_sequences stream system thinking tool_choice tools"""
BETA = """billing_policy compaction context_management fallback_credit_token fallbacks mcp_servers
    resumption server_timeout_minutes thread"""
TOOL = """allowed_callers cache_control defer_loading description eager_input_streaming
    input_examples strict type"""
BLOCKS = {
    "text": ("type text", "cache_control citations"),
    "tool_use": ("type id name input", "cache_control caller toolset_name"),
    "tool_result": ("type tool_use_id", "cache_control content is_error toolset_name"),
}
ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}
MAX_CACHE_BREAKPOINTS = 4
PLATFORM_VERSION = "2026-10-21"  # which the SDK sends to both, in place of their own older ones


def read(incoming: Incoming, body: Json) -> ModelRequest:
    beta = "anthropic-beta" in incoming.headers
    check_fields(body, "model messages max_tokens", f"{OPTIONAL} {BETA if beta else ''}")
    require(body["max_tokens"] >= 1, "max_tokens: must be greater than or equal to 1")
    _check_tools(body.get("tools", []))
    _check_messages(body["messages"])
    for index, message in enumerate(body["messages"]):
        for block in _blocks(message, "thinking"):
            require(
                block["signature"] == _signature(body, index),
                "Invalid `signature` in `thinking` block. It is bound to a different conversation.",
            )
    if output_format := body.get("output_config", {}).get("format"):
        check_strict_schema(output_format["schema"], all_required=False)
    breakpoints = sum(bool(node.get("cache_control")) for node in objects_in(body))
    require(
        breakpoints <= MAX_CACHE_BREAKPOINTS,
        f"A maximum of 4 blocks with cache_control may be provided. Found {breakpoints}.",
    )
    results = [block for message in body["messages"] for block in _blocks(message, "tool_result")]
    return ModelRequest(
        "anthropic",
        body,
        system=text_of(body.get("system")),
        messages=body["messages"],
        tools=[tool["name"] for tool in body.get("tools", [])],
        tool_results=[text_of(block.get("content")) for block in results],
        max_tokens=body["max_tokens"],
        caches=breakpoints > 0,
    )


def from_platform(body: Json, model: str, own_version: str) -> Json:
    """Bedrock and Vertex AI take the model in the path, and the API's version in the body."""
    version = body.pop("anthropic_version", None)
    require(version in (own_version, PLATFORM_VERSION), f"anthropic_version: invalid: {version}")
    for name in ("model", "cache_control"):  # Only blocks can be marked for the cache.
        require(name not in body, f"{name}: Extra inputs are not permitted")
    return body | {"model": model}


def write(request: ModelRequest, answer: Answer) -> Response:
    text = [{"type": "text", "text": answer.text}] if answer.text else []
    signature = _signature(request.body, len(request.messages))
    thinking = [{"type": "thinking", "thinking": "", "signature": signature}] * answer.thinks
    done = "tool_use" if answer.calls else "end_turn"
    message = {
        "id": f"msg_{answer.id}",
        "type": "message",
        "role": "assistant",
        "model": request.model,
        "content": thinking + text + [_tool_use(call) for call in answer.calls],
        "stop_reason": {"done": done, "cut_off": "max_tokens", "refusal": "refusal"}[answer.ending],
        "stop_sequence": None,
        "usage": {
            "input_tokens": answer.usage.input,
            "output_tokens": answer.usage.output,
            "cache_read_input_tokens": answer.usage.cache_read,
            "cache_creation_input_tokens": answer.usage.cache_write,
        },
    }
    return event_stream(_events(message)) if request.body.get("stream") else JSONResponse(message)


def error_body(error: HttpError) -> Json:
    kind = error.code or ERROR_TYPES.get(error.status, "api_error")
    return {"type": "error", "error": {"type": kind, "message": error.message}}


def _signature(body: Json, index: int) -> str:
    """Thinking is valid only after the very conversation that it was made in."""
    said = [m["content"] for m in body["messages"][:index]]
    blocks = [[{"type": "text", "text": one}] if type(one) is str else one for one in said]
    before = without_cache_marks([body.get("system"), body.get("tools"), blocks])
    return sha256(json.dumps(before, sort_keys=True).encode()).hexdigest()


def _check_tools(tools: list[Json]) -> None:
    for index, tool in enumerate(tools):
        if tool.get("type") not in (None, "custom"):
            continue
        where = f"tools.{index}."
        check_fields(tool, "name input_schema", TOOL, where)
        require(re.fullmatch(r"[\w-]{1,128}", tool["name"]), f"{where}name: invalid")
        require(tool["input_schema"].get("type") == "object", f"{where}input_schema.type: invalid")
        if tool.get("strict"):
            check_strict_schema(tool["input_schema"], all_required=False)
    names = [tool["name"] for tool in tools]
    require(len(set(names)) == len(names), "tools: Tool names must be unique.")


def _check_messages(messages: list[Json]) -> None:
    require(messages, "messages: at least one message is required")
    awaited: set[str] = set()
    for index, message in enumerate(messages):
        where = f"messages.{index}"
        require(message["role"] in ("user", "assistant", "system"), f"{where}.role: invalid")
        if message["role"] == "system":
            continue
        check_fields(message, "role content", "", f"{where}.")
        require(message["content"], f"{where}: all messages must have non-empty content")
        for kind, fields in BLOCKS.items():
            for block in _blocks(message, kind):
                check_fields(block, *fields, f"{where}.content.{kind}.")
        texts = [block["text"].strip() for block in _blocks(message, "text")]
        require(all(texts), f"{where}: text content blocks must be non-empty")
        last = message["content"][-1]
        require(
            type(last) is str or last["type"] not in ("thinking", "redacted_thinking"),
            f"{where}: The final block in an assistant message cannot be `thinking`.",
        )
        answered = [block["tool_use_id"] for block in _blocks(message, "tool_result")]
        require(
            sorted(answered) == sorted(awaited)
            and all(block["type"] == "tool_result" for block in message["content"][: len(awaited)]),
            f"{where}: must begin with one `tool_result` block for each `tool_use` block of the "
            f"previous message. Expected {sorted(awaited)}, found {answered}.",
        )
        awaited = {block["id"] for block in _blocks(message, "tool_use")}
    require(messages[-1]["role"] != "assistant", "The conversation must end with a user message.")


def _blocks(message: Json, kind: str) -> list[Json]:
    content = message["content"]
    return [block for block in content if block["type"] == kind] if type(content) is list else []


def _tool_use(call: IssuedCall) -> Json:
    try:
        arguments = json.loads(call.arguments)
    except ValueError:
        arguments = {}  # this API only ever sends objects, also for a call that was cut off
    return {"type": "tool_use", "id": f"toolu_{call.id}", "name": call.name, "input": arguments}


def _events(message: Json) -> Iterator[Json]:
    opening = {"content": [], "stop_reason": None, "usage": message["usage"] | {"output_tokens": 1}}
    yield {"type": "message_start", "message": message | opening}
    yield {"type": "ping"}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, kind, key, whole = {"text": ""}, "text_delta", "text", block["text"]
        elif block["type"] == "thinking":
            empty, kind, key = {"signature": ""}, "signature_delta", "signature"
            whole = block["signature"]
        else:
            empty, kind, key = {"input": {}}, "input_json_delta", "partial_json"
            whole = json.dumps(block["input"])
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        middle = 0 if key == "signature" else len(whole) // 2
        for half in filter(None, [whole[:middle], whole[middle:]]):
            yield {
                "type": "content_block_delta",
                "index": index,
                "delta": {"type": kind, key: half},
            }
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": ending, "usage": message["usage"]}
    yield {"type": "message_stop"}
