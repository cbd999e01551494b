"""Keeps Autofix's check suite from staying queued, which holds up bots that wait for them all."""

from contextlib import suppress

from app.context import RepoContext
from app.errors import RefusedError

CHECK_NAME = "Autofix is watching"
"""Not the name of the check that explains failures, which this one would hide."""


async def complete_suite(repo: RepoContext, suite_id: int) -> None:
    """Adds a neutral check run, which is the only way to complete a suite."""
    async with repo.store.lease(f"suite:{suite_id}"):
        suite = await repo.read.suite(suite_id)
        if suite.status != "completed":
            summary = "If a check fails on this commit, Autofix explains it."
            await repo.github.post.create_check(
                name=CHECK_NAME,
                head_sha=suite.head_sha,
                conclusion="neutral",
                output={"title": "Nothing to run", "summary": summary},
            )


async def stop_automatic_suites(repo: RepoContext) -> None:
    """Asks GitHub, once a day, not to create a suite for each push."""
    if await repo.store.suites_switched_off.is_set():
        return
    app = await repo.github.app.identity()
    with suppress(RefusedError):  # It may take an administrator. Suites are then completed singly.
        await repo.github.post.stop_automatic_suites(app.id)
    await repo.store.suites_switched_off.set()
