"""The clients and stores that the handling of one Slack event works through."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from app.chat.approvals import Approvals
from app.chat.pipelines import GitHubPipelines, Pipelines
from app.context import AppContext, RepoContext
from app.domain.incidents import Incident
from app.investigate.github import FindRepo
from app.investigate.investigator import Investigator
from app.publish.slack import Outbox
from app.queue.inbox import Inbox
from app.settings.slack import Channel
from app.slack.client import Slack
from app.slack.people import People
from app.store.access import AuditTrail
from app.store.slack import SlackStore
from app.tools.tool import ReadTool


@dataclass(frozen=True)
class IncidentThread:
    repo: RepoContext
    incident: Incident
    """In a group's thread, the group's most urgent."""
    about: str
    """What a command in it is about."""


@dataclass(frozen=True)
class ChatResources:
    """What a worker builds once for all events."""

    investigator: Investigator
    tools: Callable[[Channel, FindRepo], list[ReadTool]]
    pipelines: Mapping[str, Pipelines]
    """By CI system, for those other than GitHub."""


class ChatContext:
    def __init__(self, app: AppContext, slack: Slack, resources: ChatResources) -> None:
        self.app = app
        self.slack = slack
        self.resources = resources
        self.people = People(slack)
        self.store = SlackStore(app.redis)
        self.inbox = Inbox(app.redis)
        self.outbox = Outbox(slack, self.store)
        self.audit = AuditTrail(app.redis, app.redactor, app.settings.investigator.audit_days)
        pipelines = {"github": GitHubPipelines(app.repo_named), **resources.pipelines}
        self.approvals = Approvals(
            app.settings, self.store, self.inbox, self.outbox, self.audit, pipelines
        )

    async def incident_at(self, channel: str, message: str) -> IncidentThread | None:
        """The incident whose thread this message starts."""
        ref = await self.store.incident_at(channel, message)
        repo = await self.app.repo_by_id(ref.repository) if ref else None
        if ref is None or repo is None:
            return None
        incident = await repo.store.incidents.get(ref.incident)
        about = ref.group_thread or ref.incident
        return IncidentThread(repo, incident, about) if incident else None
