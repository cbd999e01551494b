"""An action's message, as it stands."""

from app.domain.actions import Action, ActionState
from app.domain.chat import APPROVE, DECLINE
from app.domain.posts import Button, SlackMessage
from app.report import mrkdwn

_HEADINGS = {
    ActionState.WAITING: ":raised_hand: *Proposed*",
    ActionState.RUNNING: ":gear: *Under way*",
    ActionState.DONE: ":white_check_mark: *Done*",
    ActionState.FAILED: ":warning: *Not done*",
    ActionState.UNKNOWN: ":warning: *Begun, with no known result*",
    ActionState.DECLINED: ":no_entry_sign: *Declined*",
    ActionState.EXPIRED: ":hourglass: *Expired*",
}
INTERRUPTED = "Autofix was interrupted, and will not try again. Check before you ask again."


def action_message(action: Action) -> SlackMessage:
    """The deed is spelt out by code, so an approver sees what will run and no model's words."""
    heading = f"{_HEADINGS[action.state]} in {mrkdwn.text(action.environment)}:"
    message = SlackMessage(
        markup=f"{heading} `{mrkdwn.text(str(action.deed), 700)}`",
        plain=action.result,
        footer=f"Asked by {mrkdwn.mention(action.asker)} · {_decision(action)}",
    )
    if action.state is ActionState.WAITING and action.approvers:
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


def _approvers(action: Action) -> str:
    return " or ".join(map(mrkdwn.mention, action.approvers))


def _decision(action: Action) -> str:
    if action.decider:
        verb = "declined" if action.state is ActionState.DECLINED else "approved"
        return f"{verb} by {mrkdwn.mention(action.decider)}"
    if action.state is ActionState.EXPIRED:
        return "nothing was done"
    return "needs approval" if action.approvers else "needs no approval here"
