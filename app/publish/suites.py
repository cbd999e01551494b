"""Keeps Autofix's check suite from staying queued, which holds up bots that wait for them all."""

from contextlib import suppress
from datetime import timedelta

from app.domain.errors import RefusedError
from app.project import Project

CHECK_NAME = "Autofix is watching"
"""Not the name of the check that explains failures, which a later namesake would hide."""
ASKED_AGAIN_AFTER = timedelta(days=1)

_ASKED = "suites-switched-off"


async def complete_suite(project: Project, suite_id: int) -> None:
    """Only a check run can complete a suite."""
    async with project.store.lease(f"suite:{suite_id}"):
        suite = await project.read.suite(suite_id)
        if suite.status != "completed":
            summary = "If a check fails on this commit, Autofix explains it."
            await project.github.report.create_check(
                name=CHECK_NAME,
                head_sha=suite.head_sha,
                conclusion="neutral",
                output={"title": "Nothing to run", "summary": summary},
            )


async def stop_automatic_suites(project: Project) -> None:
    """GitHub lists this under `checks: write`, but also says that it takes an administrator."""
    if await project.store.noted(_ASKED):
        return
    app = await project.github.app.identity()
    with suppress(RefusedError):  # Each suite is then completed as it comes.
        await project.github.report.stop_automatic_suites(app.id)
    await project.store.note(_ASKED, "yes", ASKED_AGAIN_AFTER)
