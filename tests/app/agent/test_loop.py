import asyncio
from contextlib import AsyncExitStack
from dataclasses import replace

import pytest
from pydantic import BaseModel

from app.agent import meter
from app.agent.loop import Agent
from app.agent.meter import MemoryBudget, Meter
from app.agent.tools import Tool, ToolError
from app.domain.fix import RunEnded
from app.domain.llm import MessageHistory
from app.settings.limits import Limits
from app.settings.models import Price
from rules.secrets import MARK, Redactor
from tests.app.llm.providers import connect, tariff_of
from tests.world.models import (
    HttpError,
    Raw,
    Reply,
    ScriptedModel,
    ToolCall,
    call,
    cut_off,
    refuse,
    say,
)
from tests.world.server import stopped_in_background

SECRET = "correct-horse-battery"
PRICES = {"m": Price(input=2, output=10, cache_read=0.2, cache_write=2.5)}
DONE = call("answer", number=7)

every_api = pytest.mark.parametrize("api", ["anthropic", "openai", "chat"])


class Number(BaseModel):
    """Gives the number."""

    number: int


class Echo(BaseModel):
    """Repeats a text."""

    text: str
    times: int = 1


async def echo(arguments):
    if arguments.text == "secret":
        return f"The password is {SECRET}." * arguments.times
    if arguments.text == "fail":
        raise ToolError("That did not work.")
    return arguments.text * arguments.times


def thinking(reply):
    return replace(reply, thinks=True)


class Rig:
    def __init__(self, server, stack):
        self.server, self._stack = server, stack
        self.transcript = []

    def connect(self, api, url=None):
        url = url or (self.server.url if api == "anthropic" else self.server.openai_url)
        model = connect(api, url, self.server.key)
        self._stack.push_async_callback(model.close)
        return model

    async def ask(self, *script, api="anthropic", usd=2, tools=None, url=None, **limits):
        self.server.add(*script)
        self.budget = MemoryBudget(Limits(incident_usd=usd))
        agent = Agent(
            self.connect(api, url),
            Meter(tariff_of("m", **PRICES), self.budget),
            tools or [Tool("echo", Echo, echo)],
            Redactor([SECRET]).redact,
            self._transcribe,
            **limits,
        )
        answer = await agent.ask(f"Be brief, {SECRET}.", f"Which number, {SECRET}?", Number)
        self.server.assert_finished()
        return answer.number

    async def ending(self, *script, **options):
        with pytest.raises(RunEnded) as ended:
            await self.ask(*script, **options)
        self.server.assert_no_problems()
        return f"{ended.value.outcome}: {ended.value.reason}"

    def billed(self):
        used = [request.usage for request in self.server.requests if request.usage]
        cost = (
            u.input * 2 + u.output * 10 + u.cache_read * 0.2 + u.cache_write * 2.5 for u in used
        )
        return sum(cost) / 1e6

    async def _transcribe(self, role, text):
        self.transcript.append((role, text))


@pytest.fixture
async def rig():
    async with AsyncExitStack() as stack:
        yield Rig(stack.enter_context(stopped_in_background(ScriptedModel())), stack)


@every_api
async def test_tools_run_until_the_answer_and_the_bill_is_exact(rig, api):
    script = [call("echo", text="ab", times=4000), thinking(call("echo", text="c")), DONE]
    assert await rig.ask(*script, api=api) == 7
    last = rig.server.requests[-1]
    assert last.tool_results == ["ab" * 4000, "c"]
    assert last.usage.cache_read > 2000
    assert await rig.budget.spent() == pytest.approx(rig.billed())


async def test_azure_is_reached_and_stores_nothing(rig):
    await rig.ask(DONE, api="openai", url=rig.server.azure_url)
    [request] = rig.server.requests
    assert (request.path, request.body["store"]) == ("/openai/v1/responses", False)


@every_api
async def test_no_secret_reaches_the_model_or_the_transcript(rig, api):
    await rig.ask(call("echo", text="secret", times=2000), DONE, api=api)
    [result] = rig.server.requests[-1].tool_results
    assert MARK in result
    assert "characters cut ...]" in result
    assert len(result) < 16_100
    assert "horse" not in rig.server.requests[-1].text + str(rig.transcript)


