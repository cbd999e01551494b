"""Charges model calls to a budget: the most that one can cost is held before it is made."""

import asyncio
from bisect import bisect_right
from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass
from functools import partial
from typing import Protocol, TypeVar
from uuid import uuid4

from app.domain.fix import Budget, Hold, Outcome, RunEnded
from app.domain.llm import ModelError, ModelErrorKind, Usage
from app.llm.prices import Pricing
from app.settings.limits import Limits
from app.telemetry import Work, observed

# What a provider adds to the text that it is sent, such as its own instructions on tools.
REQUEST_OVERHEAD_TOKENS = 1_000
MIN_OUTPUT_TOKENS = 1_000
RETRY_SECONDS = (1, 4, 15, 30)
MAX_WAIT_SECONDS = 60

_RETRIED = (ModelErrorKind.RATE_LIMITED, ModelErrorKind.UNAVAILABLE)
_OUTCOMES = {
    ModelErrorKind.RATE_LIMITED: Outcome.RATE_LIMITED,
    ModelErrorKind.NO_CREDIT: Outcome.NO_CREDIT,
    ModelErrorKind.REFUSED: Outcome.REJECTED,
}


class Billed(Protocol):
    @property
    def usage(self) -> Usage | None: ...


Answer = TypeVar("Answer", bound=Billed)


class ContextFull(RunEnded):
    def __init__(self) -> None:
        super().__init__(Outcome.FAILED, "The conversation does not fit the model's context.")


class Refusal(RunEnded):
    def __init__(self) -> None:
        super().__init__(Outcome.REJECTED, "The model refused the request.")


@dataclass(frozen=True)
class Tariff:
    """What a model charges, and the longest reply that it is asked for."""

    pricing: Pricing
    max_tokens: int

    def worst_cost(self, input_tokens: int, output_tokens: int) -> float:
        """Input costs differently as it is plain, read from the cache or written to it."""
        splits = ((0, 0), (input_tokens, 0), (0, input_tokens))
        return max(self.pricing(Usage(input_tokens, output_tokens, *split)) for split in splits)

    def affordable_output(self, input_tokens: int, usd: float) -> int:
        """The longest reply that `usd` is sure to pay for."""
        lengths = range(MIN_OUTPUT_TOKENS, self.max_tokens + 1)
        fitting = bisect_right(lengths, usd, key=partial(self.worst_cost, input_tokens))
        return lengths[max(fitting - 1, 0)]


@dataclass(frozen=True)
class Meter:
    tariff: Tariff
    budget: Budget

    async def call(self, input_tokens: int, send: Callable[[int], Awaitable[Answer]]) -> Answer:
        """Calls `send` with the output tokens that the budget allows, again if the model is busy.

        `input_tokens` must be an upper bound. Raises RunEnded.
        """
        waits = iter(RETRY_SECONDS)
        while True:
            try:
                return await self._attempt(input_tokens, send)
            except ModelError as error:
                if error.kind is ModelErrorKind.CONTEXT_FULL:
                    raise ContextFull from error
                wait = next(waits, None)
                if wait is None or error.kind not in _RETRIED:
                    outcome = _OUTCOMES.get(error.kind, Outcome.FAILED)
                    raise RunEnded(outcome, str(error)) from error
                asked = error.retry_after
                await asyncio.sleep(wait if asked is None else min(asked, MAX_WAIT_SECONDS))

    async def _attempt(self, input_tokens: int, send: Callable[[int], Awaitable[Answer]]) -> Answer:
        least = self.tariff.worst_cost(input_tokens, MIN_OUTPUT_TOKENS)
        most = self.tariff.worst_cost(input_tokens, self.tariff.max_tokens)
        hold = await self.budget.hold(least, most)
        max_tokens = self.tariff.affordable_output(input_tokens, hold.usd)
        with observed(Work.MODEL_CALL, cost_usd=hold.usd) as facts:
            try:
                answer = await send(max_tokens)
            except ModelError as error:
                cost = facts["cost_usd"] = hold.usd if error.maybe_billed else 0
                await self.budget.settle(hold, cost)
                raise
            cost = self.tariff.pricing(answer.usage) if answer.usage else hold.usd
            facts.update(asdict(answer.usage) if answer.usage else {}, cost_usd=cost)
        await self.budget.settle(hold, cost)
        return answer


class MemoryBudget:
    """A budget for one run in one process."""

    def __init__(self, limits: Limits) -> None:
        self._cap_usd = min(limits.incident_usd, limits.daily_usd)
        self._charges: dict[str, float] = {}

    async def hold(self, least_usd: float, most_usd: float) -> Hold:
        left = self._cap_usd - await self.spent()
        if left < least_usd:
            raise RunEnded(
                Outcome.OVER_BUDGET,
                f"The next model call could cost more than is left of US${self._cap_usd:.2f}.",
            )
        hold = Hold(uuid4().hex, min(left, most_usd))
        self._charges[hold.id] = hold.usd
        return hold

    async def settle(self, hold: Hold, usd: float) -> None:
        self._charges[hold.id] = usd

    async def spent(self) -> float:
        return sum(self._charges.values())
