"""Reads git's patches, mails that hold one and plain `diff -u`, and writes git's form.

A reader that is more lenient than git in one place and stricter in another could be shown one
change while git applies a different one. So whatever is not understood here is refused, and the
proof applies only what `render_patch` writes from the result.
"""

import re
import zlib
from base64 import b85decode
from collections.abc import Iterable, Iterator
from dataclasses import replace
from string import ascii_lowercase, ascii_uppercase

from rules.patch.model import FilePatch, Hunk, PatchFormatError

_QUOTED = r'"(?:[^"\\]|\\[0-3][0-7]{2}|\\[abfnrtv"\\])*"'
_HUNK = r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@(.*)"
_HEADER = (
    r"(old mode|new mode|deleted file mode|new file mode|(?:copy|rename) (?:from|to)"
    r"|rename (?:old|new)|(?:dis)?similarity index|index|---|\+\+\+) (.*)"
)
_BINARY_HUNK = r"(?:literal|delta) (\d{1,12})"
_LARGEST_BINARY = 16 * 1024 * 1024
_NO_FILE = "/dev/null"

_PLAIN_FILE = "100644"


def parse_patch(text: str) -> list[FilePatch]:
    """The files that a patch changes, in order. Raises PatchFormatError."""
    return _Reader(text).files()


def render_patch(files: Iterable[FilePatch]) -> str:
    return "".join(line for file in files for line in _file_lines(file))


class _Reader:
    def __init__(self, text: str) -> None:
        lines = text.removesuffix("\n").split("\n")
        # Git ends its own header lines with a bare newline, so a return there is an editor's.
        header = re.search(r"(?m)^(?:diff --git |\+\+\+ ).*", text)
        if header and header[0].endswith("\r"):
            lines = [line.removesuffix("\r") for line in lines]
        self._lines = lines
        self._at = 0

    def files(self) -> list[FilePatch]:
        files = []
        while self._at < len(self._lines):
            line = self._peek()
            if line.startswith("diff --git "):
                files.append(self._git_file())
            elif line.startswith("--- ") and self._peek(1).startswith("+++ "):
                files.append(self._plain_file())
            elif re.match(r"@@+ -\d", line):
                raise self._error("this hunk has no file header above it")
            elif re.match(r"Binary files .* differ$", line):
                raise self._error("a binary change lacks its content; use `git diff --binary`")
            else:
                self._at += 1
        if not files:
            raise PatchFormatError("it holds no unified diff; make one with `git diff`")
        return files

    def _peek(self, ahead: int = 0) -> str:
        at = self._at + ahead
        return self._lines[at] if at < len(self._lines) else ""

    def _take(self) -> str:
        self._at += 1
        return self._peek(-1)

    def _error(self, problem: str) -> PatchFormatError:
        return PatchFormatError(f"line {min(self._at + 1, len(self._lines))}: {problem}")

    def _git_file(self) -> FilePatch:
        names = self._take().removeprefix("diff --git ")
        headers: dict[str, str] = {}
        while match := re.fullmatch(_HEADER, self._peek()):
            key = match[1].replace("rename old", "rename from").replace("rename new", "rename to")
            if key in headers:
                raise self._error(f"the header `{key}` is repeated")
            headers[key] = match[2]
            self._at += 1
        old, new = self._git_paths(names, headers)
        index, _, mode = headers.get("index", "").partition(" ")
        old_mode = headers.get("old mode") or headers.get("deleted file mode") or mode
        new_mode = headers.get("new mode") or headers.get("new file mode") or mode
        file = FilePatch(
            old,
            new,
            old_mode=self._mode(old_mode) if old else None,
            new_mode=self._mode(new_mode) if new else None,
            copied="copy from" in headers,
            index=index if re.fullmatch(r"[0-9a-f]+\.\.[0-9a-f]+", index) else None,
        )
        if self._peek() == "GIT binary patch":
            return replace(file, binary=self._binary())
        file = replace(file, hunks=self._hunks())
        changes_nothing = old == new and old_mode == new_mode and not file.hunks
        if changes_nothing and not self._peek().startswith("Binary files"):
            raise self._error(f"no change follows the header of {file.path}")
        return file

    def _git_paths(self, names: str, headers: dict[str, str]) -> tuple[str | None, str | None]:
        how = "copy" if "copy from" in headers else "rename"
        stated = [_name(headers[key]) for key in ("---", "+++") if key in headers]
        if f"{how} from" in headers and f"{how} to" in headers:
            old, new = _name(headers[f"{how} from"]), _name(headers[f"{how} to"])
        else:
            half = len(names) // 2
            pair = _name(names[:half]), _name(names[half + 1 :])
            old, new = pair if pair[0] == pair[1] else map(_without_prefix, pair)
            if old != new or not old:
                raise self._error("the header names two files, and no rename")
        for path, name in zip((old, new), stated, strict=False):
            if name != _NO_FILE and path not in (name, _without_prefix(name)):
                raise self._error(f"the headers disagree: {path} and {name}")
        created = "new file mode" in headers or stated[:1] == [_NO_FILE]
        deleted = "deleted file mode" in headers or stated[1:] == [_NO_FILE]
        if created and deleted:
            raise self._error(f"{old} is both created and deleted")
        return None if created else old, None if deleted else new

    def _mode(self, text: str) -> str | None:
        if text and text not in ("100644", "100755", "100664", "120000", "160000"):
            raise self._error(f"{text} is not a file mode that git knows")
        return text or None

    def _plain_file(self) -> FilePatch:
        old, new = (_plain_name(self._take()[4:]) for _ in range(2))
        hunks = self._hunks()
        if not hunks or not (old or new):
            raise self._error("a hunk, such as `@@ -1,3 +1,4 @@`, should start here")
        path = _plain_path(old, new)
        return FilePatch(old and path, new and path, hunks=hunks)

    def _binary(self) -> str:
        """Reads and checks binary data. Git skips what is damaged, and still reports success."""
        start = self._at
        self._at += 1
        self._binary_hunk()
        if re.fullmatch(_BINARY_HUNK, self._peek()):  # the change in reverse
            self._binary_hunk()
        return "\n".join(self._lines[start : self._at]).rstrip("\n") + "\n\n"

    def _binary_hunk(self) -> None:
        header = re.fullmatch(_BINARY_HUNK, self._take())
        if header and int(header[1]) > _LARGEST_BINARY:
            raise self._error(f"a binary file may have at most {_LARGEST_BINARY:,} bytes")
        if not header or not _inflates_to(int(header[1]), list(iter(self._take, ""))):
            raise self._error("the binary data is damaged")

    def _hunks(self) -> tuple[Hunk, ...]:
        hunks = []
        while self._peek().startswith("@@"):
            hunks.append(self._hunk())
        if hunks and re.match(r"\+(?!\+\+ )|-(?!-- |- ?$)", self._peek()):
            raise self._error("the hunk above has more lines than its header counts")
        return tuple(hunks)

    def _hunk(self) -> Hunk:
        header = re.match(_HUNK, self._peek())
        if not header:
            raise self._error("a hunk's header must look like `@@ -1,3 +1,4 @@`")
        self._at += 1
        old_left, new_left = int(header[2] or 1), int(header[4] or 1)
        lines: list[str] = []
        while old_left or new_left:
            line = self._peek() or " "  # editors strip the space from an empty line of context
            old_left -= line[0] in " -"
            new_left -= line[0] in " +"
            if self._at >= len(self._lines) or line[0] not in " +-" or min(old_left, new_left) < 0:
                raise self._error("the hunk does not have the lines that its header counts")
            self._at += 1
            if self._peek().startswith("\\ "):
                self._at += 1
                lines.append(line)
            else:
                lines.append(line + "\n")
        hunk = Hunk(int(header[1]), int(header[3]), tuple(lines), header[5])
        if all(line[0] == " " for line in lines):
            raise self._error("the hunk above changes nothing")
        if any(not line.endswith("\n") for sign in "-+" for line in hunk.side(sign)[:-1]):
            raise self._error("`No newline at end of file` comes before the end of the hunk")
        return hunk


