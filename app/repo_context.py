"""One repository, with the clients that every job works through."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from app.domain.incidents import Scope, ScopeKind
from app.domain.repository import Repository
from app.github.reader import Reader
from app.github.repository import RepositoryClient
from app.queue.jobs import RepoJobs
from app.settings.operator import Settings
from app.slack.client import Slack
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
