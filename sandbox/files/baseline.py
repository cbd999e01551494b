"""Finds what changed in a copy, by looking at the files and never at the copy's own git."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from sandbox.files.checkout import IgnoreRules
from sandbox.files.disks import Touched
from sandbox.files.tree import Tree, is_file_or_link
from sandbox.host import in_thread
from sandbox.protocol import MB, FileError

MAX_NEW_DEPTH = 40
_GENERATED_FOLDER_MARKS = ("pyvenv.cfg", "CACHEDIR.TAG")

Listing = Mapping[str, frozenset[str]]
"""The paths directly in each folder. A folder's path ends with a slash, and the top's is empty."""


@dataclass(frozen=True, slots=True)
class DiffBase:
    """The files that a diff is taken against, as they were when a workspace was opened."""

    originals: Mapping[str, Path]
    """For each file, the folder that holds an untouched copy of it."""
    known: Listing
    """Those files and the ones that patches made. Ignore rules do not apply to them."""
    rules: IgnoreRules
    snapshot: Path | None = None
    """A snapshot's files, which are there from the start but not `known`."""

    @classmethod
    def of(
        cls, files: Collection[str], folder: Path, rules: IgnoreRules, snapshot: Path | None
    ) -> "DiffBase":
        return cls(dict.fromkeys(files, folder), _with_files({}, files), rules, snapshot)

    def with_known(self, files: Iterable[str]) -> "DiffBase":
        return replace(self, known=_with_files(self.known, files))

    def files_within(self, paths: Iterable[str]) -> Iterator[str]:
        """The files among `paths`, and the known files below the folders among them."""
        pending = list(paths)
        while pending:
            path = pending.pop()
            if path.endswith("/"):
                pending += self.known.get(path, ())
            else:
                yield path

    async def changes(self, root: Path, touched: Touched) -> list[str]:
        """The files that may differ. New folders are entered a level at a time, unless ignored."""
        changed: set[str] = set()
        folders = [""]
        for _ in range(MAX_NEW_DEPTH + 1):
            differing, new = await in_thread(self._scan, root, folders, touched)
            new -= await self.rules.ignored(new)
            folders = [path for path in new if path.endswith("/")]
            changed |= differing | new.difference(folders)
            if not folders:
                return sorted(changed)
        raise FileError(f"new folders are nested more than {MAX_NEW_DEPTH} deep")

    def for_fork(self, tree: Tree, changes: list[str], store: Path, limit: int) -> "DiffBase":
        """The baseline of a fork, with copies of the changed files kept in `store`."""
        statuses = {path: tree.status(path) for path in changes}
        sizes = {path: s.st_size for path, s in statuses.items() if s and is_file_or_link(s)}
        # Sparse files and hard links cost the sandbox nothing, and would be copied in full.
        if sum(sizes.values()) > limit:
            raise FileError(f"its new and changed files hold more than {limit // MB:,} MB")
        originals, copies = dict(self.originals), Tree(store)
        for path in changes:
            originals.pop(path, None)
        for path in sizes:
            copies.place(path, tree.root / path)
            originals[path] = store
        return DiffBase(originals, _with_files(self.known, sizes), self.rules)

    def _scan(self, root: Path, folders: list[str], touched: Touched) -> tuple[set[str], set[str]]:
        """The known files that may differ, and the new files and folders, which are not entered."""
        differing: set[str] = set()
        new: set[str] = set()
        snapshot = Tree(self.snapshot) if self.snapshot else None
        pending = list(folders)
        while pending:
            folder = pending.pop()
            present, known = _list(root, folder), self.known.get(folder, frozenset())
            if folder and not known and _is_generated(folder, present):
                continue
            new |= present - known
            differing.update(self.files_within(known - present))
            for path in present & known:
                if path.endswith("/"):
                    if touched(path) or (snapshot and snapshot.status(path[:-1])):
                        pending.append(path)
                elif touched(path):
                    differing.add(path)
        return differing, new


def _with_files(listing: Listing, files: Iterable[str]) -> Listing:
    added: defaultdict[str, set[str]] = defaultdict(set)
    pending = list(files)
    while pending:
        path = pending.pop()
        folder = path[: path.rfind("/", 0, -1) + 1]
        if folder and folder not in added:
            pending.append(folder)
        added[folder].add(path)
    merged = {name: frozenset(paths).union(listing.get(name, ())) for name, paths in added.items()}
    return {**listing, **merged}


def _list(root: Path, folder: str) -> set[str]:
    """Lists a folder, less what git cannot hold: pipes, sockets and `.git`."""
    paths = set()
    with os.scandir(f"{root}/{folder}") as entries:
        for entry in entries:
            if entry.name.lower() == ".git":
                continue
            if entry.is_dir(follow_symlinks=False):
                paths.add(f"{folder}{entry.name}/")
            elif entry.is_symlink() or entry.is_file(follow_symlinks=False):
                paths.add(folder + entry.name)
    return paths


def _is_generated(folder: str, present: set[str]) -> bool:
    return any(folder + mark in present for mark in _GENERATED_FOLDER_MARKS)
