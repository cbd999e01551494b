"""The Slack message of a proposed restart or rerun, in its current state."""

from app.domain.chat import APPROVE, DECLINE
from app.domain.posts import Button, SlackMessage
from app.domain.proposals import Proposal, ProposalState
from app.report import mrkdwn

_HEADINGS = {
    ProposalState.WAITING: ":raised_hand: *Proposed*",
    ProposalState.RUNNING: ":gear: *Under way*",
    ProposalState.DONE: ":white_check_mark: *Done*",
    ProposalState.FAILED: ":warning: *Not done*",
    ProposalState.UNKNOWN: ":warning: *Begun, with no known result*",
    ProposalState.DECLINED: ":no_entry_sign: *Declined*",
    ProposalState.EXPIRED: ":hourglass: *Expired*",
}
INTERRUPTED = "Autofix was interrupted, and will not try again. Check before you ask again."


def proposal_message(proposal: Proposal) -> SlackMessage:
    """The message. Code spells out the action, so approvers see no words of a model's."""
    heading = f"{_HEADINGS[proposal.state]} in {mrkdwn.text(proposal.environment)}:"
    message = SlackMessage(
        markup=f"{heading} `{mrkdwn.text(str(proposal.action), 700)}`",
        plain=proposal.result,
        footer=f"Asked by {mrkdwn.mention(proposal.asker)} · {_decision(proposal)}",
    )
    if proposal.state is ProposalState.WAITING and proposal.approvers:
        expiry = proposal.expires_at
        until = f"<!date^{expiry.timestamp():.0f}^{{time}}|{expiry:%H:%M} UTC>"
        message.markup += (
            f"\n{_approvers(proposal)}: approve by {until}, with the button or :white_check_mark:."
        )
        message.buttons = [
            Button(id=APPROVE, label="Approve", is_primary=True),
            Button(id=DECLINE, label="Decline"),
        ]
    return message


def not_an_approver(user: str) -> SlackMessage:
    return SlackMessage(
        markup=f"Sorry {mrkdwn.mention(user)}, only the approvers named above can decide this."
    )


def _approvers(proposal: Proposal) -> str:
    return " or ".join(map(mrkdwn.mention, proposal.approvers))


def _decision(proposal: Proposal) -> str:
    if proposal.decider:
        verb = "declined" if proposal.state is ProposalState.DECLINED else "approved"
        return f"{verb} by {mrkdwn.mention(proposal.decider)}"
    if proposal.state is ProposalState.EXPIRED:
        return "nothing was done"
    return "needs approval" if proposal.approvers else "needs no approval here"
