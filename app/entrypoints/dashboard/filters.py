"""How the templates show times, text and patches."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from app.report.credit import dollars, purpose
from app.report.scorecard import duration


def filters() -> dict[str, Callable[..., object]]:
    markdown = MarkdownIt("zero").enable(["backticks", "emphasis", "escape", "link"])
    return {
        "ago": ago,
        "diff_lines": diff_lines,
        "dollars": dollars,
        "link": link,
        "markdown": lambda own_words: Markup(markdown.renderInline(own_words)),
        "prose": prose,
        "purpose": purpose,
    }


def ago(moment: datetime) -> Markup:
    moment = moment.astimezone(UTC)
    seconds = (datetime.now(UTC) - moment).total_seconds()
    words = "just now" if seconds < 120 else f"{duration(seconds)} ago"
    tag = Markup('<time datetime="{}" title="{}">{}</time>')
    return tag.format(
        moment.isoformat(timespec="seconds"), f"{moment:%Y-%m-%d %H:%M:%S} UTC", words
    )


def prose(untrusted: str) -> Markup:
    """What is in backticks is shown as code, and nothing else is markup."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(untrusted))))


def link(label: str, url: str | None) -> Markup:
    """Another system may have supplied any address at all."""
    if url and url.startswith(("https://", "http://")):
        return Markup('<a href="{}">{}</a>').format(url, label)
    return escape(label)


def diff_lines(patch: str) -> Iterator[tuple[str, str]]:
    """Each line with its style, less the headers that only repeat a file's name."""
    in_header = False
    for line in patch.removesuffix("\n").split("\n"):
        in_header = line.startswith("diff --git ") or (in_header and not line.startswith("@@"))
        if not in_header:
            yield {"+": "good", "-": "bad", "@": "busy"}.get(line[:1], ""), line
        elif not line.startswith(("index ", "--- ", "+++ ")):
            yield "file", line