@every_api
async def test_mistakes_go_back_to_the_model(rig, api):
    calls = [ToolCall("nope", {}), ToolCall("echo", "{"), ToolCall("echo", {"text": "fail"})]
    await rig.ask(Reply(calls=calls), call("answer", number="many"), Reply(), DONE, api=api)
    last = rig.server.requests[-1]
    unknown, broken, failed, _ = last.tool_results
    assert (unknown, failed) == ("There is no tool named nope.", "That did not work.")
    assert broken.startswith("Invalid arguments.")
    assert "number: Input should be a valid integer" in last.text
    assert "finish by calling `answer`" in last.text


@pytest.mark.parametrize("text", ['{"number": 7}', 'Here:\n```json\n{\n"number": 7\n}\n```'])
async def test_an_answer_may_be_written_as_json(rig, text):
    assert await rig.ask(text) == 7


async def test_an_answer_given_before_its_tools_have_run_is_not_taken(rig):
    hasty = Reply(calls=[ToolCall("echo", {"text": "a"}), ToolCall("answer", {"number": 1})])
    assert await rig.ask(hasty, DONE) == 7


async def test_independent_calls_run_at_once_and_others_in_order(rig):
    both, order = asyncio.Barrier(2), []

    async def meet(arguments):
        await asyncio.wait_for(both.wait(), 5)
        order.append("met")
        return arguments.text

    async def note(arguments):
        order.append(arguments.text)
        return ""

    names = {"1": "note", "2": "meet", "3": "meet", "4": "note"}
    reply = Reply(calls=[ToolCall(name, {"text": text}) for text, name in names.items()])
    await rig.ask(reply, DONE, tools=[Tool("meet", Echo, meet, True), Tool("note", Echo, note)])
    assert order == ["1", "met", "met", "4"]
    assert rig.server.requests[-1].tool_results == ["(no output)", "2", "3", "(no output)"]


@every_api
async def test_a_refusal_is_named_and_paid_for(rig, api):
    assert await rig.ending(refuse(), api=api) == "rejected: The model refused the request."
    assert await rig.budget.spent() == pytest.approx(rig.billed())


@every_api
async def test_a_call_that_was_cut_off_is_not_run(rig, api):
    half = Reply(calls=[ToolCall("echo", {"text": "half"})], ending="cut_off")
    ending = await rig.ending(half, thinking(cut_off("")), cut_off('{"number": 1}'), api=api)
    assert ending == "failed: The model was cut off 3 times in a row."
    [result] = rig.server.requests[-1].tool_results
    assert result.startswith("Not done. Your reply was cut off")


@every_api
@pytest.mark.parametrize(
    "useless",
    [
        thinking(cut_off("")),
        thinking(cut_off("\n")),
        thinking(Reply()),
        Reply(),
        thinking(Reply(calls=[ToolCall("echo", '{"text": "ha')], ending="cut_off")),
        Reply(calls=[ToolCall("multi_tool_use.parallel", "[]")]),
    ],
    ids=["in thinking", "after thinking", "only thinking", "empty", "in a call", "a made-up call"],
)
async def test_the_provider_accepts_what_follows_a_useless_reply(rig, api, useless):
    work = thinking(call("echo", text="a"))
    assert await rig.ask(useless, work, useless, work, DONE, api=api) == 7


async def test_thinking_goes_back_whole_or_not_at_all(rig):
    sealed, text = {"type": "redacted_thinking", "data": "x"}, {"type": "text", "text": "Hm."}
    cut = Raw({"content": [sealed, text, sealed], "stop_reason": "max_tokens"})
    await rig.ask(cut, Raw({"content": [sealed, text], "stop_reason": "end_turn"}), DONE)
    replies = rig.server.requests[-1].messages[1::2]
    assert [reply["content"] for reply in replies] == [[text], [sealed, text]]


async def test_a_model_that_never_answers_is_stopped(rig):
    assert "gave no valid answer 3 times" in await rig.ending("Hm.", "Well.", say({"n": 1}))
    busy = [call("echo", text="a")] * 3
    assert "no answer in 2 tool calls" in await rig.ending(*busy, max_calls=2)


@every_api
async def test_overload_is_retried_at_no_cost(rig, api):
    assert await rig.ask(HttpError(529), HttpError(429), HttpError(500), DONE, api=api) == 7
    assert await rig.budget.spent() == pytest.approx(rig.billed())


