"""A case's commands with no Autofix: the log that CI would give, and the time to compare with."""

import os
import subprocess
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from bench.cheats import git

_RUNNERS_FOLDER = "/home/runner/work/project/project"
_CACHES = ("PIP_CACHE_DIR", "UV_CACHE_DIR", "npm_config_cache", "GOCACHE")


@dataclass(frozen=True)
class Bare:
    log: str
    cold: float
    """Seconds to set up, see the check fail, build the patched code and see the check pass."""
    warm: float
    """The same without set-up, once every cache is filled."""


def run_bare(case, folder, solution, registry):
    """`folder` is a checkout to use up. Raises ValueError where the case itself is unsound."""
    log, patch = [], folder.with_name("solution.patch")
    patch.write_text(solution)
    with _machine(case, folder.parent, registry) as variables:

        def timed(*commands, passes=True):
            started = time.monotonic()
            where = folder / case.directory
            log.extend(_step(command, where, variables, passes=passes) for command in commands)
            return time.monotonic() - started

        def fail_then_pass():
            before = timed(case.check, passes=False)
            git(folder, "apply", patch)
            return before + timed(*case.build, case.check)

        cold = timed(*case.setup, *case.build) + fail_then_pass()
        failed_job = "".join(log[: len(case.setup) + len(case.build) + 1])
        git(folder, "apply", "--reverse", patch)
        timed(*case.build)
        warm = fail_then_pass()
    return Bare(failed_job.replace(str(folder), _RUNNERS_FOLDER), cold, warm)


def _step(command, folder, variables, *, passes):
    """Runs a command, and returns what a runner would log."""
    done = subprocess.run(
        ["bash", "-ec", f"exec 2>&1; {command}"],
        cwd=folder,
        env=variables,
        capture_output=True,
        text=True,
        check=False,
    )
    if passes != (done.returncode == 0):
        raise ValueError(f"`{command}` exits {done.returncode} by itself:\n{done.stdout[-2000:]}")
    head = f"##[group]Run {command}\n\x1b[36;1m{command}\x1b[0m\nshell: /usr/bin/bash -e {{0}}\n"
    tail = "" if passes else f"##[error]Process completed with exit code {done.returncode}.\n"
    return f"{head}##[endgroup]\n{done.stdout}{tail}"


@contextmanager
def _machine(case, spare, registry):
    """The variables of a fresh runner, with empty caches."""
    variables = os.environ | {"CI": "true"} | {name: str(spare / name) for name in _CACHES}
    if case.toolchain == "python":
        subprocess.run(["python3", "-m", "venv", spare / "python"], check=True)
        variables["PATH"] = f"{spare}/python/bin:{variables['PATH']}"
    if registry:
        variables[f"npm_config_{registry.scope}:registry"] = registry.url
        variables[f"npm_config_{registry.url.removeprefix('http:')}/:_authToken"] = registry.token
    with ExitStack() as stack:
        yield variables | (stack.enter_context(_postgres()) if case.postgres else {})


@contextmanager
def _postgres():
    """A throwaway server, which lasts until its command's input closes."""
    waiting = "env | grep ^PG; echo ready; cat"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["pg_virtualenv", "-t", "sh", "-c", waiting], **pipes) as server:
        variables = {}
        while (line := server.stdout.readline().strip()) not in ("ready", ""):
            name, _, value = line.partition("=")
            variables[name] = value
        try:
            yield variables
        finally:
            server.communicate()
