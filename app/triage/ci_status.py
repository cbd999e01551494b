"""Keeps a pull request's board in step with its head, and with its checks as a whole."""

from collections.abc import Collection
from dataclasses import dataclass

from app.context import RepoContext
from app.domain.incidents import Board, CheckResult, CiStatus, Incident, PullState
from app.domain.runs import Run
from app.errors import RefusedError
from app.github.models import (
    ACTIONS_APP,
    FAILED,
    PASSED,
    CheckRun,
    PullRequest,
    WorkflowRun,
    may_stand_for,
)
from app.refresh import refresh_run
from app.store.tables import set_fields

GREEN = frozenset({PASSED, "neutral", "skipped"})


async def update_pull_state(repo: RepoContext, board: Board, pull: PullRequest) -> None:
    """Updates the board's head, base and state.

    `pull` was read before the lease was taken, so it is read again before it changes anything.
    """
    if board.pull is None:
        board.pull = _state_of(pull)
    elif board.pull.model_copy(update={"standing": CiStatus.PENDING}) != _state_of(pull):
        board.pull = _state_of(await repo.read.pull(pull.number))


async def update_ci_status(
    repo: RepoContext, board: Board, incidents: Collection[Incident]
) -> None:
    """Updates the status of all checks together. GitHub is asked only if a post will show it."""
    if board.pull is None or not board.pull.is_open:
        return
    fix = await repo.store.runs.behind_pull(int(board.scope.name))
    if any(board.showing(incident) for incident in incidents):
        board.pull.standing = CiStatus.RED
    elif board.ever_failed or fix:
        board.pull.standing = await _ci_status_of(repo, board, board.pull.head, incidents, fix)
    await update_fix_pull(repo, fix, standing=board.pull.standing)


async def update_fix_pull(repo: RepoContext, fix: Run | None, **fields: object) -> None:
    """Stores what has changed of the pull request that a run opened, and shows it."""
    if fix and fix.pull and fix.pull.model_copy(update=fields) != fix.pull:
        change = set_fields(**fields)
        await repo.store.runs.update(fix.id, lambda run: run.pull and change(run.pull))
        await refresh_run(repo, fix)


async def of_other_systems(repo: RepoContext, checks: list[CheckRun]) -> list[CheckRun]:
    own = await repo.github.app.identity()
    return [each for each in checks if each.app and each.app.slug not in (ACTIONS_APP, own.slug)]


def _state_of(pull: PullRequest) -> PullState:
    return PullState(
        head=pull.head.sha,
        base=pull.base.ref,
        is_open=pull.is_open,
        untrusted=pull.from_fork or pull.dependency_bot == "dependabot",
    )


async def _ci_status_of(
    repo: RepoContext, board: Board, head: str, incidents: Collection[Incident], fix: Run | None
) -> CiStatus:
    """Green only if nothing fails, and every check that failed before has run and passed."""
    try:
        conclusions = await _read_conclusions(repo, head)
    except RefusedError:
        return CiStatus.PENDING  # What cannot be seen is not called green.
    if conclusions.overall & FAILED:
        return CiStatus.RED
    passed = {check for check, conclusion in conclusions.by_check.items() if conclusion == PASSED}
    passed |= {each.check for each in board.results.values() if each.passed and each.head == head}
    awaited = {
        failed.check
        for incident in incidents
        for failed in incident.sightings.values()
        if incident.is_open and not (failed.queued_head or conclusions.has_lost(failed))
    }
    for fixed in await repo.store.incidents.get_many(fix.incidents) if fix else []:
        awaited |= {each.check for each in (fixed.source, *fixed.sightings.values()) if each}
    if not (conclusions.overall and conclusions.overall <= GREEN and awaited <= passed):
        return CiStatus.PENDING
    has_red_jobs = FAILED & set(conclusions.by_check.values())
    return CiStatus.GREEN_BUT_ALLOWED if has_red_jobs else CiStatus.GREEN


@dataclass
class _Conclusions:
    """How a commit's checks have ended."""

    overall: set[str]
    """Jobs go by their run, which knows which of them may fail."""
    by_check: dict[str, str]

    def has_lost(self, failed: CheckResult) -> bool:
        """Whether its workflow has passed without it, because it was renamed or removed."""
        path = failed.actions.workflow_path if failed.actions else ""
        skipped = (check for check, conclusion in self.by_check.items() if conclusion == "skipped")
        return (
            self.by_check.get(path) == PASSED
            and failed.check not in self.by_check
            and not any(may_stand_for(check, failed.check) for check in skipped)
        )


async def _read_conclusions(repo: RepoContext, commit: str) -> _Conclusions:
    """What ran twice on a commit is listed twice, and only the later counts."""
    runs = sorted(await repo.read.workflow_runs(commit), key=lambda run: run.id)
    runs = [run for run in runs if not (run.is_of_default_workflow and _never_started(run))]
    # One that never started has not passed, but is a failure only where triage has made it one.
    by_check = {run.path: "pending" if _never_started(run) else run.conclusion for run in runs}
    overall = set(by_check.values())
    if not all(run.has_ended for run in runs):
        return _Conclusions(overall | {"pending"}, {})  # Other systems could not make it green.
    checks = sorted(await repo.read.checks(commit), key=lambda check: check.id)
    others = {check.key: check.conclusion for check in await of_other_systems(repo, checks)}
    others |= {f"status:{each.context}": each.state for each in await repo.read.statuses(commit)}
    paths = {run.check_suite_id: run.path for run in runs}
    for check in checks:
        if check.check_suite and (path := paths.get(check.check_suite.id)):
            job = f"{path}:{check.name}"
            if check.conclusion != "skipped" or job not in by_check:
                by_check[job] = check.conclusion
    return _Conclusions(overall | set(others.values()), by_check | others)


def _never_started(run: WorkflowRun) -> bool:
    return run.conclusion == "startup_failure"
