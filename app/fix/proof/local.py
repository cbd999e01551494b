"""Proves a patch on a person's own checkout."""

from functools import partial
from pathlib import Path

from app.domain.fixing import FixResult, FixTask, Journal
from app.fix.asking import time_limit
from app.fix.context import FixResources
from app.fix.proof.inspection import inspect
from app.fix.proof.proving import prove
from sandbox.protocol import FileError


async def prove_on_checkout(
    patch: str, task: FixTask, resources: FixResources, journal: Journal
) -> FixResult:
    """A blocked patch costs no set-up and no sandbox. Raises PatchFormatError and RunEnded."""
    redactor, limits = resources.redactor, resources.limits
    inspection = await inspect(patch, partial(_read, task.checkout), redactor)
    if inspection.errors or not task.recipe.check:
        return inspection.unproven(redactor)
    async with time_limit(limits.run_minutes, "The run"):
        environment = await resources.prepare(task, journal)
        return await prove(environment, inspection.patch, journal=journal, redactor=redactor)


async def _read(root: Path, path: str) -> bytes:
    file = root / path
    try:
        if file.resolve() != file or not file.is_file():
            raise FileError(path)
        return file.read_bytes()
    except OSError as error:
        raise FileError(path) from error
