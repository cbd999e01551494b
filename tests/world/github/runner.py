"""Runs a workflow's `run:` steps for real. Actions (`uses:`) only appear in the log.

It knows `needs`, a plain matrix, `env`, `shell: bash`, `working-directory` and a job's
`continue-on-error`. It refuses conditions and other expressions rather than guess at them.
"""

from __future__ import annotations

import itertools
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from tests.world.github.logs import Step, workspace_of
from tests.world.github.site import Json

if TYPE_CHECKING:
    from tests.world.github.actions import WorkflowRun

SHELLS = {None: Step.shell, "bash": "/usr/bin/bash --noprofile --norc -e -o pipefail {0}"}
STEP_TIMEOUT = 120


def run_jobs(run: WorkflowRun, env: dict[str, str]) -> None:
    done = {job.name: job.conclusion for job in run.jobs if job.conclusion}
    passed: dict[str, bool] = {}
    for key, job in run.workflow["jobs"].items():
        needs = job.get("needs", [])
        ready = all(passed[need] for need in ([needs] if isinstance(needs, str) else needs))
        names = []
        for name, leg in _legs(key, job):
            may_fail = str(leg.get("continue-on-error")).lower() == "true"
            names += [] if may_fail and ready else [name]
            if name in done:
                continue
            steps = list(_run_steps(run, leg, env)) if ready else []
            failed = any(step.exit_code for step in steps)
            done[name] = "failure" if failed else "success" if ready else "skipped"
            run.finish_job(name, done[name], steps=steps, continue_on_error=may_fail)
        passed[key] = all(done[name] == "success" for name in names)


def _legs(key: str, job: Json) -> Iterator[tuple[str, Json]]:
    matrix = job.get("strategy", {}).get("matrix", {})
    for values in itertools.product(*matrix.values()):
        chosen = {f"matrix.{axis}": str(value) for axis, value in zip(matrix, values, strict=True)}
        leg = _fill_in(job, chosen)
        named_by_matrix = leg.get("name") != job.get("name")
        suffix = f" ({', '.join(chosen.values())})" if chosen and not named_by_matrix else ""
        yield leg.get("name", key) + suffix, leg


def _fill_in(value, chosen: dict[str, str]):
    if isinstance(value, dict):
        if "if" in value:
            raise NotImplementedError("The stand-in runner does not evaluate `if`.")
        return {key: _fill_in(item, chosen) for key, item in value.items()}
    if isinstance(value, list):
        return [_fill_in(item, chosen) for item in value]
    if isinstance(value, str):
        return re.sub(r"\$\{\{\s*(.*?)\s*\}\}", lambda found: chosen[found[1]], value)
    return value


def _run_steps(run: WorkflowRun, job: Json, env: dict[str, str]) -> Iterator[Step]:
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Path(scratch).resolve() / "workspace"
        workspace.mkdir()
        run.repo.git.check_out(run.checked_out, workspace)
        defaults = {}
        for level in run.workflow, job:
            defaults |= level.get("defaults", {}).get("run", {})
        failed = False
        for written in job["steps"]:
            spec = defaults | written
            variables = run.workflow.get("env", {}) | job.get("env", {}) | spec.get("env", {})
            step = Step(
                spec.get("run", ""),
                name=spec.get("name"),
                uses=spec.get("uses", ""),
                inputs=spec.get("with", {}),
                env={key: str(value) for key, value in variables.items()},
                shell=SHELLS[spec.get("shell")],
                skipped=failed,
            )
            if step.run and not failed:
                done = _run_script(step, workspace, spec.get("working-directory", "."), env)
                output = done.stdout.replace(str(workspace), workspace_of(run))
                step = replace(step, output=output, exit_code=done.returncode)
                failed = done.returncode != 0
            yield step


def _run_script(
    step: Step, workspace: Path, folder: str, env: dict[str, str]
) -> subprocess.CompletedProcess[str]:
    script = workspace.parent / "step.sh"
    script.write_text(step.run)
    runner_env = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(workspace.parent),
        "LANG": "C.UTF-8",
        "CI": "true",
        "GITHUB_ACTIONS": "true",
        "GITHUB_WORKSPACE": str(workspace),
    }
    return subprocess.run(
        [shutil.which("bash"), *step.shell.split()[1:-1], script],
        cwd=workspace / folder,
        env=runner_env | env | step.env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        timeout=STEP_TIMEOUT,
        check=False,
    )
