"""Renders the dashboard's templates, with their filters and security headers."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from http import HTTPStatus

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from starlette.responses import HTMLResponse
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from app.report.credit import dollars, purpose
from app.report.scorecard import duration

PACKAGE = "app.entrypoints.dashboard"


def static_files() -> Mount:
    return Mount("/static", StaticFiles(packages=[(PACKAGE, "static")]))


class Pages:
    """The templates of `packages`, and the dashboard's own, such as base.html.

    `form_targets` are other sites that their forms may post to.
    """

    def __init__(self, *packages: str, form_targets: tuple[str, ...] = ()) -> None:
        policy = (
            "default-src 'none'",
            *(f"{kind}-src 'self'" for kind in ("script", "style", "img", "connect")),
            " ".join(("form-action 'self'", *form_targets)),
            "base-uri 'none'",
            "frame-ancestors 'none'",
        )
        self._headers = {
            "Content-Security-Policy": "; ".join(policy),
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "same-origin",
            "Cross-Origin-Opener-Policy": "same-origin",
            "Cache-Control": "no-store",
        }
        self.templates = Environment(
            loader=ChoiceLoader([PackageLoader(name) for name in (*packages, PACKAGE)]),
            autoescape=True,
            undefined=StrictUndefined,
            auto_reload=False,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        markdown = MarkdownIt("zero").enable(["backticks", "emphasis", "escape", "link"])
        self.templates.filters.update(
            ago=ago,
            diff_lines=diff_lines,
            dollars=dollars,
            link=link,
            markdown=lambda own_words: Markup(markdown.renderInline(own_words)),
            prose=prose,
            purpose=purpose,
        )

    def render(self, name: str, status: int = HTTPStatus.OK, /, **values: object) -> HTMLResponse:
        return HTMLResponse(self.templates.get_template(name).render(values), status, self._headers)


def ago(moment: datetime) -> Markup:
    moment = moment.astimezone(UTC)
    seconds = (datetime.now(UTC) - moment).total_seconds()
    words = "just now" if seconds < 120 else f"{duration(seconds)} ago"
    tag = Markup('<time datetime="{}" title="{}">{}</time>')
    return tag.format(
        moment.isoformat(timespec="seconds"), f"{moment:%Y-%m-%d %H:%M:%S} UTC", words
    )


def prose(untrusted: str) -> Markup:
    """Escapes the text, and shows what is in backticks as code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(untrusted))))


def link(label: str, url: str | None) -> Markup:
    """A link, or only the label where another system has supplied no http(s) address."""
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
