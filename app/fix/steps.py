"""The steps that make a patch: a tool's own repair, or else the model's three prompts."""

from pydantic import BaseModel

from app.domain.fix import (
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
from app.fix.proof.checks import CommandCheck
from app.fix.proof.failures import reproduction_flaw
from app.fix.remedies import find_repair
from app.fix.verify import verify
from rules.evidence import Severity
from rules.patch import FilePatch, is_test_file, parse_patch, validate

_RETRIED = (Outcome.UNPROVEN, Outcome.BLOCKED, Outcome.REJECTED)


class DiagnoseAnswer(Diagnosis):
    """Ends this step with your diagnosis."""


class ReproduceAnswer(BaseModel):
    """Ends this step, once the test is written."""

    command: str
    obstacle: str = ""


class FixAnswer(ChangeSummary):
    """Ends this step, once your edits are made."""

    fixed: bool


async def remedy(context: FixContext, baseline: Baseline) -> FixResult | None:
    """Lets a formatter, linter or package manager make the patch. None leaves it to the model."""
    only = context.task.remedies_only
    if not baseline.shows_failure:
        if only:
            reason = "The failure does not show in the sandbox, so no repair could be proven."
            raise RunEnded(Outcome.NOT_REPRODUCIBLE, reason)
        return None
    repair = await find_repair(baseline.environment, baseline.evidence.failures)
    context.add_not_replayed(baseline.environment.recipe.not_replayed)  # Such as a refused host.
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
    """Asks for a new test, until Autofix itself sees one fail for the incident's reason."""
    failed = None
    for attempt in range(1, ATTEMPTS + 1):
        prompt = Prompt(Step.REPRODUCE, attempt, failed=failed)
        answer, patch = await ask(context, baseline, prompt, ReproduceAnswer)
        if not answer.command.strip():
            reason = f"The model found no way to test for the failure. {answer.obstacle}"
            raise RunEnded(Outcome.NOT_REPRODUCIBLE, reason.strip())
        reproduction = Reproduction(patch=patch, command=answer.command)
        failed = _check_test(context, patch) or await _run_test(context, baseline, reproduction)
        if failed is None:
            context.update(reproduction=reproduction)
            await context.progress(Step.REPRODUCE, "The new test fails, as it should.")
            return
        await context.progress(Step.REPRODUCE, failed.reason)
        reason = f"No test could be made to fail for this reason. {failed.reason}"
    raise RunEnded(Outcome.NOT_REPRODUCIBLE, reason)


async def patch_and_prove(context: FixContext, baseline: Baseline) -> FixResult:
    """Asks for a patch, until one is proven."""
    accepted = context.task.revises or context.result.reproduction
    start = accepted.patch if accepted else ""
    failed = None
    for attempt in range(1, ATTEMPTS + 1):
        prompt = Prompt(Step.FIX, attempt, start, failed)
        answer, patch = await ask(context, baseline, prompt, FixAnswer)
        if not answer.fixed:
            if failed:  # The earlier patch keeps its own outcome.
                reason = f"{context.result.reason} The model then gave up: {answer.summary}"
                raise RunEnded(context.result.outcome, reason)
            raise RunEnded(Outcome.REJECTED, f"The model could not fix it: {answer.summary}")
        if patch == start:
            unchanged = "The model said that it had fixed the failure, but changed nothing."
            context.update(outcome=Outcome.UNPROVEN, reason=unchanged)
            failed = FailedAttempt(unchanged)
        else:
            # Kept before the proof, which a time limit may cut short.
            change = ChangeSummary(**answer.model_dump())
            context.update(patch=patch, change=change, findings=[], proof=[], needs_review=False)
            context.result = await verify(context, baseline, patch)
            if context.result.outcome not in _RETRIED:
                break
            failed = _failed_attempt(context.result, patch)
        await context.progress(Step.FIX, f"Not accepted. {context.result.reason}")
    return context.result


def _check_test(context: FixContext, patch: str) -> FailedAttempt | None:
    """Refuses a patch that does anything but add tests."""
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
    stays = file.old_path is None or (file.old_path == file.new_path and not file.binary)
    # A last line that gains its newline shows as removed and added again.
    return stays and {line.text for line in file.removed} <= {line.text for line in file.added}


async def _run_test(
    context: FixContext, baseline: Baseline, reproduction: Reproduction
) -> FailedAttempt | None:
    await context.progress(Step.REPRODUCE, f"Running {reproduction.command}")
    script = baseline.environment.script(reproduction.command)
    check = CommandCheck(baseline.environment, context.redactor, script)
    execution = await check.run(reproduction.patch)
    flaw = reproduction_flaw(execution, baseline.evidence.failures)
    return FailedAttempt(flaw, reproduction.patch, execution.output) if flaw else None


def _failed_attempt(result: FixResult, patch: str) -> FailedAttempt:
    errors = (
        f"{finding.path}: {finding.message}" if finding.path else finding.message
        for finding in result.findings
        if finding.severity is Severity.ERROR and finding.message not in result.reason
    )
    red = [entry for entry in result.proof if entry.when == "after" and entry.exit]
    output = f"$ {red[-1].command}\n{red[-1].output}" if red else ""
    return FailedAttempt("\n".join([result.reason, *errors]), patch, output)
