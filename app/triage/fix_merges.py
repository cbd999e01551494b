"""Notes when a fix is merged, and when it is reverted."""

import re

from app.domain.incidents import Closure, ScopeKind, report_identity
from app.domain.runs import FixMerge, Run
from app.github.models import PullRequest, WorkflowRun
from app.repo_context import RepoContext
from app.store.scores import last_opened
from app.triage.results import open_ledger

_REVERTED_COMMIT = r"This reverts commit ([0-9a-f]{40})"


async def follow_merge(repo: RepoContext, pull: PullRequest) -> None:
    if pull.merged_at is None:
        return
    if fix := await repo.store.runs.behind_pull(pull.number):
        if fix.landing is None and fix.scope.kind is ScopeKind.REPORT:
            await _close_report(repo, fix, pull)
        await _note_landing(repo, fix, pull)
    elif await repo.store.has_merged_fixes.is_set():
        messages = await repo.read.commit_messages(pull.number)
        await _note_reverts(repo, "\n".join([pull.body, *messages]), pull.base.ref)


async def follow_push(repo: RepoContext, run: WorkflowRun) -> None:
    """Autofix hears of no pushes, but a workflow's run quotes the last commit of one."""
    if run.event == "push" and run.head_commit:
        await _note_reverts(repo, run.head_commit.message, run.head_branch)


async def _note_landing(repo: RepoContext, fix: Run, pull: PullRequest) -> None:
    store = repo.store
    if fix.landing or pull.merged_at is None:
        return
    await store.has_merged_fixes.set()
    for commit in filter(None, (pull.head.sha, pull.merge_commit_sha, fix.commit)):
        await store.fix_merged_as(commit).set(fix.id)
    openings = await last_opened(store.redis, ((store.prefix, each) for each in fix.incidents))
    since = min([fix.created_at, *filter(None, openings)])
    landing = FixMerge(at=pull.merged_at, branch=pull.base.ref, failing_since=since)
    await store.runs.update(fix.id, lambda run: setattr(run, "landing", run.landing or landing))


async def _close_report(repo: RepoContext, fix: Run, pull: PullRequest) -> None:
    """A bug report has no check that could pass, so its merged fix closes it."""
    identity = report_identity(fix.scope)
    async with open_ledger(repo, fix.scope, identity) as ledger:
        if report := ledger.incidents.get(identity):
            ledger.close(report, Closure.RECOVERED, pull.merge_commit_sha)


async def _note_reverts(repo: RepoContext, words: str, branch: str) -> None:
    """`words` came to `branch`. They are what `git revert` and GitHub's Revert button write."""
    store, repository = repo.store, repo.repository

    def revert(run: Run) -> None:
        if run.landing and branch in (run.landing.branch, repository.default_branch):
            run.landing.reverted = True

    for commit in set(re.findall(_REVERTED_COMMIT, words)):
        if run := await store.fix_merged_as(commit).get():
            await store.runs.update(run, revert)
    reverted_pull = rf"^Reverts (?:{re.escape(repository.full_name)})?#(\d{{1,10}})\b"
    for number in set(re.findall(reverted_pull, words, re.MULTILINE | re.IGNORECASE)):
        if fix := await store.runs.behind_pull(int(number)):
            await store.runs.update(fix.id, revert)
