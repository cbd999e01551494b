"""Puts untrusted text into GitHub's Markdown so that it stays text."""

import re
from urllib.parse import quote

from rules.secrets import MARK

JOINER = "\N{WORD JOINER}"
MAX_BODY_CHARS = 60_000
"""GitHub takes 65,536. The rest is room for the marker."""
MOST_TICKS = 40
"""GitHub's parser loses count of a span's backticks above 80, and of a fence's above 255."""

# Each of these mentions, links or closes something, or skips CI, even behind a backslash.
_ACTIVE = (
    r"@(?=[\w.-])|#(?=\d)|GH-(?=\d)|:(?=//)|www(?=\.)"
    r"|\[(?=skip|no ci|ci skip|actions skip)|skip-(?=checks:)"
)
_MARKUP = r"[\\`*\[\]<>&~|$]|(?<![^\W_])_|_(?![^\W_])|^[-+#=]"


def clip(text: str, chars: int) -> str:
    return text if len(text) <= chars else text[: chars - 1] + "…"


def inert(text: str) -> str:
    """One line for a title or a commit message, which GitHub reads but does not render."""
    return re.sub(_ACTIVE, rf"\g<0>{JOINER}", _one_line(text), flags=re.IGNORECASE)


def text(untrusted: str) -> str:
    escaped = re.sub(_MARKUP, r"\\\g<0>", inert(untrusted))
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", escaped)  # It would start a numbered list.


def prose(untrusted: str, chars: int = 2000) -> str:
    """Like `text`, but what its author put in backticks is shown as code."""
    parts = re.split(r"(?<!`)`([^`]+)`(?!`)", _one_line(clip(untrusted, chars)))
    return "".join(
        code(part) if index % 2 else _keeping_spaces(part) for index, part in enumerate(parts)
    )


def code(untrusted: str) -> str:
    content = _with_short_ticks(_one_line(clip(untrusted, 500))) or " "
    ticks = "`" * (_longest_ticks(content) + 1)
    pad = " " if "`" in content else ""
    return f"{ticks}{pad}{content}{pad}{ticks}"


def block(untrusted: str, language: str = "text") -> str:
    content = _with_short_ticks(untrusted).rstrip("\n")  # In a diff, a last line of " " counts.
    fence = "`" * max(3, _longest_ticks(content) + 1)
    return f"{fence}{language}\n{content}\n{fence}"


def address(url: str | None, chars: int = 1000) -> str | None:
    """The URL, quoted for a link, or None where it is too long or not http(s)."""
    if not url or not url.startswith(("https://", "http://")):
        return None
    quoted = quote(url, safe=":/?#@!$&*+,;=%")
    return quoted if len(quoted) <= chars else None


def link(label: str, url: str | None) -> str:
    """A link, or only `label` (which is Markdown already) where there is no usable URL."""
    target = address(url)
    return f"[{label}]({target})" if target else label


def folded(title: str, content: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{content}\n\n</details>"


def bullets(items: list[str], most: int | None = None) -> str:
    if most is not None and len(items) > most:
        items = [*items[:most], f"and {len(items) - most} more"]
    return "\n".join(f"- {item}" for item in items)


def paragraphs(*parts: str | None) -> str:
    return "\n\n".join(part for part in parts if part)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def times(number: int) -> str:
    return "once" if number == 1 else f"{number} times"


def marked(body: str, name: str) -> str:
    """The body, cut to GitHub's limit, with the marker by which Autofix finds the post again."""
    # A mark that was put into finished Markdown would be the label of a link.
    body = re.sub(rf"{re.escape(MARK)}(?=[(:])", rf"\g<0>{JOINER}", body)
    return f"{_fitted(body)}\n\n<!-- autofix:{name} -->"


def marker_of(body: str) -> str | None:
    """The name in the last marker. Untrusted text before it could hold a forged one."""
    found = re.findall(r"^<!-- autofix:(\S+) -->\s*$", body, re.MULTILINE)
    return found[-1] if found else None


def _fitted(body: str) -> str:
    """Cuts a long body at the end of a line, and closes a code fence that this leaves open."""
    if len(body) <= MAX_BODY_CHARS:
        return body
    kept, open_fence = body[:MAX_BODY_CHARS].rpartition("\n")[0], ""
    for ticks in re.findall(r"^(`{3,})\w*$", kept, re.MULTILINE):
        if len(ticks) >= len(open_fence):
            open_fence = "" if open_fence else ticks
    return f"{kept}\n{open_fence}\n\nThe rest is too long for GitHub."


def _keeping_spaces(part: str) -> str:
    if not part.strip():
        return part
    return " " * part.startswith(" ") + text(part) + " " * part.endswith(" ")


def _one_line(text: str) -> str:
    return " ".join(text.replace("\0", " ").split())


def _with_short_ticks(text: str) -> str:
    return re.sub(f"`{{{MOST_TICKS}}}(?=`)", rf"\g<0>{JOINER}", text)


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