def _inflates_to(size: int, lines: list[str]) -> bool:
    """Checks the data's size. Each line is a letter that counts its bytes, then base 85."""
    packed, inflater = bytearray(), zlib.decompressobj()
    try:
        for line in lines:
            length = (ascii_uppercase + ascii_lowercase).index(line[0]) + 1
            if len(line) != 1 + (length + 3) // 4 * 5:
                return False
            packed += b85decode(line[1:])[:length]
        return len(inflater.decompress(packed, size + 1)) == size and inflater.eof
    except (ValueError, zlib.error):
        return False


def _name(field: str) -> str:
    if quoted := re.match(_QUOTED, field):
        escaped = quoted[0][1:-1].encode(errors="surrogateescape")
        return escaped.decode("unicode_escape").encode("latin-1").decode(errors="surrogateescape")
    return field.partition("\t")[0]


def _without_prefix(name: str) -> str:
    return name.partition("/")[2]


def _plain_name(field: str) -> str | None:
    """Returns None for a file that does not exist, which `diff -N` dates at the epoch."""
    absent = re.search(r"\s(?:1970-01-01|1969-12-31) \d\d:[03]0:00(?:\.0+)? [+-]", field)
    name = re.sub(r" +\d{4}-\d\d-\d\d \d\d:.*", "", _name(field))
    return None if absent or name == _NO_FILE else name


def _plain_path(old: str | None, new: str | None) -> str:
    """The one file meant by `a/x b/x`, `old/x new/x`, `x x`, `x.orig x` or `x x.new`."""
    if not old or not new:
        return re.sub(r"^(?:[ab]|\.)/", "", old or new or "")
    if old != new and _without_prefix(old) and _without_prefix(old) == _without_prefix(new):
        return _without_prefix(new)
    return (old if new.startswith((old, "/")) else new).removeprefix("./")


def _file_lines(file: FilePatch) -> Iterator[str]:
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
        yield from _hunk_lines(hunk)


def _name_line(sign: str, name: str) -> str:
    return f"{sign} {name}\t\n" if " " in name else f"{sign} {name}\n"


def _hunk_lines(hunk: Hunk) -> Iterator[str]:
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
