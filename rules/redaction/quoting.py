"""Where a value starts and ends, however it is quoted."""

import re
from functools import lru_cache
from typing import NamedTuple

LONGEST_JUDGED = 200
"""A value is judged by its start, so that no text is read again and again."""
_LONGEST_BLOCK = 8000
_BACKSLASH = "\\"

QUOTE = r"""(?:\\{0,7}["'`]|&quot;|&#(?:39|x27);|%22)"""
_PREFIX = r"(?:[bBuUrRfFNL@$]|[bB][rR]|[rR][bBfF]|u8)?"
STRING = _PREFIX + QUOTE
_OPENING = re.compile(rf"""{_PREFIX}(?P<quote>"{{3}}|'{{3}}|{QUOTE}|[\u201c\u2018]|<!\[CDATA\[)""")
_CLOSING = {"\u201c": "\u201d", "\u2018": "\u2019", "<![CDATA[": "]]>"}
_AFTER_A_STRING = re.compile(r"[\s,;:.)\]}+%]|$")

# A bare value may hold punctuation, unless that starts the next setting or ends the phrase.
_BARE_CHARACTER = r"""[^\s"'`\\,;&<\x1b]|\\(?![nrt"'\\])|<(?!/|br\b)|["'](?=\w)"""
WORD = re.compile(rf"""(?>(?:{_BARE_CHARACTER}|[,;&](?!&?[\s"'\\]|$|[\w .-]{{1,30}}+[=:]))+)""")
IN_QUERY = re.compile(r"""(?>(?:[^\s"'`\\&#<>%]|%(?!26))+)""")
IN_CONNECTION_STRING = re.compile(
    r"""\{[^}\n]{1,200}\}(?=;)|[^\n"'`;]{1,200}+(?=;)|""" + WORD.pattern
)
IN_ARGUMENT = re.compile(
    r"""(?>(?:[^\s"'`\\=]| (?![-\s])){1,100})(?=\\*["'](?:[\s,\])]|$))|""" + WORD.pattern
)
IN_ELEMENT = re.compile(r"[^<\n]*[^<\s]")
IN_ESCAPED_ELEMENT = re.compile(r"[^\n]+?(?=&lt;/)")
REST_OF_LINE = re.compile(r"""(?>(?:[^\s`\\\x1b]|\\(?![nr"])| ++(?![#\s]|$|[\w.-]++[:=]))+)""")
REST_OF_STRING = re.compile(r"""(?>(?:[^\n\r"'`\\]|(?<==)\\?"[^"\n]*+"|\\(?![nr"']))+)""")


class ValueSpan(NamedTuple):
    start: int
    end: int
    is_quoted: bool


def read_value(
    text: str, start: int, bare: re.Pattern[str] = WORD, *, whole: bool = False
) -> ValueSpan | None:
    """The value at `start`, less its quotes. Unless `whole`, a long one is cut short."""
    limit = len(text) if whole else start + LONGEST_JUDGED
    if opening := _OPENING.match(text, start):
        if _closes_a_string(text, opening):
            return None
        return ValueSpan(opening.end(), _end_of_string(text, opening, limit), is_quoted=True)
    if word := bare.match(text, start, limit):
        return ValueSpan(start, start + len(_without_closers(word[0])), is_quoted=False)
    return None


def line_before(text: str, position: int) -> str:
    return text[max(0, position - LONGEST_JUDGED) : position].rpartition("\n")[2]


def _closes_a_string(text: str, opening: re.Match[str]) -> bool:
    """Whether the quote ends a string, as the second does in `print("token:", token)`."""
    is_inside = line_before(text, opening.start("quote")).count(opening["quote"]) % 2 == 1
    return is_inside and bool(_AFTER_A_STRING.match(text, opening.end()))


def _end_of_string(text: str, opening: re.Match[str], limit: int) -> int:
    """Finds the closing quote or, if there is none, the line's end."""
    quote, start = opening["quote"], opening.end()
    if quote in ('"""', "'''") and (end := text.find(quote, start, start + _LONGEST_BLOCK)) >= 0:
        return min(end, limit)
    content = _content_of(quote).match(text, start, max(start, limit))
    return content.end() if content else start


@lru_cache(maxsize=64)
def _content_of(quote: str) -> re.Pattern[str]:
    closing = re.escape(_CLOSING.get(quote, quote))
    # A quote inside is escaped or doubled, or else a shell leaves the string to write it.
    # Each round of escaping doubles the backslashes.
    backslash = rf"\\{{{quote.count(_BACKSLASH) + 1}}}"
    inner = rf"""{backslash}(?:{closing}|{backslash})|{closing * 2}(?=\w)|'\\''|'"'"'"""
    return re.compile(rf"(?>(?:{inner}|(?!{closing})[^\r\n])+)")


def _without_closers(word: str) -> str:
    """Drops the brackets and the full stop that belong to the text around a bare value."""
    kept = word.rstrip(")]}>.,:")
    for closer in word[len(kept) :]:
        opener = dict(zip(")]}>", "([{<", strict=True)).get(closer)
        if not opener or kept.count(opener) <= kept.count(closer):
            break
        kept += closer
    return kept
