"""Finds the scopes that a result on some commit belongs to. A superseded commit has none."""

import re
from dataclasses import dataclass
from datetime import timedelta

from app.domain.incidents import Scope
from app.github.models import PullRequest, WorkflowRun
from app.project import Project
from app.triage.heads import pulls_at

TRIGGERED_WITHIN = timedelta(seconds=30)
QUEUED_FOR = timedelta(days=3)

_QUEUE_BRANCH = r"gh-readonly-queue/(?P<base>.+)/pr-(?P<number>\d+)-(?P<ahead>[0-9a-f]+)"
_PULL_REF = r"refs/pull/(\d+)/(?:head|merge)"
_BRANCH_EVENTS = frozenset(
    {"push", "create", "release", "schedule", "merge_group", "deployment", "deployment_status"}
    | {"workflow_dispatch", "repository_dispatch"}
)


@dataclass(frozen=True)
class Place:
    scope: Scope
    pull: PullRequest | None = None
    in_merge_queue: bool = False


def place_of(pull: PullRequest, *, in_merge_queue: bool = False) -> Place:
    return Place(Scope.pull_request(pull.number), pull, in_merge_queue)


def may_test_code(event: str) -> bool:
    """A run that a comment, a label or a check starts names the default branch, but tests none.

    Autofix's own posts start such runs too.
    """
    return event in _BRANCH_EVENTS or event.startswith(("pull_request", "workflow_run", "dynamic"))


async def places_of_run(project: Project, run: WorkflowRun) -> list[Place]:
    origin, branch = run.head_repository, Place(Scope.branch(run.head_branch))
    if origin is None or not run.head_branch or not may_test_code(run.event):
        return []
    if run.event == "workflow_run":
        earlier = await project.read.runs_before(run)
        return [branch] if _follows_its_branch(project, run, earlier) else []
    if run.event == "dynamic" and (ref := re.fullmatch(_PULL_REF, run.head_branch)):
        pull = await project.read.pull(int(ref[1]))  # Such as CodeQL's default set-up.
        return [place_of(pull)] if pull.head.sha == run.head_sha else []
    branches = [branch] if _is_on_its_branch(project, run) else []
    if branches and (entry := re.fullmatch(_QUEUE_BRANCH, run.head_branch)):
        return await _places_in_queue(project, entry, run.head_sha)
    if branches and run.head_branch == project.repository.default_branch:
        return branches
    pulls = await project.read.pulls_from(origin.owner.login, run.head_branch)
    return branches + [place_of(pull) for pull in pulls if pull.head.sha == run.head_sha]


async def places_of_commit(project: Project, commit: str, branches: list[str]) -> list[Place]:
    """For other CI systems, which name the commit and at best the branches that it heads."""
    default = project.repository.default_branch
    if await project.read.is_ancestor(commit, of=default):
        is_merged_head = any(
            pull.head.sha == commit != pull.merge_commit_sha and pull.base.ref == default
            for pull in await project.read.merged_pulls(commit)
        )
        return [] if is_merged_head else [Place(Scope.branch(default))]
    for branch in branches:
        if entry := re.fullmatch(_QUEUE_BRANCH, branch):
            return await _places_in_queue(project, entry, commit)
    pulls = [place_of(pull) for pull in await pulls_at(project, commit)]
    return pulls or [Place(Scope.branch(branch)) for branch in branches if branch != default]


async def queued_behind(project: Project, merge: str) -> list[tuple[Place, str]]:
    """The entries of the merge queue that were built on this commit, each with its own."""
    entries = []
    for entry in await project.store.noted_all(f"queued-behind:{merge}"):
        number, head, commit = entry.split()
        pull = await project.read.pull(int(number))
        if pull.is_open and pull.head.sha == head:
            entries.append((place_of(pull, in_merge_queue=True), commit))
    return entries


async def _places_in_queue(project: Project, entry: re.Match[str], commit: str) -> list[Place]:
    """An entry holds the changes ahead of it, so its results count once those have been merged."""
    pull = await project.read.pull(int(entry["number"]))
    waiting = f"{pull.number} {pull.head.sha} {commit}"
    await project.store.add_to_note(f"queued-behind:{entry['ahead']}", waiting, QUEUED_FOR)
    is_first = await project.read.is_ancestor(entry["ahead"], of=entry["base"])
    return [place_of(pull, in_merge_queue=True)] if is_first else []


def _is_on_its_branch(project: Project, run: WorkflowRun) -> bool:
    """A fork's branch can have any name."""
    origin = run.head_repository
    return run.event in _BRANCH_EVENTS and origin is not None and origin.id == project.repository.id


def _follows_its_branch(project: Project, run: WorkflowRun, earlier: list[WorkflowRun]) -> bool:
    """A run that another has started names the default branch, whatever the other was about.

    GitHub does not say which one that was: it is among the same person's that had just ended.
    """
    verdicts: dict[int, bool] = {}
    runs = sorted({each.id: each for each in (*earlier, run)}.values(), key=lambda each: each.id)
    for position, each in enumerate(runs):
        if each.event == "workflow_run":
            triggers = [one for one in runs[:position] if _may_have_started(one, each)]
            verdicts[each.id] = bool(triggers) and all(verdicts[one.id] for one in triggers)
        else:
            is_there = each.head_branch == run.head_branch
            verdicts[each.id] = is_there and _is_on_its_branch(project, each)
    return verdicts[run.id]


def _may_have_started(one: WorkflowRun, other: WorkflowRun) -> bool:
    return one.has_ended and abs(other.created_at - one.updated_at) <= TRIGGERED_WITHIN
