"""Cancels runs, in whichever order a request and its cancellation reach Autofix."""

from app.domain.commands import parse_command
from app.domain.events import Moment, Verb
from app.domain.runs import Cancellation, Run
from app.github.models import Comment
from app.repo_context import RepoContext


async def find_cancellation(repo: RepoContext, run: Run) -> Cancellation | None:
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
    """An edited comment does not count: a person with more rights can edit another's."""
    if not comment.user or comment.user.type == "Bot" or comment.updated_at != comment.created_at:
        return None
    command = parse_command(comment.body)
    return comment.user.login if command and command.verb is Verb.CANCEL else None
