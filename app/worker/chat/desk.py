"""What is at hand while one Slack event is dealt with."""

from dataclasses import dataclass
from typing import Self

from app.domain.incidents import Incident
from app.operations.actions import Actions
from app.operations.pipelines import GitHubPipelines
from app.project import Project
from app.publish.slack import Outbox
from app.slack.client import Slack
from app.slack.people import People
from app.store.audit import AuditTrail
from app.store.inbox import Inbox
from app.store.slack import SlackStore
from app.worker.services import Services


@dataclass(frozen=True)
class IncidentThread:
    project: Project
    incident: Incident
    """In a group's thread, the most urgent."""
    about: str
    """What a command in it is about."""


@dataclass(frozen=True)
class Desk:
    services: Services
    slack: Slack
    people: People
    store: SlackStore
    outbox: Outbox
    audit: AuditTrail
    actions: Actions

    @classmethod
    def of(cls, services: Services, slack: Slack) -> Self:
        redis, settings, store = services.redis, services.settings, SlackStore(services.redis)
        outbox = Outbox(slack, store)
        audit = AuditTrail(redis, services.redactor, settings.investigator.audit_days)
        pipelines = {"github": GitHubPipelines(services.project_named), **services.pipelines}
        actions = Actions(settings, store, Inbox(redis), outbox, audit, pipelines)
        return cls(services, slack, People(slack), store, outbox, audit, actions)

    async def incident_at(self, channel: str, message: str) -> IncidentThread | None:
        """The incident whose thread this message starts."""
        ref = await self.store.incident_at(channel, message)
        repository = await self.services.registry.get(ref.repository) if ref else None
        if ref is None or repository is None:
            return None
        project = self.services.project(repository)
        incident = await project.store.incidents.get(ref.incident)
        about = ref.group_thread or ref.incident
        return IncidentThread(project, incident, about) if incident else None
