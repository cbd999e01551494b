"""Removes what runners and containers add, so that a line reads as it would in a terminal."""

import re

from rules.logs.terminal import clean_terminal

_TRAVIS_MARK = re.compile(r"travis_(?:fold|time):(?:start|end):[^\s\x1b]*\r?")
_GITLAB_MARK = re.compile(r"section_(?:start|end):\d+:[^\s\x1b]*\r?")

# Each prefix opens with a literal newline, which is several times faster to search for than ^.
_TIME = r"\d{4}-\d\d-\d\dT\d\d:\d\d:[\d.]+Z"
_GH_COLUMNS = re.compile(r"\n[^\t\n]{1,300}+\t[^\t\n]{1,300}+\t")
_GH_SIGNATURE = re.compile(rf"\t[^\t\n]{{1,300}}+\t\ufeff?{_TIME}(?<=\.\d{{7}}Z)")
_PREFIXES = re.compile(
    rf"\n(?=[\d#\[\ufeff])(?>(?:(?:\ufeff?{_TIME}(?: \d\d[OE](?:\+|(?= |$)))?"  # Actions, GitLab
    rf"|\[{_TIME}\]"  # Jenkins
    r"|#\d+ \d+\.\d+"  # BuildKit
    r")(?: |$|(?<=\+)))+)",
    re.MULTILINE,
)
_CLOCK = re.compile(r"\n\d\d:\d\d:\d\d(?: {1,2}|$)", re.MULTILINE)  # Jenkins, as its pages show it
_NARROW_CLOCK = re.compile(r"\n\d\d:\d\d:\d\d(?: |$)", re.MULTILINE)
_BUILDKIT_RECAP = re.compile(r"\n > \[.*:(?:\n(?!------| > \[).*){1,100}")
_COMPOSE_PREFIX = re.compile(r"\n[\w.-]{1,80}[-_]\d+ +\|(?: |$)", re.MULTILINE)
_COMPOSE_SIGNATURE = re.compile(r"  \| (?<=\d  \| )")


def clean(text: str) -> str:
    """What the job's programs printed, line for line."""
    text = "\n" + clean_terminal(_GITLAB_MARK.sub("", _TRAVIS_MARK.sub("", text)))
    text = text.replace("\xa0", " ")  # as in a log copied from a web page
    if _GH_SIGNATURE.search(text):
        text = _GH_COLUMNS.sub("\n", text)
    text = _PREFIXES.sub("\n", text)
    if _CLOCK.search(text):
        is_narrow = re.search(r"\n\d\d:\d\d:\d\d \S", text)
        text = (_NARROW_CLOCK if is_narrow else _CLOCK).sub("\n", text)
    if _COMPOSE_SIGNATURE.search(text):
        text = _COMPOSE_PREFIX.sub("\n", text)
    return _BUILDKIT_RECAP.sub(
        lambda recap: re.sub(r"\n\d+\.\d+(?: |(?=\n))", "\n", recap[0]), text
    )[1:]
