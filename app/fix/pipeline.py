"""A fix from start to end: gather, remedy, diagnose, reproduce, fix, validate, prove."""

import asyncio
import traceback

from app.domain.fixing import FAULT, Budget, FixResult, FixTask, Journal, Outcome, RunEnded, Step
from app.errors import UnavailableError
from app.fix.asking import time_limit
from app.fix.context import FixContext, FixResources, Replay
from app.fix.diagnose import diagnose
from app.fix.gather import gather, screen
from app.fix.launch import launching
from app.fix.patching import patch_and_prove
from app.fix.remedy import remedy
from app.fix.reproduce import reproduce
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
    run = FixContext(task, resources, budget, journal)
    try:
        async with time_limit(resources.limits.run_minutes, "The run"):
            run.learned = await _set_up_and_fix(run)
    except RunEnded as ended:
        run.learn(outcome=ended.outcome, reason=ended.reason)
    except (SandboxError, PatchError) as error:
        run.learn(outcome=Outcome.FAILED, reason=str(error))
    except UnavailableError:
        raise
    except Exception as error:  # noqa: BLE001 (what was paid for is kept, even past a bug)
        await journal.transcribe(Step.FIX, FAULT, run.redactor.redact(traceback.format_exc()))
        run.learn(outcome=Outcome.FAILED, reason=f"Autofix itself failed: {error!r}")
    run.learn(cost_usd=await budget.spent())
    return FixResult.model_validate(
        run.redactor.redact_nested(run.learned.model_dump(), verbatim={"patch"})
    )


async def _set_up_and_fix(run: FixContext) -> FixResult:
    task = run.task
    screen(task)
    preloading = asyncio.get_running_loop().call_later(
        PRELOAD_SECONDS, run.resources.preload_engine
    )
    environment = await launching(run, await run.resources.prepare(task, run.journal))
    run.learn(not_replayed=environment.recipe.not_replayed)
    scene = await gather(run, environment)
    preloading.cancel()
    if task.revises:
        return await _revise(run, scene, task.revises)
    if repaired := await remedy(run, scene):
        return repaired
    await diagnose(run, scene)
    if not scene.replayed:
        await reproduce(run, scene)
    return await patch_and_prove(run, scene)


async def _revise(run: FixContext, scene: Replay, earlier: FixResult) -> FixResult:
    run.learn(diagnosis=earlier.diagnosis, reproduction=earlier.reproduction)
    if not (scene.replayed or earlier.reproduction):
        reason = "The failure no longer shows in the sandbox, so no revision could be proven."
        raise RunEnded(Outcome.NOT_REPRODUCIBLE, reason)
    return await patch_and_prove(run, scene)
