"""A person's own checkout, for `autofix fix` and `autofix prove`."""

import os
import re
import shlex
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile

from app.agent.meter import MemoryBudget
from app.domain.fix import CONVENTION_FILES, FixResult, FixTask, Journal, Outcome, RunEnded
from app.domain.recipe import Recipe, Script
from app.fix.context import Baseline, FixContext, FixResources, time_limit
from app.fix.proof.prover import validate_patch
from app.fix.verify import verify, without_proof
from rules.evidence import Evidence
from sandbox.git import APPLY_VERBATIM, GitError, git
from sandbox.protocol import FileError

# These keep a project's virtual environment in the home folder, which the sandbox does not show.
_INSTALLS = {"poetry": "poetry install", "pipenv": "pipenv sync --dev"}


async def local_task(
    folder: Path, setup: list[str], command: str | None, *, bug: str = "", hint: str = ""
) -> FixTask:
    """A task whose commands run in `folder`, in a copy of the whole repository that it belongs to.

    Raises RunEnded for the home folder, whose keys and tokens would be copied with the rest.
    """
    root = await _root_of(folder)
    if Path.home().resolve().is_relative_to(root):
        reason = f"{root} holds your home folder, which is never copied. Name a project's folder."
        raise RunEnded(Outcome.FAILED, reason)
    directory = str(folder.relative_to(root))
    setup = setup or _implied_setup(folder, command or "")
    recipe = Recipe(
        setup=[Script(run=run, directory=directory) for run in setup],
        check=Script(run=command, directory=directory) if command else None,
    )
    return FixTask(
        root,
        recipe,
        evidence=Evidence(message=bug) if bug else None,
        hint=hint,
        conventions=_conventions(root),
        cache_scope=f"local:{root}",
    )


async def prove_on_checkout(
    patch: str, task: FixTask, resources: FixResources, journal: Journal
) -> FixResult:
    """Validates and proves a person's own patch. Raises PatchFormatError and RunEnded."""
    context = FixContext(task, resources, MemoryBudget(resources.limits), journal)
    # On the checkout first, so that a blocked patch costs no set-up and needs no sandbox.
    validated = await validate_patch(patch, partial(_read, task.checkout), context.redactor)
    if validated.errors or not task.recipe.check:
        return without_proof(context, validated)
    async with time_limit(resources.limits.run_minutes, "The run"):
        return await verify(context, Baseline(await context.set_up(), Evidence()), validated.text)


async def apply_fix(root: Path, result: FixResult) -> FixResult:
    """Applies all of the patch or none of it. Git's index stays as it is."""
    try:
        await git(root, *APPLY_VERBATIM, stdin=result.patch.encode(errors="surrogateescape"))
    except GitError as error:
        reason = f"The fix is proven, but it could not be applied to the checkout: {error}"
        return result.model_copy(update={"outcome": Outcome.FAILED, "reason": reason})
    return result


def save_fix(root: Path, result: FixResult) -> str:
    """Keeps the patch outside the checkout, and returns the command that applies it."""
    with NamedTemporaryFile(prefix="autofix-", suffix=".patch", delete=False) as file:
        file.write(result.patch.encode(errors="surrogateescape"))
    elsewhere = () if root == Path.cwd() else ("-C", str(root))
    return shlex.join(["git", *elsewhere, *APPLY_VERBATIM, file.name])


async def _root_of(folder: Path) -> Path:
    """The repository's root, or the folder itself where git tracks nothing in it."""
    if not await git(folder, "ls-files", accept=(0, 128)):
        return folder
    return Path(os.fsdecode(await git(folder, "rev-parse", "--show-toplevel")).removesuffix("\n"))


def _implied_setup(folder: Path, command: str) -> list[str]:
    if (folder / ".venv").is_dir():
        return []
    return [run for tool, run in _INSTALLS.items() if re.search(rf"\b{tool} run\b", command)]


def _conventions(root: Path) -> str:
    """Reads AGENTS.md and the like, but follows no link out of the checkout."""
    files = (Path(os.path.realpath(root / name)) for name in CONVENTION_FILES)
    return "\n\n".join(
        file.read_text("utf-8-sig", errors="replace")
        for file in dict.fromkeys(files)
        if file.is_relative_to(root) and file.is_file()
    )


async def _read(root: Path, path: str) -> bytes:
    file = root / path
    try:
        if file.resolve() != file or not file.is_file():
            raise FileError(path)
        return file.read_bytes()
    except OSError as error:
        raise FileError(path) from error
