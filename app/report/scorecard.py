"""The scorecard's figures in words, for the dashboard and the terminal alike."""

from app.domain.scorecard import Scorecard
from app.report.causes import CAUSES
from app.report.credit import dollars
from app.report.runs import OUTCOMES

NOT_YET = "none yet"


def figures(card: Scorecard) -> dict[str, str]:
    share, wait = card.share_without_model, card.median_seconds_to_fix
    price = card.usd_per_merged_fix
    return {
        "Failures": f"{card.failures:,}",
        "Fixes merged": f"{card.fixes.merged:,}",
        "Needed no model": NOT_YET if share is None else f"{share:.0%}",
        "Median time to fix": NOT_YET if wait is None else duration(wait),
        "Cost per merged fix": NOT_YET if price is None else dollars(price),
        "Spent on fixes": dollars(card.cost_usd),
    }


def charts(card: Scorecard) -> dict[str, dict[str, int]]:
    return {
        "Failures by cause": {CAUSES[cause]: count for cause, count in card.by_cause.items()},
        "Fixes": {name.capitalize(): count for name, count in card.fixes},
        "How runs ended": {OUTCOMES[outcome][0]: count for outcome, count in card.outcomes.items()},
    }


def duration(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{max(seconds, 0):.0f} s"
