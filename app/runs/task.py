"""Turns an admitted run into a task for the fixer: the right commit, its recipe, its evidence."""

import asyncio
import re
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile

from app.deployments.fixing import launching_of, recipe_for
from app.domain.fixing import CONVENTION_FILES, FixTask
from app.domain.incidents import Incident, Scope
from app.domain.recipe import CiJob
from app.domain.runs import Run, Target
from app.errors import RefusedError
from app.repo_context import RepoContext
from app.runs.preconditions import check_revisable
from app.runs.targets import find_target
from app.settings.repository import RepositoryConfig

REPLAYED_LOG_BYTES = 32 * 1024 * 1024


async def build_task(
    repo: RepoContext, run: Run, config: RepositoryConfig, folder: Path
) -> tuple[Target, FixTask]:
    incidents = await repo.store.incidents.get_many(run.incidents)
    earlier = await repo.store.runs.get(run.revises) if run.revises else None
    if earlier:
        await check_revisable(repo, earlier)
    # A resumed run's saved steps, and a revision's patch, belong to the commit that they began on.
    target = run.target or (earlier and earlier.target) or await find_target(repo, run, incidents)
    lead = incidents[0]
    job = await _failed_job(repo, lead, target)
    if job and target.commit == target.head and run.target is None and earlier is None:
        target.commit = _commit_checked_out(job) or target.commit
    job = job and job.model_copy(update={"commit": target.commit})
    async with repo.github.checkout(folder) as checkout:
        await checkout.check_out(target.commit)
        recipe = await asyncio.to_thread(recipe_for, repo, lead, folder, job, config)
        if recipe.needs_history or recipe.needs_base:
            await checkout.add_history(target.commit, await _base_branch(repo, lead.scope))
        for path in await checkout.add_submodules() if recipe.needs_submodules else []:
            recipe.not_replayed.append(f"The submodule {path} is private or on another host.")
    failures = tuple(incident.failure for incident in incidents if incident.source)
    turned_down = [
        other.result.patch
        for other in await repo.store.runs.of_scope(run.scope)
        if other.result and other.pull and other.pull.state == "closed" and not other.base_rewritten
    ]
    return target, FixTask(
        checkout=folder,
        recipe=recipe,
        evidence=replace(lead.evidence, commit=target.commit, failures=failures),
        hint=run.hint,
        conventions=await _conventions(repo),
        cache_scope=None if target.from_fork else str(repo.repository.id),
        from_fork=target.from_fork,
        remedies_only=run.remedies_only,
        launching=launching_of(repo, lead),
        revises=earlier.result if earlier else None,
        rejected_patches=tuple(turned_down),
    )


async def _failed_job(repo: RepoContext, incident: Incident, target: Target) -> CiJob | None:
    origin = incident.source.actions if incident.source else None
    if origin is None or origin.job_id is None:
        return None
    job = await repo.read.job(origin.job_id)
    try:
        with TemporaryFile() as file:
            await repo.read.save_log(job.id, file)
            log = file.read(REPLAYED_LOG_BYTES).decode(errors="replace")
    except RefusedError:
        log = ""  # The workflow alone still says what to run.
    return CiJob(
        workflow_path=origin.workflow_path,
        name=job.name,
        event=origin.event,
        steps=job.steps,
        labels=job.labels,
        log=await asyncio.to_thread(repo.redactor.redact, log),
        repository=repo.repository.full_name,
        commit=target.commit,
        branch=target.branch,
        base_branch=await _base_branch(repo, incident.scope),
    )


def _commit_checked_out(job: CiJob) -> str | None:
    """A pull request's CI runs on a merge commit, which only the checkout step's output names."""
    fetched = re.search(r" \+([0-9a-f]{40}):refs/remotes/pull/\d+/merge", job.log)
    merges_head = re.search(rf"HEAD is now at \w+ Merge {job.commit} into", job.log)
    return fetched[1] if fetched and merges_head and job.event == "pull_request" else None


async def _base_branch(repo: RepoContext, scope: Scope) -> str:
    board = await repo.store.incidents.board(scope)
    return board.pull.base if board.pull else repo.repository.default_branch


async def _conventions(repo: RepoContext) -> str:
    """From the default branch: a pull request must not write its own fixer's instructions."""
    files = await asyncio.gather(*map(repo.read.file, CONVENTION_FILES))
    return "\n\n".join(
        f"# {name}\n{content.decode(errors='replace')}"
        for name, content in zip(CONVENTION_FILES, files, strict=True)
        if content
    )
