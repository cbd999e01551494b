"""Judges a patch, whoever made it: not offered before, valid, and proven."""

from app.domain.fixing import FixResult, Outcome
from app.fix.proof import prove
from app.fix.run import Run, Scene
from rules.patch import is_test_file, parse_patch


async def judge(run: Run, scene: Scene, patch: str) -> FixResult:
    """What the run would end in, were this its last patch."""
    if any(same_fix(patch, rejected) for rejected in run.task.rejected_patches):
        verdict = FixResult(
            outcome=Outcome.REJECTED, reason="This very fix was offered before, and turned down."
        )
    else:
        verdict = await prove(
            scene.environment,
            patch,
            failures=scene.evidence.failures,
            reproduction=run.learned.reproduction,
            baseline=scene.baseline,
            journal=run.journal,
            redactor=run.redactor,
        )
    return with_verdict(run.learned, verdict).model_copy(update={"patch": verdict.patch})


def with_verdict(result: FixResult, verdict: FixResult) -> FixResult:
    judged = ("outcome", "reason", "needs_review", "findings", "proof")
    not_replayed = list(dict.fromkeys([*result.not_replayed, *verdict.not_replayed]))
    return result.model_copy(
        update={name: getattr(verdict, name) for name in judged} | {"not_replayed": not_replayed}
    )


def same_fix(patch: str, other: str) -> bool:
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
