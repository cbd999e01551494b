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
    cooldown_error,
    environment_of,
)
from app.errors import RefusedError, UnavailableError
from app.publish.slack import Outbox
from app.queue.inbox import Inbox
from app.report import proposals as report
from app.settings.operator import Settings
from app.settings.proposals import ApprovalMode, ProposalPolicy
from app.settings.slack import Channel
from app.slack.people import People
from app.store.access import AuditTrail
from app.store.slack import SlackStore
from app.tools.process import run_kubectl
from app.tools.tool import CallFailedError, NoAnswerError

AUTOFIX = "autofix"


@dataclass(frozen=True)
class Approvals:
    """Moves proposals through their states, under a lease. Each method is safe to repeat."""

    settings: Settings
    store: SlackStore
    inbox: Inbox
    outbox: Outbox
    audit: AuditTrail
    pipelines: Mapping[str, Pipelines]
    """By CI system."""

    async def open(self, proposed: Proposal) -> None:
        async with self.store.proposal_lease(proposed.id):
            if await self.store.proposals.get(proposed.id) is None:
                await self.inbox.add(Expiry(proposal=proposed.id), proposed.expires_at.timestamp())
                await self._audit(proposed, Audited.PROPOSAL, proposed.asker, proposed.environment)
                await self.store.proposals.put(proposed.id, proposed)
            proposal = await self._current(proposed)
            await self._show(proposal)  # Nothing is done that the thread has not been told of.
            if proposal.state is ProposalState.WAITING and not proposal.approvers:
                await self._carry_out(proposal)
                await self._show(proposal)

    async def decide(
        self, proposal: Proposal, user: str, people: People, *, approves: bool
    ) -> bool:
        """Records a decision and acts on it. Returns False if the user may not decide."""
        environment = self.settings.actions.get(proposal.environment, ProposalPolicy())
        may_decide = await people.is_among(user, environment.approvers)
        async with self.store.proposal_lease(proposal.id):
            proposal = await self._current(proposal)
            is_open = proposal.state is ProposalState.WAITING
            if not (may_decide and is_open):
                why = f"it is {proposal.state}" if may_decide else "not an approver"
                await self._audit(proposal, Audited.APPROVAL, user, f"refused: {why}")
            elif approves:
                proposal.decider = user
                await self._audit(proposal, Audited.APPROVAL, user, "approved")
                await self._carry_out(proposal)
            else:
                proposal.decider = user
                await self._end(proposal, Audited.APPROVAL, ProposalState.DECLINED)
            await self._show(proposal)
        return may_decide or not is_open

    async def expire(self, proposal_id: str) -> None:
        async with self.store.proposal_lease(proposal_id):
            if proposal := await self.store.proposals.get(proposal_id):
                await self._show(await self._current(proposal))

    async def _current(self, proposal: Proposal) -> Proposal:
        proposal = await self.store.proposals.get(proposal.id) or proposal
        if proposal.state is ProposalState.RUNNING:  # Whoever began it has lost the lease.
            await self._end(proposal, Audited.ACTION, ProposalState.UNKNOWN, report.INTERRUPTED)
        elif proposal.state is ProposalState.WAITING and datetime.now(UTC) >= proposal.expires_at:
            await self._end(proposal, Audited.APPROVAL, ProposalState.EXPIRED)
        return proposal

    async def _carry_out(self, proposal: Proposal) -> None:
        proposal.state = ProposalState.RUNNING
        await self.store.proposals.put(proposal.id, proposal)
        await self._end(proposal, Audited.ACTION, *await self._attempt(proposal))

    async def _attempt(self, proposal: Proposal) -> tuple[ProposalState, str]:
        try:
            environment = await self._check(proposal)
        except (RefusedError, CallFailedError, UnavailableError) as error:
            return ProposalState.FAILED, str(error)
        try:
            return ProposalState.DONE, await self._execute(proposal.action, environment)
        except (UnavailableError, NoAnswerError) as error:
            return ProposalState.UNKNOWN, f"{error} {report.INTERRUPTED}"
        except (RefusedError, CallFailedError) as error:
            return ProposalState.FAILED, str(error)

    async def _check(self, proposal: Proposal) -> ProposalPolicy:
        action, environment = proposal.action, self._still_allowed(proposal)
        if isinstance(action, Rerun):
            current = await self.pipelines[action.system].read(action.repository, action.run)
            if current != action:
                raise RefusedError("It has been rerun since this was proposed.")
        cooldown = timedelta(minutes=environment.cooldown_minutes)
        if not proposal.decider and not await self.store.start_cooldown(action, cooldown):
            raise cooldown_error(environment)
        return environment

    async def _execute(self, action: ProposedAction, environment: ProposalPolicy) -> str:
        if isinstance(action, Rerun):
            return await self.pipelines[action.system].rerun(action)
        assert environment.restart
        arguments = ["rollout", "restart", action.workload, f"--namespace={action.namespace}"]
        return (await run_kubectl(environment.restart.credentials, arguments)).strip()

    def _still_allowed(self, proposal: Proposal) -> ProposalPolicy:
        """Checks the proposal against the settings again, since they may have changed."""
        channel = self.settings.slack.channels.get(proposal.channel, Channel())
        name = environment_of(proposal.action, self.settings.actions, channel)
        environment = self.settings.actions[name]
        is_approved = proposal.decider or environment.mode is ApprovalMode.AUTO
        if name != proposal.environment or not is_approved:
            raise RefusedError("The settings have changed since this was proposed. Ask again.")
        return environment

    async def _end(
        self, proposal: Proposal, kind: Audited, state: ProposalState, result: str = ""
    ) -> None:
        proposal.state, proposal.result = state, self.audit.redactor.redact(result)
        outcome = f"{state}: {result}" if result else state
        await self._audit(proposal, kind, proposal.decider or AUTOFIX, outcome)
        await self.store.proposals.put(proposal.id, proposal)

    async def _audit(self, proposal: Proposal, kind: Audited, who: str, outcome: str) -> None:
        await self.audit.of(proposal.id, who, proposal.channel)(kind, str(proposal.action), outcome)

    async def _show(self, proposal: Proposal) -> None:
        key, message = f"action:{proposal.id}", report.proposal_message(proposal)
        post = await self.outbox.show(key, proposal.channel, message, proposal.thread)
        await self.store.link_proposal(post, proposal.id)
