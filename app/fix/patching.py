"""The third prompt: a patch, which goes back to the model until it is proven."""

from app.domain.fixing import ChangeSummary, FixResult, Outcome, Step
from app.fix.asking import ATTEMPTS, Prompt, Setback, ask
from app.fix.context import FixContext, Replay
from app.fix.prompts import FixAnswer
from app.fix.verify import judge
from rules.evidence import Severity

_WORTH_ANOTHER_TRY = (Outcome.UNPROVEN, Outcome.BLOCKED, Outcome.REJECTED)


async def patch_and_prove(run: FixContext, scene: Replay) -> FixResult:
    accepted = run.task.revises or run.learned.reproduction
    start = accepted.patch if accepted else ""
    setback = None
    for attempt in range(1, ATTEMPTS + 1):
        answer, patch = await ask(run, scene, Prompt(Step.FIX, attempt, start, setback), FixAnswer)
        if not answer.fixed:
            return _given_up(run, answer, after_setback=setback is not None)
        if patch == start:
            unchanged = "The model said that it had fixed the failure, but changed nothing."
            run.learn(outcome=Outcome.UNPROVEN, reason=unchanged)
            setback = Setback(unchanged)
        else:
            # Kept before the proof, which a time limit may cut short.
            change = ChangeSummary(**answer.model_dump())
            run.learn(patch=patch, change=change, findings=[], proof=[], needs_review=False)
            run.learned = await judge(run, scene, patch)
            if run.learned.outcome not in _WORTH_ANOTHER_TRY:
                break
            setback = _setback(run.learned, patch)
        await run.tell(Step.FIX, f"Not accepted. {run.learned.reason}")
    return run.learned


def _given_up(run: FixContext, answer: FixAnswer, *, after_setback: bool) -> FixResult:
    """An earlier patch keeps its own verdict."""
    if after_setback:
        run.learn(reason=f"{run.learned.reason} The model then gave up: {answer.summary}")
    else:
        run.learn(outcome=Outcome.REJECTED, reason=f"The model could not fix it: {answer.summary}")
    return run.learned


def _setback(result: FixResult, patch: str) -> Setback:
    errors = (
        f"{finding.path}: {finding.message}" if finding.path else finding.message
        for finding in result.findings
        if finding.severity is Severity.ERROR and finding.message not in result.reason
    )
    failed = [entry for entry in result.proof if entry.when == "after" and entry.exit]
    output = f"$ {failed[-1].command}\n{failed[-1].output}" if failed else ""
    return Setback("\n".join([result.reason, *errors]), patch, output)
