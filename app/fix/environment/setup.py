"""Runs the stages of set-up in one workspace, and notes where they differ from CI."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from shlex import quote

from app.domain.fix import Journal, Step
from app.domain.recipe import Recipe, Script
from app.fix.environment import programs, steps
from app.fix.environment.steps import StepRunner, run_internal, without_root
from app.fix.environment.toolchains import uses_workers_python, wanted_versions
from rules.logs.terminal import clean_terminal
from sandbox.git import APPLY_VERBATIM
from sandbox.protocol import Result, Workspace

MAX_QUOTED_CHARS = 1200

_EXTENDING = Script(run=programs.EXTEND_CALLERS_PYTHON, shell="python3 -I {0}")
_PIP_LOG = "/tmp/pip.log"
# setuptools would otherwise pack modules again that the sources no longer have.
_FORGET_BUILT_MODULES = "git clean -fdxq -- build/lib 'build/lib.*' || true"
_UNDO = f"git {' '.join(APPLY_VERBATIM)} --reverse --exclude='*node_modules/*'"
_FORGET_TEST_RUN = f"go clean -testcache || true\n{steps.RESTORE_DATABASES}"


class SetupError(Exception):
    """A step of set-up failed. The message names it and quotes the end of its output."""

    def __init__(self, script: Script, result: Result, root: str) -> None:
        ending = (
            f"reached the {result.stopped} limit" if result.stopped else f"exited {result.exit}"
        )
        refused = "".join(f" {_refusal(host)}" for host in result.refused_hosts)
        tail = without_root(clean_terminal(result.output), root).strip()[-MAX_QUOTED_CHARS:]
        said = f"It ended with:\n{tail}" if tail else "It printed nothing."
        super().__init__(f"`{_title(script)}` {ending}.{refused} {said}")
        self.stopped = result.stopped


@dataclass
class SetupRunner:
    recipe: Recipe
    steps: StepRunner
    journal: Journal
    notes: list[str] = field(default_factory=list)

    async def provide_toolchains(self, workspace: Workspace, *, uses_pip: bool) -> None:
        variants: dict[str, str] = {one.name: one.variant for one in self.recipe.toolchains}
        for name, wanted in wanted_versions(self.recipe).items():
            program = programs.PROGRAMS[name]
            query = f"cd /; {program.executable} {program.version_flag}"
            answer = await run_internal(workspace, query)
            version = "" if answer.exit else programs.version_in(answer.output)
            asked = f"{name} {variants.get(name) or wanted}".strip()
            if not version:
                self.notes.append(f"The job used {asked}, which this worker does not have.")
                continue
            if variants.get(name) or not programs.satisfies(version, wanted):
                self.notes.append(f"The job used {asked}, and the replay {version}.")
            if name == "python" and uses_workers_python(self.recipe):
                await self._require(workspace, _EXTENDING)
            elif name in programs.ADAPTATIONS:
                adaptation = Script(run=programs.ADAPTATIONS[name], shell="bash -e {0}")
                await self._require(workspace, adaptation)
        if uses_pip and "python" not in variants:
            await self._require(workspace, _EXTENDING)

    async def run(self, workspace: Workspace, scripts: Iterable[Script]) -> None:
        for script in scripts:
            await self.journal.progress(Step.GATHER, f"Setting up: {_title(script)}")
            await self._require(workspace, script)

    async def rerun(self, workspace: Workspace, scripts: Iterable[Script]) -> None:
        for script in scripts:
            forget = Script(run=_FORGET_BUILT_MODULES, directory=script.directory)
            await self.steps.run(workspace, forget)
            await self.run(workspace, [script])

    async def compile(self, workspace: Workspace, scripts: Iterable[Script]) -> None:
        """Fills the compiler's cache. Errors are left for the check to report."""
        for script in scripts:
            await self.journal.progress(Step.GATHER, f"Compiling: {_title(script)}")
            await self.steps.run(workspace, script)

    async def warm(self, workspace: Workspace, check: Script) -> Result:
        """Keeps what the check downloads, and undoes what it changes. Needs a fresh fork."""
        await self.journal.progress(Step.GATHER, f"Fetching what is needed by: {_title(check)}")
        logged = check.model_copy(update={"environment": check.environment | {"PIP_LOG": _PIP_LOG}})
        await self._require_internal(workspace, steps.KEEP_DATABASES)
        result = await self.steps.run(workspace, logged, online=True)
        await self._require_internal(workspace, _FORGET_TEST_RUN)
        self.note_refusals(result)
        if changes := await workspace.diff():
            await self._require_internal(workspace, _UNDO, changes)
        await self._keep_wheels(workspace)
        return result

    def note_refusals(self, result: Result) -> None:
        self.notes += map(_refusal, result.refused_hosts)

    async def _require_internal(self, workspace: Workspace, run: str, stdin: str = "") -> None:
        if (result := await run_internal(workspace, run, stdin)).exit:
            raise SetupError(Script(run=run), result, workspace.root)

    async def _require(self, workspace: Workspace, script: Script) -> None:
        result = await self.steps.set_up(workspace, script)
        if result.exit and not script.optional:
            raise SetupError(script, result, workspace.root)
        self.note_refusals(result)

    async def _keep_wheels(self, workspace: Workspace) -> None:
        """Saves wheels of what pip installed, since pip cannot work offline from its cache."""
        search = f"grep -aoE 'Collecting [A-Za-z0-9._-]+|Successfully installed .*' {_PIP_LOG}"
        log = (await run_internal(workspace, search)).output
        fetched = set(map(_canonical, re.findall(r"Collecting (\S+)", log)))
        installed = " ".join(re.findall(r"Successfully installed (.*)", log)).split()
        releases = [release.rpartition("-") for release in dict.fromkeys(installed)]
        pins = [quote(f"{name}=={v}") for name, _, v in releases if _canonical(name) in fetched]
        if pins:
            keep = f'python3 -m pip wheel --quiet --no-deps --wheel-dir "$HOME/{steps.WHEELS}"'
            each = f'for pin in {" ".join(pins)}; do {keep} "$pin"; done'
            script = Script(run=f"{keep} {' '.join(pins)} || {each}")
            self.note_refusals(await self.steps.run(workspace, script, online=True))


def _canonical(package: str) -> str:
    return re.sub(r"[-_.]+", "-", package).lower()


def _refusal(host: str) -> str:
    return f"{host} was refused: it is not one of the hosts that set-up may reach."


def _title(script: Script) -> str:
    first, _, rest = script.run.strip().partition("\n")
    return first[:200] + (" ..." if rest else "")
