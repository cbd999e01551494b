"""Autofix's own loop, which runs in the app and sends commands into the sandbox."""

from dataclasses import dataclass

from app.agent.loop import ANSWER_TOOL, Agent
from app.agent.meter import Meter, Tariff
from app.domain.llm import Model
from app.fix.engines.protocol import Answer, Assignment
from app.fix.engines.toolbox import Toolbox
from rules.secrets import Redactor


@dataclass(frozen=True)
class BuiltinEngine:
    model: Model
    tariff: Tariff
    redactor: Redactor
    answer_tool = ANSWER_TOOL

    @property
    def model_name(self) -> str:
        return self.model.name

    async def work(self, assignment: Assignment, shape: type[Answer]) -> Answer:
        agent = Agent(
            self.model,
            Meter(self.tariff, assignment.budget),
            Toolbox(assignment, self.redactor).tools(),
            self.redactor.redact,
            assignment.transcribe,
        )
        return await agent.ask(assignment.system, assignment.question, shape)
