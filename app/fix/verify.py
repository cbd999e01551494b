"""Judges a patch, whoever made it: not offered before, valid, and proven."""

from app.domain.fixing import Budget, FixResult, FixTask, Journal, Outcome, RunEnded
from app.fix.context import Baseline, FixContext, FixResources, time_limit
from app.fix.gather import gather
from app.fix.launch import launching
from app.fix.proof import prove
from rules.patch import is_test_file, parse_patch
from sandbox.protocol import SandboxError


async def verify(context: FixContext, baseline: Baseline, patch: str) -> FixResult:
    """What the run would end in, were this its last patch."""
    if any(same_fix(patch, rejected) for rejected in context.task.rejected_patches):
        verdict = FixResult(
            outcome=Outcome.REJECTED, reason="This very fix was offered before, and turned down."
        )
    else:
        verdict = await prove(
            baseline.environment,
            patch,
            failures=baseline.evidence.failures,
            reproduction=context.result.reproduction,
            baseline=baseline.execution,
            journal=context.journal,
            redactor=context.redactor,
        )
    return with_verdict(context.result, verdict).model_copy(update={"patch": verdict.patch})


def with_verdict(result: FixResult, verdict: FixResult) -> FixResult:
    judged = ("outcome", "reason", "needs_review", "findings", "proof")
    not_replayed = list(dict.fromkeys([*result.not_replayed, *verdict.not_replayed]))
    return result.model_copy(
        update={name: getattr(verdict, name) for name in judged} | {"not_replayed": not_replayed}
    )


def same_fix(patch: str, other: str) -> bool:
    """Whether both make the same edits, wherever the lines now are and whatever tests they add."""
    return bool(other) and _edits(patch) == _edits(other)


def _edits(patch: str) -> set[object]:
    files = parse_patch(patch)
    essential = [file for file in files if file.removed or not is_test_file(file.path)] or files
    return {
        (
            file.old_path,
            file.new_path,
            file.binary,
            tuple(line.text.rstrip() for line in file.removed if line.text.strip()),
            tuple(line.text.rstrip() for line in file.added if line.text.strip()),
        )
        for file in essential
    }


async def prove_again(
    task: FixTask, fixed: FixResult, resources: FixResources, budget: Budget, journal: Journal
) -> FixResult:
    """`fixed`, with the verdict of the proof on `task`'s checkout. No model is asked.

    The outcome is `not_needed` only where the failure is gone without the patch.
    """
    context = FixContext(task, resources, budget, journal)
    context.result = fixed
    try:
        async with time_limit(resources.limits.run_minutes, "The second proof"):
            return await _prove(context, fixed)
    except RunEnded as ended:
        verdict = FixResult(outcome=ended.outcome, reason=resources.redactor.redact(ended.reason))
    except SandboxError as error:
        verdict = FixResult(outcome=Outcome.FAILED, reason=resources.redactor.redact(str(error)))
    return with_verdict(fixed, verdict)


async def _prove(context: FixContext, fixed: FixResult) -> FixResult:
    prepared = await context.resources.prepare(context.task, context.journal)
    baseline = await gather(
        context, prepared if fixed.reproduction else await launching(context, prepared)
    )
    if context.task.launching and not (fixed.reproduction or baseline.replayed):
        raise RunEnded(Outcome.NOT_NEEDED, "The service does not fail in that way there.")
    if not fixed.reproduction and baseline.execution and baseline.execution.exit == 0:
        raise RunEnded(Outcome.NOT_NEEDED, f"`{baseline.execution.script.run}` passes there.")
    result = await verify(context, baseline, fixed.patch)
    if fixed.reproduction and result.outcome is Outcome.NOT_REPRODUCIBLE:
        command = fixed.reproduction.command
        if any((e.command, e.when, e.exit) == (command, "before", 0) for e in result.proof):
            raise RunEnded(Outcome.NOT_NEEDED, "The new test passes there without the fix.")
    return result
