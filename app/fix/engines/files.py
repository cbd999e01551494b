"""Shows a workspace's files to a model, and applies its edits."""

import re
from collections.abc import Iterator

from app.agent.tools import ToolError
from rules.secrets import MARK, Redactor
from sandbox.protocol import SandboxCommand, Workspace

MOST_LISTING_CHARS = 1_400
MOST_LINE_CHARS = 1_000

# The deepest listing that fits: every file, or else fewer and fewer levels of folders.
_LIST = rf"""
files=$(git -c core.quotePath=false ls-files -co --exclude-standard 2>/dev/null ||
  find . -type f | cut -c3- | sort)
for depth in 99 3 2 1; do
  listing=$(echo "$files" | sed -E "s,^(([^/]*/){{$depth}}).*,\1," | uniq)
  [ ${{#listing}} -le {MOST_LISTING_CHARS} ] && break
done
echo "$listing"
"""


async def list_files(workspace: Workspace) -> str:
    return (await workspace.run(SandboxCommand(_LIST, seconds=30))).output


async def read_text(workspace: Workspace, path: str) -> str:
    """Reads a file, keeping bytes that are not UTF-8 as surrogates. Raises FileError."""
    return (await workspace.read(path)).decode(errors="surrogateescape")


def numbered_lines(text: str, most_chars: int, start: int = 1, end: int | None = None) -> str:
    """Numbers as many whole lines as fit, and says how much of the file that is."""
    lines = text.removesuffix("\n").split("\n")
    shown = []
    for number, line in enumerate(lines[start - 1 : end], start):
        rest = " [... line cut ...]" if len(line) > MOST_LINE_CHARS else ""
        row = f"{number}\t{line[:MOST_LINE_CHARS]}{rest}".removesuffix("\r")
        most_chars -= len(row) + 1
        if most_chars < 0:
            break
        shown.append(row)
    if len(shown) < len(lines):
        shown.append(f"[{len(shown)} of the file's {len(lines)} lines shown]")
    return "\n".join(shown)


def replace_once(text: str, old: str, new: str, redactor: Redactor) -> str:
    """Edits text that the model saw redacted, and keeps the secrets that the marks stand for."""
    # The model is shown no carriage returns, so it writes none.
    if text.count("\r\n") * 2 > text.count("\n") and "\r" not in old + new:
        old, new = old.replace("\n", "\r\n"), new.replace("\n", "\r\n")
    if MARK not in old + new:
        _position(text, old)
        return text.replace(old, new)
    shown = redactor.redact(text)
    first = shown.count(MARK, 0, _position(shown, old))
    secrets = list(_hidden(text, shown))
    if MARK not in new:
        del secrets[first : first + old.count(MARK)]
    pieces = shown.replace(old, new).split(MARK)
    if len(pieces) != len(secrets) + 1:
        raise ToolError(f"`new` must keep every {MARK} of `old`, in order, or none of them.")
    return "".join(piece + secret for piece, secret in zip(pieces, [*secrets, ""], strict=True))


def _position(text: str, old: str) -> int:
    count = text.count(old)
    if count == 0:
        raise ToolError("`old` is not in the file. Copy it exactly, without line numbers.")
    if count > 1:
        raise ToolError(f"`old` occurs {count} times. Include more of the lines around it.")
    return text.index(old)


def _hidden(text: str, shown: str) -> Iterator[str]:
    """What each mark stands for, in order. Redacting keeps every line in its place."""
    for line, shown_line in zip(text.split("\n"), shown.split("\n"), strict=True):
        if MARK in shown_line:
            pattern = "(.*?)".join(map(re.escape, shown_line.split(MARK)))
            if match := re.fullmatch(pattern, line):
                yield from match.groups()
