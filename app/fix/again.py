"""Proves a finished fix once more, on a later commit."""

from app.domain.fixing import Budget, FixResult, FixTask, Journal, Outcome, RunEnded
from app.fix.asking import time_limit
from app.fix.judging import with_verdict
from app.fix.launch import launching
from app.fix.proof import prove
from app.fix.run import Run
from app.fix.workshop import Workshop
from sandbox.protocol import SandboxError


async def prove_again(
    task: FixTask, fixed: FixResult, workshop: Workshop, budget: Budget, journal: Journal
) -> FixResult:
    """`fixed`, with the verdict of the proof on `task`'s checkout. No model is asked."""
    run = Run(task, workshop, budget, journal)
    try:
        async with (
            time_limit(workshop.limits.command_minutes, "The second proof"),
            workshop.prepare(task, journal) as prepared,
        ):
            environment = prepared if fixed.reproduction else await launching(run, prepared)
            verdict = await prove(
                environment,
                fixed.patch,
                failures=run.task.evidence.failures if run.task.evidence else (),
                reproduction=fixed.reproduction,
                journal=journal,
                redactor=workshop.redactor,
            )
    except RunEnded as ended:
        verdict = FixResult(outcome=ended.outcome, reason=workshop.redactor.redact(ended.reason))
    except SandboxError as error:
        verdict = FixResult(outcome=Outcome.FAILED, reason=workshop.redactor.redact(str(error)))
    return with_verdict(fixed, verdict)
