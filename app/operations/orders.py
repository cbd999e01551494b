"""Everything that the dashboard and the API change."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from uuid import uuid4

from app.domain.audit import Audited
from app.domain.credit import TopUp
from app.domain.events import Command
from app.domain.identity import digest
from app.domain.repository import Repository
from app.domain.views import Order, Receipt, Selection
from app.operations.commands import NotAllowedError, perform
from app.operations.queries import Queries
from app.operations.request import Answer, Request, Sender
from app.operations.services import release_patch
from app.operations.viewers import ForbiddenError
from app.project import Project
from app.store.credit import CreditStore


@dataclass(frozen=True)
class Orders:
    """Each is entered in the audit trail."""

    queries: Queries
    project: Callable[[Repository], Awaitable[Project]]

    async def command(self, incident: str, within: Selection, order: Order) -> Receipt:
        home, _ = await self.queries.find_incident(incident, within)
        viewer, argument = self.queries.viewer, self.queries.redactor.redact(order.argument.strip())
        key = f"{viewer.door}:{viewer.sender.name}:{incident}:{order.key or uuid4().hex}"
        request = Request(Command(verb=order.verb, argument=argument), incident, viewer.sender, key)
        what = f"{order.verb} {home.full_name} {incident} {argument}".rstrip()
        return await self._carry_out(home, what, lambda project: perform(project, request))

    async def release(self, run: str, within: Selection, patch: str) -> Receipt:
        """Takes an operator who may also write to the repository."""
        viewer = self.queries.viewer
        viewer.require_operator()
        home, _ = await self.queries.find_run(run, within)
        name, granted = viewer.sender.name, viewer.sender.granted

        async def release(project: Project) -> Answer:
            if granted is None and not await project.read.can_write(name):
                raise NotAllowedError(name)
            return await release_patch(project, run, patch, Sender(name, (home.full_name,)))

        return await self._carry_out(home, f"release {home.full_name} {run} {patch}", release)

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

    async def _carry_out(
        self, home: Repository, what: str, act: Callable[[Project], Awaitable[Answer]]
    ) -> Receipt:
        try:
            answer = await act(await self.project(home))
        except NotAllowedError:
            await self._record(what, "refused: no write access")
            raise ForbiddenError(f"This takes write access to {home.full_name}.") from None
        await self._record(what, f"refused: {answer.text}" if answer.is_refusal else "done")
        return Receipt(
            repository=home.full_name,
            message=answer.text and self.queries.redactor.redact(answer.text),
            is_refusal=answer.is_refusal,
            run=answer.run,
            issues=[issue.url for issue in answer.issues],
        )

    async def _record(self, what: str, outcome: str) -> None:
        viewer = self.queries.viewer
        record = self.queries.audit_trail.of(uuid4().hex, viewer.sender.name, viewer.door)
        await record(Audited.COMMAND, what, outcome)
