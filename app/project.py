"""One repository, with the clients that every job works through."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from app.domain.incidents import Incident, Scope, ScopeKind
from app.domain.posts import CONFIG_ISSUE
from app.domain.repository import Repository
from app.domain.runs import Run
from app.domain.settings.loading import SettingsError, load_yaml
from app.domain.settings.operator import Settings
from app.domain.settings.repository import CONFIG_PATH, RepositoryConfig
from app.github.reader import Reader
from app.github.repository import RepositoryClient
from app.slack.client import Slack
from app.store.announcements import announcing
from app.store.queue import Chore, Chores
from app.store.repository import RepositoryStore
from rules.secrets import Redactor
from sandbox.files.scratch import Scratch

CONFIG_PROBLEM = "config-problem"
CONFIG_KEPT_FOR = timedelta(minutes=5)


@dataclass(frozen=True)
class Project:
    repository: Repository
    github: RepositoryClient
    store: RepositoryStore
    chores: Chores
    slack: Slack | None
    settings: Settings
    redactor: Redactor
    scratch: Path
    """Where checkouts are made."""

    @property
    def read(self) -> Reader:
        return self.github.read

    async def config(self) -> RepositoryConfig:
        """Read from the default branch. A wrong file raises, and is reported in one issue."""
        content = await self.read.file(CONFIG_PATH)
        try:
            config = load_yaml(RepositoryConfig, content or b"", CONFIG_PATH)
        except SettingsError as error:
            await self._note_config_problem(self.redactor.redact(str(error)))
            raise
        await self._note_config_problem("")
        return config

    async def triage_config(self, commit: str) -> RepositoryConfig:
        """What triage needs of it, as it was read for the first of this commit's results."""
        if noted := await self.store.noted(f"config:{commit}"):
            return RepositoryConfig.model_validate_json(noted)
        config = await self.config()
        needed = config.model_dump_json(
            include={"rules", "automatic", "limits"}, exclude_unset=True
        )
        await self.store.note(f"config:{commit}", needed, CONFIG_KEPT_FOR)
        return config

    @asynccontextmanager
    async def folder(self) -> AsyncIterator[Path]:
        """An empty folder for a checkout. If this worker is killed, another deletes it."""
        scratch = Scratch(self.scratch)
        try:
            yield scratch.new_folder("checkout")
        finally:
            await scratch.release()

    def is_shipped(self, scope: Scope) -> bool:
        """Whether a failure here is everybody's: on the default branch, or in a deployment."""
        default = Scope.branch(self.repository.default_branch)
        return scope == default or scope.kind is ScopeKind.ENVIRONMENT

    async def announce(self, incidents: Sequence[Incident]) -> None:
        """Has everything that shows these incidents rendered again."""
        ids = [incident.id for incident in incidents]
        async with announcing(self.store.redis, self.repository.id, ids):
            for incident in incidents:
                await self.mirror(incident.id)
                if incident.wants_issue or self.is_shipped(incident.scope):
                    await self.chores.wake(Chore.ISSUE, incident.identity)
                if incident.scope.kind is ScopeKind.PULL_REQUEST:
                    await self.chores.wake(Chore.CONVERSATION, incident.scope.name)
                elif incident.scope.kind is ScopeKind.BRANCH:
                    await self.refresh_pull_requests(incident.identity)

    async def announce_run(self, run: Run) -> None:
        for number in run.conversations:
            await self.chores.wake(Chore.CONVERSATION, number)
        for incident in await self.store.incidents.get_many(run.incidents):
            await self.mirror(incident.id)
            if run.pull and incident.scope.kind is ScopeKind.BRANCH:
                await self.refresh_pull_requests(incident.identity)

    async def refresh_pull_requests(self, identity: str) -> None:
        """Each says whether this failure is flaky or its base branch's, and what became of it."""
        for incident in await self.store.incidents.sharing(identity):
            if incident.is_open and incident.scope.kind is ScopeKind.PULL_REQUEST:
                await self.chores.wake(Chore.CONVERSATION, incident.scope.name)

    async def mirror(self, incident: str) -> None:
        if self.slack:
            await self.chores.wake(Chore.MIRROR, incident)

    async def _note_config_problem(self, problem: str) -> None:
        if await self.store.noted(CONFIG_PROBLEM) != problem:
            await self.store.note(CONFIG_PROBLEM, problem)
            await self.chores.wake(Chore.ISSUE, CONFIG_ISSUE)
