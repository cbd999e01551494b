"""What every engine offers."""

from dataclasses import dataclass
from typing import Protocol, TypeVar

from pydantic import BaseModel

from app.domain.fix import Budget, Journal, Step
from app.fix.environment import Environment
from sandbox.protocol import Workspace

Answer = TypeVar("Answer", bound=BaseModel)


@dataclass(frozen=True)
class Assignment:
    """One prompt, and the copy of the project to work on it in."""

    step: Step
    system: str
    question: str
    environment: Environment
    workspace: Workspace
    budget: Budget
    journal: Journal

    async def transcribe(self, role: str, text: str) -> None:
        await self.journal.transcribe(self.step, role, text)


class Engine(Protocol):
    @property
    def model_name(self) -> str: ...

    @property
    def answer_tool(self) -> str:
        """The name of the tool with which the model answers."""

    async def work(self, assignment: Assignment, shape: type[Answer]) -> Answer:
        """Leaves its edits in the workspace. Raises RunEnded where it reaches no answer."""
