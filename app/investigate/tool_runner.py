"""Runs the model's tool calls within the limits, and records each in the audit trail."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import structlog
from pydantic import BaseModel, create_model

from app.agent.tools import Tool, ToolError
from app.domain.access import Audited, AuditRecorder
from app.domain.fix import Budget
from app.errors import RefusedError
from app.investigate.proposals import PROPOSE
from app.telemetry import Work, observed
from app.tools.tool import CallFailedError, CheckedCall, ReadTool

BUDGET_SHARE_FOR_ANSWER = 0.35
WARN_FROM_CALLS_LEFT = 4
NO_CALLS_LEFT = (
    "Not run: there are no calls left. Answer now with what you found, and fill `hand_over`."
)

log = structlog.get_logger()


class _Arguments(BaseModel):
    args: str


@dataclass(frozen=True)
class InvestigationContext:
    """The tools, budget and audit trail of one investigation."""

    tools: Sequence[ReadTool]
    budget: Budget
    record: AuditRecorder
    on_call: Callable[[list[str]], None]
    """Is given all the calls so far, after each one."""


@dataclass
class ToolRunner:
    context: InvestigationContext
    max_usd: float
    calls_left: int
    looked_at: list[str] = field(default_factory=list)
    ran_out: bool = False
    _in_order: asyncio.Lock = field(default_factory=asyncio.Lock)

    def for_model(self, tool: ReadTool) -> Tool[Any]:
        schema = create_model(tool.name, __base__=_Arguments, __doc__=tool.description)
        return Tool(tool.name, schema, partial(self._use, tool), independent=True)

    async def _use(self, tool: ReadTool, arguments: _Arguments) -> str:
        with observed(Work.TOOL_CALL, tool=tool.name):
            async with self._in_order:
                call = await self._check_and_record(tool, arguments.args)
            output = await _run(tool, call)
        is_low = self.calls_left <= WARN_FROM_CALLS_LEFT
        return f"{output}\n[calls left: {max(self.calls_left, 0)}]" if is_low else output

    async def _check_and_record(self, tool: ReadTool, arguments: str) -> CheckedCall:
        words = " ".join(arguments.split()).removeprefix(f"{tool.name} ")
        written = tool.redactor.redact(f"{tool.name} {words}")
        try:
            await self._count()
            call = tool.check(arguments)
        except RefusedError as refusal:
            await self.context.record(Audited.TOOL_CALL, written, f"refused: {refusal}")
            raise ToolError(str(refusal)) from None
        await self.context.record(Audited.TOOL_CALL, call.shown, "allowed")
        if tool.name != PROPOSE:
            self.looked_at.append(written)
            self.context.on_call(self.looked_at)
        return call

    async def _count(self) -> None:
        self.calls_left -= 1
        left_usd = self.max_usd - await self.context.budget.spent()
        if self.calls_left < 0 or left_usd < BUDGET_SHARE_FOR_ANSWER * self.max_usd:
            self.ran_out = True
            raise RefusedError(NO_CALLS_LEFT)


async def _run(tool: ReadTool, call: CheckedCall) -> str:
    try:
        return await tool.run(call)
    except CallFailedError as failure:
        raise ToolError(str(failure)) from None
    except Exception:  # The other tools may still find the answer.
        log.exception("tool failed", tool=tool.name)
        raise ToolError("This tool failed unexpectedly. Try another way.") from None
