"""The first step: decides whether there is anything to fix, sets up and runs the failed check."""

from app.domain.fix import FixTask, Outcome, RunEnded, Step
from app.fix.context import Baseline, FixContext
from app.fix.environment import Environment
from app.fix.environment.steps import without_root
from app.fix.launch.prover import find_launch
from app.fix.proof.checks import Check, CheckExecution, project_check
from app.fix.proof.failures import shows_failure
from rules.evidence import Evidence
from sandbox.protocol import Stop


def require_something_to_fix(task: FixTask) -> None:
    """Ends the run before any set-up, where the evidence alone decides."""
    evidence = task.evidence
    if evidence is None and task.recipe.check:
        return
    if evidence is None or not (evidence.message.strip() or _is_from_log(evidence)):
        raise RunEnded(Outcome.NO_EVIDENCE, "There is no log and no message to start from.")
    _require_fault_in_code(evidence, task.hint)


async def gather(context: FixContext) -> Baseline:
    environment = await context.set_up()
    check, evidence = await _choose_check(context, environment)
    context.add_not_replayed((check or environment.recipe).not_replayed)
    reported = evidence.failures if evidence else ()
    if check is None:
        return Baseline(environment, evidence or Evidence(), reported)
    await context.progress(Step.GATHER, f"Running {check.name}")
    execution = await check.run()
    if evidence is None:
        evidence, shown = _evidence_in(execution, context.task.hint), True
    else:
        # A check that happens to fail says nothing about a bug that was only described.
        shown = _is_from_log(evidence) and shows_failure(execution, reported)
    if shown:
        note = f"Reproduced: {evidence.failures[0].summary if evidence.failures else check.name}"
    elif execution.exit == 0:
        note = "That command passes, so it does not show the failure."
    else:
        instead = execution.triage.failures[0].summary
        note = f"That command does not show the failure here: {instead}"
    await context.progress(Step.GATHER, note)
    return Baseline(environment, evidence, reported, execution, shown)


async def _choose_check(
    context: FixContext, environment: Environment
) -> tuple[Check | None, Evidence | None]:
    """The service's launch, where that shows the failure and no test does. Else the recipe's."""
    launch = None if context.result.reproduction else await find_launch(context, environment)
    return launch or (project_check(environment, context.redactor), context.task.evidence)


def _evidence_in(execution: CheckExecution, hint: str) -> Evidence:
    """Takes the evidence from the check's own run, where no failure was reported."""
    command, triage = execution.check.name, execution.triage
    if execution.stopped:
        outcome = Outcome.TIMED_OUT if execution.stopped is Stop.TIME else Outcome.NOT_REPRODUCIBLE
        reason = f"`{command}` was stopped at the sandbox's {execution.stopped} limit."
        raise RunEnded(outcome, reason)
    if execution.exit == 0:
        raise RunEnded(Outcome.NOT_NEEDED, f"`{command}` already passes.")
    if not shows_failure(execution):
        last_line = without_root(execution.output.strip().rpartition("\n")[2], execution.root)
        reason = f"`{command}` cannot run in the sandbox (exit {execution.exit}): {last_line[:300]}"
        raise RunEnded(Outcome.NOT_REPRODUCIBLE, reason)
    evidence = Evidence(failures=triage.failures, excerpt=triage.excerpt, command=command)
    _require_fault_in_code(evidence, hint)
    return evidence


def _is_from_log(evidence: Evidence) -> bool:
    return bool(evidence.excerpt) or any(failure.findings for failure in evidence.failures)


def _require_fault_in_code(evidence: Evidence, hint: str) -> None:
    failures = evidence.failures
    if failures and not any(failure.in_code for failure in failures) and not hint.strip():
        reason = f"No change to the code would help: {failures[0].summary}"
        raise RunEnded(Outcome.NOT_CODE, reason)
