"""The settings and clients that jobs work through: the whole App's, and one repository's."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from redis.asyncio import Redis

from app.domain.incidents import Scope, ScopeKind
from app.domain.repository import Repository
from app.github.reader import Reader
from app.github.tokens import GitHubApp, RepositoryClient
from app.queue.jobs import RepoJobs
from app.settings.operator import Settings
from app.slack.client import Slack
from app.store.installations import InstalledRepositories
from app.store.repository import RepositoryStore
from rules.secrets import Redactor
from sandbox.files.scratch import Scratch


@dataclass(frozen=True)
class RepoContext:
    repository: Repository
    github: RepositoryClient
    store: RepositoryStore
    jobs: RepoJobs
    slack: Slack | None
    settings: Settings
    redactor: Redactor
    scratch: Path
    """Where checkouts are made."""

    @property
    def read(self) -> Reader:
        return self.github.read

    @asynccontextmanager
    async def folder(self) -> AsyncIterator[Path]:
        """An empty folder for a checkout. If this worker is killed, another deletes it."""
        async with Scratch(self.scratch) as scratch:
            yield scratch.new_folder("checkout")

    def is_shipped(self, scope: Scope) -> bool:
        """Whether the scope is the default branch or an environment, where failures get issues."""
        default = Scope.branch(self.repository.default_branch)
        return scope == default or scope.kind is ScopeKind.ENVIRONMENT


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
