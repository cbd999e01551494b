"""Buttons, reactions and "@autofix fix this": the same operations as `/autofix`."""

import re

from app.chat.context import ChatContext, IncidentThread
from app.domain.access import Audited
from app.domain.chat import APPROVE, DECLINE, Mention, Press, Response
from app.domain.commands import parse_button, parse_command
from app.domain.events import Command, Moment, Verb
from app.operations.commands import NoWriteAccessError, perform
from app.operations.request import Request, Sender
from app.report import answers, proposals

_POLITE = r"(?:(?:please|pls|can you|could you)[\s,]+)*"
_FIX = r"fix(?: (?:this|it|that)\b(?:,? please)?|(?: please)?(?=[:,.!?]|$))[\s:,.!?]*(?P<hint>.*)"
_OTHER = r"(?P<verb>retry|re-?run|cancel|stop|issue|apply(?: `?\w+`?)?)(?: this| it)?(?:,? please)?"


def command_in(text: str) -> Command | None:
    """Parses a command, more strictly than after `/autofix`: anything else is a question."""
    if fix := re.fullmatch(_POLITE + _FIX, text, re.IGNORECASE | re.DOTALL):
        return parse_command(f"/autofix fix\n{fix['hint']}")
    other = re.fullmatch(rf"{_POLITE}{_OTHER}[.!]*", text, re.IGNORECASE)
    command = parse_command(f"/autofix {other['verb']}") if other else None
    return command if command and command.verb is not Verb.FIX else None


async def handle_press(chat: ChatContext, press: Press) -> Response:
    if press.button in (APPROVE, DECLINE):
        return await _decide(chat, press)
    command = parse_button(press.button)
    thread = await chat.incident_at(press.channel, press.message)
    if command is None or thread is None:
        return Response(reply=answers.NO_INCIDENT)
    return await handle_command(chat, press, command, thread)


async def handle_command(
    chat: ChatContext, event: Mention | Press, command: Command, thread: IncidentThread
) -> Response:
    repo = thread.repo
    granted = [
        pattern
        for grant in repo.settings.slack.grants
        if await chat.people.is_among(event.user, grant.who)
        for pattern in grant.repositories
    ]
    sender = Sender(f"{(await chat.people.person(event.user)).name} (Slack)", tuple(granted))
    record = chat.audit.of(event.key, event.user, event.channel)
    repository = repo.repository.full_name
    what = f"{command.verb} {repository} {thread.about} {command.argument}".rstrip()
    moment = Moment.of_slack(event.at if isinstance(event, Press) else event.message)
    request = Request(command, thread.about, sender, f"slack:{event.key}", moment)
    try:
        answer = await perform(repo, request)
    except NoWriteAccessError:
        await record(Audited.COMMAND, what, "refused: no grant")
        return Response(reply=answers.not_granted(event.user, repository))
    await record(Audited.COMMAND, what, f"refused: {answer.text}" if answer.is_refusal else "done")
    if answer.text:
        return Response(reply=answers.command_reply(answer.text))
    # A run reports in the thread by itself. A rerun does not.
    return Response(reply=None if answer.run else answers.RERUN_STARTED)


async def _decide(chat: ChatContext, press: Press) -> Response:
    proposal = await chat.store.proposal_at(press.channel, press.message)
    if proposal is None:  # People tick all sorts of messages.
        return Response()
    approves = press.button == APPROVE
    if await chat.approvals.decide(proposal, press.user, chat.people, approves=approves):
        return Response()
    return Response(reply=proposals.not_an_approver(press.user), thread=proposal.thread)
