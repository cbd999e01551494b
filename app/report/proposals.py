"""An action's message, as it stands."""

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


def action_message(action: Proposal) -> SlackMessage:
    """The deed is spelt out by code, so an approver sees what will run and no model's words."""
    heading = f"{_HEADINGS[action.state]} in {mrkdwn.text(action.environment)}:"
    message = SlackMessage(
        markup=f"{heading} `{mrkdwn.text(str(action.deed), 700)}`",
        plain=action.result,
        footer=f"Asked by {mrkdwn.mention(action.asker)} · {_decision(action)}",
    )
    if action.state is ProposalState.WAITING and action.approvers:
        expiry = action.expires_at
        until = f"<!date^{expiry.timestamp():.0f}^{{time}}|{expiry:%H:%M} UTC>"
        message.markup += (
            f"\n{_approvers(action)}: approve by {until}, with the button or :white_check_mark:."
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


def _approvers(action: Proposal) -> str:
    return " or ".join(map(mrkdwn.mention, action.approvers))


def _decision(action: Proposal) -> str:
    if action.decider:
        verb = "declined" if action.state is ProposalState.DECLINED else "approved"
        return f"{verb} by {mrkdwn.mention(action.decider)}"
    if action.state is ProposalState.EXPIRED:
        return "nothing was done"
    return "needs approval" if action.approvers else "needs no approval here"
