from contextlib import asynccontextmanager

import httpx2
import pytest

from app.agent.gateway import Gateway
from app.agent.meter import MemoryBudget, Meter
from app.llm.anthropic_relay import AnthropicRelay
from app.settings.limits import Limits
from app.settings.models import Price
from rules.secrets import MARK, Redactor
from tests.app.llm.providers import tariff_of
from tests.world.models import HttpError, ScriptedModel, cut_off
from tests.world.server import stopped_in_background

SECRET = "correct-horse-battery"
VERSION = {"anthropic-version": "2026-10-21"}
HELLO = {"model": "dearest", "max_tokens": 128_000, "messages": [{"role": "user", "content": "Hi"}]}


@pytest.fixture
def model():
    with stopped_in_background(ScriptedModel()) as model:
        yield model
        model.assert_finished()


@asynccontextmanager
async def gateway_to(model, usd=2):
    async def transcribe(role, text):
        assert SECRET not in text

    relay = AnthropicRelay("m", model.key, model.url)
    meter = Meter(
        tariff_of("m", m=Price(input=2, output=10)), MemoryBudget(Limits(incident_usd=usd))
    )
    gateway = Gateway(relay, meter, Redactor([SECRET]).redact, transcribe)
    async with gateway.serve() as socket:
        transport = httpx2.AsyncHTTPTransport(uds=str(socket))
        async with httpx2.AsyncClient(
            transport=transport, base_url="http://gateway", headers=VERSION
        ) as client:
            yield gateway, lambda **more: client.post("/v1/messages", json=HELLO | more)
    await relay.close()


@pytest.mark.parametrize("stream", [False, True])
async def test_it_adds_the_key_fixes_the_model_redacts_and_meters(model, stream):
    model.add("Hello.")
    async with gateway_to(model) as (gateway, post):
        said = [{"role": "user", "content": SECRET}]
        response = await post(stream=stream, system=SECRET, messages=said)
    [request] = model.requests
    assert (response.status_code, request.model) == (200, "m")
    assert VERSION.items() <= request.headers.items()
    assert (SECRET in request.text, request.text.count(MARK)) == (False, 2)
    billed = (request.usage.all_input * 2 + request.usage.output * 10) / 1e6
    assert await gateway.meter.budget.spent() == pytest.approx(billed)


async def test_nothing_gets_by_that_makes_the_provider_fetch_or_charge_more(model):
    model.add("Hello.")
    image = {"type": "image", "source": {"type": "url", "url": "https://images.example/a.png"}}
    lasting = {"type": "text", "text": "Hi", "cache_control": {"type": "ephemeral", "ttl": "1h"}}
    async with gateway_to(model) as (_, post):
        search = await post(tools=[{"type": "web_search_20250305", "name": "web_search"}])
        said = [{"role": "user", "content": [image, lasting]}]
        await post(messages=said, speed="fast", mcp_servers=[{"url": "https://tools.example"}])
    [request] = model.requests
    assert search.status_code == 400
    assert set(request.body) == {"model", "messages", "max_tokens", "cache_control"}
    assert not any(word in str(request.body) for word in ("example", "ttl"))


async def test_it_closes_for_good_at_the_cap(model):
    model.add(cut_off("..."))
    async with gateway_to(model, usd=0.05) as (gateway, post):
        statuses = [(await post(stream=True)).status_code for _ in range(3)]
    assert (statuses, gateway.ended.outcome) == ([200, 400, 400], "over_budget")
    assert 0.04 < await gateway.meter.budget.spent() <= 0.05


async def test_every_part_of_a_request_counts_towards_its_cost(model):
    schema = {"type": "string", "description": "Long. " * 20_000}
    async with gateway_to(model, usd=0.05) as (gateway, post):
        await post(output_config={"format": {"type": "json_schema", "schema": schema}})
    assert (gateway.ended.outcome, model.requests) == ("over_budget", [])


async def test_a_full_context_is_left_to_the_client(model):
    model.add(HttpError(400, "prompt is too long: 9 tokens > 8 maximum"))
    async with gateway_to(model) as (gateway, post):
        assert "prompt is too long" in (await post()).text
    assert gateway.ended is None
