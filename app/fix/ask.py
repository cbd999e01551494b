"""Sends one prompt to the engine, with the facts that it shows up front to save model calls."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from posixpath import join, normpath

from app.agent.prompts import render_prompt
from app.domain.fix import Outcome, RunEnded, Step
from app.fix.context import Baseline, FixContext, time_limit
from app.fix.engines.files import list_files, numbered_lines, read_text
from app.fix.engines.protocol import Answer, Assignment
from app.fix.proof.failures import findings_of
from rules.evidence import Evidence, excerpt_text
from sandbox.protocol import FileError, PatchError, Workspace

ATTEMPTS = 3
"""A test or a patch that is not accepted goes back to the model twice at most."""

MOST_SOURCES = 3
MOST_LOCATIONS = 12
MOST_SOURCE_CHARS = 6_000
LINES_AROUND = 30
MOST_REJECTED_PATCHES = 3

_PROMPTS = Path(__file__).with_name("prompts")
_FRAME = r"(?<![\w./-])(?!node_modules/|\.?venv/)(\w[\w./-]{0,200}\.\w{1,4}):(\d{1,9})"


@dataclass(frozen=True)
class FailedAttempt:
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
    failed: FailedAttempt | None = None


async def ask(
    context: FixContext, baseline: Baseline, prompt: Prompt, shape: type[Answer]
) -> tuple[Answer, str]:
    """Returns the answer, and the patch that the model made on a fresh copy.

    Both are saved in the journal, so that a resumed run does not pay for them again.
    """
    key = f"{prompt.step}-{prompt.attempt}"
    saved = await context.journal.load(key)
    if saved is None:
        saved = json.dumps(await _work(context, baseline, prompt, shape))
        await context.journal.save(key, saved)
    work = json.loads(saved)
    context.update(model=work["model"])
    return shape.model_validate(work["answer"]), work["patch"]


async def _work(
    context: FixContext, baseline: Baseline, prompt: Prompt, shape: type[Answer]
) -> dict[str, object]:
    engine, step = await context.engine(), prompt.step
    context.update(model=engine.model_name)
    again = f" again (attempt {prompt.attempt} of {ATTEMPTS})" if prompt.attempt > 1 else ""
    await context.progress(step, f"Asking {engine.model_name}{again}")
    async with baseline.environment.copy(prompt.start) as workspace:
        facts = await _facts(context, baseline, workspace)
        facts |= {"answer_tool": engine.answer_tool, "failed": prompt.failed}
        system = render_prompt(_PROMPTS / "system.md", context.redactor, **facts)
        question = render_prompt(_PROMPTS / f"{step}.md", context.redactor, **facts)
        assignment = Assignment(
            step, system, question, baseline.environment, workspace, context.budget, context.journal
        )
        async with time_limit(context.resources.limits.prompt_minutes, f"The {step} step"):
            answer = await engine.work(assignment, shape)
        try:
            patch = "" if step is Step.DIAGNOSE else await workspace.diff()
        except PatchError as error:
            raise RunEnded(Outcome.BLOCKED, str(error)) from error
    return {"model": engine.model_name, "answer": answer.model_dump(), "patch": patch}


async def _facts(
    context: FixContext, baseline: Baseline, workspace: Workspace
) -> dict[str, object]:
    """The variables of the prompts' templates."""
    task, evidence = context.task, baseline.evidence
    return {
        "evidence": evidence,
        "excerpt": excerpt_text(evidence.excerpt),
        "findings": list(_findings(evidence)),
        "execution": baseline.execution,
        "shows_failure": baseline.shows_failure,
        "builds": baseline.environment.builds,
        "conventions": task.conventions,
        "hint": task.hint,
        "revising": task.revises,
        "rejected_patches": task.rejected_patches[-MOST_REJECTED_PATCHES:],
        "diagnosis": context.result.diagnosis,
        "reproduction": context.result.reproduction,
        "listing": await list_files(workspace),
        "sources": await _sources(context, baseline, workspace),
    }


def _findings(evidence: Evidence) -> Iterator[str]:
    for failure in evidence.failures:
        if not failure.findings:
            yield failure.summary
        for finding in failure.findings:
            location = ":".join(str(part) for part in (finding.path, finding.line) if part)
            yield f"{location}: {finding.message}" if location else finding.message


async def _sources(context: FixContext, baseline: Baseline, workspace: Workspace) -> list[str]:
    """The files to show: a short one whole, and of a long one the lines that matter."""
    lines: dict[str, int] = {}
    for path, line in _locations(context, baseline):
        lines[path] = lines.get(path) or line
    sources: list[str] = []
    for path, line in list(lines.items())[:MOST_LOCATIONS]:
        if len(sources) == MOST_SOURCES:
            break
        with suppress(FileError):  # A log or a model may name a file that is not there.
            text = context.redactor.redact(await read_text(workspace, path))
            around = (max(1, line - LINES_AROUND), line + LINES_AROUND)
            span = around if len(text) > MOST_SOURCE_CHARS else (1, None)
            if "\0" not in text:
                sources.append(f"{path}\n{numbered_lines(text, MOST_SOURCE_CHARS, *span)}")
    return sources


def _locations(context: FixContext, baseline: Baseline) -> Iterator[tuple[str, int]]:
    """Paths and lines that the diagnosis names, then those in the log. An unknown line is 0."""
    if diagnosis := context.result.diagnosis:
        for path in diagnosis.files:
            cited = re.search(rf"{re.escape(path)}:(\d{{1,9}})", diagnosis.cause)
            yield path, int(cited[1]) if cited else 0
    findings = findings_of(baseline.evidence.failures)
    named = [(finding.path, finding.line or 0) for finding in findings if finding.path]
    frames = re.findall(_FRAME, excerpt_text(baseline.evidence.excerpt))
    for path, line in [*named, *reversed(frames)]:
        # A tool names files from its own folder, or by a path that was made relative.
        for folder in (baseline.execution.check.directory if baseline.execution else ".", "."):
            yield normpath(join(folder, path)), int(line)
