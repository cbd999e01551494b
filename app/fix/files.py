"""A workspace's files, as text for a model."""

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
    """Bytes that are not UTF-8 survive a `write_text`. Raises FileError."""
    return (await workspace.read(path)).decode(errors="surrogateescape")


async def write_text(workspace: Workspace, path: str, text: str) -> None:
    await workspace.write(path, text.encode(errors="surrogateescape"))


def numbered_lines(text: str, most_chars: int, start: int = 1, end: int | None = None) -> str:
    """Stops at a whole line, and says how much of the file is left."""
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
