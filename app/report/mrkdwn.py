"""Puts untrusted text into Slack's markup so that it stays text."""

from collections.abc import Iterator
from html import escape

from markdown_it import MarkdownIt
from markdown_it.token import Token

from app.report.markdown import address, clip

MAX_ADDRESS_CHARS = 300


def text(untrusted: str, chars: int = 100) -> str:
    """One line, in which nothing can mention, link, or open or close a span of code."""
    return _escaped(clip(" ".join(untrusted.split()), chars))


def link(label: str, url: str | None) -> str:
    target = address(url, MAX_ADDRESS_CHARS)
    return f"<{_escaped(target)}|{text(label)}>" if target else text(label)


def mention(who: str) -> str:
    """Mentions a user or a group, by an ID that Slack or the operator gave."""
    return f"<!subteam^{who}>" if who.startswith("S") else f"<@{who}>"


def from_markdown(markdown: str) -> str:
    """Converts one of Autofix's own short replies, which are written once, in Markdown."""
    paragraphs = (token.children for token in MarkdownIt().parse(markdown))
    return "\n".join("".join(_inline(iter(tokens))) for tokens in paragraphs if tokens)


def _inline(tokens: Iterator[Token]) -> Iterator[str]:
    for token in tokens:
        match token.type:
            case "link_open":
                yield link(next(tokens).content, str(token.attrs["href"]))
            case "code_inline":
                yield f"`{text(token.content, 500)}`"
            case "strong_open" | "strong_close":
                yield "*"
            case "softbreak" | "hardbreak":
                yield "\n"
            case _:
                yield _escaped(token.content)


def _escaped(words: str) -> str:
    """Escapes `&`, `<` and `>`, and replaces backticks, for which Slack has no escape."""
    return escape(words, quote=False).replace("`", "'")
