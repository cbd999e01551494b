"""Runs a command once on a fresh copy, and notes what it showed."""

import asyncio
import secrets
from collections.abc import Mapping
from dataclasses import dataclass

from app.domain.recipe import Script
from app.fix.environment import Environment
from app.fix.proof.recording import record
from rules.evidence import Cause, Failure, Triage
from rules.results import Results
from rules.secrets import Redactor
from rules.triage import UnreadableLog, triage
from sandbox.protocol import Stop, Workspace


@dataclass(frozen=True)
class Observation:
    script: Script
    exit: int
    output: str
    """Redacted."""
    seconds: float
    stopped: Stop | None
    triage: Triage
    tests: Results
    seed: int
    """Of Python's hashes. Runs that share it see sets in the same order."""
    root: str
    """Where the command saw the repository."""

    @property
    def is_green(self) -> bool:
        """An exit status is easily forced, so the runner's own account must agree with it."""
        return self.exit == 0 and not self.tests.failing

    @property
    def is_static(self) -> bool:
        """Whether the tool that failed only reads the code."""
        cause = self.triage.failures[0].cause
        return cause in (Cause.COMPILE, Cause.TYPES, Cause.LINT, Cause.FORMAT)


def new_seed() -> int:
    return secrets.randbits(32)


async def observe(
    environment: Environment,
    script: Script,
    *,
    redactor: Redactor,
    patch: str = "",
    files: Mapping[str, str] | None = None,
    seed: int | None = None,
) -> Observation:
    """`files` are written over the patched copy. Raises PatchError."""
    async with environment.copy(patch) as workspace:
        for path, text in (files or {}).items():
            await workspace.write(path, text.encode(errors="surrogateescape"))
        return await observe_in(environment, workspace, script, redactor, seed)


async def observe_in(
    environment: Environment,
    workspace: Workspace,
    script: Script,
    redactor: Redactor,
    seed: int | None = None,
) -> Observation:
    seed = new_seed() if seed is None else seed
    result, tests = await record(environment, workspace, script, seed)
    output = await asyncio.to_thread(redactor.redact, result.output)
    seen = _unexplained("The command passed")
    if result.exit or tests.failing:
        seen = await asyncio.to_thread(_explain, output, script.run)
    return Observation(
        script,
        result.exit,
        output,
        result.seconds,
        result.stopped,
        seen,
        tests,
        seed,
        workspace.root,
    )


def _explain(output: str, command: str) -> Triage:
    try:
        return triage(output.encode(errors="replace"), command=command)
    except UnreadableLog:
        return _unexplained("The command failed and printed no text")


def _unexplained(summary: str) -> Triage:
    return Triage((Failure(Cause.UNKNOWN, summary),), ())
