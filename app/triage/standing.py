"""Keeps a pull request's board in step with its head, and with its checks as a whole."""

from collections.abc import Iterable

from app.domain.errors import RefusedError
from app.domain.incidents import Board, Incident, PullState, Standing
from app.domain.runs import Run
from app.github.models import ACTIONS_APP, FAILED, PASSED, CheckRun, PullRequest
from app.project import Project

GREEN = frozenset({PASSED, "neutral", "skipped"})


async def follow_pull(project: Project, board: Board, pull: PullRequest) -> None:
    """`pull` was read before the lease was taken, so it is read again before it changes a board."""
    if board.pull is None:
        board.pull = _state_of(pull)
    elif board.pull.model_copy(update={"standing": Standing.PENDING}) != _state_of(pull):
        board.pull = _state_of(await project.read.pull(pull.number))


async def update_standing(project: Project, board: Board, incidents: Iterable[Incident]) -> None:
    """Asks GitHub only where somebody will be told the answer."""
    if board.pull is None or not board.pull.is_open:
        return
    fix = await project.store.runs.behind_pull(int(board.scope.name))
    if any(board.showing(incident) for incident in incidents):
        board.pull.standing = Standing.RED
    elif board.ever_failed or fix:
        board.pull.standing = await _standing_of(project, board.pull.head)
    if fix and fix.pull and fix.pull.standing != (standing := board.pull.standing):

        def note_standing(run: Run) -> None:
            if run.pull:
                run.pull.standing = standing

        await project.store.runs.update(fix.id, note_standing)
        await project.announce_run(fix)


def _state_of(pull: PullRequest) -> PullState:
    return PullState(
        head=pull.head.sha,
        base=pull.base.ref,
        is_open=pull.is_open,
        untrusted=pull.from_fork or pull.dependency_bot == "dependabot",
    )


async def of_other_systems(project: Project, checks: list[CheckRun]) -> list[CheckRun]:
    own = await project.github.app.identity()
    return [each for each in checks if each.app and each.app.slug not in (ACTIONS_APP, own.slug)]


async def _standing_of(project: Project, commit: str) -> Standing:
    try:
        endings = await _endings(project, commit)
    except RefusedError:
        return Standing.PENDING  # What cannot be seen is not called green.
    if endings & FAILED:
        return Standing.RED
    return Standing.GREEN if endings and endings <= GREEN else Standing.PENDING


async def _endings(project: Project, commit: str) -> set[str]:
    """What ran twice on a commit is listed twice, and only the later counts."""
    runs = sorted(await project.read.workflow_runs(commit), key=lambda run: run.id)
    # Jobs go by their run, because their names are not unique.
    endings = set({run.path: run.conclusion for run in runs}.values())
    if not all(run.has_ended for run in runs):
        return endings | {"pending"}  # Other systems could not make it green.
    checks, statuses = await project.read.checks(commit), await project.read.statuses(commit)
    others = sorted(await of_other_systems(project, checks), key=lambda check: check.id)
    endings.update({check.key: check.conclusion for check in others}.values())
    return endings | {status.state for status in statuses}
