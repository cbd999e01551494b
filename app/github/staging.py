"""Turns a patch of the work tree into the files of a commit, as `git add` would.

A patch holds the bytes that were checked out. `.gitattributes` can make those differ from the bytes
that are stored: line endings, `$Id$` and encodings.
"""

import os
import re
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from app.errors import RefusedError
from sandbox.files.tree import Tree, is_file_or_link
from sandbox.git import APPLY_VERBATIM, GitError, git, join_paths, split_paths

_Git = Callable[..., Awaitable[bytes]]


@dataclass(frozen=True)
class FileChange:
    path: str
    mode: str
    content: bytes | None
    """None for a deleted file."""


class Entry(NamedTuple):
    mode: str
    kind: str
    id: str
    path: str


async def list_entries(repository: Path, commit: str) -> list[Entry]:
    listing = split_paths(await git(repository, "ls-tree", "-rz", commit))
    return [Entry(*re.split(r"[ \t]", line, maxsplit=3)) for line in listing]


async def stage(
    repository: Path, commit: str, patch: str, paths: Collection[str], originals: list[Entry]
) -> list[FileChange]:
    """Checks out `originals`, patches them and adds `paths`. Raises GitError if it cannot patch."""
    with TemporaryDirectory(dir=repository) as folder:
        work_tree = Path(folder)
        places = {"GIT_DIR": "../.git", "GIT_WORK_TREE": "."}
        run = partial(git, work_tree, environment=places)
        await run("read-tree", commit)
        before = join_paths([entry.path for entry in originals])
        await run("checkout-index", "-z", "--stdin", stdin=before)
        await git(work_tree, *APPLY_VERBATIM, stdin=patch.encode())
        await _add(run, work_tree, paths)
        staged = await _staged(run, commit)
        await _check_filters(run, originals, staged)
        return [
            FileChange(entry.path, entry.mode, await _content(run, entry) if entry.id else None)
            for entry in staged
        ]


async def _add(run: _Git, work_tree: Path, paths: Collection[str]) -> None:
    """Deletes first, since a file may take the place of a folder."""
    kept = {path for path in paths if is_file_or_link(Tree(work_tree).status(path))}
    try:
        for option, chosen in (("--force-remove", set(paths) - kept), ("--add", kept)):
            await run("update-index", option, "-z", "--stdin", stdin=join_paths(chosen))
    except GitError as error:
        raise RefusedError(f"Git cannot commit the patched files: {_last_line(error)}") from None


async def _staged(run: _Git, commit: str) -> list[Entry]:
    """The entries that differ from the commit's. A deleted one has no id."""
    fields = split_paths(await run("diff-index", "--cached", "--no-renames", "-z", commit))
    if not fields:
        raise RefusedError("There is nothing to commit: `.gitattributes` undoes the whole patch.")
    entries = []
    for description, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, mode, _, blob, status = description.removeprefix(":").split()
        mode, blob = (old_mode, "") if status == "D" else (mode, blob)
        entries.append(Entry(mode, "blob", blob, path))
    return entries


async def _check_filters(run: _Git, originals: list[Entry], staged: list[Entry]) -> None:
    """Filters are programs on developers' machines, so files were checked out as they are stored.

    Such a file can be moved, and edited where it is stored as text. Other content needs the filter.
    """
    paths = join_paths({entry.path for entry in (*originals, *staged)})
    fields = (await run("check-attr", "-z", "--stdin", "filter", stdin=paths)).split(b"\0")
    filters = dict(zip(map(os.fsdecode, fields[::3]), map(os.fsdecode, fields[2::3]), strict=False))
    stored = {(filters[entry.path], entry.id) for entry in originals}
    by_path = {entry.path: entry for entry in originals}
    for entry in staged:
        name, original = filters[entry.path], by_path.get(entry.path)
        if name in ("unspecified", "unset", "set", "") or not entry.id or entry.mode == "120000":
            continue
        is_text = name != "lfs" and original and b"\0" not in await _content(run, original)
        if not (is_text or (name, entry.id) in stored):
            raise RefusedError(
                f"`{entry.path}` is stored through the Git filter `{name}`, which Autofix cannot "
                "run. Apply the patch in a clone that has it."
            )


async def _content(run: _Git, entry: Entry) -> bytes:
    return await run("cat-file", "blob", entry.id)


def _last_line(error: GitError) -> str:
    return str(error).strip().rpartition("\n")[2].removeprefix("fatal: ")
