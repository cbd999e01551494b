"""Answers a question, or drafts the team's notes, by running the model with read-only tools."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, field_validator

from app.agent.loop import Agent, Answer
from app.agent.meter import Meter, Tariff
from app.agent.prompts import render_prompt
from app.domain.chat import Conclusion, Investigation, Question
from app.domain.fix import Outcome, RunEnded
from app.domain.llm import Model
from app.investigate.evidence import describe_incident
from app.investigate.notes import DRAFTS, OVERVIEW_CHARS, read_notes
from app.investigate.proposals import PROPOSE
from app.investigate.tool_runner import InvestigationContext, ToolRunner
from app.settings.operator import InvestigatorSettings
from app.tools.tool import ReadTool
from rules.secrets import Redactor

REFUSED_CALLS = 10
"""How many calls past the limit are refused before the run ends, so the model can still answer."""
DRAFTING_CALLS = 60

PROMPTS = Path(__file__).with_name("prompts")


class Note(BaseModel):
    name: str = Field(pattern=r"^[A-Za-z][A-Za-z0-9-]{0,40}\.md$")
    text: str


class Draft(BaseModel):
    """The notes, as Markdown files."""

    notes: list[Note] = Field(min_length=1, max_length=12)

    @field_validator("notes")
    @classmethod
    def _have_different_names(cls, notes: list[Note]) -> list[Note]:
        if len({note.name.lower() for note in notes}) < len(notes):
            raise ValueError("each note needs a name of its own")
        return notes


@dataclass(frozen=True)
class Investigator:
    settings: InvestigatorSettings
    model: Callable[[], AbstractAsyncContextManager[tuple[Model, Tariff]]]
    notes_folder: Path
    redactor: Redactor
    owners: Mapping[str, str | None]
    """Each service's owner, by the service's name."""

    async def answer(self, question: Question, context: InvestigationContext) -> Investigation:
        incident = describe_incident(*question.incident) if question.incident else ""
        prompt = self._render("question", question=question, incident=incident)
        runner = ToolRunner(context, self.settings.usd, self.settings.calls)
        conclusion, stopped = None, ""
        try:
            found = await self._explore(prompt, runner, Conclusion)
            conclusion = Conclusion.model_validate(self.redactor.redact_nested(found.model_dump()))
        except RunEnded as ending:
            stopped = self.redactor.redact(ending.reason)
        owners = {name.lower(): owner for name, owner in self.owners.items()}
        return Investigation(
            conclusion=conclusion,
            stopped=stopped,
            looked_at=runner.looked_at,
            needs_person=conclusion is None or bool(conclusion.hand_over) or runner.ran_out,
            owner=owners.get(conclusion.service.lower()) if conclusion else None,
            cost_usd=await context.budget.spent(),
        )

    async def draft_notes(self, focus: str, context: InvestigationContext) -> list[Path]:
        """Explores, and writes notes for the team to correct, in a new folder each time."""
        folder = self.notes_folder / DRAFTS / f"{datetime.now(UTC):%Y%m%d-%H%M%S}"
        folder.parent.mkdir(parents=True, exist_ok=True)  # Fails before any money is spent.
        prompt = self._render("draft", focus=focus, overview_chars=OVERVIEW_CHARS)
        runner = ToolRunner(context, self.settings.usd, self.settings.calls)
        draft = await self._explore(prompt, runner, Draft)
        folder.mkdir()
        for note in draft.notes:
            (folder / note.name).write_text(self.redactor.redact(note.text).strip() + "\n")
        return [folder / note.name for note in draft.notes]

    def for_drafting(self, usd: float) -> Self:
        """Raises the limits, since drafting notes takes more than a question does."""
        wider = self.settings.model_copy(update={"calls": DRAFTING_CALLS, "usd": usd})
        return replace(self, settings=wider)

    async def _explore(self, prompt: str, runner: ToolRunner, shape: type[Answer]) -> Answer:
        """Runs the model until it answers in the given shape. Raises RunEnded."""
        notes = await asyncio.to_thread(read_notes, self.notes_folder, self.redactor)
        tools = list(runner.context.tools)
        if notes.files:
            tools.append(ReadTool(notes, self.redactor))
        system = self._render(
            "system",
            now=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
            calls=self.settings.calls,
            acts=any(tool.name == PROPOSE for tool in tools),
            services=list(self.owners),
            overview=notes.overview,
        )
        try:
            async with asyncio.timeout(self.settings.minutes * 60), self.model() as (model, tariff):
                agent = Agent(
                    model,
                    Meter(tariff, runner.context.budget),
                    [runner.for_model(tool) for tool in tools],
                    self.redactor.redact,
                    _no_transcript,
                    max_calls=self.settings.calls + REFUSED_CALLS,
                )
                return await agent.ask(system, prompt, shape)
        except TimeoutError:
            reason = f"The limit of {self.settings.minutes:g} minutes was reached."
            raise RunEnded(Outcome.TIMED_OUT, reason) from None

    def _render(self, name: str, **facts: object) -> str:
        return render_prompt(PROMPTS / f"{name}.md", self.redactor, **facts)


async def _no_transcript(_role: str, _text: str) -> None:
    """The audit trail already has the calls and the answer."""
