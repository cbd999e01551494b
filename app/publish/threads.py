"""Keeps one Slack thread for each incident, or for each group of them."""

from dataclasses import dataclass

from app.context import RepoContext
from app.domain.cases import Case, by_urgency
from app.domain.chat import IncidentRef
from app.domain.groups import is_group
from app.domain.ids import digest
from app.domain.incidents import Incident, ScopeKind
from app.domain.posts import Post, SlackMessage
from app.errors import RefusedError
from app.publish.slack import Outbox
from app.queue.jobs import JobKind
from app.report import groups
from app.report import slack as report
from app.settings.tools import covers
from app.store.slack import SlackStore


async def publish_thread(repo: RepoContext, subject: str) -> None:
    """`subject` is the id of an incident or of a group."""
    async with repo.store.lease(f"thread:{subject}"):
        await repo.jobs.begin(JobKind.THREAD, subject)
        if repo.slack is None:
            return
        outbox = Outbox(repo.slack, SlackStore(repo.store.redis))
        if is_group(subject):
            await _publish_group(repo, outbox, subject)
        elif incident := await repo.store.incidents.get(subject):
            await _publish_incident(_Thread(repo, outbox, subject), incident)


async def cases_of_thread(repo: RepoContext, name: str) -> list[Case]:
    """The cases that one of a group's threads covers."""
    return (await _by_thread(repo, name.partition("/")[0])).get(name, [])


@dataclass(frozen=True)
class _Thread:
    repo: RepoContext
    outbox: Outbox
    name: str

    @property
    def key(self) -> str:
        return f"thread:{self.name}"

    async def post(self) -> Post | None:
        return await self.repo.store.posts.get(self.key)

    async def was_attempted(self) -> bool:
        return await self.outbox.store.attempts.get(self._attempt) is not None

    async def hand_over(self, other: "_Thread") -> None:
        await self.outbox.store.attempts.delete(self._attempt)
        await self.repo.store.posts.rename(self.key, other.key)

    async def show(self, message: SlackMessage, cases: list[Case]) -> Post | None:
        """Posts or edits the first message. None where the cases have no channel."""
        repo, lead = self.repo, by_urgency(cases)[0]
        name = repo.repository.full_name
        if any(covers(grant.repositories, name) for grant in repo.settings.slack.grants):
            message.buttons = report.buttons(*cases)
        post = await self.post()
        if post is None:
            channel = _channel_for(repo, lead)
            if channel is None:
                return None
            post = await self.outbox.post(self._attempt, channel, message)
        ref = IncidentRef(
            repository=repo.repository.id,
            incident=lead.incident.id,
            group_thread=self.name if is_group(self.name) else None,
        )
        await self.outbox.store.link_incident(post, ref)
        if post.content != digest(message):
            await self.outbox.slack.edit(post, message)
        post.content = digest(message)
        await repo.store.posts.put(self.key, post)
        return post

    async def reply(self, post: Post, replies: dict[str, SlackMessage]) -> None:
        for part, reply in replies.items():
            if part not in post.parts:
                await self.outbox.post(f"{self._attempt}:{part}", post.channel, reply, post.ref)
                post.parts.append(part)
                await self.repo.store.posts.put(self.key, post)

    @property
    def _attempt(self) -> str:
        return self.repo.store.prefix + self.key


async def _publish_incident(thread: _Thread, incident: Incident) -> None:
    store, repository = thread.repo.store, thread.repo.repository
    case = await store.case(incident)
    message = report.first_message(case, repository)
    if not await store.groups.of([incident]):
        if post := await thread.show(message, [case]):
            await thread.reply(post, report.replies(case, repository))
        return
    # It may have got a message of its own before it was known to be one of many.
    post = await thread.post()
    if _is_about_this_opening(post, incident) if post else await thread.was_attempted():
        message.footer = groups.SHARES_A_THREAD
        await thread.show(message, [case])


async def _publish_group(repo: RepoContext, outbox: Outbox, group: str) -> None:
    refusal = None
    for name, cases in (await _by_thread(repo, group)).items():
        thread = _Thread(repo, outbox, name)
        try:
            if not (await thread.post() or await thread.was_attempted()):
                await _take_over_a_thread(thread, cases)
            if post := await thread.show(groups.first_message(cases, repo.repository), cases):
                await thread.reply(post, groups.replies(cases, repo.repository, post.parts))
        except RefusedError as error:  # One wrong channel must not silence the others.
            refusal = error
    if refusal:
        raise refusal


async def _take_over_a_thread(shared: _Thread, cases: list[Case]) -> None:
    """Reuses for the group the first thread that one of these cases already has."""
    for case in cases:
        own = _Thread(shared.repo, shared.outbox, case.incident.id)
        if (post := await own.post()) and _is_about_this_opening(post, case.incident):
            async with shared.repo.store.lease(own.key):
                await own.hand_over(shared)
            return


def _is_about_this_opening(thread: Post, incident: Incident) -> bool:
    """False for a thread that only knows of an earlier time that this failed."""
    return incident.openings == 1 or f"opened:{incident.openings}" in thread.parts


async def _by_thread(repo: RepoContext, group: str) -> dict[str, list[Case]]:
    """A group's cases by thread. It has one in each channel that a failure is routed to."""
    threads: dict[str, list[Case]] = {}
    for case in await repo.store.group_cases(group):
        if channel := _channel_for(repo, case):
            threads.setdefault(f"{group}/{channel}", []).append(case)
    return threads


def _channel_for(repo: RepoContext, case: Case) -> str | None:
    """The channel of the first matching route. None where the incident is not posted."""
    settings, incident = repo.settings.slack, case.incident
    scope = incident.scope
    environment = scope.name if scope.kind is ScopeKind.ENVIRONMENT else None
    paths = [finding.path for finding in incident.failure.findings if finding.path]
    name = repo.repository.full_name
    route = next((r for r in settings.routes if r.matches(name, environment, paths)), None)
    wants_pulls = settings.pull_requests
    if route and route.pull_requests is not None:
        wants_pulls = route.pull_requests
    is_posted = (
        repo.is_shipped(scope)
        or incident.in_merge_queue
        or any(incident.id in run.incidents for run in case.runs)
        or (wants_pulls and scope.kind is ScopeKind.PULL_REQUEST)
    )
    return (route.channel if route else settings.channel) if is_posted else None