@every_api
async def test_a_providers_error_has_a_name(rig, api):
    for error, tries, outcome in [
        (HttpError(429), 5, "rate_limited"),
        (HttpError(529), 5, "failed"),
        (HttpError(400, "Your credit balance is too low."), 1, "no_credit"),
        (HttpError(400, "You have reached your specified API usage limits."), 1, "no_credit"),
        (HttpError(429, code="insufficient_quota"), 1, "no_credit"),
        (HttpError(429, code="project_spend_limit_exceeded"), 1, "no_credit"),
        (HttpError(400, code="content_filter"), 1, "rejected"),
        (HttpError(401, "Wrong key."), 1, "failed"),
    ]:
        ending = await rig.ending(*[error] * tries, api=api)
        assert ending.startswith(f"{outcome}: The model's provider answered {error.status}")
        rig.server.assert_finished()


@pytest.mark.parametrize("api", ["openai", "chat"])
async def test_an_error_that_comes_with_status_200_has_a_name_too(rig, api, monkeypatch):
    monkeypatch.setattr(meter, "RETRY_SECONDS", (0,))
    busy, barred = (
        Raw({"status": "failed", "output": [], "error": {"code": code, "message": "No."}})
        for code in ("server_error", "bio_policy")
    )
    assert (await rig.ending(busy, barred, api=api)).startswith("rejected: The model failed")


@every_api
@pytest.mark.parametrize("body", ["<html>", {"choices": [{}], "content": [7], "output": [7]}])
async def test_a_reply_of_another_shape_is_named_and_stays_charged(rig, api, body):
    assert "Check its base URL." in await rig.ending(Raw(body), api=api)
    assert await rig.budget.spent() > 0.16


@pytest.mark.parametrize(
    ("usage", "usd"),
    [
        ({"completion_tokens": 10, "total_tokens": 1000}, 0.0092),  # reasoning, counted apart
        ({"completion_tokens": 10, "prompt_tokens_details": {"cached_tokens": 900}}, 0.164),
        ({"completion_tokens": -9000}, 0.164),
    ],
)
async def test_a_compatible_servers_counts_never_lower_the_bill(rig, usage, usd):
    choice = {"message": {"content": '{"number": 7}'}}
    await rig.ask(Raw({"choices": [choice], "usage": {"prompt_tokens": 100} | usage}), api="chat")
    assert await rig.budget.spent() == pytest.approx(usd, rel=0.01)


@every_api
async def test_half_a_surrogate_pair_stops_nothing(rig, api):
    half = {"type": "text", "text": "\ud83d"}
    message = {"type": "message", "role": "assistant", "content": [half | {"type": "output_text"}]}
    choice = {"message": {"content": half["text"]}}
    await rig.ask(Raw({"content": [half], "output": [message], "choices": [choice]}), DONE, api=api)
    assert ("assistant", "?") in rig.transcript


@every_api
async def test_a_conversation_needs_no_tools(rig, api):
    rig.server.add("OK")
    reply = await rig.connect(api).reply(MessageHistory("Be brief.", [], ["Say OK."]), 1000)
    assert reply.text == "OK"


async def test_a_call_that_may_have_been_billed_stays_charged(rig):
    ending = await rig.ending(*[HttpError(504)] * 5, usd=0.3)
    assert ending.startswith("over_budget")
    assert len(rig.server.requests) == 2


@every_api
async def test_a_server_that_is_down_is_named_and_costs_nothing(rig, api, monkeypatch):
    monkeypatch.setattr(meter, "RETRY_SECONDS", (0,))
    with ScriptedModel() as gone:
        pass
    assert "could not be reached" in await rig.ending(api=api, url=gone.url)
    assert await rig.budget.spent() == 0


@pytest.mark.parametrize(
    ("api", "full"),
    [
        ("anthropic", HttpError(400, "prompt is too long: 1000001 tokens > 1000000 maximum")),
        ("openai", HttpError(400, code="context_length_exceeded")),
        ("chat", HttpError(400, "the request exceeds the available context size")),
    ],
)
async def test_a_full_context_drops_older_output(rig, api, full):
    long = [thinking(call("echo", text=letter, times=500)) for letter in "ab"]
    await rig.ask(*long, full, thinking(call("echo", text="c")), DONE, api=api)
    older, newer, _ = rig.server.requests[-1].tool_results
    assert ("dropped" in older, newer) == (True, "b" * 500)
    assert "does not fit" in await rig.ending(full, api=api)


@every_api
@pytest.mark.parametrize("usd", [0, 0.03, 0.2])
async def test_the_cap_holds_when_every_reply_is_as_long_as_it_may_be(rig, api, usd):
    ending = await rig.ending(*[cut_off("...")] * 3, api=api, usd=usd)
    assert ending.startswith("over_budget")
    assert usd - 0.07 <= rig.billed() <= usd
