"""Cuts text to size, and says so."""

from collections.abc import Iterable

MAX_CHARS = 8000


def fit(text: str, hint: str = "", limit: int = MAX_CHARS) -> str:
    """Cuts off the end, since compaction puts what matters first. `hint` says how to get more."""
    if len(text) <= limit:
        return text
    advice = f"; {hint}" if hint else ""
    kept = text[: limit - len(advice) - 60]
    if (line_end := kept.rfind("\n")) > len(kept) * 0.9:
        kept = kept[:line_end]
    lines = text.count("\n", len(kept))
    amount = f"{lines:,} more lines" if lines > 1 else f"{len(text) - len(kept):,} more characters"
    return f"{kept}\n[cut: {amount}{advice}]"


def first_that_fit(lines: Iterable[str], limit: int) -> list[str]:
    """The lines up to the first that would take them, with their line breaks, past the limit."""
    kept = []
    for line in lines:
        if (limit := limit - len(line) - 1) < 0:
            break
        kept.append(line)
    return kept


def shorten(text: str, limit: int) -> str:
    """Makes one line, and cuts out its middle: an error's cause often comes last."""
    text = " ".join(text.split())
    if len(text) <= limit + 20:
        return text
    head = limit * 2 // 3
    return f"{text[:head]}[…{len(text) - limit} cut…]{text[head - limit :]}"
