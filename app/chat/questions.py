"""Answers a mention: checks who asks and where, then investigates with the channel's tools."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta

from app.chat.commands import command_in, handle_command
from app.chat.context import ChatContext
from app.domain.access import Audited
from app.domain.chat import Mention, Press, Question, Response, ThreadMessage
from app.domain.posts import Post, SlackMessage
from app.domain.proposals import Proposal, ProposedAction, environment_of
from app.errors import RefusedError, UnavailableError
from app.investigate.proposals import ProposalTool
from app.investigate.tool_runner import InvestigationContext
from app.report import answers
from app.settings.proposals import ApprovalMode
from app.settings.slack import Channel
from app.slack.client import Slack
from app.slack.threads import read_thread, readable
from app.store.budget import StoredBudget
from app.tools.tool import ReadTool

EDIT_EVERY_SECONDS = 2
"""Slack allows about 50 edits a minute, for all investigations together."""


async def respond_to_mention(chat: ChatContext, mention: Mention) -> Response:
    own_name = rf"<@{await chat.people.own_id()}(\|[^>]*)?>[:,]?"
    text = await readable(re.sub(own_name, "", mention.text).strip(), chat.people)
    about = await chat.incident_at(mention.channel, mention.thread)
    if about and (command := command_in(text)):
        return await handle_command(chat, mention, command, about)
    record = chat.audit.of(mention.key, mention.user, mention.channel)
    if refusal := await _refusal(chat, mention):
        await record(Audited.QUESTION, text, f"refused: {refusal.markup}")
        return Response(reply=refusal)
    if text.lower() == "help" or (not text and mention.thread == mention.message):
        return Response(reply=answers.HELP)
    await record(Audited.QUESTION, text, "allowed")
    question = Question(
        text,
        (await chat.people.person(mention.user)).name,
        await _thread_before(chat, mention),
        (about.repo.repository.full_name, about.incident) if about else None,
    )
    return await _investigate(chat, mention, question)


def reply_key(event: Mention | Press) -> str:
    """Names the reply's post. The progress message has the same key, and so becomes the reply."""
    return f"reply:{event.key}"


async def _refusal(chat: ChatContext, mention: Mention) -> SlackMessage | None:
    channel = chat.app.settings.slack.channels.get(mention.channel)
    if not (await chat.people.person(mention.user)).is_member:
        return answers.NOT_A_MEMBER
    if channel is None:
        return answers.unlisted_channel(mention.channel)
    return answers.SHARED_CHANNEL if mention.is_shared and not channel.shared else None


async def _thread_before(chat: ChatContext, mention: Mention) -> list[ThreadMessage]:
    if mention.thread == mention.message:
        return []
    try:
        return await read_thread(chat.slack, chat.people, mention)
    except RefusedError as refusal:
        return [ThreadMessage(author="autofix", text=f"[This thread could not be read. {refusal}]")]


async def _investigate(chat: ChatContext, mention: Mention, question: Question) -> Response:
    app, settings = chat.app, chat.app.settings
    channel = settings.slack.channels[mention.channel]
    readers = {system: pipelines.read for system, pipelines in chat.approvals.pipelines.items()}
    proposals = ProposalTool(settings.actions, channel, readers, chat.store.is_cooling_down)
    tools = chat.resources.tools(channel, app.repo_named)
    if proposals.allowed:
        tools.append(ReadTool(proposals, app.redactor))
    usd, limits = settings.investigator.usd, settings.limits
    budget = StoredBudget.of_question(app.redis, mention.key, usd, limits)
    record = chat.audit.of(mention.key, mention.user, mention.channel)
    post = await chat.outbox.post(
        reply_key(mention), mention.channel, answers.progress([]), mention.thread
    )
    async with _showing_progress(chat.slack, post) as on_call:
        found = await chat.resources.investigator.answer(
            question, InvestigationContext(tools, budget, record, on_call)
        )
    await record(Audited.ANSWER, answers.answer_text(found), answers.usage_line(found))
    response = Response(reply=answers.answer(found))
    if found.needs_person:
        response.hand_over = answers.hand_over(found, found.owner or channel.owner)
    if found.conclusion and proposals.proposed:
        response.proposal = _proposal(chat, mention, channel, proposals.proposed)
    return response


def _proposal(
    chat: ChatContext, mention: Mention, channel: Channel, action: ProposedAction
) -> Proposal:
    environments = chat.app.settings.actions
    name = environment_of(action, environments, channel)
    environment = environments[name]
    return Proposal(
        id=mention.key,
        action=action,
        environment=name,
        channel=mention.channel,
        thread=mention.thread,
        asker=mention.user,
        approvers=[] if environment.mode is ApprovalMode.AUTO else environment.approvers,
        expires_at=datetime.now(UTC) + timedelta(minutes=environment.expires_minutes),
    )


@asynccontextmanager
async def _showing_progress(slack: Slack, post: Post) -> AsyncIterator[Callable[[list[str]], None]]:
    """Yields a function that shows what has been looked at so far, without waiting for Slack."""
    latest: list[str] = []
    ended = asyncio.Event()

    def update(looked_at: list[str]) -> None:
        latest[:] = looked_at

    async def edit_progress() -> None:
        shown = 0
        while not ended.is_set():
            if len(latest) > shown:
                shown = len(latest)
                await slack.edit(post, answers.progress(latest))
            with suppress(TimeoutError):
                await asyncio.wait_for(ended.wait(), EDIT_EVERY_SECONDS)

    editor = asyncio.create_task(edit_progress())
    try:
        yield update
    finally:
        ended.set()
        # The first edit that fails is the last, so that a rate limit is left to the answers.
        with suppress(RefusedError, UnavailableError):
            await editor  # An edit that was cancelled could still arrive, after the answer.
