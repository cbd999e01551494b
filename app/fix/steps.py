"""The step that needs no model: a tool repairs its own complaint."""

from app.domain.fixing import (
    ChangeSummary,
    Diagnosis,
    FixResult,
    Outcome,
    Reproduction,
    RunEnded,
    Step,
)
from app.fix.ask import ATTEMPTS, FailedAttempt, Prompt, ask
from app.fix.context import Baseline, FixContext
from app.fix.prompts import DiagnoseAnswer, FixAnswer, ReproduceAnswer
from app.fix.proof.checks import reproduction_check
from app.fix.proof.failures import reproduction_flaw
from app.fix.remedies import find_repair
from app.fix.verify import verify
from rules.evidence import Severity
from rules.patch import FilePatch, is_test_file, parse_patch, validate


async def remedy(context: FixContext, baseline: Baseline) -> FixResult | None:
    """The run's result, or None where it is the model's turn."""
    only = context.task.remedies_only
    if only and not baseline.shows_failure:
        reason = "The failure does not show in the sandbox, so no repair could be proven."
        raise RunEnded(Outcome.NOT_REPRODUCIBLE, reason)
    repair = (
        await find_repair(baseline.environment, baseline.evidence.failures)
        if baseline.shows_failure
        else None
    )
    # The repair may have been refused a host.
    context.add_not_replayed(baseline.environment.recipe.not_replayed)
    if repair is None:
        if only:
            raise RunEnded(Outcome.REJECTED, "No tool can repair this failure without a model.")
        return None
    await context.progress(Step.REMEDY, f"{repair.tool} made a patch.")
    result = await verify(context, baseline, repair.patch)
    if only or result.outcome is Outcome.FIXED:
        return result.model_copy(update={"remedy": repair.tool, "change": repair.change})
    await context.progress(Step.REMEDY, f"That is not enough. {result.reason}")
    return None


async def diagnose(context: FixContext, baseline: Baseline) -> None:
    answer, _ = await ask(context, baseline, Prompt(Step.DIAGNOSE), DiagnoseAnswer)
    context.update(diagnosis=Diagnosis(**answer.model_dump()))
    await context.progress(Step.DIAGNOSE, answer.cause)
    if answer.confidence == "low":
        raise RunEnded(Outcome.REJECTED, "The model has low confidence in its diagnosis.")
    if not (baseline.shows_failure or answer.testable):
        reason = "No command shows the failure here, and the model sees no way to test for it."
        raise RunEnded(Outcome.NOT_REPRODUCIBLE, reason)


async def reproduce(context: FixContext, baseline: Baseline) -> None:
    setback = None
    for attempt in range(1, ATTEMPTS + 1):
        prompt = Prompt(Step.REPRODUCE, attempt, setback=setback)
        answer, patch = await ask(context, baseline, prompt, ReproduceAnswer)
        if not answer.command.strip():
            reason = f"The model found no way to test for the failure. {answer.obstacle}"
            raise RunEnded(Outcome.NOT_REPRODUCIBLE, reason.strip())
        reproduction = Reproduction(patch=patch, command=answer.command)
        setback = _overreach(context, patch) or await _trial(context, baseline, reproduction)
        if setback is None:
            context.update(reproduction=reproduction)
            await context.progress(Step.REPRODUCE, "The new test fails, as it should.")
            return
        await context.progress(Step.REPRODUCE, setback.reason)
        reason = f"No test could be made to fail for this reason. {setback.reason}"
    raise RunEnded(Outcome.NOT_REPRODUCIBLE, reason)


def _overreach(context: FixContext, patch: str) -> FailedAttempt | None:
    if not patch:
        return FailedAttempt("No test was added.")
    for file in parse_patch(patch):
        if not is_test_file(file.path):
            return FailedAttempt(f"Only test files may change, and {file.path} is not one.", patch)
        if not _only_adds(file):
            return FailedAttempt(f"A test may only be added, but {file.path} loses lines.", patch)
    for finding in validate(patch, redactor=context.redactor):
        if finding.severity is Severity.ERROR:
            return FailedAttempt(finding.message, patch)
    return None


def _only_adds(file: FilePatch) -> bool:
    """A last line that gains its newline shows as removed and added again."""
    stays = file.old_path is None or (file.old_path == file.new_path and not file.binary)
    return stays and {line.text for line in file.removed} <= {line.text for line in file.added}


async def _trial(
    context: FixContext, baseline: Baseline, reproduction: Reproduction
) -> FailedAttempt | None:
    await context.progress(Step.REPRODUCE, f"Running {reproduction.command}")
    check = reproduction_check(baseline.environment, context.redactor, reproduction)
    seen = await check.run(reproduction.patch)
    flaw = reproduction_flaw(seen, baseline.evidence.failures)
    return FailedAttempt(flaw, reproduction.patch, seen.output) if flaw else None


_WORTH_ANOTHER_TRY = (Outcome.UNPROVEN, Outcome.BLOCKED, Outcome.REJECTED)


async def patch_and_prove(context: FixContext, baseline: Baseline) -> FixResult:
    accepted = context.task.revises or context.result.reproduction
    start = accepted.patch if accepted else ""
    setback = None
    for attempt in range(1, ATTEMPTS + 1):
        answer, patch = await ask(
            context, baseline, Prompt(Step.FIX, attempt, start, setback), FixAnswer
        )
        if not answer.fixed:
            return _given_up(context, answer, after_setback=setback is not None)
        if patch == start:
            unchanged = "The model said that it had fixed the failure, but changed nothing."
            context.update(outcome=Outcome.UNPROVEN, reason=unchanged)
            setback = FailedAttempt(unchanged)
        else:
            # Kept before the proof, which a time limit may cut short.
            change = ChangeSummary(**answer.model_dump())
            context.update(patch=patch, change=change, findings=[], proof=[], needs_review=False)
            context.result = await verify(context, baseline, patch)
            if context.result.outcome not in _WORTH_ANOTHER_TRY:
                break
            setback = _setback(context.result, patch)
        await context.progress(Step.FIX, f"Not accepted. {context.result.reason}")
    return context.result


def _given_up(context: FixContext, answer: FixAnswer, *, after_setback: bool) -> FixResult:
    """An earlier patch keeps its own verdict."""
    if after_setback:
        context.update(reason=f"{context.result.reason} The model then gave up: {answer.summary}")
    else:
        context.update(
            outcome=Outcome.REJECTED, reason=f"The model could not fix it: {answer.summary}"
        )
    return context.result


def _setback(result: FixResult, patch: str) -> FailedAttempt:
    errors = (
        f"{finding.path}: {finding.message}" if finding.path else finding.message
        for finding in result.findings
        if finding.severity is Severity.ERROR and finding.message not in result.reason
    )
    failed = [entry for entry in result.proof if entry.when == "after" and entry.exit]
    output = f"$ {failed[-1].command}\n{failed[-1].output}" if failed else ""
    return FailedAttempt("\n".join([result.reason, *errors]), patch, output)
