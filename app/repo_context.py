"""One repository, with the clients that every job works through."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from app.domain.groups import SHIPPED, has_issue
from app.domain.ids import digest
from app.domain.incidents import Incident, Scope, ScopeKind
from app.domain.posts import CONFIG_ISSUE
from app.domain.repository import Repository
from app.domain.runs import Run
from app.github.reader import Reader
from app.github.repository import RepositoryClient
from app.queue.jobs import JobKind, RepoJobs
from app.settings.loading import SettingsError, load_yaml
from app.settings.operator import Settings
from app.settings.repository import CONFIG_PATH, RepositoryConfig
from app.slack.client import Slack
from app.store.announcements import announcing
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
        cached = self.store.triage_config(commit)
        if (config := await cached.get()) is None:
            whole = await self.config()
            config = RepositoryConfig(
                rules=whole.rules, automatic=whole.automatic, limits=whole.limits
            )
            await cached.set(config)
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
        regrouped = await self._assign_groups(incidents)
        incidents = [*incidents, *regrouped]
        ids = [incident.id for incident in incidents]
        async with announcing(self.store.redis, self.repository.id, ids):
            await self._wake_threads(incidents, regrouped)
            await self._wake_issues(incidents, regrouped)
            for number in {
                i.scope.name for i in incidents if i.scope.kind is ScopeKind.PULL_REQUEST
            }:
                await self.jobs.wake(JobKind.CONVERSATION, number)
            for incident in incidents:
                if incident.scope.kind is ScopeKind.BRANCH:
                    await self.refresh_pull_requests(incident.identity)

    async def announce_run(self, run: Run) -> None:
        for number in run.conversations:
            await self.jobs.wake(JobKind.CONVERSATION, number)
        incidents = await self.store.incidents.get_many(run.incidents)
        await self._wake_threads(incidents)
        if not run.pull:
            return
        for group in filter(has_issue, set((await self.store.groups.of(incidents)).values())):
            await self.jobs.wake(JobKind.ISSUE, group)  # It says which failures have a fix.
        for incident in incidents:
            if incident.scope.kind is ScopeKind.BRANCH:
                await self.refresh_pull_requests(incident.identity)

    async def refresh_pull_requests(self, identity: str) -> None:
        """Each says whether this failure is flaky or its base branch's, and what became of it."""
        for incident in await self.store.incidents.sharing(identity):
            if incident.is_open and incident.scope.kind is ScopeKind.PULL_REQUEST:
                await self.jobs.wake(JobKind.CONVERSATION, incident.scope.name)

    async def _assign_groups(self, incidents: Sequence[Incident]) -> list[Incident]:
        """Gives those that have just joined a group after being announced alone."""
        areas: dict[str, list[Incident]] = {}
        for incident in sorted(incidents, key=lambda each: each.first_seen):
            area = SHIPPED if self.is_shipped(incident.scope) else digest(incident.scope.key)
            areas.setdefault(area, []).append(incident)
        return [
            incident
            for area, within in areas.items()
            for incident in await self.store.groups.assign(area, within)
        ]

    async def _wake_threads(
        self, incidents: Sequence[Incident], regrouped: Sequence[Incident] = ()
    ) -> None:
        if self.slack is None:
            return
        groups = await self.store.groups.of(incidents)
        subjects = [groups.get(incident.id, incident.id) for incident in incidents]
        own = await self.store.with_threads(list(groups))
        for subject in dict.fromkeys([*subjects, *own, *(each.id for each in regrouped)]):
            await self.jobs.wake(JobKind.MIRROR, subject)

    async def _wake_issues(self, incidents: Sequence[Incident], regrouped: list[Incident]) -> None:
        tracked = [each for each in incidents if each.wants_issue or self.is_shipped(each.scope)]
        subjects = [await self.store.issue_subject(incident) for incident in tracked]
        own = await self.store.with_issues([each.identity for each in tracked])
        # The issue of one that was alone may be on its way, and not stored yet.
        own += [each.identity for each in regrouped if self.is_shipped(each.scope)]
        for subject in dict.fromkeys([*subjects, *own]):
            await self.jobs.wake(JobKind.ISSUE, subject)

    async def _note_config_problem(self, problem: str) -> None:
        if (await self.store.config_problem.get() or "") != problem:
            await self.store.config_problem.set(problem)
            await self.jobs.wake(JobKind.ISSUE, CONFIG_ISSUE)
