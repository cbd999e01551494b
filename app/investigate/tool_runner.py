"""Hands the model its tools, and counts and records each call."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import structlog
from pydantic import BaseModel, create_model

from app.agent.tools import Tool, ToolError
from app.domain.access import Audited, Record
from app.domain.fixing import Budget
from app.errors import RefusedError
from app.investigate.proposals import PROPOSE
from app.telemetry import Work, observed
from app.tools.tool import CallFailedError, CheckedCall, ReadTool

KEPT_FOR_THE_ANSWER = 0.35
"""Of the budget."""
WARN_FROM_CALLS_LEFT = 4
SPENT = "Not run: there are no calls left. Answer now with what you found, and fill `hand_over`."

log = structlog.get_logger()


class Arguments(BaseModel):
    args: str


@dataclass
class ToolRunner:
    sources: Sequence[ReadTool]
    budget: Budget
    most_usd: float
    calls_left: int
    record: Record
    on_call: Callable[[list[str]], None]
    """Takes all that has been looked at so far."""
    looked_at: list[str] = field(default_factory=list)
    ran_out: bool = False
    _in_order: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def tools(self) -> list[Tool[Any]]:
        return [
            Tool(
                source.name,
                create_model(source.name, __base__=Arguments, __doc__=source.description),
                partial(self._use, source),
                independent=True,
            )
            for source in self.sources
        ]

    async def _use(self, tool: ReadTool, arguments: Arguments) -> str:
        with observed(Work.TOOL_CALL, tool=tool.name):
            async with self._in_order:
                call = await self._admit(tool, arguments.args)
            output = await _run(tool, call)
        is_low = self.calls_left <= WARN_FROM_CALLS_LEFT
        return f"{output}\n[calls left: {max(self.calls_left, 0)}]" if is_low else output

    async def _admit(self, tool: ReadTool, arguments: str) -> CheckedCall:
        words = " ".join(arguments.split()).removeprefix(f"{tool.name} ")
        written = tool.redactor.redact(f"{tool.name} {words}")
        try:
            await self._count()
            call = tool.check(arguments)
        except RefusedError as refusal:
            await self.record(Audited.TOOL_CALL, written, f"refused: {refusal}")
            raise ToolError(str(refusal)) from None
        await self.record(Audited.TOOL_CALL, call.shown, "allowed")
        if tool.name != PROPOSE:
            self.looked_at.append(written)
            self.on_call(self.looked_at)
        return call

    async def _count(self) -> None:
        self.calls_left -= 1
        left_usd = self.most_usd - await self.budget.spent()
        if self.calls_left < 0 or left_usd < KEPT_FOR_THE_ANSWER * self.most_usd:
            self.ran_out = True
            raise RefusedError(SPENT)


async def _run(tool: ReadTool, call: CheckedCall) -> str:
    try:
        return await tool.run(call)
    except CallFailedError as failure:
        raise ToolError(str(failure)) from None
    except Exception:  # The other tools may still find the answer.
        log.exception("tool failed", tool=tool.name)
        raise ToolError("This tool has a fault. Try another way.") from None
