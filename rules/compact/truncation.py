"""Cuts text to size, and says so."""

MAX_CHARS = 8000


def fit(text: str, rest: str = "", most: int = MAX_CHARS) -> str:
    """Keeps the start, where compaction has put what matters. `rest` says how to get more."""
    if len(text) <= most:
        return text
    advice = f"; {rest}" if rest else ""
    kept = text[: most - len(advice) - 60]
    if (line_end := kept.rfind("\n")) > len(kept) * 0.9:
        kept = kept[:line_end]
    lines = text.count("\n", len(kept))
    amount = f"{lines:,} more lines" if lines > 1 else f"{len(text) - len(kept):,} more characters"
    return f"{kept}\n[cut: {amount}{advice}]"


def shorten(text: str, most: int) -> str:
    """One line, with both its ends: an error's cause often comes last."""
    text = " ".join(text.split())
    if len(text) <= most + 20:
        return text
    head = most * 2 // 3
    return f"{text[:head]}[…{len(text) - most} cut…]{text[head - most :]}"
