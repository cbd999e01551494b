"""Turns web pages and health checks' answers into plain text."""

import re
from html import escape
from html.parser import HTMLParser

from rules.compact.outline import in_trouble, outline, pruned
from rules.compact.secrets import hide_in_json, hide_in_text, parse_json
from rules.compact.truncation import fit
from rules.secrets import Redactor

MAX_BODY_CHARS = 3000

_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_UNCLOSED = re.compile(r"<(?![^<>]*>)")
_UNSEEN = ("script", "style", "svg", "ac:parameter")
_BREAKS = {"li": "\n- ", "td": " | ", "th": " | "} | dict.fromkeys(
    ("p", "div", "br", "tr", "pre", "title", "h1", "h2", "h3", "h4", "ac:plain-text-body"), "\n"
)


def compact_response(output: str, redactor: Redactor) -> str:
    """Compacts lines about the request, an empty line and the body; or a saved body alone."""
    head, _, body = output.partition("\n\n") if output.startswith("GET ") else ("", "", output)
    if (document := parse_json(body)) is not None:
        body = outline(_trouble_first(pruned(hide_in_json(document, redactor))))
    else:
        text = html_text(body) if body.lstrip().startswith("<") else body
        body = redactor.redact(hide_in_text(text))
    return f"{head}\n{fit(body, 'a health check shows no more', MAX_BODY_CHARS)}".strip()


def _trouble_first(value: object) -> object:
    if not isinstance(value, dict):
        return value
    order = sorted(value, key=lambda key: not in_trouble(value[key], key))
    return {key: _trouble_first(value[key]) for key in order}


def html_text(html: str) -> str:
    """Extracts the text of HTML, or of Confluence's storage format with its CDATA code blocks."""
    reader = _TextReader()
    html = _CDATA.sub(lambda section: escape(section[1]), html)
    # The parser raises on sections that it does not know, and its time grows with the square of
    # the comments and tags that are left open.
    html = _UNCLOSED.sub("&lt;", _COMMENT.sub("", html))
    reader.feed(html.replace("<![", "<! ["))
    reader.close()
    lines = "".join(reader.pieces).split("\n")
    return "\n".join(line.rstrip() for line in lines if line.strip())


class _TextReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._unseen = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._unseen = self._unseen or tag in _UNSEEN
        self.pieces.append(dict(attrs).get("ri:content-title") or _BREAKS.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        self._unseen = self._unseen and tag not in _UNSEEN

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self.pieces.append(data)
