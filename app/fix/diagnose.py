"""The first prompt: what is wrong, and where."""

from app.domain.fixing import Diagnosis, Outcome, RunEnded, Step
from app.fix.asking import Prompt, ask
from app.fix.context import FixContext, Replay
from app.fix.prompts import DiagnoseAnswer


async def diagnose(run: FixContext, scene: Replay) -> None:
    answer, _ = await ask(run, scene, Prompt(Step.DIAGNOSE), DiagnoseAnswer)
    run.learn(diagnosis=Diagnosis(**answer.model_dump()))
    await run.tell(Step.DIAGNOSE, answer.cause)
    if answer.confidence == "low":
        raise RunEnded(Outcome.REJECTED, "The model has low confidence in its diagnosis.")
    if not (scene.replayed or answer.testable):
        reason = "No command shows the failure here, and the model sees no way to test for it."
        raise RunEnded(Outcome.NOT_REPRODUCIBLE, reason)
