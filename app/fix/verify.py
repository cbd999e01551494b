"""Decides whether a patch is a fix, whoever made it: it must be new, valid and proven."""

from dataclasses import replace

from app.domain.fix import FixResult, Outcome, Step
from app.fix.context import Baseline, FixContext
from app.fix.launch.checks import LaunchCheck
from app.fix.launch.prover import LaunchProver
from app.fix.proof.prover import ProofResult, Prover, ValidatedPatch, validate_patch
from app.fix.proof.sandbox_prover import SandboxProver
from rules.patch import PatchFormatError, is_test_file, parse_patch
from sandbox.protocol import Workspace


async def verify(context: FixContext, baseline: Baseline, patch: str) -> FixResult:
    """Validates and proves a patch, and returns the run's result with that outcome.

    The patch includes the reproduction's test, where there is one.
    """
    if any(_same_fix(patch, rejected) for rejected in context.task.rejected_patches):
        reason = "The same fix was offered before, and turned down."
        return _result(context, ValidatedPatch(""), ProofResult(Outcome.REJECTED, reason))
    await context.progress(Step.VALIDATE, "Validating the patch")
    async with baseline.environment.copy() as unpatched:
        try:
            validated = await validate_patch(patch, unpatched.read, context.redactor)
        except PatchFormatError as error:
            reason = f"The patch cannot be used: {error}."
            return _result(context, ValidatedPatch(patch), ProofResult(Outcome.UNPROVEN, reason))
        prover = _choose_prover(context, baseline, unpatched)
        if validated.errors or prover is None:
            return without_proof(context, validated)
        proof = await prover.prove(validated)
    context.add_not_replayed(baseline.environment.recipe.not_replayed)
    return _result(context, validated, proof)


def without_proof(context: FixContext, patch: ValidatedPatch) -> FixResult:
    """The result for a patch that is blocked, or that nothing can prove."""
    if patch.errors:
        errors = (f"{e.path}: {e.message}" if e.path else e.message for e in patch.errors[:3])
        return _result(context, patch, ProofResult(Outcome.BLOCKED, " ".join(errors)))
    reason = "The validator does not block the patch, but there is no command to prove it with."
    return _result(context, patch, ProofResult(Outcome.UNPROVEN, reason))


def _choose_prover(context: FixContext, baseline: Baseline, unpatched: Workspace) -> Prover | None:
    if baseline.execution and isinstance(baseline.execution.check, LaunchCheck):
        return LaunchProver(context, baseline, unpatched, baseline.execution)
    if baseline.environment.recipe.check or context.result.reproduction:
        return SandboxProver(context, baseline, unpatched)
    return None


def _result(context: FixContext, patch: ValidatedPatch, proof: ProofResult) -> FixResult:
    redact = context.redactor.redact
    findings = dict.fromkeys([*patch.findings, *proof.findings])
    leaks = any(error.rule == "patch.secret" for error in patch.errors)
    return context.result.model_copy(
        update={
            "outcome": proof.outcome,
            "reason": redact(proof.reason),
            "needs_review": bool(findings.keys() - patch.errors),
            "findings": [replace(each, message=redact(each.message)) for each in findings],
            "patch": redact(patch.text) if leaks else patch.text,
            "proof": list(proof.entries),
        }
    )


def _same_fix(patch: str, other: str) -> bool:
    """Whether both make the same edits, wherever the lines now are and whatever tests they add."""
    return bool(other) and _edits(patch) == _edits(other)


def _edits(patch: str) -> set[object]:
    files = parse_patch(patch)
    essential = [file for file in files if file.removed or not is_test_file(file.path)] or files
    return {
        (
            file.old_path,
            file.new_path,
            file.binary,
            tuple(line.text.rstrip() for line in file.removed if line.text.strip()),
            tuple(line.text.rstrip() for line in file.added if line.text.strip()),
        )
        for file in essential
    }
