"""A mention: decide whether it may be answered, and with which tools, and investigate."""

import re
from datetime import UTC, datetime, timedelta

from app.domain.actions import Action, Deed, environment_of
from app.domain.audit import Audited
from app.domain.chat import Mention, Press, Response, Said
from app.domain.errors import RefusedError
from app.domain.investigations import Question
from app.domain.posts import SlackMessage
from app.domain.settings.actions import Mode
from app.domain.settings.slack import Channel
from app.investigate.investigator import Means
from app.investigate.proposals import Proposals
from app.report import answers
from app.slack.threads import read_thread, readable
from app.store.budget import StoredBudget
from app.tools.tool import ReadTool
from app.worker.chat.commands import command_in, obey
from app.worker.chat.desk import Desk
from app.worker.chat.progress import showing_progress


def reply_key(event: Mention | Press) -> str:
    """The progress message becomes the reply."""
    return f"reply:{event.key}"


async def respond_to_mention(desk: Desk, mention: Mention) -> Response:
    own_name = rf"<@{await desk.people.own_id()}(\|[^>]*)?>[:,]?"
    text = await readable(re.sub(own_name, "", mention.text).strip(), desk.people)
    about = await desk.incident_at(mention.channel, mention.thread)
    if about and (command := command_in(text)):
        return await obey(desk, mention, command, about)
    record = desk.audit.of(mention.key, mention.user, mention.channel)
    if refusal := await _refusal(desk, mention):
        await record(Audited.QUESTION, text, f"refused: {refusal.markup}")
        return Response(reply=refusal)
    if text.lower() == "help" or (not text and mention.thread == mention.message):
        return Response(reply=answers.HELP)
    await record(Audited.QUESTION, text, "allowed")
    question = Question(
        text,
        (await desk.people.person(mention.user)).name,
        await _thread_before(desk, mention),
        (about.project.repository.full_name, about.incident) if about else None,
    )
    return await _investigate(desk, mention, question)


async def _refusal(desk: Desk, mention: Mention) -> SlackMessage | None:
    channel = desk.services.settings.slack.channels.get(mention.channel)
    if not (await desk.people.person(mention.user)).is_member:
        return answers.NOT_A_MEMBER
    if channel is None:
        return answers.unlisted_channel(mention.channel)
    return answers.SHARED_CHANNEL if mention.is_shared and not channel.shared else None


async def _thread_before(desk: Desk, mention: Mention) -> list[Said]:
    if mention.thread == mention.message:
        return []
    try:
        return await read_thread(desk.slack, desk.people, mention)
    except RefusedError as refusal:
        return [Said(author="autofix", text=f"[This thread could not be read. {refusal}]")]


async def _investigate(desk: Desk, mention: Mention, question: Question) -> Response:
    services, settings = desk.services, desk.services.settings
    channel = settings.slack.channels[mention.channel]
    readers = {system: pipelines.read for system, pipelines in desk.actions.pipelines.items()}
    proposals = Proposals(settings.actions, channel, readers, desk.store.is_cooling_down)
    tools = services.tools(channel, services.project_named)
    if proposals.allowed:
        tools.append(ReadTool(proposals, services.redactor))
    usd, limits = settings.investigator.usd, settings.limits
    budget = StoredBudget.of_question(services.redis, mention.key, usd, limits)
    record = desk.audit.of(mention.key, mention.user, mention.channel)
    post = await desk.outbox.post(
        reply_key(mention), mention.channel, answers.progress([]), mention.thread
    )
    async with showing_progress(desk.slack, post) as on_call:
        found = await services.investigator.answer(question, Means(tools, budget, record, on_call))
    await record(Audited.ANSWER, answers.answer_text(found), answers.tally(found))
    response = Response(reply=answers.answer(found))
    if found.needs_person:
        response.hand_over = answers.hand_over(found, found.owner or channel.owner)
    if found.conclusion and proposals.deed:
        response.action = _action(desk, mention, channel, proposals.deed)
    return response


def _action(desk: Desk, mention: Mention, channel: Channel, deed: Deed) -> Action:
    environments = desk.services.settings.actions
    name = environment_of(deed, environments, channel)
    environment = environments[name]
    return Action(
        id=mention.key,
        deed=deed,
        environment=name,
        channel=mention.channel,
        thread=mention.thread,
        asker=mention.user,
        approvers=[] if environment.mode is Mode.AUTO else environment.approvers,
        expires_at=datetime.now(UTC) + timedelta(minutes=environment.expires_minutes),
    )
