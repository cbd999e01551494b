"""A fix from start to end: gather, remedy, diagnose, reproduce, fix, validate, prove."""

import asyncio
import traceback

from app.domain.fixing import FAULT, Budget, FixResult, FixTask, Journal, Outcome, RunEnded, Step
from app.errors import UnavailableError
from app.fix.context import Baseline, FixContext, FixResources, time_limit
from app.fix.gather import gather, screen
from app.fix.launch import launching
from app.fix.steps import diagnose, patch_and_prove, remedy, reproduce
from sandbox.protocol import PatchError, SandboxError

PRELOAD_SECONDS = 1
"""A slower start hides the engine's. A quicker run may well end before it needs one."""


async def fix(
    task: FixTask, resources: FixResources, budget: Budget, journal: Journal
) -> FixResult:
    """Always ends in a named outcome with what was learned, unless it is cancelled.

    Raises UnavailableError where the journal or the budget is away: the run can resume later.
    Every text in the result is redacted, except the patches.
    """
    context = FixContext(task, resources, budget, journal)
    try:
        async with time_limit(resources.limits.run_minutes, "The run"):
            context.result = await _set_up_and_fix(context)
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


async def _set_up_and_fix(context: FixContext) -> FixResult:
    task = context.task
    screen(task)
    preloading = asyncio.get_running_loop().call_later(
        PRELOAD_SECONDS, context.resources.preload_engine
    )
    environment = await launching(context, await context.resources.prepare(task, context.journal))
    context.update(not_replayed=environment.recipe.not_replayed)
    baseline = await gather(context, environment)
    preloading.cancel()
    if task.revises:
        return await _revise(context, baseline, task.revises)
    if repaired := await remedy(context, baseline):
        return repaired
    await diagnose(context, baseline)
    if not baseline.replayed:
        await reproduce(context, baseline)
    return await patch_and_prove(context, baseline)


async def _revise(context: FixContext, baseline: Baseline, earlier: FixResult) -> FixResult:
    context.update(diagnosis=earlier.diagnosis, reproduction=earlier.reproduction)
    if not (baseline.replayed or earlier.reproduction):
        reason = "The failure no longer shows in the sandbox, so no revision could be proven."
        raise RunEnded(Outcome.NOT_REPRODUCIBLE, reason)
    return await patch_and_prove(context, baseline)
