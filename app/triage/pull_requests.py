"""Follows pull requests as they open, move and close, and fixes as they are merged or reverted."""

import re
from datetime import datetime

from app.context import RepoContext
from app.domain.fix import Outcome, Step
from app.domain.incidents import Closure, ScopeKind, report_identity
from app.domain.runs import FixMerge, Run
from app.github.models import FAILED, PullRequest, WorkflowRun
from app.refresh import refresh_run
from app.store.scores import last_opened
from app.triage.ci_status import of_other_systems, update_fix_pull
from app.triage.other_ci import record_checks, record_statuses
from app.triage.results import open_ledger, record_results
from app.triage.scopes import ResultScope, queued_behind, remember_head, scope_of
from app.triage.workflow_runs import triage_run

_REVERTED_COMMIT = r"This reverts commit ([0-9a-f]{40})"


async def follow(repo: RepoContext, pull: PullRequest) -> None:
    await remember_head(repo, pull)
    await record_results(repo, [scope_of(pull)], [])
    state = "open" if pull.is_open else "merged" if pull.merged_at else "closed"
    await update_fix_pull(repo, await repo.store.runs.behind_pull(pull.number), state=state)
    await _end_superseded_runs(repo, pull)
    if pull.merged_at:
        await _follow_merge(repo, pull, pull.merged_at)


async def follow_queue(repo: RepoContext, pull: PullRequest) -> list[ResultScope]:
    """After a merge, reads the results of the merge queue's next entry, and returns its scope."""
    merge = pull.merge_commit_sha if pull.merged_at else None
    entries = await queued_behind(repo, merge) if merge else []
    for where, commit in entries:
        await read_all_checks(repo, where, commit)
    return [where for where, _ in entries]


async def follow_push(repo: RepoContext, run: WorkflowRun) -> None:
    """Looks for a revert in the last commit of a push, which only its workflow runs reveal."""
    if run.event == "push" and run.head_commit:
        await _record_reverts(repo, run.head_commit.message, run.head_branch)


async def read_all_checks(repo: RepoContext, where: ResultScope, commit: str) -> None:
    """Records results that came before their pull request, or whose webhooks never came."""
    checks, runs = await repo.read.checks(commit), await repo.read.workflow_runs(commit)
    board = await repo.store.incidents.board(where.scope)
    failed_suites = {c.check_suite.id for c in checks if c.check_suite and c.conclusion in FAILED}
    # A workflow that has shown no failure has nothing to open, and nothing to close.
    failing = {
        run.file
        for run in runs
        if run.check_suite_id in failed_suites or run.conclusion in {*FAILED, "cancelled"}
    } | {r.actions.workflow_path for r in board.results.values() if r.actions and not r.passed}
    for run in runs:
        if run.file in failing:
            await triage_run(repo, run)
    await record_checks(repo, [where], await of_other_systems(repo, checks))
    await record_statuses(repo, [where], commit)


async def _end_superseded_runs(repo: RepoContext, pull: PullRequest) -> None:
    """Stops fixing a commit that is no longer an open pull request's head."""

    def end(run: Run) -> None:
        if run.finished or run.step is Step.PUBLISH:
            return
        if not pull.is_open:
            run.end(Outcome.NOT_NEEDED, "The pull request was closed.")
        elif run.target and run.target.head != pull.head.sha:
            run.end(Outcome.NOT_NEEDED, "A newer commit has superseded the one that failed.")

    for run in await repo.store.runs.of_scope(scope_of(pull).scope):
        if not run.finished:
            await repo.store.runs.update(run.id, end)
            await refresh_run(repo, run)


async def _follow_merge(repo: RepoContext, pull: PullRequest, merged_at: datetime) -> None:
    fix = await repo.store.runs.behind_pull(pull.number)
    if fix and not fix.landing:
        if fix.scope.kind is ScopeKind.REPORT:
            await _close_report(repo, fix, pull)
        await _record_merge(repo, fix, pull, merged_at)
    elif not fix and await repo.store.has_merged_fixes.is_set():
        messages = await repo.read.commit_messages(pull.number)
        await _record_reverts(repo, "\n".join([pull.body, *messages]), pull.base.ref)


async def _record_merge(repo: RepoContext, fix: Run, pull: PullRequest, at: datetime) -> None:
    store = repo.store
    await store.has_merged_fixes.set()
    for commit in filter(None, (pull.head.sha, pull.merge_commit_sha, fix.commit)):
        await store.fix_merged_as(commit).set(fix.id)
    openings = await last_opened(store.redis, ((store.prefix, each) for each in fix.incidents))
    since = min([fix.created_at, *filter(None, openings)])
    landing = FixMerge(at=at, branch=pull.base.ref, failing_since=since)
    await store.runs.update(fix.id, lambda run: setattr(run, "landing", run.landing or landing))


async def _close_report(repo: RepoContext, fix: Run, pull: PullRequest) -> None:
    """A bug report has no check that could pass, so its merged fix closes it."""
    identity = report_identity(fix.scope)
    async with open_ledger(repo, fix.scope, identity) as ledger:
        if report := ledger.incidents.get(identity):
            ledger.close(report, Closure.RECOVERED, pull.merge_commit_sha)


async def _record_reverts(repo: RepoContext, message: str, branch: str) -> None:
    """Marks the fixes that a message of `git revert`, or of GitHub's Revert button, names."""
    store, repository = repo.store, repo.repository

    def revert(run: Run) -> None:
        if run.landing and branch in (run.landing.branch, repository.default_branch):
            run.landing.reverted = True

    for commit in set(re.findall(_REVERTED_COMMIT, message)):
        if run := await store.fix_merged_as(commit).get():
            await store.runs.update(run, revert)
    reverted_pull = rf"^Reverts (?:{re.escape(repository.full_name)})?#(\d{{1,10}})\b"
    for number in set(re.findall(reverted_pull, message, re.MULTILINE | re.IGNORECASE)):
        if fix := await store.runs.behind_pull(int(number)):
            await store.runs.update(fix.id, revert)
