"""Writes patches in the one form that git reads without guessing."""

import re
from collections.abc import Iterable, Iterator

from rules.patch.model import FilePatch, Hunk

_PLAIN_FILE = "100644"


def render_patch(files: Iterable[FilePatch]) -> str:
    return "".join(line for file in files for line in _file(file))


def _file(file: FilePatch) -> Iterator[str]:
    old, new = _quote(f"a/{file.old_path or file.path}"), _quote(f"b/{file.path}")
    yield f"diff --git {old} {new}\n"
    same_mode = ""
    if file.old_path is None:
        yield f"new file mode {file.new_mode or _PLAIN_FILE}\n"
    elif file.new_path is None:
        yield f"deleted file mode {file.old_mode or _PLAIN_FILE}\n"
    elif file.old_mode != file.new_mode:
        yield f"old mode {file.old_mode or _PLAIN_FILE}\nnew mode {file.new_mode or _PLAIN_FILE}\n"
    elif file.old_mode:
        same_mode = f" {file.old_mode}"
    if file.is_moved_or_copied:
        how = "copy" if file.copied else "rename"
        yield f"{how} from {_quote(file.paths[0])}\n{how} to {_quote(file.paths[1])}\n"
    if file.index:
        yield f"index {file.index}{same_mode}\n"
    if file.binary:
        yield file.binary
    if file.hunks:
        yield _name_line("---", old if file.old_path else "/dev/null")
        yield _name_line("+++", new if file.new_path else "/dev/null")
    for hunk in file.hunks:
        yield from _hunk(hunk)


def _name_line(sign: str, name: str) -> str:
    return f"{sign} {name}\t\n" if " " in name else f"{sign} {name}\n"


def _hunk(hunk: Hunk) -> Iterator[str]:
    old, new = _range(hunk.old_start, hunk.side("-")), _range(hunk.new_start, hunk.side("+"))
    yield f"@@ -{old} +{new} @@{hunk.heading}\n"
    for line in hunk.lines:
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _range(start: int, lines: list[str]) -> str:
    return str(start) if len(lines) == 1 else f"{start},{len(lines)}"


def _quote(name: str) -> str:
    raw = name.encode(errors="surrogateescape")
    escaped = re.sub(rb'[^ -~]|["\\]', lambda byte: b"\\%03o" % byte[0][0], raw).decode()
    return name if escaped == name else f'"{escaped}"'
