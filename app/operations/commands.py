"""Authorises a request and carries it out. Every door comes through here."""

from collections.abc import Awaitable, Callable
from fnmatch import fnmatchcase

from app.domain.errors import RefusedError
from app.domain.events import Verb
from app.domain.incidents import Incident, ScopeKind
from app.operations.fixes import apply_patch, cancel_fix, start_fix
from app.operations.request import Answer, Request, Sender
from app.operations.reruns import rerun
from app.operations.topic import Topic, read_topic
from app.operations.vouching import approve_commit
from app.project import Project
from app.publish.conversation import publish_conversation
from app.publish.disclosure import Disclosure
from app.publish.issues import publish_issue_of
from app.report import replies
from app.triage.recording import changing

ISSUES_AT_ONCE = 5


class NotAllowedError(Exception):
    """The sender may not write to the repository."""


async def perform(
    project: Project, request: Request, on_accepted: Callable[[], Awaitable[None]] | None = None
) -> Answer:
    if not await _may_write(project, request.sender):
        raise NotAllowedError(request.sender.name)
    if on_accepted:
        await on_accepted()
    try:
        return await _perform(project, request)
    except RefusedError as refusal:
        return Answer(replies.refusal(str(refusal)), is_refusal=True)


async def _may_write(project: Project, sender: Sender) -> bool:
    if sender.granted is None:
        return await project.read.can_write(sender.name)
    name = project.repository.full_name.lower()
    return any(fnmatchcase(name, pattern.lower()) for pattern in sender.granted)


async def _perform(project: Project, request: Request) -> Answer:
    match request.command.verb:
        case Verb.HELP:
            return Answer(replies.help_text(request.command.argument))
        case Verb.CANCEL:
            return await cancel_fix(project, request)
        case Verb.APPLY:
            return await apply_patch(project, request)
        case Verb.APPROVE:
            return await approve_commit(project, request)
        case Verb.FIX:
            return await start_fix(project, await read_topic(project, request.about), request)
        case Verb.RETRY:
            return await rerun(project, await read_topic(project, request.about))
        case Verb.ISSUE:
            return await _track(project, await read_topic(project, request.about))
        case Verb.EXPLAIN:
            topic = await read_topic(project, request.about)
            comment = await publish_conversation(project, topic.pull.number) if topic.pull else None
            on_github = request.sender.granted is None
            cases = await Disclosure(project).cases(topic.cases) if on_github else topic.cases
            return Answer(replies.explanation(cases, comment))


async def _track(project: Project, topic: Topic) -> Answer:
    if topic.scope.kind is ScopeKind.REPORT:
        return Answer(replies.IS_AN_ISSUE, is_refusal=True)
    issues = {}
    for case in topic.cases[:ISSUES_AT_ONCE]:
        incident = case.base or case.incident
        await _want_issue(project, incident)
        if issue := await publish_issue_of(project, incident):
            issues[issue.ref] = issue
    if not issues:
        return Answer(replies.NOTHING_FAILING, is_refusal=True)
    tracked = list(issues.values())
    return Answer(replies.tracked_in(tracked), issues=tracked)


async def _want_issue(project: Project, incident: Incident) -> None:
    async with changing(project, incident.scope, incident.identity) as ledger:
        ledger.want_issue(ledger.incidents[incident.identity], wanted=True)
