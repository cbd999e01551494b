"""The `/autofix` commands, as people type them."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from uuid import uuid4

from cmarkgfm.cmark import Options, markdown_to_html

from app.domain.events import Command, Verb
from rules.evidence import MAX_MESSAGE_CHARS

_CALL = r"(?P<call>\s*/\s*autofix)(?:[\s:,]+|[.!]*$)(?P<rest>.*)"
_HTML_COMMENT = r"<!(?=--).*?(?:-->|\Z)|<[!?][^>]*"
_HTML_TAG = r"""<(?P<closes>/?)(?P<tag>[a-z]\w*)(?:=\s*"[^"]*"?|=\s*'[^']*'?|[^>])*"""
_PATCH = r"(?:patch ?|fix ?)?`?(?P<hash>[0-9a-f]{4,64})?`?"
_QUOTING_TAGS = frozenset({"blockquote", "q", "li", "pre", "code", "kbd", "samp", "tt", "details"})
_FILLERS = frozenset(
    {"please", "pls", "thanks", "now", "again", "it", "this", "that", "the", "failed", "jobs"}
)
_VERBS = {verb.value: verb for verb in Verb} | {
    "rerun": Verb.RETRY,
    "re-run": Verb.RETRY,
    "stop": Verb.CANCEL,
}
_NEVER_A_HINT = ("cancel", "explain", "help")
"""Whoever begins with one of these does not want to pay for a fix."""


def parse_command(comment: str) -> Command | None:
    """The first line that starts with /autofix, unless it is quoted, code or hidden."""
    if "autofix" not in comment.lower():
        return None
    lines = re.split(r"\r\n?|\n", comment)
    calls = {
        n: call for n, line in enumerate(lines) if (call := re.match(_CALL, line, re.IGNORECASE))
    }
    first = min(_plain_text_lines(lines, calls), default=None) if calls else None
    if first is None:
        return None
    return _interpret(calls[first]["rest"].strip(), "\n".join(lines[first + 1 :]))


def parse_button(identifier: str) -> Command | None:
    verb, _, argument = identifier.partition(":")
    return Command(verb=Verb(verb), argument=argument) if verb in list(Verb) else None


def _plain_text_lines(lines: list[str], calls: dict[int, re.Match[str]]) -> Iterator[int]:
    """The numbers of the calls' lines that GitHub shows as plain text.

    This uses GitHub's own parser: anybody can comment, and some quotes take markdown-it minutes.
    """
    label, labelled = uuid4().hex, list(lines)
    for number, call in calls.items():
        labelled[number] = f"{call['call']}{label}{number}x{lines[number][call.end('call') :]}"
    options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES
    html, depths = markdown_to_html("\n".join(labelled), options), Counter[str]()
    pieces = rf"{label}(?P<line>\d+)|{_HTML_COMMENT}|{_HTML_TAG}"
    for piece in re.finditer(pieces, html, re.IGNORECASE | re.DOTALL):
        if piece["line"] and not depths.total():
            yield int(piece["line"])
        elif (tag := (piece["tag"] or "").lower()) in _QUOTING_TAGS:
            depths[tag] = max(0, depths[tag] + (-1 if piece["closes"] else 1))


def _interpret(line: str, below: str) -> Command:
    words = [word.strip(".,!?:") for word in line.lower().split()]
    first, *others = [word for word in words if word and word not in _FILLERS] or [""]
    verb = _VERBS.get(first)
    if verb is Verb.APPLY and (named := re.fullmatch(_PATCH, " ".join(others))):
        return Command(verb=verb, argument=named["hash"] or "")
    # "/autofix retry the request on a 503" is a hint.
    if verb and verb is not Verb.FIX and (not others or first in _NEVER_A_HINT):
        return Command(verb=verb)
    if not verb and not others and (meant := get_close_matches(first, _VERBS, n=1, cutoff=0.75)):
        return Command(verb=Verb.HELP, argument=_VERBS[meant[0]])
    says_nothing = not others and first in ("", Verb.FIX)
    hint = f"{'' if says_nothing else line}\n{below}".strip()
    return Command(verb=Verb.FIX, argument=hint[:MAX_MESSAGE_CHARS])
