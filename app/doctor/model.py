"""Checks each model's settings and price, and with `--live` that it can call a tool."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from functools import partial
from uuid import uuid4

from pydantic import BaseModel
from redis.exceptions import RedisError

from app.agent.meter import REQUEST_OVERHEAD_TOKENS, Meter
from app.agent.tools import ToolError, describe, parse
from app.doctor.diagnostics import Diagnostic, failed, ok, warning
from app.domain.fix import RunEnded
from app.domain.llm import MessageHistory, ModelError, Reply, StopReason, Usage
from app.llm.providers.base import Provider
from app.llm.providers.cloud import CloudProvider
from app.store.budget import StoredBudget
from app.wiring.fix import build_engine
from app.wiring.providers import ANY_KEY, build_tariff, choose_provider, default_model
from app.wiring.server import Wiring

MAX_USD = 0.25

_TOOL = "report"


class _TestReport(BaseModel):
    """Reports a word."""

    word: str


async def check_model(wiring: Wiring, live: bool) -> AsyncIterator[Diagnostic]:
    settings, variables = wiring.settings.model, wiring.variables
    if not default_model(settings, variables):
        problem = "There is no key, so only triage and the fixes that need no model will work."
        advice = f"Set {ANY_KEY}, or name a cloud platform's model in `model.default`, and restart."
        yield warning(problem, advice)
        return
    names = (None, *wiring.settings.model_names())
    providers = dict.fromkeys(choose_provider(settings, variables, name) for name in names)
    for provider in providers:
        pricing = build_tariff(settings, provider).pricing
        # Priced by the thousand, since a million tokens at once would be in a dearer tier.
        input_usd, output_usd = (1000 * pricing(usage) for usage in (Usage(1000), Usage(0, 1000)))
        price = f"US${input_usd:.2f} for a million tokens in, and US${output_usd:.2f} out"
        yield ok(f"{provider.model} costs {price}.")
        if isinstance(provider, CloudProvider):
            yield await _try_sign_in(wiring, provider)
    if settings.engine != "builtin":
        async with AsyncExitStack() as stack:
            await asyncio.to_thread(build_engine, settings, variables, wiring.redactor, None, stack)
        yield ok(f"The engine {settings.engine} is installed.")
    if live:
        for provider in providers:
            yield await _try_tool_call(wiring, provider)


async def _try_sign_in(wiring: Wiring, provider: CloudProvider) -> Diagnostic:
    model = await asyncio.to_thread(provider.connect, wiring.redactor)
    try:
        await model.sign_in()
    except ModelError as error:
        return failed(str(error))
    finally:
        await model.close()
    return ok(f"There are credentials for {provider.platform}.")


async def _try_tool_call(wiring: Wiring, provider: Provider) -> Diagnostic:
    """Asks for one tool call, which is paid for out of the day's budget and the credit."""
    settings, name = wiring.settings, provider.model
    question = f"Call `{_TOOL}` with the word OK."
    history = MessageHistory("You are being tested.", [describe(_TOOL, _TestReport)], [question])
    try:
        async with wiring.redis() as redis, AsyncExitStack() as stack:
            model = await asyncio.to_thread(provider.connect, wiring.redactor)
            stack.push_async_callback(model.close)
            budget = StoredBudget.of_question(
                redis, f"doctor:{uuid4().hex}", MAX_USD, settings.limits
            )
            meter = Meter(build_tariff(settings.model, provider), budget)
            reply = await meter.call(REQUEST_OVERHEAD_TOKENS, partial(model.reply, history))
            usd = await budget.spent()
    except RunEnded as ended:
        advice = "" if provider.advice() in ended.reason else provider.advice()
        return failed(wiring.redactor.redact(ended.reason), advice)
    except RedisError:
        return failed("No call was made: Redis, which holds the budget, cannot be reached.")
    if reply.stop_reason is StopReason.CUT_OFF:
        problem = f"{name} was cut off before it had called a tool."
        return failed(problem, "Raise `model.max_tokens`.")
    if not _calls_the_tool(reply):
        advice = "Choose a model that can call tools, and check that its server has them turned on."
        return failed(f"{name} answered, but made no valid tool call.", advice)
    return ok(f"{name} called a tool, for US${usd:.4f}.")


def _calls_the_tool(reply: Reply) -> bool:
    try:
        return any(
            call.name == _TOOL and parse(_TestReport, call.arguments) for call in reply.calls
        )
    except ToolError:
        return False
