"""The three prompts, and the shape of each one's answer.

A model works with these tools, of which diagnose has only the first two:

    shell(command, seconds=120)    read(path, start=1, end=None)
    edit(path, old, new)           write(path, content)

It ends each prompt by calling `answer`, alone, or by replying with the same fields as JSON:

    diagnose    answer(cause, files, confidence, testable)
    reproduce   answer(command, obstacle="")              an empty command gives up
    fix         answer(fixed, title, summary, risks="")   fixed=false gives up
"""

from pathlib import Path

from pydantic import BaseModel

from app.agent.prompts import render_prompt
from app.domain.fixing import ChangeSummary, Diagnosis
from rules.secrets import Redactor


class DiagnoseAnswer(Diagnosis):
    """Ends this step with your diagnosis."""


class ReproduceAnswer(BaseModel):
    """Ends this step, once the test is written."""

    command: str
    obstacle: str = ""


class FixAnswer(ChangeSummary):
    """Ends this step, once your edits are made."""

    fixed: bool


def render(name: str, redactor: Redactor, **facts: object) -> str:
    return render_prompt(Path(__file__).with_name(f"{name}.md"), redactor, **facts)
