"""Checks who sent a command, and carries it out, whichever entry point it came from."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from app.context import RepoContext
from app.deployments.approval import approve_commit
from app.domain.events import CommandGiven, Verb
from app.domain.incidents import Incident, ScopeKind
from app.errors import RefusedError, UnavailableError
from app.github.tokens import Purpose
from app.operations.fixes import apply_patch, cancel_fix, start_fix
from app.operations.request import Answer, Request, Sender, Topic, read_topic
from app.publish.conversation import publish_conversation
from app.publish.disclosure import Disclosure
from app.publish.issues import publish_issue_of
from app.publish.posts import reply
from app.report import replies
from app.report import services as report
from app.settings.tools import covers
from app.triage.results import open_ledger

ISSUES_AT_ONCE = 5


class NoWriteAccessError(Exception):
    """The sender may not write to the repository."""


async def handle_command(repo: RepoContext, given: CommandGiven) -> None:
    """Carries out a command that was given on GitHub, once, and answers it there."""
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


async def perform(
    repo: RepoContext, request: Request, on_accepted: Callable[[], Awaitable[None]] | None = None
) -> Answer:
    if not await _may_write(repo, request.sender):
        raise NoWriteAccessError(request.sender.name)
    if on_accepted:
        await on_accepted()
    try:
        return await _perform(repo, request)
    except RefusedError as refusal:
        return Answer(replies.refusal(str(refusal)), is_refusal=True)


async def rerun_if_requested(repo: RepoContext, run_id: int) -> bool:
    """Reruns the failed jobs of a run that has ended. True while the request still waits.

    GitHub refuses while the run goes on. The request names its attempt, so it is met only once.
    """
    requested = repo.store.attempt_to_rerun(run_id)
    async with repo.store.lease(f"rerun:{run_id}"):
        attempt = await requested.get()
        if not attempt:
            return False
        run = await repo.read.workflow_run(run_id)
        if run.run_attempt == attempt:
            if not run.has_ended:
                return True
            async with repo.github.writer(Purpose.RERUN) as writer:
                await writer.rerun_failed_jobs(run_id)
        await requested.clear()
        return False


async def _may_write(repo: RepoContext, sender: Sender) -> bool:
    if sender.granted is None:
        return await repo.read.can_write(sender.name)
    return covers(sender.granted, repo.repository.full_name)


async def _perform(repo: RepoContext, request: Request) -> Answer:
    match request.command.verb:
        case Verb.HELP:
            return Answer(replies.help_text(request.command.argument))
        case Verb.CANCEL:
            return await cancel_fix(repo, request)
        case Verb.APPLY:
            return await apply_patch(repo, request)
        case Verb.APPROVE:
            return await _approve(repo, request)
        case Verb.FIX:
            return await start_fix(repo, await read_topic(repo, request.about), request)
        case Verb.RETRY:
            return await _rerun(repo, await read_topic(repo, request.about))
        case Verb.ISSUE:
            return await _open_issues(repo, await read_topic(repo, request.about))
        case Verb.EXPLAIN:
            topic = await read_topic(repo, request.about)
            comment = await publish_conversation(repo, topic.pull.number) if topic.pull else None
            on_github = request.sender.granted is None
            cases = await Disclosure(repo).cases(topic.cases) if on_github else topic.cases
            return Answer(replies.explanation(cases, comment))


async def _rerun(repo: RepoContext, topic: Topic) -> Answer:
    failed = {
        result.actions.run_id: result.actions.attempt
        for case in topic.cases
        for result in case.showing
        if result.actions and result.actions.job_id
    }
    if not failed:
        return Answer(replies.NOTHING_TO_RERUN, is_refusal=True)
    waiting = False
    for run, attempt in failed.items():
        await repo.store.attempt_to_rerun(run).set(attempt)
        waiting |= await rerun_if_requested(repo, run)
    return Answer(replies.WILL_RERUN if waiting else None)


async def _open_issues(repo: RepoContext, topic: Topic) -> Answer:
    if topic.scope.kind is ScopeKind.REPORT:
        return Answer(replies.IS_AN_ISSUE, is_refusal=True)
    issues = {}
    for case in topic.cases[:ISSUES_AT_ONCE]:
        incident = case.base or case.incident
        await _want_issue(repo, incident)
        if issue := await publish_issue_of(repo, incident):
            issues[issue.ref] = issue
    if not issues:
        return Answer(replies.NOTHING_FAILING, is_refusal=True)
    tracked = list(issues.values())
    return Answer(replies.tracked_in(tracked), issues=tracked)


async def _want_issue(repo: RepoContext, incident: Incident) -> None:
    async with open_ledger(repo, incident.scope, incident.identity) as ledger:
        ledger.want_issue(ledger.incidents[incident.identity], wanted=True)


async def _approve(repo: RepoContext, request: Request) -> Answer:
    if request.sender.granted is not None or not isinstance(request.about, int):
        return Answer(report.APPROVE_ON_GITHUB, is_refusal=True)
    if await approve_commit(repo, request.about, request.sender.name):
        return Answer()
    return Answer(report.NOTHING_TO_APPROVE, is_refusal=True)


async def _react(repo: RepoContext, given: CommandGiven) -> None:
    """Shows that a comment was read. The REST API has no reaction to a review or a button."""
    with suppress(RefusedError, UnavailableError):  # The command matters more than the reaction.
        if given.via == "comment":
            await repo.github.post.react("issues", given.trigger, "eyes")
        elif given.via == "review_comment":
            await repo.github.post.react("pulls", given.trigger, "eyes")
