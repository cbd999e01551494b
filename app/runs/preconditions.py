"""Decides, from GitHub as it is at this moment, whether a proven patch may still be published."""

from app.domain.fixing import Outcome, RunEnded
from app.domain.incidents import Closure, Incident, ScopeKind
from app.domain.runs import Run, Target
from app.github.models import PullRequest
from app.project import Project
from app.runs.cancelling import find_cancellation
from app.store.tables import setting
from app.triage import pulls
from app.triage.places import Place, place_of

MOST_REPROOFS = 2
"""After these, a busy branch need only still contain the commit that the patch was proven on."""

CLOSED = {
    Closure.RECOVERED: "The check that showed this failure has passed since.",
    Closure.PULL_CLOSED: "The pull request was closed.",
    Closure.REMOVED: "The check that showed this failure no longer exists.",
    Closure.ALLOWED: "Its job is allowed to fail, with `continue-on-error`.",
    Closure.REPLACED: "Its log has since been read. Ask again for the failure that it shows.",
    Closure.BY_HAND: "Its issue has been closed. Reopen that to have it fixed.",
}


class BaseMovedError(Exception):
    """The branch has a new tip, on which the patch must be proven first."""

    def __init__(self, tip: str) -> None:
        super().__init__(tip)
        self.tip = tip


async def check_publishable(project: Project, run_id: str, target: Target) -> None:
    """Comes just before each write. Raises RunEnded or BaseMovedError.

    Webhooks can be late or lost, so nothing here relies on one having been handled.
    """
    run = await project.store.runs.get(run_id)
    if run is None:
        raise RunEnded(Outcome.NOT_NEEDED, "Autofix was removed from this repository.")
    try:
        await check_not_cancelled(project, run)
        if run.revises:
            await check_revisable(project, await project.store.runs.get(run.revises))
        elif run.scope.kind is ScopeKind.PULL_REQUEST:
            await _check_pull_request(project, run, target)
        else:
            await _check_branch(project, run, target)
    except (RunEnded, BaseMovedError):
        await note_if_rewritten(project, run.id)
        raise


async def check_not_cancelled(project: Project, run: Run) -> None:
    if cancellation := await find_cancellation(project, run):
        await project.store.runs.update(run.id, setting(cancellation=cancellation))
        raise RunEnded(Outcome.CANCELLED, cancellation.reason)


def check_open(pull: PullRequest) -> None:
    if not pull.is_open:
        fate = "merged" if pull.merged_at else "closed"
        raise RunEnded(Outcome.NOT_NEEDED, f"The pull request was {fate}.")


def check_still_failing(incidents: list[Incident]) -> None:
    if not incidents:
        raise RunEnded(Outcome.NOT_NEEDED, "Nothing is failing here.")
    if not any(incident.is_open for incident in incidents):
        raise RunEnded(Outcome.NOT_NEEDED, CLOSED[incidents[0].closure or Closure.RECOVERED])


async def check_no_open_fix(project: Project, incident: Incident) -> None:
    for other in (await project.store.case(incident)).runs:
        if other.pull and other.pull.state == "open":
            pull = await project.read.pull(other.pull.number)
            if pull.is_open:
                reason = f"Pull request {pull.number} already fixes this."
                raise RunEnded(Outcome.NOT_NEEDED, reason)
            await pulls.follow(project, pull)


async def check_revisable(project: Project, earlier: Run | None) -> None:
    """A revision replaces the files of Autofix's own commit, so that must still be the head."""
    if not (earlier and earlier.pull and earlier.target):
        raise RunEnded(Outcome.NOT_NEEDED, "The pull request is no longer open.")
    pull = await project.read.pull(earlier.pull.number)
    check_open(pull)
    if await project.read.branch_head(pull.head.ref) != earlier.commit:
        reason = (
            f"`{pull.head.ref}` has commits that are not Autofix's, which a revision would undo."
        )
        raise RunEnded(Outcome.FAILED, reason)
    if await is_rewritten(project, earlier.target):
        raise RunEnded(Outcome.NOT_NEEDED, rewritten_reason(earlier.target))


async def is_rewritten(project: Project, target: Target) -> bool:
    """Whether a force push has taken the patch's base off its branch."""
    tip = None if target.from_fork else await project.read.branch_head(target.branch)
    if tip is None or tip == target.head:
        return False
    return not await project.read.is_ancestor(target.head, of=tip)


async def note_if_rewritten(project: Project, run_id: str) -> None:
    run = await project.store.runs.get(run_id)
    if run and run.target and await is_rewritten(project, run.target):
        await project.store.runs.update(run.id, setting(base_rewritten=True))


def rewritten_reason(target: Target) -> str:
    return f"`{target.branch}` was rewritten, and no longer has the commit that this fix was for."


async def _check_pull_request(project: Project, run: Run, target: Target) -> None:
    pull = await project.read.pull(int(run.scope.name))
    # A pull request's head lags behind its branch.
    is_ours = not (target.from_fork or pull.merged_at)
    head = await _tip(project, target) if is_ours else pull.head.sha
    check_open(pull)
    if head != target.head:
        reason = f"`{target.branch}` has moved on since this patch was proven."
        raise RunEnded(Outcome.NOT_NEEDED, reason)
    await pulls.read_all_checks(project, place_of(pull), head)
    await _check_incidents(project, run)


async def _check_branch(project: Project, run: Run, target: Target) -> None:
    tip = await _tip(project, target)
    if run.scope.kind is ScopeKind.BRANCH:
        await pulls.read_all_checks(project, Place(run.scope), tip)
    await _check_incidents(project, run)
    if tip != target.head and run.reproofs < MOST_REPROOFS:
        raise BaseMovedError(tip)
    if await is_rewritten(project, target):
        raise RunEnded(Outcome.NOT_NEEDED, rewritten_reason(target))


async def _tip(project: Project, target: Target) -> str:
    tip = await project.read.branch_head(target.branch)
    if tip is None:
        raise RunEnded(Outcome.NOT_NEEDED, f"The branch `{target.branch}` has been deleted.")
    return tip


async def _check_incidents(project: Project, run: Run) -> None:
    incidents = await project.store.incidents.get_many(run.incidents)
    check_still_failing(incidents)
    if all([await _is_closed_by_hand(project, each, run) for each in incidents if each.is_open]):
        raise RunEnded(Outcome.NOT_NEEDED, CLOSED[Closure.BY_HAND])
    await check_no_open_fix(project, incidents[0])


async def _is_closed_by_hand(project: Project, incident: Incident, run: Run) -> bool:
    """Whether the issue that stands for this open incident was closed since the run began."""
    if incident.scope.kind is ScopeKind.REPORT:
        number = incident.scope.name
    elif project.is_shipped(incident.scope) and (post := await project.store.issue_of(incident)):
        number = post.ref
    else:
        return False
    closed_at = (await project.read.issue(int(number))).closed_at
    return closed_at is not None and closed_at >= run.created_at.replace(microsecond=0)
