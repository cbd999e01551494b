"""What a worker process holds for as long as it lives."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from redis.asyncio import Redis

from app.chat.pipelines import Pipelines
from app.domain.repository import Repository
from app.github.repository import RepositoryClient
from app.github.tokens import GitHubApp
from app.github.webhooks import DeliveryReader
from app.investigate.github import FindRepo
from app.investigate.investigator import Investigator
from app.queue.jobs import RepoJobs
from app.repo_context import RepoContext
from app.runs.runner import OpenFixResources
from app.settings.operator import Settings
from app.settings.slack import Channel
from app.slack.client import Slack
from app.store.installations import InstalledRepositories
from app.store.repository import RepositoryStore
from app.tools.tool import ReadTool
from rules.secrets import Redactor


@dataclass(frozen=True)
class WorkerContext:
    settings: Settings
    redis: Redis
    github: GitHubApp
    deliveries: DeliveryReader
    slack: Slack | None
    fix_resources: OpenFixResources
    investigator: Investigator
    tools: Callable[[Channel, FindRepo], list[ReadTool]]
    pipelines: Mapping[str, Pipelines]
    """Those of other systems than GitHub."""
    redactor: Redactor
    scratch: Path

    @property
    def registry(self) -> InstalledRepositories:
        return InstalledRepositories(self.redis)

    async def repo_named(self, full_name: str) -> RepoContext:
        return self.repo(await self.github.find(full_name))

    def repo(self, repository: Repository) -> RepoContext:
        return RepoContext(
            repository=repository,
            github=RepositoryClient(self.github, repository),
            store=RepositoryStore(self.redis, repository.id),
            jobs=RepoJobs(self.redis, repository),
            slack=self.slack,
            settings=self.settings,
            redactor=self.redactor,
            scratch=self.scratch,
        )
