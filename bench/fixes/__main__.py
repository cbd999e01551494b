"""Fixes a fault in each of a list of real projects, and times that beside the bare commands.

    python -m bench.fixes [--sources FOLDER] [CASE...]

Each case's job first runs bare, outside any sandbox, which gives its log. The App's own code then
goes from that log and the workflow to a proven patch, twice: with an empty cache, and with a warm
one. A scripted model supplies the right patch at once, so this measures all but the model.

The bare time is that of set-up (cold only), the failing check, building the patch and the passing
check, all in one folder. What the proof repeats to rule out chance counts against Autofix.
Needs Debian, with pip, npm, go, cargo and pg_virtualenv on PATH.
"""

import argparse
import asyncio
import os
import shutil
import sys
import time
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from app.agent.meter import MemoryBudget
from app.domain.fix import FixResult, FixTask, Outcome
from app.domain.recipe import CiJob, CiStep
from app.fix import pipeline
from app.fix.proof.checks import CommandCheck
from app.fix.replay import derive_recipe
from app.settings.operator import Settings, Variables
from app.settings.repository import RepositoryConfig
from app.wiring.fix import open_fix_resources
from bench.fixes import JOB, WORKFLOW, read_cases
from bench.fixes.bare import run_bare
from bench.fixes.registry import PrivateRegistry
from bench.fixes.sources import Sources
from rules.evidence import Evidence
from rules.secrets import Redactor
from rules.triage import triage
from tests.world.models import ScriptedModel, call

TOKEN_VARIABLE = "BENCHMARK_REGISTRY_TOKEN"


class Notes:
    """A journal that keeps only the progress."""

    def __init__(self):
        self.notes = []
        self._started = time.monotonic()

    async def progress(self, step, note):
        self.notes.append(note)
        print(f"  {time.monotonic() - self._started:5.1f} s {note[:150]}", file=sys.stderr)

    async def save(self, key, value): ...

    async def load(self, key): ...

    async def transcribe(self, step, role, text): ...

    @property
    def setup_steps(self):
        """Those before the check first runs. A patch may still have to be built."""
        runs = (index for index, note in enumerate(self.notes) if note.startswith("Running "))
        return next(runs, len(self.notes))


@dataclass(frozen=True)
class Attempt:
    result: FixResult
    seconds: float
    bare_seconds: float
    checks: int
    setup_steps: int

    @property
    def is_fixed(self):
        return self.result.outcome is Outcome.FIXED

    @property
    def is_quick(self):
        return self.is_fixed and self.seconds <= 1.2 * self.bare_seconds + 2

    def __str__(self):
        outcome = self.result.outcome + "*" * self.result.needs_review
        times = f"{self.checks:2} checks {self.seconds:5.1f} s, bare {self.bare_seconds:5.1f} s"
        return f"{outcome:7} {times} {'  ok' if self.is_quick else 'over'}"


def task_from(case, checkout, log):
    passed = [CiStep(name=f"Run {run}", conclusion="success") for run in [*case.setup, *case.build]]
    steps = [*passed, CiStep(name=f"Run {case.check}", conclusion="failure")]
    job = CiJob(workflow_path=WORKFLOW, name=JOB, event="push", steps=steps, log=log)
    seen = triage(log.encode())
    return FixTask(
        checkout,
        derive_recipe(checkout, job, RepositoryConfig(), seen.command),
        evidence=Evidence(failures=seen.failures, excerpt=seen.excerpt, command=seen.command),
        cache_scope=case.name,
    )


def script_for(case, solution):
    """It writes no test and has no second idea, so a failure that is not replayed is a miss."""
    return [
        call("answer", cause="A slip.", files=case.fault[:1], confidence="high", testable=True),
        call("shell", command=f"git apply <<'END'\n{solution}END"),
        call("answer", fixed=True, title="Fix the fault", summary="It is undone."),
        call("answer", fixed=False, title="", summary="That was the right patch."),
    ]


def settings_for(registry):
    if registry is None:
        return Settings()
    os.environ[TOKEN_VARIABLE] = registry.token
    private = {"kind": "npm", "url": registry.url, "scope": registry.scope}
    return Settings(sandbox={"registries": [private | {"token_variable": TOKEN_VARIABLE}]})


async def fix(task, settings, model, data, journal):
    variables = Variables(data_dir=data, ANTHROPIC_API_KEY=model.key, ANTHROPIC_BASE_URL=model.url)
    limits = settings.limits
    async with open_fix_resources(settings, variables, Redactor(), limits=limits) as resources:
        return await pipeline.fix(task, resources, MemoryBudget(limits), journal)


def measure(case, sources, folder, registry):
    """The cold attempt, and then the warm one."""
    checkout = folder / "checkout"
    solution = case.check_out(sources, checkout)
    bare = run_bare(case, shutil.copytree(checkout, folder / "bare/project"), solution, registry)
    for bare_seconds in (bare.cold, bare.warm):
        with (
            ScriptedModel(script_for(case, solution)) as model,
            patch.object(
                CommandCheck, "execute", autospec=True, side_effect=CommandCheck.execute
            ) as execute,
        ):
            journal, started = Notes(), time.monotonic()
            task = task_from(case, checkout, bare.log)
            result = asyncio.run(fix(task, settings_for(registry), model, folder / "data", journal))
            seconds = time.monotonic() - started
        print(f"  {result.reason}", *(f.message for f in result.findings), file=sys.stderr)
        yield Attempt(result, seconds, bare_seconds, execute.call_count, journal.setup_steps)
    if registry and registry.downloads != 2:
        raise ValueError("The private package was not downloaded once bare and once by Autofix.")


def main(cases, sources):
    colds, warms = [], []
    for case in cases:
        serving = PrivateRegistry(sources.archive(case.private)) if case.private else nullcontext()
        with TemporaryDirectory() as folder, serving as registry:
            cold, warm = measure(case, sources, Path(folder), registry)
        print(f"{case.name:14} cold: {cold} | warm: {warm}", flush=True)
        colds.append(cold)
        warms.append(warm)
    for name, attempts in (("Cold", colds), ("Warm", warms)):
        print(
            f"{name}, of {len(attempts)}: {sum(one.is_fixed for one in attempts)} fixed,",
            f"{sum(one.result.needs_review for one in attempts)} marked for review (*),",
            f"{sum(one.is_quick for one in attempts)} within 20% plus 2 s of the bare commands;",
            f"{sum(one.seconds for one in attempts):.0f} s in all",
            f"against {sum(one.bare_seconds for one in attempts):.0f} s;",
            f"{sum(one.setup_steps for one in attempts)} steps of set-up",
        )


if __name__ == "__main__":
    known = read_cases()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(known))
    parser.add_argument("--sources", type=Path, help="keeps the downloads for another run")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(known):
        parser.error(f"there is no case {unknown.pop()}")
    with TemporaryDirectory() as spare:
        chosen = [known[name] for name in arguments.cases or known]
        main(chosen, Sources((arguments.sources or Path(spare)).absolute()))
