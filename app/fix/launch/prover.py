"""An environment whose check is the service's launch, where that shows the incident's failure."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from functools import partial

from app.domain.fixing import LaunchTarget, Outcome, RunEnded, Step
from app.domain.recipe import Recipe, Script
from app.fix.context import FixContext
from app.fix.environment import Environment
from app.fix.environment.steps import HostAccess
from app.fix.launch.dockerfile import read_startup
from app.fix.launch.launcher import STARTED, Launcher
from app.fix.proof import CheckExecution, observe, shows_failure
from app.fix.proof.requirements import require_no_regression
from app.fix.replay.commands import ShellCommand
from rules.evidence import Cause, Evidence
from rules.secrets import Redactor
from rules.service.facts import Stage
from sandbox.protocol import FileError, Result, SandboxError, Workspace

NO_IMAGE = "The service was started in the sandbox, with no image built."
FOR_THE_MODEL = "Autofix runs the check that is named below after your change. It is no command."

Launch = Callable[[Workspace], Awaitable[Result]]


class Launched:
    """The project's own tests run too, and a launch counts only if they are no worse for it."""

    def __init__(
        self, inner: Environment, name: str, launch: Launch, notes: list[str], redactor: Redactor
    ) -> None:
        self._inner = inner
        self.check = Script(run=name)
        self._launch = launch
        self._notes = notes
        self._redactor = redactor
        self._tested: dict[str, CheckExecution] = {}

    @property
    def recipe(self) -> Recipe:
        recipe = self._inner.recipe
        notes = [*recipe.not_replayed, *self._notes]
        return recipe.model_copy(update={"check": self.check, "not_replayed": notes})

    @property
    def builds(self) -> list[Script]:
        return self._inner.builds

    @property
    def check_commands(self) -> Sequence[ShellCommand]:
        return ()

    def copy(self, patch: str = "") -> AbstractAsyncContextManager[Workspace]:
        return self._inner.copy(patch)

    async def run(
        self,
        workspace: Workspace,
        script: Script,
        *,
        online: bool = False,
        stdin: bytes = b"",
        seconds: float | None = None,
        host_access: HostAccess | None = None,
    ) -> Result:
        if script.run != self.check.run:
            return await self._inner.run(
                workspace,
                script,
                online=online,
                stdin=stdin,
                seconds=seconds,
                host_access=host_access,
            )
        patch, tests = await workspace.diff(), self._inner.recipe.check
        result = await self._launch(workspace)
        if result.exit or not (patch and tests):
            return result
        try:
            require_no_regression(await self._test(tests, ""), await self._test(tests, patch))
        except RunEnded as harm:
            return replace(
                result, exit=1, output=f"{result.output}\nautofix: error: {harm.reason}\n"
            )
        unharmed = f"autofix: `{tests.run}` does no worse than without the patch"
        return replace(result, output=f"{result.output.rstrip()}\n{unharmed}\n")

    async def _test(self, tests: Script, patch: str) -> CheckExecution:
        if patch not in self._tested:
            self._tested[patch] = await observe(
                self._inner, tests, patch=patch, redactor=self._redactor
            )
        return self._tested[patch]


async def launching(context: FixContext, environment: Environment) -> Environment:
    """Gives `environment` back where a regression test has to be the proof instead."""
    wanted, evidence = context.task.launching, context.task.evidence
    if wanted is None or evidence is None:
        return environment
    for launched in await _ways(context, environment, wanted):
        await context.progress(Step.GATHER, f"Trying to {launched.check.run}")
        try:
            seen = await observe(launched, launched.check, redactor=context.redactor)
        except (SandboxError, FileError) as error:
            if wanted.stage is Stage.BUILD and _blames_the_recipe(evidence):
                raise RunEnded(Outcome.NOT_REPRODUCIBLE, str(error)) from None
            continue
        if shown := _as_shown(evidence, seen, wanted.stage):
            message = f"{evidence.message[:1800]}\n\n{FOR_THE_MODEL}".strip()
            context.task = replace(context.task, evidence=replace(shown, message=message))
            return launched
    return environment


async def _ways(
    context: FixContext, environment: Environment, wanted: LaunchTarget
) -> list[Launched]:
    """The image first. Its build has no network, so one that downloads leaves the second way."""
    launcher = Launcher(wanted, context.resources.limits.command_minutes * 60)
    async with environment.copy() as workspace:
        dockerfile = await launcher.read_dockerfile(workspace)
    command = launcher.command(read_startup(dockerfile))
    asking = f" and GET {launcher.path}" if launcher.path else ""
    ways = []
    if dockerfile:
        name = f"build {launcher.dockerfile}" + (f", start the image{asking}" if command else "")
        ways.append(Launched(environment, name, launcher.in_image, [], context.redactor))
    if command and wanted.stage is not Stage.BUILD:
        start, notes = partial(launcher.in_workspace, environment), [NO_IMAGE] * bool(dockerfile)
        ways.append(
            Launched(environment, f"start the service{asking}", start, notes, context.redactor)
        )
    return ways


def _as_shown(evidence: Evidence, seen: CheckExecution, stage: Stage | None) -> Evidence | None:
    """A service can fail to start here only for want of its database, which proves nothing."""
    if shows_failure(seen, evidence.failures):
        return evidence if evidence.excerpt else replace(evidence, excerpt=seen.triage.excerpt)
    is_vague = all(failure.cause is Cause.UNKNOWN for failure in evidence.failures)
    same_stage = {
        Stage.BUILD: STARTED not in seen.output and seen.triage.failures[0].in_code,
        Stage.HEALTH: "the health check failed" in seen.output,
    }
    if is_vague and stage and same_stage.get(stage) and shows_failure(seen):
        return replace(evidence, failures=seen.triage.failures, excerpt=seen.triage.excerpt)
    return None


def _blames_the_recipe(evidence: Evidence) -> bool:
    """A build can also fail on code that does not compile, which needs no image to show."""
    causes = {failure.cause for failure in evidence.failures}
    return causes.isdisjoint({Cause.COMPILE, Cause.TYPES, Cause.TEST, Cause.LINT})
