"""Carries out a command that was given on GitHub, once, and answers it there."""

from contextlib import suppress

from app.domain.events import CommandGiven
from app.errors import RefusedError, UnavailableError
from app.operations.commands import NoWriteAccessError, perform
from app.operations.request import Request, Sender
from app.publish.posts import reply
from app.repo_context import RepoContext
from app.report import replies


async def handle_command(repo: RepoContext, given: CommandGiven) -> None:
    key = f"{given.via}:{given.trigger}"
    if await repo.store.command_handled(key).is_set():
        return
    request = Request(given.command, given.number, Sender(given.sender), key, given.moment)
    try:
        answer = await perform(repo, request, on_accepted=lambda: _react(repo, given))
    except NoWriteAccessError:
        await reply(repo, given.number, f"refusal:{given.sender}", replies.NO_WRITE_ACCESS)
        return
    if answer.text:
        await reply(repo, given.number, key, answer.text)
    await repo.store.command_handled(key).set()


async def _react(repo: RepoContext, given: CommandGiven) -> None:
    """Shows that a comment was read. The REST API has no reaction to a review or a button."""
    with suppress(RefusedError, UnavailableError):  # The command matters more than the reaction.
        if given.via == "comment":
            await repo.github.report.react("issues", given.trigger, "eyes")
        elif given.via == "review_comment":
            await repo.github.report.react("pulls", given.trigger, "eyes")
