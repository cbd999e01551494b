"""Checks that a run is still wanted, and that its patch may still be published.

Each check raises RunEnded if not. Webhooks can be late, lost or out of order, so the checks ask
GitHub instead of relying on one having been handled.
"""

from app.context import RepoContext
from app.domain.commands import parse_command
from app.domain.events import Moment, Verb
from app.domain.fix import Outcome, RunEnded
from app.domain.incidents import Closure, Incident, ScopeKind
from app.domain.runs import Cancellation, Run, Target
from app.github.models import Comment, PullRequest
from app.store.tables import set_fields
from app.triage import pull_requests
from app.triage.scopes import ResultScope, scope_of

MOST_REPROOFS = 2
"""After these, a busy branch need only still contain the commit that the patch was proven on."""
CLOSURE_REASONS = {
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


async def check_publishable(repo: RepoContext, run_id: str, target: Target) -> None:
    """Makes every check, just before a write. It may also raise BaseMovedError."""
    run = await repo.store.runs.get(run_id)
    if run is None:
        raise RunEnded(Outcome.NOT_NEEDED, "Autofix was removed from this repository.")
    try:
        await check_not_cancelled(repo, run)
        if run.revises:
            await check_revisable(repo, await repo.store.runs.get(run.revises))
        elif run.scope.kind is ScopeKind.PULL_REQUEST:
            await _check_pull_request(repo, run, target)
        else:
            await _check_branch(repo, run, target)
    except (RunEnded, BaseMovedError):
        await mark_if_rewritten(repo, run.id)
        raise


async def check_not_cancelled(repo: RepoContext, run: Run) -> None:
    if cancellation := await _find_cancellation(repo, run):
        await repo.store.runs.update(run.id, set_fields(cancellation=cancellation))
        raise RunEnded(Outcome.CANCELLED, cancellation.reason)


def check_open(pull: PullRequest) -> None:
    if not pull.is_open:
        state = "merged" if pull.merged_at else "closed"
        raise RunEnded(Outcome.NOT_NEEDED, f"The pull request was {state}.")


def check_still_failing(incidents: list[Incident]) -> None:
    if not incidents:
        raise RunEnded(Outcome.NOT_NEEDED, "Nothing is failing here.")
    if not any(incident.is_open for incident in incidents):
        raise RunEnded(
            Outcome.NOT_NEEDED, CLOSURE_REASONS[incidents[0].closure or Closure.RECOVERED]
        )


async def check_no_open_fix(repo: RepoContext, incident: Incident) -> None:
    for other in (await repo.store.case(incident)).runs:
        if other.pull and other.pull.state == "open":
            pull = await repo.read.pull(other.pull.number)
            if pull.is_open:
                reason = f"Pull request {pull.number} already fixes this."
                raise RunEnded(Outcome.NOT_NEEDED, reason)
            await pull_requests.follow(repo, pull)


async def check_revisable(repo: RepoContext, earlier: Run | None) -> None:
    """Checks that the earlier run's commit, which a revision replaces, is still the head."""
    if not (earlier and earlier.pull and earlier.target):
        raise RunEnded(Outcome.NOT_NEEDED, "The pull request is no longer open.")
    pull = await repo.read.pull(earlier.pull.number)
    check_open(pull)
    if await repo.read.branch_head(pull.head.ref) != earlier.commit:
        reason = (
            f"`{pull.head.ref}` has commits that are not Autofix's, which a revision would undo."
        )
        raise RunEnded(Outcome.FAILED, reason)
    if await is_rewritten(repo, earlier.target):
        raise RunEnded(Outcome.NOT_NEEDED, rewritten_reason(earlier.target))


async def is_rewritten(repo: RepoContext, target: Target) -> bool:
    """Whether a force push has taken the patch's base off its branch."""
    tip = None if target.from_fork else await repo.read.branch_head(target.branch)
    if tip is None or tip == target.head:
        return False
    return not await repo.read.is_ancestor(target.head, of=tip)


async def mark_if_rewritten(repo: RepoContext, run_id: str) -> None:
    run = await repo.store.runs.get(run_id)
    if run and run.target and await is_rewritten(repo, run.target):
        await repo.store.runs.update(run.id, set_fields(base_rewritten=True))


def rewritten_reason(target: Target) -> str:
    return f"`{target.branch}` was rewritten, and no longer has the commit that this fix was for."


async def _check_pull_request(repo: RepoContext, run: Run, target: Target) -> None:
    pull = await repo.read.pull(int(run.scope.name))
    # A pull request's head lags behind its branch.
    is_ours = not (target.from_fork or pull.merged_at)
    head = await _tip(repo, target) if is_ours else pull.head.sha
    check_open(pull)
    if head != target.head:
        reason = f"`{target.branch}` has moved on since this patch was proven."
        raise RunEnded(Outcome.NOT_NEEDED, reason)
    await pull_requests.read_all_checks(repo, scope_of(pull), head)
    await _check_incidents(repo, run)


async def _check_branch(repo: RepoContext, run: Run, target: Target) -> None:
    tip = await _tip(repo, target)
    if run.scope.kind is ScopeKind.BRANCH:
        await pull_requests.read_all_checks(repo, ResultScope(run.scope), tip)
    await _check_incidents(repo, run)
    if tip != target.head and run.reproofs < MOST_REPROOFS:
        raise BaseMovedError(tip)
    if await is_rewritten(repo, target):
        raise RunEnded(Outcome.NOT_NEEDED, rewritten_reason(target))


async def _tip(repo: RepoContext, target: Target) -> str:
    tip = await repo.read.branch_head(target.branch)
    if tip is None:
        raise RunEnded(Outcome.NOT_NEEDED, f"The branch `{target.branch}` has been deleted.")
    return tip


async def _check_incidents(repo: RepoContext, run: Run) -> None:
    incidents = await repo.store.incidents.get_many(run.incidents)
    check_still_failing(incidents)
    if all([await _is_closed_by_hand(repo, each, run) for each in incidents if each.is_open]):
        raise RunEnded(Outcome.NOT_NEEDED, CLOSURE_REASONS[Closure.BY_HAND])
    await check_no_open_fix(repo, incidents[0])


async def _is_closed_by_hand(repo: RepoContext, incident: Incident, run: Run) -> bool:
    """Whether the issue that stands for this open incident was closed since the run began."""
    if incident.scope.kind is ScopeKind.REPORT:
        number = incident.scope.name
    elif repo.is_shipped(incident.scope) and (post := await repo.store.issue_of(incident)):
        number = post.ref
    else:
        return False
    closed_at = (await repo.read.issue(int(number))).closed_at
    return closed_at is not None and closed_at >= run.created_at.replace(microsecond=0)


async def _find_cancellation(repo: RepoContext, run: Run) -> Cancellation | None:
    """The cancellation that stops this run, even if its webhook has not arrived."""
    stored = await repo.store.cancellations.get_many(
        [*map(str, run.conversations), *run.incidents, run.asked_about]
    )
    later = (each for each in stored if each.moment.is_after(run.asked_at))
    return run.cancellation or next(later, None) or await _cancelling_comment(repo, run)


async def _cancelling_comment(repo: RepoContext, run: Run) -> Cancellation | None:
    for number in run.conversations:
        async for comment in repo.read.comments(number, since=run.asked_at.at):
            moment = Moment.of_comment(comment.id, comment.created_at)
            if (
                moment.is_after(run.asked_at)
                and (author := _cancelled_by(comment))
                and await repo.read.can_write(author)
            ):
                return Cancellation(by=author, moment=moment)
    return None


def _cancelled_by(comment: Comment) -> str | None:
    """The author of a cancel command. An edited one is ignored: another may have edited it."""
    if not comment.user or comment.user.type == "Bot" or comment.updated_at != comment.created_at:
        return None
    command = parse_command(comment.body)
    return comment.user.login if command and command.verb is Verb.CANCEL else None
