"""Follows pull requests as they open, move and close."""

from typing import Literal

from app.domain.fixing import Outcome, Step
from app.domain.runs import Run
from app.github.models import FAILED, PullRequest
from app.project import Project
from app.triage.actions import triage_run
from app.triage.external import record_checks, record_statuses
from app.triage.heads import note_head
from app.triage.landings import follow_merge
from app.triage.places import Place, place_of, queued_behind
from app.triage.recording import record_no_result
from app.triage.standing import of_other_systems


async def follow(project: Project, pull: PullRequest) -> None:
    await note_head(project, pull)
    await record_no_result(project, place_of(pull))
    await _follow_own_fix(project, pull)
    await _end_superseded_runs(project, pull)
    await follow_merge(project, pull)


async def follow_queue(project: Project, pull: PullRequest) -> list[Place]:
    """A merge lets the results of the queue's next entry count. Gives that entry's place."""
    merge = pull.merge_commit_sha if pull.merged_at else None
    entries = await queued_behind(project, merge) if merge else []
    for place, commit in entries:
        await read_all_checks(project, place, commit)
    return [place for place, _ in entries]


async def read_all_checks(project: Project, place: Place, commit: str) -> None:
    """Catches up on results that came before their time, or that never reached us."""
    checks, runs = await project.read.checks(commit), await project.read.workflow_runs(commit)
    board = await project.store.incidents.board(place.scope)
    failed_suites = {c.check_suite.id for c in checks if c.check_suite and c.conclusion in FAILED}
    # A workflow that has shown no failure has nothing to open, and nothing to close.
    troubled = {
        run.file
        for run in runs
        if run.check_suite_id in failed_suites or run.conclusion in {*FAILED, "cancelled"}
    } | {r.actions.workflow_path for r in board.results.values() if r.actions and not r.passed}
    for run in runs:
        if run.file in troubled:
            await triage_run(project, run)
    await record_checks(project, [place], await of_other_systems(project, checks))
    await record_statuses(project, [place], commit)


async def _follow_own_fix(project: Project, pull: PullRequest) -> None:
    fix = await project.store.runs.behind_pull(pull.number)
    state: Literal["open", "merged", "closed"] = (
        "open" if pull.is_open else "merged" if pull.merged_at else "closed"
    )

    def note_state(run: Run) -> None:
        if run.pull:
            run.pull.state = state

    if fix and fix.pull and fix.pull.state != state:
        await project.store.runs.update(fix.id, note_state)
        await project.announce_run(fix)


async def _end_superseded_runs(project: Project, pull: PullRequest) -> None:
    """A patch for a commit that is no longer the head would only cost money."""

    def end(run: Run) -> None:
        if run.finished or run.step is Step.PUBLISH:
            return
        if not pull.is_open:
            run.end(Outcome.NOT_NEEDED, "The pull request was closed.")
        elif run.target and run.target.head != pull.head.sha:
            run.end(Outcome.NOT_NEEDED, "A newer commit has superseded the one that failed.")

    for run in await project.store.runs.of_scope(place_of(pull).scope):
        if not run.finished:
            await project.store.runs.update(run.id, end)
            await project.announce_run(run)
