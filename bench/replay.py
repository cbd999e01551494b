"""Replays the test job of each repository that it is given, with no configuration.

    python -m bench.replay [--cache FOLDER] CHECKOUT...

The job is the first in the repository's workflows that runs tests on a push or a pull request,
and its matrix values are the middle ones on Linux. No log is given. A repository counts as replayed
when the job's test step passes offline, in a fresh copy, and reports that tests ran.
"""

import argparse
import asyncio
import re
import sys
import tempfile
import time
from pathlib import Path

from app.domain.fix import RunEnded
from app.domain.recipe import CiJob
from app.fix.environment import EnvironmentFactory
from app.fix.replay import commands, derive_recipe
from app.fix.replay.derive import job_contexts
from app.fix.replay.expressions import fill, resolve
from app.fix.replay.files import ProjectFiles, UnreadableError
from app.fix.replay.matrix import list_jobs
from app.settings.operator import Settings, Variables
from app.settings.repository import RepositoryConfig
from app.wiring.sandbox import build_sandbox
from rules.logs.terminal import clean_terminal

TESTS_RAN = re.compile(
    r"[1-9]\d* (?:tests? )?pass(?:ed|ing)|[Pp]ass(?:ed)?:? +[1-9]\d*|Ran [1-9]\d* tests|^ok\s+\S.*",
    re.MULTILINE,
)


class Counter:
    """A journal that counts set-up's steps."""

    def __init__(self):
        self.steps = 0

    async def progress(self, step, note):
        self.steps += 1
        print(f"  {note}", file=sys.stderr)


def find_test_job(checkout):
    files = ProjectFiles(checkout)
    paths = sorted(checkout.glob(".github/workflows/*.y*ml"))
    for path in sorted(paths, key=lambda path: not re.match("test|ci", path.stem)):
        job = CiJob(workflow_path=str(path.relative_to(checkout)), name="", event="push")
        try:
            candidates = list_jobs(files, job.workflow_path, job_contexts(files, job))
        except UnreadableError:
            continue
        candidates = [
            candidate for candidate in candidates if runs_tests_on_linux(candidate, files)
        ]
        if candidates := [
            candidate
            for candidate in candidates
            if candidate.definition is candidates[0].definition
        ]:
            return job.model_copy(update={"name": candidates[len(candidates) // 2].names[0]})
    return None


def runs_tests_on_linux(candidate, files):
    scripts = [
        fill(step.run, candidate.contexts) or step.run for step in candidate.definition.steps
    ]
    found = [one for script in scripts for one in commands.commands_in(script, files)]
    return (
        re.search("push|pull_request", str(candidate.workflow.on))
        and "ubuntu" in str(resolve(candidate.definition.runs_on, candidate.contexts)).lower()
        and (commands.uses(found, commands.TEST) or re.match(r"tests?\b", candidate.names[0]))
    )


async def replay(environments, checkout, recipe):
    """Whether it replayed, and a line that says how."""
    journal, started = Counter(), time.monotonic()
    async with environments.prepare(
        checkout,
        recipe,
        cache_scope=str(checkout),
        from_fork=False,
        command_seconds=900,
        journal=journal,
    ) as environment:
        ready = f"{journal.steps} set-up steps in {time.monotonic() - started:.1f} s"
        async with environment.copy() as workspace:
            result = await environment.run(workspace, recipe.check)
    output = clean_terminal(result.output)
    ran = TESTS_RAN.findall(output)
    passed = result.exit == 0 and bool(ran)
    if not passed:
        print(output[-3000:], file=sys.stderr)
    notes = " ".join(environment.recipe.not_replayed)
    return passed, f"{ready}; exit {result.exit} in {result.seconds:.1f} s; {ran[-1:]} {notes}"


async def attempt(environments, checkout):
    if not (job := find_test_job(checkout)):
        return False, "no test job was found"
    recipe = derive_recipe(checkout, job, RepositoryConfig())
    if recipe.check is None:
        return False, " ".join(recipe.not_replayed)
    try:
        passed, how = await replay(environments, checkout, recipe)
    except RunEnded as ending:
        passed, how = False, ending.reason
    return passed, f"[{job.name}] {recipe.check.run!r}: {how}"


async def main(checkouts, cache):
    settings = Settings()
    sandbox = build_sandbox(settings, Variables(data_dir=cache), local=False)
    environments = EnvironmentFactory(sandbox, settings.environments, cache / "environments")
    replayed = 0
    for checkout in checkouts:
        passed, how = await attempt(environments, checkout)
        replayed += passed
        print("REPLAYED" if passed else "FAILED  ", checkout.name, how, flush=True)
    print(f"{replayed} of {len(checkouts)} replayed")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", nargs="+", type=lambda text: Path(text).resolve())
    parser.add_argument("--cache", type=Path, help="kept, so that a second run finds it warm")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(arguments.checkouts, arguments.cache or Path(folder)))
