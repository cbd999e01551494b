"""Whatever comes back, the loop answers or names its end, and keeps within the cap."""

import asyncio
import json
from contextlib import suppress
from copy import deepcopy

import httpx2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from app.agent.loop import Agent
from app.agent.meter import MemoryBudget, Meter
from app.agent.tools import Tool
from app.domain.fix import RunEnded
from app.settings.limits import Limits
from tests.app.llm.providers import connect, tariff_of

CAP_USD = 0.5
ARGUMENTS = '{"text": "a"}'
COUNTS = {"input_tokens": 90, "output_tokens": 9}
REPLIES = {
    "anthropic": {
        "content": [
            {"type": "thinking", "thinking": "", "signature": "s"},
            {"type": "text", "text": "Hm."},
            {"type": "tool_use", "id": "1", "name": "echo", "input": {"text": "a"}},
        ],
        "stop_reason": "tool_use",
        "usage": COUNTS | {"cache_read_input_tokens": 5},
    },
    "openai": {
        "output": [
            {"type": "reasoning", "id": "r", "summary": [], "encrypted_content": "s"},
            {"type": "message", "content": [{"type": "output_text", "text": "Hm."}]},
            {"type": "function_call", "call_id": "1", "name": "echo", "arguments": ARGUMENTS},
        ],
        "status": "completed",
        "incomplete_details": {"reason": None},
        "usage": COUNTS | {"input_tokens_details": {"cached_tokens": 5}},
    },
    "chat": {
        "choices": [
            {
                "finish_reason": "tool_calls",
                "message": {
                    "content": "Hm.",
                    "tool_calls": [
                        {"id": "1", "function": {"name": "echo", "arguments": ARGUMENTS}}
                    ],
                },
            }
        ],
        "usage": {"prompt_tokens": 90, "completion_tokens": 9, "total_tokens": 99},
    },
}
ODD = [None, True, -1, 0, 99, 0.5, "", "answer", "\ud83d", "\0", "{", "[" * 5000, ARGUMENTS, [], {}]


class Text(BaseModel):
    text: str


def places_in(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places_in(value[key])


@st.composite
def odd_replies(draw, api):
    reply = deepcopy(REPLIES[api])
    for holder, key in draw(st.lists(st.sampled_from(list(places_in(reply))), max_size=2)):
        holder[key] = draw(st.sampled_from(ODD) | st.lists(st.sampled_from(ODD), max_size=2))
    body = json.dumps(reply)
    return body[: draw(st.sampled_from([None] * 9 + [len(body) // 2]))]


async def converse(model, body):
    async def echo(arguments):
        return arguments.text

    async def transcribe(role, text):
        text.encode()

    def answer(request):
        return httpx2.Response(200, text=body, headers={"content-type": "application/json"})

    http = httpx2.AsyncClient(transport=httpx2.MockTransport(answer))
    model.client = model.client.with_options(http_client=http)
    budget = MemoryBudget(Limits(incident_usd=CAP_USD))
    meter = Meter(tariff_of("gpt-6.2-sol"), budget)
    agent = Agent(model, meter, [Tool("echo", Text, echo)], str, transcribe, max_calls=1)
    with suppress(RunEnded):
        await agent.ask("Be brief.", "Which text?", Text)
    return await budget.spent()


@pytest.fixture(scope="module", params=REPLIES)
def connected(request):
    return request.param, connect(request.param, "http://a.invalid", "key")


@settings(max_examples=40)
@given(data=st.data())
def test_no_reply_crashes_the_loop_or_is_free(connected, data):
    api, model = connected
    assert 0 < asyncio.run(converse(model, data.draw(odd_replies(api)))) <= CAP_USD
