"""Turns an admitted run into a task for the fixer: the right commit, its recipe, its evidence."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile

from app.context import RepoContext
from app.deployments.fixing import launch_target, require_fault_in_code, service_in, service_recipe
from app.domain.cases import Verdict
from app.domain.fix import CONVENTION_FILES, FixTask, Outcome, RunEnded
from app.domain.incidents import CheckResult, Incident, Scope, ScopeKind
from app.domain.recipe import CiJob, Recipe
from app.domain.runs import Run, Target
from app.errors import RefusedError
from app.fix.replay import derive_recipe
from app.runs.preconditions import (
    check_no_open_fix,
    check_open,
    check_revisable,
    check_still_failing,
)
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
    target = run.target or (earlier and earlier.target) or await _find_target(repo, run, incidents)
    lead = incidents[0]
    job = await _failed_job(repo, lead, target)
    if job and target.commit == target.head and run.target is None and earlier is None:
        target.commit = _commit_checked_out(job) or target.commit
    job = job and job.model_copy(update={"commit": target.commit})
    async with repo.github.checkout(folder) as checkout:
        await checkout.check_out(target.commit)
        recipe = await asyncio.to_thread(_recipe, repo, lead, folder, job, config)
        if recipe.needs_history or recipe.needs_base:
            await checkout.add_history(target.commit, await _base_branch(repo, lead.scope))
        for path in await checkout.add_submodules() if recipe.needs_submodules else []:
            recipe.not_replayed.append(f"The submodule {path} is private or on another host.")
    failures = tuple(incident.failure for incident in incidents if incident.source)
    rejected = [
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
        launch=launch_target(repo, lead),
        revises=earlier.result if earlier else None,
        rejected_patches=tuple(rejected),
    )


def _recipe(
    repo: RepoContext, lead: Incident, checkout: Path, job: CiJob | None, config: RepositoryConfig
) -> Recipe:
    # What looks like a command in a service's log may be anybody's words.
    command = None if lead.source and lead.source.has_service_log else lead.evidence.command
    is_configured = job or config.setup is not None or config.test
    if (service := service_in(repo, lead.scope)) and not is_configured:
        return service_recipe(service, checkout, config, command)
    return derive_recipe(checkout, job, config, command)


async def _find_target(repo: RepoContext, run: Run, incidents: list[Incident]) -> Target:
    """Decides where the fix goes, from GitHub as it is now. Raises RunEnded if none is needed."""
    check_still_failing(incidents)
    lead = incidents[0]
    await check_no_open_fix(repo, lead)
    case = await repo.store.case(lead)
    if case.verdict is Verdict.FLAKY and not run.hint:
        raise RunEnded(Outcome.NOT_CODE, "It is flaky: it has passed with no change to the code.")
    if lead.source is None:
        return await _report_target(repo, int(lead.scope.name))
    if lead.scope.kind is ScopeKind.PULL_REQUEST:
        return await _pull_request_target(repo, int(lead.scope.name), lead.source)
    on_branch = lead.scope.kind is ScopeKind.BRANCH
    branches = [lead.scope.name] if on_branch else [lead.source.ref, repo.repository.default_branch]
    await require_fault_in_code(repo, run, lead)
    target = await _commit_target(repo, lead.source.commit, branches)
    service = service_in(repo, run.scope)
    is_trusted = service is not None and service.open_pull_requests
    target.from_service_log = lead.source.has_service_log and not is_trusted
    return target


async def _pull_request_target(repo: RepoContext, number: int, failed: CheckResult) -> Target:
    pull = await repo.read.pull(number)
    check_open(pull)
    if pull.head.sha != failed.head:
        raise RunEnded(Outcome.NOT_NEEDED, "A newer commit has superseded the one that failed.")
    return Target(
        commit=failed.commit,
        head=pull.head.sha,
        branch=pull.head.ref,
        from_fork=pull.from_fork,
        dependency_bot=pull.dependency_bot,
    )


async def _commit_target(repo: RepoContext, commit: str, branches: Sequence[str | None]) -> Target:
    """Picks the first branch that has the commit. Any other would get its changes with the fix."""
    read = repo.read
    for branch in filter(None, branches):
        if await read.branch_head(branch) and await read.is_ancestor(commit, of=branch):
            return Target(commit=commit, head=commit, branch=branch)
    raise RefusedError(
        f"Commit {commit[:7]} is not on `{branches[-1]}`: its branch was deleted or rewritten."
    )


async def _report_target(repo: RepoContext, number: int) -> Target:
    read, branch = repo.read, repo.repository.default_branch
    author, head = (await read.issue(number)).user, await read.branch_head(branch)
    if head is None:
        raise RefusedError(f"The branch `{branch}` has no commits.")
    is_member = author is not None and await read.can_write(author.login)
    return Target(commit=head, head=head, branch=branch, from_outsider=not is_member)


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
    """The merge commit that a pull request's CI ran on. Only the checkout step's log names it."""
    fetched = re.search(r" \+([0-9a-f]{40}):refs/remotes/pull/\d+/merge", job.log)
    merges_head = re.search(rf"HEAD is now at \w+ Merge {job.commit} into", job.log)
    return fetched[1] if fetched and merges_head and job.event == "pull_request" else None


async def _base_branch(repo: RepoContext, scope: Scope) -> str:
    board = await repo.store.incidents.board(scope)
    return board.pull.base if board.pull else repo.repository.default_branch


async def _conventions(repo: RepoContext) -> str:
    """Reads the default branch's convention files, so no pull request instructs its own fixer."""
    files = await asyncio.gather(*map(repo.read.file, CONVENTION_FILES))
    return "\n\n".join(
        f"# {name}\n{content.decode(errors='replace')}"
        for name, content in zip(CONVENTION_FILES, files, strict=True)
        if content
    )
