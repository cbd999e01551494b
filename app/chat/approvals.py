"""Puts a proposed action to its approvers, and carries it out at most once."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from app.chat.pipelines import Pipelines
from app.domain.access import Audited
from app.domain.chat import Expiry
from app.domain.proposals import (
    Proposal,
    ProposalState,
    ProposedAction,
    Rerun,
    environment_of,
    too_soon,
)
from app.errors import RefusedError, UnavailableError
from app.publish.slack import Outbox
from app.queue.inbox import Inbox
from app.report import proposals as report
from app.settings.allowed_actions import ActionEnvironment, Mode
from app.settings.operator import Settings
from app.settings.slack import Channel
from app.slack.people import People
from app.store.access import AuditTrail
from app.store.slack import SlackStore
from app.tools.process import run_kubectl
from app.tools.tool import CallFailedError, NoAnswerError

AUTOFIX = "autofix"


@dataclass(frozen=True)
class Approvals:
    """Each method may be called again and again: the stored state decides, under a lease."""

    settings: Settings
    store: SlackStore
    inbox: Inbox
    outbox: Outbox
    audit: AuditTrail
    pipelines: Mapping[str, Pipelines]
    """By system."""

    async def open(self, proposed: Proposal) -> None:
        async with self.store.action_lease(proposed.id):
            if await self.store.actions.get(proposed.id) is None:
                await self.inbox.add(Expiry(action=proposed.id), proposed.expires_at.timestamp())
                await self._note(proposed, Audited.PROPOSAL, proposed.asker, proposed.environment)
                await self.store.actions.put(proposed.id, proposed)
            action = await self._current(proposed)
            await self._show(action)  # Nothing is done that the thread has not been told of.
            if action.state is ProposalState.WAITING and not action.approvers:
                await self._carry_out(action)
                await self._show(action)

    async def decide(self, action: Proposal, user: str, people: People, *, approves: bool) -> bool:
        """False where it is not this person's to decide."""
        environment = self.settings.actions.get(action.environment, ActionEnvironment())
        may_decide = await people.is_among(user, environment.approvers)
        async with self.store.action_lease(action.id):
            action = await self._current(action)
            is_open = action.state is ProposalState.WAITING
            if not (may_decide and is_open):
                why = f"it is {action.state}" if may_decide else "not an approver"
                await self._note(action, Audited.APPROVAL, user, f"refused: {why}")
            elif approves:
                action.decider = user
                await self._note(action, Audited.APPROVAL, user, "approved")
                await self._carry_out(action)
            else:
                action.decider = user
                await self._end(action, Audited.APPROVAL, ProposalState.DECLINED)
            await self._show(action)
        return may_decide or not is_open

    async def expire(self, action_id: str) -> None:
        async with self.store.action_lease(action_id):
            if action := await self.store.actions.get(action_id):
                await self._show(await self._current(action))

    async def _current(self, action: Proposal) -> Proposal:
        action = await self.store.actions.get(action.id) or action
        if action.state is ProposalState.RUNNING:  # Whoever began it has lost the lease.
            await self._end(action, Audited.ACTION, ProposalState.UNKNOWN, report.INTERRUPTED)
        elif action.state is ProposalState.WAITING and datetime.now(UTC) >= action.expires_at:
            await self._end(action, Audited.APPROVAL, ProposalState.EXPIRED)
        return action

    async def _carry_out(self, action: Proposal) -> None:
        action.state = ProposalState.RUNNING
        await self.store.actions.put(action.id, action)
        await self._end(action, Audited.ACTION, *await self._attempt(action))

    async def _attempt(self, action: Proposal) -> tuple[ProposalState, str]:
        try:
            environment = await self._check(action)
        except (RefusedError, CallFailedError, UnavailableError) as error:
            return ProposalState.FAILED, str(error)
        try:
            return ProposalState.DONE, await self._do(action.deed, environment)
        except (UnavailableError, NoAnswerError) as error:
            return ProposalState.UNKNOWN, f"{error} {report.INTERRUPTED}"
        except (RefusedError, CallFailedError) as error:
            return ProposalState.FAILED, str(error)

    async def _check(self, action: Proposal) -> ActionEnvironment:
        deed, environment = action.deed, self._still_allowed(action)
        if isinstance(deed, Rerun):
            current = await self.pipelines[deed.system].read(deed.repository, deed.run)
            if current != deed:
                raise RefusedError("It has been rerun since this was proposed.")
        cooldown = timedelta(minutes=environment.cooldown_minutes)
        if not action.decider and not await self.store.start_cooldown(deed, cooldown):
            raise too_soon(environment)
        return environment

    async def _do(self, deed: ProposedAction, environment: ActionEnvironment) -> str:
        if isinstance(deed, Rerun):
            return await self.pipelines[deed.system].rerun(deed)
        assert environment.restart
        words = ["rollout", "restart", deed.workload, f"--namespace={deed.namespace}"]
        return (await run_kubectl(environment.restart.credentials, words)).strip()

    def _still_allowed(self, action: Proposal) -> ActionEnvironment:
        """The operator may have changed the settings since it was proposed."""
        channel = self.settings.slack.channels.get(action.channel, Channel())
        name = environment_of(action.deed, self.settings.actions, channel)
        environment = self.settings.actions[name]
        if name != action.environment or not (action.decider or environment.mode is Mode.AUTO):
            raise RefusedError("The settings have changed since this was proposed. Ask again.")
        return environment

    async def _end(
        self, action: Proposal, kind: Audited, state: ProposalState, result: str = ""
    ) -> None:
        action.state, action.result = state, self.audit.redactor.redact(result)
        outcome = f"{state}: {result}" if result else state
        await self._note(action, kind, action.decider or AUTOFIX, outcome)
        await self.store.actions.put(action.id, action)

    async def _note(self, action: Proposal, kind: Audited, who: str, outcome: str) -> None:
        await self.audit.of(action.id, who, action.channel)(kind, str(action.deed), outcome)

    async def _show(self, action: Proposal) -> None:
        message = report.proposal_message(action)
        post = await self.outbox.show(f"action:{action.id}", action.channel, message, action.thread)
        await self.store.link_action(post, action.id)
