"""The step that needs no model: a tool repairs its own complaint."""

from app.domain.fixing import FixResult, Outcome, RunEnded, Step
from app.fix.context import FixContext, Replay
from app.fix.remedies import find_repair
from app.fix.verify import judge


async def remedy(run: FixContext, scene: Replay) -> FixResult | None:
    """The run's result, or None where it is the model's turn."""
    only = run.task.remedies_only
    if only and not scene.replayed:
        reason = "The failure does not show in the sandbox, so no repair could be proven."
        raise RunEnded(Outcome.NOT_REPRODUCIBLE, reason)
    repair = (
        await find_repair(scene.environment, scene.evidence.failures) if scene.replayed else None
    )
    run.learn(not_replayed=scene.environment.recipe.not_replayed)  # A host may have been refused.
    if repair is None:
        if only:
            raise RunEnded(Outcome.REJECTED, "No tool can repair this failure without a model.")
        return None
    await run.tell(Step.REMEDY, f"{repair.tool} made a patch.")
    result = await judge(run, scene, repair.patch)
    if only or result.outcome is Outcome.FIXED:
        return result.model_copy(update={"remedy": repair.tool, "change": repair.change})
    await run.tell(Step.REMEDY, f"That is not enough. {result.reason}")
    return None
