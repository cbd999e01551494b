"""Follows pull requests as they open, move and close."""

from typing import Literal

from app.domain.fixing import Outcome, Step
from app.domain.runs import Run
from app.github.models import FAILED, PullRequest
from app.refresh import refresh_run
from app.repo_context import RepoContext
from app.triage.ci_status import of_other_systems
from app.triage.fix_merges import follow_merge
from app.triage.other_ci import record_checks, record_statuses
from app.triage.results import record_no_result
from app.triage.scopes import ResultScope, note_head, queued_behind, scope_of
from app.triage.workflow_runs import triage_run


async def follow(repo: RepoContext, pull: PullRequest) -> None:
    await note_head(repo, pull)
    await record_no_result(repo, scope_of(pull))
    await _follow_own_fix(repo, pull)
    await _end_superseded_runs(repo, pull)
    await follow_merge(repo, pull)


async def follow_queue(repo: RepoContext, pull: PullRequest) -> list[ResultScope]:
    """A merge lets the results of the queue's next entry count. Gives that entry's place."""
    merge = pull.merge_commit_sha if pull.merged_at else None
    entries = await queued_behind(repo, merge) if merge else []
    for place, commit in entries:
        await read_all_checks(repo, place, commit)
    return [place for place, _ in entries]


async def read_all_checks(repo: RepoContext, place: ResultScope, commit: str) -> None:
    """Catches up on results that came before their time, or that never reached us."""
    checks, runs = await repo.read.checks(commit), await repo.read.workflow_runs(commit)
    board = await repo.store.incidents.board(place.scope)
    failed_suites = {c.check_suite.id for c in checks if c.check_suite and c.conclusion in FAILED}
    # A workflow that has shown no failure has nothing to open, and nothing to close.
    troubled = {
        run.file
        for run in runs
        if run.check_suite_id in failed_suites or run.conclusion in {*FAILED, "cancelled"}
    } | {r.actions.workflow_path for r in board.results.values() if r.actions and not r.passed}
    for run in runs:
        if run.file in troubled:
            await triage_run(repo, run)
    await record_checks(repo, [place], await of_other_systems(repo, checks))
    await record_statuses(repo, [place], commit)


async def _follow_own_fix(repo: RepoContext, pull: PullRequest) -> None:
    fix = await repo.store.runs.behind_pull(pull.number)
    state: Literal["open", "merged", "closed"] = (
        "open" if pull.is_open else "merged" if pull.merged_at else "closed"
    )

    def note_state(run: Run) -> None:
        if run.pull:
            run.pull.state = state

    if fix and fix.pull and fix.pull.state != state:
        await repo.store.runs.update(fix.id, note_state)
        await refresh_run(repo, fix)


async def _end_superseded_runs(repo: RepoContext, pull: PullRequest) -> None:
    """A patch for a commit that is no longer the head would only cost money."""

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
