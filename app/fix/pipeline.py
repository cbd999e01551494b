"""A fix from start to end: gather, remedy, diagnose, reproduce, fix, validate, prove."""

import asyncio
import traceback

from app.domain.fix import FAULT, Budget, FixResult, FixTask, Journal, Outcome, RunEnded, Step
from app.errors import UnavailableError
from app.fix.context import Baseline, FixContext, FixResources, time_limit
from app.fix.gather import gather, require_something_to_fix
from app.fix.steps import diagnose, patch_and_prove, remedy, reproduce
from app.fix.verify import verify
from sandbox.protocol import PatchError, SandboxError

PRELOAD_SECONDS = 1
"""Set-up that takes longer imports the model's SDK meanwhile. A quick run may never need it."""


async def fix(
    task: FixTask, resources: FixResources, budget: Budget, journal: Journal
) -> FixResult:
    """Runs a fix. Unless it is cancelled, it ends in a named outcome, with all that it found out.

    Raises UnavailableError where the journal or the budget cannot be reached: the run can resume
    later. Every text in the result is redacted, except the patches.
    """
    context = FixContext(task, resources, budget, journal)
    try:
        async with time_limit(resources.limits.run_minutes, "The run"):
            context.result = await _fix(context)
    except RunEnded as ended:
        context.update(outcome=ended.outcome, reason=ended.reason)
    except (SandboxError, PatchError) as error:
        context.update(outcome=Outcome.FAILED, reason=str(error))
    except UnavailableError:
        raise
    except Exception as error:  # noqa: BLE001 (what was paid for is kept, even past a bug)
        await journal.transcribe(Step.FIX, FAULT, context.redactor.redact(traceback.format_exc()))
        context.update(outcome=Outcome.FAILED, reason=f"Autofix itself failed: {error!r}")
    context.update(cost_usd=await budget.spent())
    return FixResult.model_validate(
        context.redactor.redact_nested(context.result.model_dump(), verbatim={"patch"})
    )


async def prove_again(
    task: FixTask, fixed: FixResult, resources: FixResources, budget: Budget, journal: Journal
) -> FixResult:
    """Proves an earlier fix on `task`'s checkout, with no model, and returns it with that verdict.

    The outcome is `not_needed` only where the failure is gone without the patch.
    """
    context = FixContext(task, resources, budget, journal)
    context.result = fixed
    try:
        async with time_limit(resources.limits.run_minutes, "The second proof"):
            return await _prove_again(context, fixed)
    except RunEnded as ended:
        outcome, reason = ended.outcome, ended.reason
    except SandboxError as error:
        outcome, reason = Outcome.FAILED, str(error)
    context.update(outcome=outcome, reason=context.redactor.redact(reason))
    context.update(needs_review=False, findings=[], proof=[])
    return context.result


async def _fix(context: FixContext) -> FixResult:
    require_something_to_fix(context.task)
    preloading = asyncio.get_running_loop().call_later(
        PRELOAD_SECONDS, context.resources.preload_engine
    )
    baseline = await gather(context)
    preloading.cancel()
    if earlier := context.task.revises:
        return await _revise(context, baseline, earlier)
    if repaired := await remedy(context, baseline):
        return repaired
    await diagnose(context, baseline)
    if not baseline.shows_failure:
        await reproduce(context, baseline)
    return await patch_and_prove(context, baseline)


async def _revise(context: FixContext, baseline: Baseline, earlier: FixResult) -> FixResult:
    context.update(diagnosis=earlier.diagnosis, reproduction=earlier.reproduction)
    if not (baseline.shows_failure or earlier.reproduction):
        reason = "The failure no longer shows in the sandbox, so no revision could be proven."
        raise RunEnded(Outcome.NOT_REPRODUCIBLE, reason)
    return await patch_and_prove(context, baseline)


async def _prove_again(context: FixContext, fixed: FixResult) -> FixResult:
    baseline = await gather(context)
    if not fixed.reproduction:
        if context.task.launch and not baseline.shows_failure:
            raise RunEnded(Outcome.NOT_NEEDED, "The service does not fail in that way there.")
        if baseline.execution and baseline.execution.exit == 0:
            raise RunEnded(Outcome.NOT_NEEDED, f"`{baseline.execution.check.name}` passes there.")
    result = await verify(context, baseline, fixed.patch)
    # A proof whose test does not reproduce the failure ends with that test's run.
    not_shown = fixed.reproduction and result.outcome is Outcome.NOT_REPRODUCIBLE
    if not_shown and result.proof and result.proof[-1].exit == 0:
        raise RunEnded(Outcome.NOT_NEEDED, "The new test passes there without the fix.")
    return result
