"""Everything that the dashboard and the API change. Each change enters the audit trail."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from uuid import uuid4

from app.context import RepoContext
from app.domain.access import Audited
from app.domain.events import Command, Verb
from app.domain.ids import digest
from app.domain.repository import Repository
from app.domain.views import CommandBody, CommandResponse, RepositoryFilter, TopUp
from app.errors import ForbiddenError, RefusedError
from app.operations.commands import NoWriteAccessError, perform
from app.operations.queries import Queries
from app.operations.request import Answer, Request, Sender
from app.settings.tools import covers
from app.store.credit import CreditStore
from app.store.tables import set_fields


async def release_patch(repo: RepoContext, run_id: str, patch: str, operator: Sender) -> Answer:
    """Publishes a patch that was held back from a public repository.

    `patch` is the hash of the one that the operator has read. The caller checks that the sender
    is an operator: write access on GitHub is not enough.
    """
    if not covers(operator.granted or (), repo.repository.full_name):
        raise NoWriteAccessError(operator.name)
    run = await repo.store.runs.get(run_id)
    if run is None or not run.scope.service or run.shown_patch != patch:
        raise RefusedError(f"Run {run_id} has no patch {patch} that waits for a release.")
    await repo.store.runs.update(run.id, set_fields(released=patch))
    command = Command(verb=Verb.APPLY, argument=patch)
    return await perform(repo, Request(command, run.incidents[0], operator, f"release:{run.id}"))


@dataclass(frozen=True)
class Mutations:
    queries: Queries
    repo: Callable[[Repository], Awaitable[RepoContext]]

    async def command(
        self, incident: str, within: RepositoryFilter, order: CommandBody
    ) -> CommandResponse:
        repository, _ = await self.queries.find_incident(incident, within)
        viewer, argument = self.queries.viewer, self.queries.redactor.redact(order.argument.strip())
        key = f"{viewer.channel}:{viewer.sender.name}:{incident}:{order.key or uuid4().hex}"
        request = Request(Command(verb=order.verb, argument=argument), incident, viewer.sender, key)
        what = f"{order.verb} {repository.full_name} {incident} {argument}".rstrip()
        return await self._run_audited(repository, what, lambda repo: perform(repo, request))

    async def release(self, run: str, within: RepositoryFilter, patch: str) -> CommandResponse:
        """Releases a held-back patch, for an operator who may also write to the repository."""
        viewer = self.queries.viewer
        viewer.require_operator()
        repository, _ = await self.queries.find_run(run, within)
        name, granted = viewer.sender.name, viewer.sender.granted

        async def release(repo: RepoContext) -> Answer:
            if granted is None and not await repo.read.can_write(name):
                raise NoWriteAccessError(name)
            return await release_patch(repo, run, patch, Sender(name, (repository.full_name,)))

        return await self._run_audited(
            repository, f"release {repository.full_name} {run} {patch}", release
        )

    async def add_credit(self, top_up: TopUp) -> None:
        viewer = self.queries.viewer
        viewer.require_operator()
        top_up.note = self.queries.redactor.redact(top_up.note)
        key = digest(viewer.sender.name, top_up.key) if top_up.key else uuid4().hex
        is_new = await CreditStore(self.queries.redis).add(key, top_up, viewer.sender.name)
        await self._record(f"credit add {top_up.usd:.2f}", "done" if is_new else "done before")

    async def turn_credit_off(self) -> None:
        self.queries.viewer.require_operator()
        await CreditStore(self.queries.redis).turn_off()
        await self._record("credit off", "done")

    async def _run_audited(
        self, repository: Repository, what: str, act: Callable[[RepoContext], Awaitable[Answer]]
    ) -> CommandResponse:
        try:
            answer = await act(await self.repo(repository))
        except NoWriteAccessError:
            await self._record(what, "refused: no write access")
            raise ForbiddenError(f"This takes write access to {repository.full_name}.") from None
        await self._record(what, f"refused: {answer.text}" if answer.is_refusal else "done")
        return CommandResponse(
            repository=repository.full_name,
            message=answer.text and self.queries.redactor.redact(answer.text),
            is_refusal=answer.is_refusal,
            run=answer.run,
            issues=[issue.url for issue in answer.issues],
        )

    async def _record(self, what: str, outcome: str) -> None:
        viewer = self.queries.viewer
        record = self.queries.audit_trail.of(uuid4().hex, viewer.sender.name, viewer.channel)
        await record(Audited.COMMAND, what, outcome)
