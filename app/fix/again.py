"""Proves a finished fix once more, on a later commit."""

from app.domain.fixing import Budget, FixResult, FixTask, Journal, Outcome, RunEnded
from app.fix.asking import time_limit
from app.fix.gather import gather
from app.fix.judging import judge, with_verdict
from app.fix.launch import launching
from app.fix.run import Run
from app.fix.workshop import Workshop
from sandbox.protocol import SandboxError


async def prove_again(
    task: FixTask, fixed: FixResult, workshop: Workshop, budget: Budget, journal: Journal
) -> FixResult:
    """`fixed`, with the verdict of the proof on `task`'s checkout. No model is asked.

    The outcome is `not_needed` only where the failure is gone without the patch.
    """
    run = Run(task, workshop, budget, journal)
    run.learned = fixed
    try:
        async with time_limit(workshop.limits.run_minutes, "The second proof"):
            return await _prove(run, fixed)
    except RunEnded as ended:
        verdict = FixResult(outcome=ended.outcome, reason=workshop.redactor.redact(ended.reason))
    except SandboxError as error:
        verdict = FixResult(outcome=Outcome.FAILED, reason=workshop.redactor.redact(str(error)))
    return with_verdict(fixed, verdict)


async def _prove(run: Run, fixed: FixResult) -> FixResult:
    prepared = await run.workshop.prepare(run.task, run.journal)
    scene = await gather(run, prepared if fixed.reproduction else await launching(run, prepared))
    if run.task.launching and not (fixed.reproduction or scene.replayed):
        raise RunEnded(Outcome.NOT_NEEDED, "The service does not fail in that way there.")
    if not fixed.reproduction and scene.baseline and scene.baseline.exit == 0:
        raise RunEnded(Outcome.NOT_NEEDED, f"`{scene.baseline.script.run}` passes there.")
    result = await judge(run, scene, fixed.patch)
    if fixed.reproduction and result.outcome is Outcome.NOT_REPRODUCIBLE:
        command = fixed.reproduction.command
        if any((e.command, e.when, e.exit) == (command, "before", 0) for e in result.proof):
            raise RunEnded(Outcome.NOT_NEEDED, "The new test passes there without the fix.")
    return result
