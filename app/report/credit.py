"""Amounts of money, and the messages about prepaid credit."""

from app.domain.posts import SlackMessage
from app.domain.views import LedgerEntry


def dollars(usd: float, places: int = 2) -> str:
    return f"{'-' if usd < 0 else ''}US${abs(usd):,.{places}f}"


def warning(balance_usd: float) -> SlackMessage:
    return SlackMessage(
        markup=f":warning: *Autofix's prepaid credit is running out:* {dollars(balance_usd)} is "
        "left. When it is spent, every model call stops; triage and remedies go on. "
        "An operator can add more with `autofix credit add`."
    )


def purpose(entry: LedgerEntry) -> str:
    if entry.kind == "added":
        return f"Added by {entry.who}" + (f": {entry.note}" if entry.note else "")
    if entry.run:
        within = f" in {entry.repository}" if entry.repository else ""
        return f"Model call for run {entry.run}{within}"
    return "Model call for a question"
