"""One investigation: the question, the tools and the team's notes, on the one model loop."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from app.agent.loop import Agent, Answer
from app.agent.meter import Meter, Tariff
from app.agent.prompts import render_prompt
from app.domain.access import Record
from app.domain.chat import Conclusion, Investigation, Question
from app.domain.fixing import Budget, Outcome, RunEnded
from app.domain.llm import Model
from app.investigate.evidence import describe_incident
from app.investigate.knowledge import read_knowledge
from app.investigate.proposals import PROPOSE
from app.investigate.toolbelt import Toolbelt
from app.settings.operator import InvestigatorSettings
from app.tools.tool import ReadTool
from rules.secrets import Redactor

PROMPTS = Path(__file__).with_name("prompts")
CALLS_OF_GRACE = 10
"""Calls past the limit are refused, which lets the model still say what it found."""


@dataclass(frozen=True)
class Means:
    """What one investigation may use, and who hears of it."""

    tools: Sequence[ReadTool]
    budget: Budget
    record: Record
    on_call: Callable[[list[str]], None]


@dataclass(frozen=True)
class Investigator:
    settings: InvestigatorSettings
    model: Callable[[], AbstractAsyncContextManager[tuple[Model, Tariff]]]
    knowledge: Path
    redactor: Redactor
    owners: Mapping[str, str | None]
    """By the name of their service."""

    async def answer(self, question: Question, means: Means) -> Investigation:
        incident = describe_incident(*question.incident) if question.incident else ""
        prompt = self.render("question", question=question, incident=incident)
        toolbelt, conclusion, stopped = self.toolbelt(means), None, ""
        try:
            found = await self.explore(prompt, toolbelt, Conclusion)
            conclusion = Conclusion.model_validate(self.redactor.redact_nested(found.model_dump()))
        except RunEnded as ending:
            stopped = self.redactor.redact(ending.reason)
        owners = {name.lower(): owner for name, owner in self.owners.items()}
        return Investigation(
            conclusion=conclusion,
            stopped=stopped,
            looked_at=toolbelt.looked_at,
            needs_person=conclusion is None or bool(conclusion.hand_over) or toolbelt.ran_out,
            owner=owners.get(conclusion.service.lower()) if conclusion else None,
            cost_usd=await means.budget.spent(),
        )

    def toolbelt(self, means: Means) -> Toolbelt:
        limits = self.settings
        return Toolbelt(
            means.tools, means.budget, limits.usd, limits.calls, means.record, means.on_call
        )

    async def explore(self, prompt: str, toolbelt: Toolbelt, shape: type[Answer]) -> Answer:
        """Raises RunEnded."""
        knowledge = await asyncio.to_thread(read_knowledge, self.knowledge, self.redactor)
        if knowledge.notes:
            toolbelt.sources = [*toolbelt.sources, ReadTool(knowledge, self.redactor)]
        system = self.render(
            "system",
            now=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
            calls=self.settings.calls,
            acts=any(tool.name == PROPOSE for tool in toolbelt.sources),
            services=list(self.owners),
            overview=knowledge.overview,
        )
        try:
            async with asyncio.timeout(self.settings.minutes * 60), self.model() as (model, tariff):
                agent = Agent(
                    model,
                    Meter(tariff, toolbelt.budget),
                    toolbelt.tools,
                    self.redactor.redact,
                    _forget,
                    most_calls=self.settings.calls + CALLS_OF_GRACE,
                )
                return await agent.ask(system, prompt, shape)
        except TimeoutError:
            reason = f"The limit of {self.settings.minutes:g} minutes was reached."
            raise RunEnded(Outcome.TIMED_OUT, reason) from None

    def render(self, name: str, **facts: object) -> str:
        return render_prompt(PROMPTS / f"{name}.md", self.redactor, **facts)


async def _forget(_role: str, _text: str) -> None:
    """No transcript is kept. The audit trail has the calls and the answer."""
