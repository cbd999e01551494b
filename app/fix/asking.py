"""Puts one prompt to the engine, on a fresh copy, and never pays for the same one twice."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from app.domain.fixing import Outcome, RunEnded, Step
from app.fix.briefing import brief
from app.fix.context import FixContext, Replay
from app.fix.engines.protocol import Answer, Assignment
from app.fix.prompts import render
from sandbox.protocol import PatchError

ATTEMPTS = 3
"""A test or a patch that is not accepted goes back to the model twice at most."""


@dataclass(frozen=True)
class Setback:
    """Why the last attempt was not accepted."""

    reason: str
    patch: str = ""
    output: str = ""


@dataclass(frozen=True)
class Prompt:
    step: Step
    attempt: int = 1
    start: str = ""
    """The accepted patch that the copy starts with."""
    setback: Setback | None = None


async def ask(
    run: FixContext, scene: Replay, prompt: Prompt, shape: type[Answer]
) -> tuple[Answer, str]:
    """The answer, and the copy's whole patch against the checkout."""
    key = f"{prompt.step}-{prompt.attempt}"
    saved = await run.journal.load(key)
    if saved is None:
        saved = json.dumps(await _work(run, scene, prompt, shape))
        await run.journal.save(key, saved)
    work = json.loads(saved)
    run.learn(model=work["model"])
    return shape.model_validate(work["answer"]), work["patch"]


@asynccontextmanager
async def time_limit(minutes: float, what: str) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(minutes * 60) as limit:
            yield
    except TimeoutError:
        if not limit.expired():
            raise
        reason = f"{what} took longer than its limit of {minutes:g} minutes."
        raise RunEnded(Outcome.TIMED_OUT, reason) from None


async def _work(
    run: FixContext, scene: Replay, prompt: Prompt, shape: type[Answer]
) -> dict[str, object]:
    engine, step = await run.engine(), prompt.step
    run.learn(model=engine.model_name)
    again = f" again (attempt {prompt.attempt} of {ATTEMPTS})" if prompt.attempt > 1 else ""
    await run.tell(step, f"Asking {engine.model_name}{again}")
    system = render(
        "system", run.redactor, conventions=run.task.conventions, answer_tool=engine.answer_tool
    )
    async with scene.environment.copy(prompt.start) as workspace:
        facts = await brief(run, scene, workspace)
        question = render(step, run.redactor, setback=prompt.setback, **facts)
        assignment = Assignment(
            step, system, question, scene.environment, workspace, run.budget, run.journal
        )
        async with time_limit(run.resources.limits.prompt_minutes, f"The {step} step"):
            answer = await engine.work(assignment, shape)
        try:
            patch = "" if step is Step.DIAGNOSE else await workspace.diff()
        except PatchError as error:
            raise RunEnded(Outcome.BLOCKED, str(error)) from error
    return {"model": engine.model_name, "answer": answer.model_dump(), "patch": patch}
