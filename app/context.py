"""The settings and clients that the App's jobs share, whichever repository they are about."""

from dataclasses import dataclass
from pathlib import Path

from redis.asyncio import Redis

from app.domain.repository import Repository
from app.github.repository import RepositoryClient
from app.github.tokens import GitHubApp
from app.queue.jobs import RepoJobs
from app.repo_context import RepoContext
from app.settings.operator import Settings
from app.slack.client import Slack
from app.store.installations import InstalledRepositories
from app.store.repository import RepositoryStore
from rules.secrets import Redactor


@dataclass(frozen=True)
class AppContext:
    settings: Settings
    redis: Redis
    github: GitHubApp
    slack: Slack | None
    redactor: Redactor
    scratch: Path
    """Where checkouts are made."""

    @property
    def installed(self) -> InstalledRepositories:
        return InstalledRepositories(self.redis)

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

    async def repo_by_id(self, repository_id: int) -> RepoContext | None:
        """None if the App is no longer installed on it."""
        repository = await self.installed.get(repository_id)
        return self.repo(repository) if repository else None

    async def repo_named(self, full_name: str) -> RepoContext:
        return self.repo(await self.github.find(full_name))
