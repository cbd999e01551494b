"""Failures that do not count: jobs with `continue-on-error`, and jobs or branches that are gone."""

import asyncio
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from app.context import RepoContext
from app.domain.incidents import CheckResult, Closure, Scope
from app.errors import RefusedError
from app.fix.replay.files import ProjectFiles, UnreadableError
from app.fix.replay.matrix import continues_on_error, list_jobs
from app.fix.replay.values import PartialContext
from app.fix.replay.workflow import Workflow, read
from app.github.models import ENDED, FAILED, PASSED, Job, WorkflowRun, may_stand_for
from app.github.reader import Reader
from app.triage.results import open_ledger
from app.triage.scopes import ResultScope

WORKFLOWS = ".github/workflows"
MOST_WORKFLOWS = 50

_WORKFLOW_FILE = re.compile(r"\.github/workflows/[^/]+\.ya?ml")


async def allowed_to_fail(
    reader: Reader, run: WorkflowRun, jobs: list[Job]
) -> dict[str, bool | None]:
    """Whether each failed job, by name, has `continue-on-error`. None where it is not known.

    GitHub lists such a job as failed, so this takes its run's conclusion or its workflow file.
    """
    names = {job.name for job in jobs if job.conclusion in FAILED}
    if run.conclusion == PASSED or not names:
        return dict.fromkeys(names, True)
    one_is_required = run.conclusion in FAILED and all(
        job.conclusion != "cancelled" for job in jobs
    )
    if one_is_required and len(names) == 1:
        return dict.fromkeys(names, False)
    allowed = await _read_continue_on_error(reader, run, names)
    # A pull request's run follows its merge commit's workflow, which can differ from its head's.
    return dict.fromkeys(names, False) if one_is_required and all(allowed.values()) else allowed


async def drop_allowed_failures(
    repo: RepoContext, scopes: list[ResultScope], run: WorkflowRun, names: Collection[str]
) -> None:
    """Closes what these jobs opened before they were allowed to fail, or were known to be."""
    for where in scopes if names else []:
        dropped = [
            failed
            for failed in await repo.store.incidents.open_failures(where.scope)
            if failed.name in names
            and failed.actions
            and (failed.actions.workflow_path, failed.actions.event) == (run.file, run.event)
            and (where.pull or await repo.read.is_ancestor(failed.commit, of=run.head_sha))
        ]
        await _drop(repo, where.scope, dropped, Closure.ALLOWED)


async def drop_removed_jobs(
    repo: RepoContext, scope: Scope, run: WorkflowRun, jobs: list[Job]
) -> None:
    """Closes the incidents of jobs that no longer exist, given a branch's ended run."""
    failures = {
        failed.check: failed
        for failed in await repo.store.incidents.open_failures(scope)
        if failed.commit != run.head_sha
    }
    removed = [each for each in failures.values() if await _is_removed(repo, each, run, jobs)]
    await _drop(repo, scope, removed, Closure.REMOVED)


async def follow_deletion(repo: RepoContext, branch: str) -> None:
    scope = Scope.branch(branch)
    board = await repo.store.incidents.board(scope)
    if board.open and await repo.read.branch_head(branch) is None:
        async with open_ledger(repo, scope) as ledger:
            ledger.close_all(Closure.REMOVED)


async def _drop(
    repo: RepoContext, scope: Scope, failures: list[CheckResult], closure: Closure
) -> None:
    if failures:
        async with open_ledger(repo, scope) as ledger:
            for failed in failures:
                ledger.drop(failed, closure)


async def _is_removed(
    repo: RepoContext, failed: CheckResult, run: WorkflowRun, jobs: list[Job]
) -> bool:
    """Whether the job is missing and its workflow has changed. A matrix can vary by itself."""
    if failed.actions is None:
        return False
    path, now = failed.actions.workflow_path, await _workflows_at(repo, run.head_sha)
    is_comparable = (run.file, run.event) == (path, failed.actions.event)
    is_missing = (
        is_comparable
        and run.conclusion in ENDED
        and bool(jobs and failed.actions.job_id)
        and not any(_matches(job, failed.name) for job in jobs)
    )
    if path in now and not is_missing:
        return False
    before = await _workflows_at(repo, failed.commit)
    if path not in before:
        return False  # The organisation requires it, and keeps it elsewhere.
    is_in_a_called_workflow = " / " in failed.name
    has_changed = before != now if is_in_a_called_workflow else before[path] != now.get(path)
    return has_changed and await repo.read.is_ancestor(failed.commit, of=run.head_sha)


def _matches(job: Job, name: str) -> bool:
    return job.name == name if job.conclusion in ENDED else may_stand_for(job.name, name)


async def _workflows_at(repo: RepoContext, commit: str) -> dict[str, str]:
    cached = repo.store.workflow_hashes(commit)
    if (hashes := await cached.get()) is None:
        hashes = await repo.read.hashes_in(WORKFLOWS, commit)
        await cached.set(hashes)
    return hashes


async def _read_continue_on_error(
    reader: Reader, run: WorkflowRun, names: set[str]
) -> dict[str, bool | None]:
    contexts = {"github": PartialContext({"event_name": run.event})}
    with TemporaryDirectory() as folder, suppress(RefusedError, UnreadableError):
        files = ProjectFiles(Path(folder))
        await _fetch_workflows(reader, run, files, with_called=any(" / " in n for n in names))
        defined = await asyncio.to_thread(list_jobs, files, run.file, contexts)
        return {name: continues_on_error(defined, name) for name in names}
    return dict.fromkeys(names)


async def _fetch_workflows(
    reader: Reader, run: WorkflowRun, files: ProjectFiles, *, with_called: bool
) -> None:
    commit = None if run.is_of_default_workflow else run.head_sha
    (files.root / WORKFLOWS).mkdir(parents=True)
    paths = [run.file]
    for path in paths:  # It grows by the workflows that each one calls.
        content = await reader.file(path, commit) if _WORKFLOW_FILE.fullmatch(path) else None
        if content is None:
            continue
        (files.root / path).write_bytes(content)
        if with_called:
            jobs = (await asyncio.to_thread(read, Workflow, files, path)).jobs.values()
            called = {job.uses.removeprefix("./") for job in jobs if job.uses} - set(paths)
            paths += sorted(called)[: MOST_WORKFLOWS - len(paths)]
