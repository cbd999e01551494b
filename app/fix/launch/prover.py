"""Finds a launch that shows a deployment's failure, and proves patches by it."""

from dataclasses import dataclass, replace

from app.domain.fix import LaunchTarget, Outcome, RunEnded, Step
from app.fix.context import Baseline, FixContext
from app.fix.environment import Environment
from app.fix.launch import checks
from app.fix.proof.checks import CheckExecution
from app.fix.proof.failures import shows_failure
from app.fix.proof.prover import ProofResult, ValidatedPatch
from app.fix.proof.sandbox_prover import Proof
from rules.evidence import Cause, Evidence, Finding
from rules.service.facts import Stage
from sandbox.protocol import FileError, SandboxError, Workspace

_FOR_THE_MODEL = "Autofix runs the check that is named below after your change. It is no command."


@dataclass(frozen=True)
class LaunchProver:
    """Requires the service to launch with the patch, and the project's tests to do no worse."""

    context: FixContext
    baseline: Baseline
    unpatched: Workspace
    failed_launch: CheckExecution

    async def prove(self, patch: ValidatedPatch) -> ProofResult:
        proof = Proof(self.context, self.baseline, self.unpatched, patch)
        return await proof.verdict(self._run(proof))

    async def _run(self, proof: Proof) -> list[Finding]:
        proof.runner.start_from(self.failed_launch)
        try:
            # A revision keeps its test, and a launch that fails only now and then needs one.
            if reproduction := self.context.result.reproduction:
                return await proof.by_reproduction(reproduction, self.failed_launch)
            return await proof.by_failing_check(self.failed_launch)
        except checks.RegressionError as regression:
            for execution in regression.executions:
                proof.runner.add_entry(execution, patched=True)
            raise


async def find_launch(
    context: FixContext, environment: Environment
) -> tuple[checks.LaunchCheck, Evidence] | None:
    """The first launch that shows the failure, and the evidence with what that launch adds."""
    target, evidence = context.task.launch, context.task.evidence
    if target is None or evidence is None:
        return None
    for launch in await _possible_launches(context, environment, target):
        await context.progress(Step.GATHER, f"Trying to {launch.name}")
        try:
            execution = await launch.run()
        except (SandboxError, FileError) as error:
            if target.stage is Stage.BUILD and _needs_an_image(evidence):
                raise RunEnded(Outcome.NOT_REPRODUCIBLE, str(error)) from None
            continue
        if shown := _evidence_shown(evidence, execution, target.stage):
            message = f"{evidence.message[:1800]}\n\n{_FOR_THE_MODEL}".strip()
            return launch, replace(shown, message=message)
    return None


async def _possible_launches(
    context: FixContext, environment: Environment, target: LaunchTarget
) -> list[checks.LaunchCheck]:
    """The image first. Its build has no network, so one that downloads leaves a direct launch."""
    service, seconds = target.service, context.resources.limits.command_minutes * 60
    async with environment.copy() as workspace:
        dockerfile = await checks.read_dockerfile(workspace, service)
    launches: list[checks.LaunchCheck] = []
    if dockerfile:
        image = checks.ImageLaunch(environment, context.redactor, service, dockerfile, seconds)
        launches.append(image)
    direct = checks.DirectLaunch(environment, context.redactor, service, dockerfile)
    if direct.starts and target.stage is not Stage.BUILD:
        launches.append(direct)
    return launches


def _evidence_shown(
    evidence: Evidence, launch: CheckExecution, stage: Stage | None
) -> Evidence | None:
    """The evidence, filled in from a launch that fails as the deployment did.

    Any other failure proves nothing: here a service may simply lack its database.
    """
    if shows_failure(launch, evidence.failures):
        return evidence if evidence.excerpt else replace(evidence, excerpt=launch.triage.excerpt)
    is_vague = all(failure.cause is Cause.UNKNOWN for failure in evidence.failures)
    same_stage = {
        Stage.BUILD: checks.STARTED not in launch.output and launch.triage.failures[0].in_code,
        Stage.HEALTH: "the health check failed" in launch.output,
    }
    if is_vague and stage and same_stage.get(stage) and shows_failure(launch):
        return replace(evidence, failures=launch.triage.failures, excerpt=launch.triage.excerpt)
    return None


def _needs_an_image(evidence: Evidence) -> bool:
    """Whether only a build can show the failure. Code that does not compile fails without one."""
    causes = {failure.cause for failure in evidence.failures}
    return causes.isdisjoint({Cause.COMPILE, Cause.TYPES, Cause.TEST, Cause.LINT})
