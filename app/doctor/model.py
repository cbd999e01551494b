"""The model: its key and its price."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from functools import partial
from uuid import uuid4

from redis.exceptions import RedisError

from app.agent.meter import LEAST_OUTPUT_TOKENS, REQUEST_OVERHEAD_TOKENS, Meter, Tariff
from app.doctor.checks import Check, CheckState
from app.domain.fixing import RunEnded
from app.domain.llm import MessageHistory, Usage
from app.llm.providers.base import Provider
from app.store.budget import StoredBudget
from app.wiring.models import build_engine, build_tariff
from app.wiring.providers import ANY_KEY, choose_provider, default_model
from app.wiring.server import Wiring

MOST_USD = 0.25


async def check_model(wiring: Wiring, live: bool) -> AsyncIterator[Check]:
    settings, variables = wiring.settings.model, wiring.variables
    if not default_model(settings, variables):
        problem = "There is no key, so only triage and the fixes that need no model will work."
        cure = f"Set {ANY_KEY}, and restart."
        yield Check(CheckState.WARNING, problem, cure)
        return
    wishes = (None, *settings.allowed, wiring.settings.investigator.model)
    for provider in dict.fromkeys(choose_provider(settings, variables, wish) for wish in wishes):
        pricing = build_tariff(settings, provider).pricing
        # Priced by the thousand, since a million tokens at once would be in a dearer tier.
        taken, given = (1000 * pricing(usage) for usage in (Usage(1000), Usage(0, 1000)))
        price = f"US${taken:.2f} for a million tokens in, and US${given:.2f} out"
        yield Check(CheckState.OK, f"{provider.model} costs {price}.")
    if settings.engine != "builtin":
        async with AsyncExitStack() as stack:
            await asyncio.to_thread(build_engine, settings, variables, wiring.redactor, None, stack)
        yield Check(CheckState.OK, f"The engine {settings.engine} is installed.")
    if live:
        yield await _round_trip(wiring, choose_provider(settings, variables, None))


async def _round_trip(wiring: Wiring, provider: Provider) -> Check:
    """Paid for like any other call, out of the day's budget and the credit."""
    settings = wiring.settings
    tariff = Tariff(build_tariff(settings.model, provider).pricing, LEAST_OUTPUT_TOKENS)
    greeting = MessageHistory("You are being tested.", [], ["Answer with the word OK."])
    try:
        async with AsyncExitStack() as stack:
            redis = await stack.enter_async_context(wiring.redis())
            model = await asyncio.to_thread(provider.connect, wiring.redactor)
            stack.push_async_callback(model.close)
            budget = StoredBudget.of_question(
                redis, f"doctor:{uuid4().hex}", MOST_USD, settings.limits
            )
            await Meter(tariff, budget).call(
                REQUEST_OVERHEAD_TOKENS, partial(model.reply, greeting)
            )
            return Check(
                CheckState.OK, f"{provider.model} answered, for US${await budget.spent():.4f}."
            )
    except RunEnded as ended:
        cure = provider.advice()
        return Check(CheckState.FAILED, wiring.redactor.redact(ended.reason), cure)
    except RedisError:
        return Check(CheckState.FAILED, "No call was made: its budget is in Redis, which is away.")
