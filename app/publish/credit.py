"""Warns in Slack, once for each top-up, that the prepaid credit is running out."""

from app.context import AppContext
from app.publish.slack import Outbox
from app.report.credit import warning
from app.store.credit import CreditStore
from app.store.slack import SlackStore


async def warn_of_low_credit(app: AppContext) -> None:
    credit, channel = CreditStore(app.redis), app.settings.slack.channel
    if not (app.slack and channel and (due := await credit.warning_due())):
        return
    top_up, balance = due
    async with credit.warning():
        await Outbox(app.slack, SlackStore(app.redis)).post(top_up, channel, warning(balance))
        await credit.note_warned(top_up)
