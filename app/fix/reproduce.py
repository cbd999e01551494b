"""The second prompt: a new test, which Autofix itself must see fail."""

from app.domain.fixing import Outcome, Reproduction, RunEnded, Step
from app.fix.asking import ATTEMPTS, Prompt, Setback, ask
from app.fix.context import FixContext, Replay
from app.fix.prompts import ReproduceAnswer
from app.fix.proof import observe, reproduction_flaw, reproduction_script
from rules.evidence import Severity
from rules.patch import FilePatch, is_test_file, parse_patch, validate


async def reproduce(run: FixContext, scene: Replay) -> None:
    setback = None
    for attempt in range(1, ATTEMPTS + 1):
        prompt = Prompt(Step.REPRODUCE, attempt, setback=setback)
        answer, patch = await ask(run, scene, prompt, ReproduceAnswer)
        if not answer.command.strip():
            reason = f"The model found no way to test for the failure. {answer.obstacle}"
            raise RunEnded(Outcome.NOT_REPRODUCIBLE, reason.strip())
        reproduction = Reproduction(patch=patch, command=answer.command)
        setback = _overreach(run, patch) or await _trial(run, scene, reproduction)
        if setback is None:
            run.learn(reproduction=reproduction)
            await run.tell(Step.REPRODUCE, "The new test fails, as it should.")
            return
        await run.tell(Step.REPRODUCE, setback.reason)
        reason = f"No test could be made to fail for this reason. {setback.reason}"
    raise RunEnded(Outcome.NOT_REPRODUCIBLE, reason)


def _overreach(run: FixContext, patch: str) -> Setback | None:
    if not patch:
        return Setback("No test was added.")
    for file in parse_patch(patch):
        if not is_test_file(file.path):
            return Setback(f"Only test files may change, and {file.path} is not one.", patch)
        if not _only_adds(file):
            return Setback(f"A test may only be added, but {file.path} loses lines.", patch)
    for finding in validate(patch, redactor=run.redactor):
        if finding.severity is Severity.ERROR:
            return Setback(finding.message, patch)
    return None


def _only_adds(file: FilePatch) -> bool:
    """A last line that gains its newline shows as removed and added again."""
    stays = file.old_path is None or (file.old_path == file.new_path and not file.binary)
    return stays and {line.text for line in file.removed} <= {line.text for line in file.added}


async def _trial(run: FixContext, scene: Replay, reproduction: Reproduction) -> Setback | None:
    await run.tell(Step.REPRODUCE, f"Running {reproduction.command}")
    script = reproduction_script(scene.environment, reproduction)
    seen = await observe(scene.environment, script, patch=reproduction.patch, redactor=run.redactor)
    flaw = reproduction_flaw(seen, scene.evidence.failures)
    return Setback(flaw, reproduction.patch, seen.output) if flaw else None
