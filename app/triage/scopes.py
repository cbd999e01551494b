"""Finds the scopes that a result on some commit belongs to. A superseded commit has none."""

import re
from dataclasses import dataclass
from datetime import timedelta

from app.context import RepoContext
from app.domain.incidents import MergeQueueEntry, Scope
from app.github.models import PullRequest, WorkflowRun

TRIGGERED_WITHIN = timedelta(seconds=30)

_QUEUE_BRANCH = r"gh-readonly-queue/(?P<base>.+)/pr-(?P<number>\d+)-(?P<ahead>[0-9a-f]+)"
_PULL_REF = r"refs/pull/(\d+)/(?:head|merge)"
_BRANCH_EVENTS = frozenset(
    {"push", "create", "release", "schedule", "merge_group", "deployment", "deployment_status"}
    | {"workflow_dispatch", "repository_dispatch"}
)


@dataclass(frozen=True)
class ResultScope:
    """A scope in which a result counts, with its pull request as GitHub has it now."""

    scope: Scope
    pull: PullRequest | None = None
    in_merge_queue: bool = False


def scope_of(pull: PullRequest, *, in_merge_queue: bool = False) -> ResultScope:
    return ResultScope(Scope.pull_request(pull.number), pull, in_merge_queue)


def may_test_code(event: str) -> bool:
    """False for runs that a comment, a label or a check starts, as Autofix's own posts do.

    They name the default branch, but do not test it.
    """
    return event in _BRANCH_EVENTS or event.startswith(("pull_request", "workflow_run", "dynamic"))


async def scopes_of_run(repo: RepoContext, run: WorkflowRun) -> list[ResultScope]:
    origin, branch = run.head_repository, ResultScope(Scope.branch(run.head_branch))
    if origin is None or not run.head_branch or not may_test_code(run.event):
        return []
    if run.event == "workflow_run":
        earlier = await repo.read.runs_before(run)
        return [branch] if _follows_its_branch(repo, run, earlier) else []
    if run.event == "dynamic" and (ref := re.fullmatch(_PULL_REF, run.head_branch)):
        pull = await repo.read.pull(int(ref[1]))  # Such as CodeQL's default set-up.
        return [scope_of(pull)] if pull.head.sha == run.head_sha else []
    branches = [branch] if _is_on_its_branch(repo, run) else []
    if branches and (entry := re.fullmatch(_QUEUE_BRANCH, run.head_branch)):
        return await _scopes_in_queue(repo, entry, run.head_sha)
    if branches and run.head_branch == repo.repository.default_branch:
        return branches
    pulls = await repo.read.pulls_from(origin.owner.login, run.head_branch)
    return branches + [scope_of(pull) for pull in pulls if pull.head.sha == run.head_sha]


async def scopes_of_commit(
    repo: RepoContext, commit: str, branches: list[str]
) -> list[ResultScope]:
    """For other CI systems, which name the commit and at best the branches that it heads."""
    default = repo.repository.default_branch
    if await repo.read.is_ancestor(commit, of=default):
        is_merged_head = any(
            pull.head.sha == commit != pull.merge_commit_sha and pull.base.ref == default
            for pull in await repo.read.merged_pulls(commit)
        )
        return [] if is_merged_head else [ResultScope(Scope.branch(default))]
    for branch in branches:
        if entry := re.fullmatch(_QUEUE_BRANCH, branch):
            return await _scopes_in_queue(repo, entry, commit)
    pulls = [scope_of(pull) for pull in await _pulls_at(repo, commit)]
    return pulls or [ResultScope(Scope.branch(branch)) for branch in branches if branch != default]


async def queued_behind(repo: RepoContext, merge: str) -> list[tuple[ResultScope, str]]:
    """The merge queue's entries that were built on this commit, each with the commit it tests."""
    entries = []
    for entry in await repo.store.queued_behind(merge).all():
        pull = await repo.read.pull(entry.pull)
        if pull.is_open and pull.head.sha == entry.head:
            entries.append((scope_of(pull, in_merge_queue=True), entry.commit))
    return entries


async def remember_head(repo: RepoContext, pull: PullRequest) -> None:
    await repo.store.pulls_with_head(pull.head.sha).add(pull.number)


async def _pulls_at(repo: RepoContext, commit: str) -> list[PullRequest]:
    """The open pull requests whose head this is."""
    numbers = repo.store.pulls_with_head(commit)
    if not await numbers.all():
        await _read_new_heads(repo)
    pulls = [await repo.read.pull(number) for number in await numbers.all()]
    return [pull for pull in pulls if pull.is_open and pull.head.sha == commit]


async def _read_new_heads(repo: RepoContext) -> None:
    """Reads every open pull request the first time, and after that only those that have changed."""
    latest = read_until = await repo.store.pulls_read_until.get() or 0.0
    async for pull in repo.read.open_pulls():
        if (updated := pull.updated_at.timestamp()) < read_until:
            break
        latest = max(latest, updated)
        await remember_head(repo, pull)
    await repo.store.pulls_read_until.set(latest)


async def _scopes_in_queue(
    repo: RepoContext, entry: re.Match[str], commit: str
) -> list[ResultScope]:
    """The entry's scope, once the changes ahead of it, which it also tests, have been merged."""
    pull = await repo.read.pull(int(entry["number"]))
    waiting = MergeQueueEntry(pull=pull.number, head=pull.head.sha, commit=commit)
    await repo.store.queued_behind(entry["ahead"]).add(waiting)
    is_first = await repo.read.is_ancestor(entry["ahead"], of=entry["base"])
    return [scope_of(pull, in_merge_queue=True)] if is_first else []


def _is_on_its_branch(repo: RepoContext, run: WorkflowRun) -> bool:
    """Whether it ran on a branch of this repository. A fork's branch can have any name."""
    origin = run.head_repository
    return run.event in _BRANCH_EVENTS and origin is not None and origin.id == repo.repository.id


def _follows_its_branch(repo: RepoContext, run: WorkflowRun, earlier: list[WorkflowRun]) -> bool:
    """Whether a `workflow_run` run was triggered from the default branch, which it always names.

    GitHub does not say which run triggered it: one of the same person's that had just ended.
    """
    verdicts: dict[int, bool] = {}
    runs = sorted({each.id: each for each in (*earlier, run)}.values(), key=lambda each: each.id)
    for position, each in enumerate(runs):
        if each.event == "workflow_run":
            triggers = [one for one in runs[:position] if _may_have_started(one, each)]
            verdicts[each.id] = bool(triggers) and all(verdicts[one.id] for one in triggers)
        else:
            is_there = each.head_branch == run.head_branch
            verdicts[each.id] = is_there and _is_on_its_branch(repo, each)
    return verdicts[run.id]


def _may_have_started(one: WorkflowRun, other: WorkflowRun) -> bool:
    return one.has_ended and abs(other.created_at - one.updated_at) <= TRIGGERED_WITHIN
