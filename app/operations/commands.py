"""Authorises a request and carries it out. Every door comes through here."""

from collections.abc import Awaitable, Callable
from fnmatch import fnmatchcase

from app.deployments.approval import approve_commit
from app.domain.events import Verb
from app.domain.incidents import Incident, ScopeKind
from app.errors import RefusedError
from app.operations.fixes import apply_patch, cancel_fix, start_fix
from app.operations.request import Answer, Request, Sender
from app.operations.reruns import rerun
from app.operations.topic import Topic, read_topic
from app.publish.conversation import publish_conversation
from app.publish.disclosure import Disclosure
from app.publish.issues import publish_issue_of
from app.repo_context import RepoContext
from app.report import replies
from app.report import services as report
from app.triage.recording import changing

ISSUES_AT_ONCE = 5


class NotAllowedError(Exception):
    """The sender may not write to the repository."""


async def perform(
    repo: RepoContext, request: Request, on_accepted: Callable[[], Awaitable[None]] | None = None
) -> Answer:
    if not await _may_write(repo, request.sender):
        raise NotAllowedError(request.sender.name)
    if on_accepted:
        await on_accepted()
    try:
        return await _perform(repo, request)
    except RefusedError as refusal:
        return Answer(replies.refusal(str(refusal)), is_refusal=True)


async def _may_write(repo: RepoContext, sender: Sender) -> bool:
    if sender.granted is None:
        return await repo.read.can_write(sender.name)
    name = repo.repository.full_name.lower()
    return any(fnmatchcase(name, pattern.lower()) for pattern in sender.granted)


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
            return await rerun(repo, await read_topic(repo, request.about))
        case Verb.ISSUE:
            return await _track(repo, await read_topic(repo, request.about))
        case Verb.EXPLAIN:
            topic = await read_topic(repo, request.about)
            comment = await publish_conversation(repo, topic.pull.number) if topic.pull else None
            on_github = request.sender.granted is None
            cases = await Disclosure(repo).cases(topic.cases) if on_github else topic.cases
            return Answer(replies.explanation(cases, comment))


async def _track(repo: RepoContext, topic: Topic) -> Answer:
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
    async with changing(repo, incident.scope, incident.identity) as ledger:
        ledger.want_issue(ledger.incidents[incident.identity], wanted=True)


async def _approve(repo: RepoContext, request: Request) -> Answer:
    if request.sender.granted is not None or not isinstance(request.about, int):
        return Answer(report.APPROVE_ON_GITHUB, is_refusal=True)
    if await approve_commit(repo, request.about, request.sender.name):
        return Answer()
    return Answer(report.NOTHING_TO_APPROVE, is_refusal=True)
