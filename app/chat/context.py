"""What is at hand while one Slack event is dealt with."""

from dataclasses import dataclass
from typing import Self

from app.chat.approvals import Approvals
from app.chat.pipelines import GitHubPipelines
from app.domain.incidents import Incident
from app.publish.slack import Outbox
from app.repo_context import RepoContext
from app.slack.client import Slack
from app.slack.people import People
from app.store.access import AuditTrail
from app.store.inbox import Inbox
from app.store.slack import SlackStore
from app.worker.context import WorkerContext


@dataclass(frozen=True)
class IncidentThread:
    repo: RepoContext
    incident: Incident
    """In a group's thread, the most urgent."""
    about: str
    """What a command in it is about."""


@dataclass(frozen=True)
class ChatContext:
    services: WorkerContext
    slack: Slack
    people: People
    store: SlackStore
    outbox: Outbox
    audit: AuditTrail
    actions: Approvals

    @classmethod
    def of(cls, services: WorkerContext, slack: Slack) -> Self:
        redis, settings, store = services.redis, services.settings, SlackStore(services.redis)
        outbox = Outbox(slack, store)
        audit = AuditTrail(redis, services.redactor, settings.investigator.audit_days)
        pipelines = {"github": GitHubPipelines(services.repo_named), **services.pipelines}
        actions = Approvals(settings, store, Inbox(redis), outbox, audit, pipelines)
        return cls(services, slack, People(slack), store, outbox, audit, actions)

    async def incident_at(self, channel: str, message: str) -> IncidentThread | None:
        """The incident whose thread this message starts."""
        ref = await self.store.incident_at(channel, message)
        repository = await self.services.registry.get(ref.repository) if ref else None
        if ref is None or repository is None:
            return None
        repo = self.services.repo(repository)
        incident = await repo.store.incidents.get(ref.incident)
        about = ref.group_thread or ref.incident
        return IncidentThread(repo, incident, about) if incident else None
