"""Decides whether there is anything to fix, and replays the failed command."""

from app.domain.fixing import FixTask, Outcome, RunEnded, Step
from app.fix.context import Baseline, FixContext
from app.fix.environment import Environment
from app.fix.environment.steps import without_root
from app.fix.proof import CheckExecution, observe, shows_failure
from rules.evidence import Evidence
from sandbox.protocol import Stop


def screen(task: FixTask) -> None:
    """Ends the run before any set-up, where the evidence alone decides."""
    evidence = task.evidence
    if evidence is None and task.recipe.check:
        return
    if evidence is None or not (evidence.message.strip() or _is_from_log(evidence)):
        raise RunEnded(Outcome.NO_EVIDENCE, "There is no log and no message to start from.")
    _require_fault_in_code(evidence, task.hint)


async def gather(context: FixContext, environment: Environment) -> Baseline:
    check, evidence = environment.recipe.check, context.task.evidence
    if check is None:
        return Baseline(environment, evidence or Evidence(), None, replayed=False)
    await context.progress(Step.GATHER, f"Running {check.run}")
    execution = await observe(environment, check, redactor=context.redactor)
    if evidence is None:
        evidence = _evidence_in(execution, context.task.hint)
        replayed = True
    else:
        # A check that happens to fail says nothing about a bug that was only described.
        replayed = _is_from_log(evidence) and shows_failure(execution, evidence.failures)
    if replayed:
        summary = evidence.failures[0].summary if evidence.failures else check.run
        await context.progress(Step.GATHER, f"Reproduced: {summary}")
    elif execution.exit == 0:
        await context.progress(Step.GATHER, "That command passes, so it does not show the failure.")
    else:
        instead = execution.triage.failures[0].summary
        await context.progress(
            Step.GATHER, f"That command does not show the failure here: {instead}"
        )
    return Baseline(environment, evidence, execution, replayed)


def _evidence_in(execution: CheckExecution, hint: str) -> Evidence:
    command, seen = execution.script.run, execution.triage
    if execution.stopped:
        outcome = Outcome.TIMED_OUT if execution.stopped is Stop.TIME else Outcome.NOT_REPRODUCIBLE
        reason = f"`{command}` was stopped at the sandbox's {execution.stopped} limit."
        raise RunEnded(outcome, reason)
    if execution.exit == 0:
        raise RunEnded(Outcome.NOT_NEEDED, f"`{command}` already passes.")
    evidence = Evidence(failures=seen.failures, excerpt=seen.excerpt, command=command)
    if not shows_failure(execution):
        last_line = execution.output.strip().rpartition("\n")[2]
        last_words = without_root(last_line, execution.root)[:300]
        reason = f"`{command}` cannot run in the sandbox (exit {execution.exit}): {last_words}"
        raise RunEnded(Outcome.NOT_REPRODUCIBLE, reason)
    _require_fault_in_code(evidence, hint)
    return evidence


def _is_from_log(evidence: Evidence) -> bool:
    return bool(evidence.excerpt) or any(failure.findings for failure in evidence.failures)


def _require_fault_in_code(evidence: Evidence, hint: str) -> None:
    failures = evidence.failures
    if failures and not any(failure.in_code for failure in failures) and not hint.strip():
        reason = f"No change to the code would help: {failures[0].summary}"
        raise RunEnded(Outcome.NOT_CODE, reason)
