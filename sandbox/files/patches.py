"""Makes and applies patches in a temporary repository, to which files are only ever data."""

import hashlib
import os
import re
import stat
from collections.abc import Collection, Mapping
from pathlib import Path

from sandbox.files.baseline import DiffBase
from sandbox.files.tree import Tree, folders_above, is_file_or_link
from sandbox.git import GitError, git, quote, split_paths
from sandbox.host import in_thread
from sandbox.protocol import MB, PatchError

MAX_PATCH_BYTES = 16 * MB
MAX_CHANGED_BYTES = 128 * MB
MAX_CHANGED_FILES = 5000

_VERBATIM = "* -text -eol -filter -ident -working-tree-encoding"
_START_OF_FILE = re.compile(rb"(?m)^(?=diff --git )")
_BINARY_SIZE = re.compile(rb"(?m)^(?:literal|delta) (\d{1,20})")


async def make_patch(
    originals: Mapping[str, Path], tree: Tree, paths: Collection[str], temp: Path
) -> str:
    old, new = await in_thread(_both_versions, originals, tree, paths)
    if not (old or new):
        return ""
    await _init(temp)
    stream = await in_thread(lambda: _commit("old", old) + _commit("new", new))
    await git(temp, "fast-import", "--quiet", stdin=stream, config={"pack.compression": "0"})
    # A rename would not show that what moves is a link, which leads elsewhere from its new place.
    has_links = any(file.is_symlink() for file in old.values())
    patch = await _diff(temp, "--no-renames" if has_links else "--find-renames")
    if not _is_text(patch):
        patch = await _diff_as_text(temp)
    if len(patch) > MAX_PATCH_BYTES:
        raise PatchError(f"The change is larger than {MAX_PATCH_BYTES // MB} MB as a patch.")
    if not _is_text(patch):
        raise PatchError("The change has a link whose target is not valid UTF-8.")
    return patch.decode()


async def apply_patch(patch: str, baseline: DiffBase, tree: Tree, temp: Path) -> list[str]:
    """Patches copies of the files, and then puts those in place. Returns their paths."""
    content = patch.encode(errors="surrogateescape")
    if len(content) > MAX_PATCH_BYTES:
        raise PatchError(f"The patch is larger than {MAX_PATCH_BYTES // MB} MB.")
    if sum(map(int, _BINARY_SIZE.findall(content))) > MAX_CHANGED_BYTES:
        raise PatchError(f"The patch unpacks to more than {MAX_CHANGED_BYTES // MB} MB.")
    await _init(temp)
    try:
        paths = await _paths_in(content, temp)
        await in_thread(_copy_out, tree, paths, Tree(temp))
        await git(temp, "apply", "--whitespace=nowarn", stdin=content)
    except GitError as error:
        raise PatchError(re.sub(r"(?m)^(error|fatal): ", "", str(error))[:2000]) from None
    await in_thread(_check_no_folder_in_the_way, Tree(temp), paths, baseline, tree)
    await in_thread(_copy_back, Tree(temp), paths, tree)
    return paths


async def _init(repository: Path) -> None:
    await git(repository, "init", "--quiet")
    _set_attributes(repository, _VERBATIM)


def _set_attributes(repository: Path, line: str) -> None:
    """Overrides any .gitattributes."""
    (repository / ".git/info").mkdir(exist_ok=True)
    (repository / ".git/info/attributes").write_text(line + "\n")


def _both_versions(
    originals: Mapping[str, Path], tree: Tree, paths: Collection[str]
) -> tuple[dict[str, Path], dict[str, Path]]:
    """Where each path that really differs has its old content, and where its new."""
    old = {path: originals[path] / path for path in paths if path in originals}
    new = {path: tree.root / path for path in paths if is_file_or_link(tree.status(path))}
    for path in old.keys() & new.keys():
        if _are_same(old[path], new[path]):
            del old[path], new[path]
    if len(old.keys() | new.keys()) > MAX_CHANGED_FILES:
        raise PatchError(f"The change touches more than {MAX_CHANGED_FILES:,} files.")
    sizes = [(file.lstat().st_size, path) for side in (old, new) for path, file in side.items()]
    if sum(size for size, _ in sizes) > MAX_CHANGED_BYTES:
        raise PatchError(
            f"The changed files hold more than {MAX_CHANGED_BYTES // MB} MB. "
            f"The largest is {max(sizes)[1]!r}."
        )
    return old, new


def _are_same(one: Path, other: Path) -> bool:
    if _mode(one) != _mode(other) or one.lstat().st_size != other.lstat().st_size:
        return False
    return _content(one) == _content(other) if one.is_symlink() else _hash(one) == _hash(other)


def _hash(file: Path) -> bytes:
    """Hashes in pieces, as a file that was only touched may be larger than memory."""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()


def _commit(branch: str, files: Mapping[str, Path]) -> bytes:
    """A commit of the files, in the language of `git fast-import`."""
    parts = [f"commit refs/heads/{branch}\ncommitter <> 0 +0000\ndata 0\n".encode()]
    for path, file in files.items():
        content = _content(file)
        parts += [f"M {_mode(file)} inline {quote(path)}\ndata {len(content)}\n".encode(), content]
    return b"".join(parts) + b"\n"


def _mode(file: Path) -> str:
    mode = file.lstat().st_mode
    return "120000" if stat.S_ISLNK(mode) else "100755" if mode & stat.S_IXUSR else "100644"


def _content(file: Path) -> bytes:
    # Path.readlink would tidy the target up, and drop a leading `./`.
    return os.readlink(bytes(file)) if file.is_symlink() else file.read_bytes()  # noqa: PTH115


async def _diff(repository: Path, renames: str) -> bytes:
    return await git(repository, "diff-tree", "--patch", "--binary", renames, "old", "new")


async def _diff_as_text(repository: Path) -> bytes:
    """Takes a binary patch for each file whose lines are not UTF-8.

    Git pairs renamed files differently once it takes them for binary, so here it pairs none.
    """
    as_lines = _START_OF_FILE.split(await _diff(repository, "--no-renames"))
    _set_attributes(repository, "* -diff")
    as_binary = _START_OF_FILE.split(await _diff(repository, "--no-renames"))
    pairs = zip(as_lines, as_binary, strict=True)
    return b"".join(lines if _is_text(lines) else binary for lines, binary in pairs)


def _is_text(content: bytes) -> bool:
    try:
        return "\0" not in content.decode()
    except UnicodeDecodeError:
        return False


async def _paths_in(patch: bytes, repository: Path) -> list[str]:
    """Every path that a patch touches. Only the reversed patch names a rename's source."""
    paths: set[str] = set()
    for direction in ([], ["--reverse"]):
        listing = await git(repository, "apply", "--numstat", "-z", *direction, stdin=patch)
        paths |= {line.split("\t", 2)[2] for line in split_paths(listing)}
    for path in paths:
        if {"", ".", "..", ".git"} & set(path.lower().split("/")):
            raise PatchError(f"invalid path {path!r}")
    return sorted(paths)


def _copy_out(tree: Tree, paths: list[str], copies: Tree) -> None:
    """Copies the paths, and any link or file above one, so that git refuses to write beyond it."""
    for path in paths:
        for step in [*folders_above(path), path]:
            if is_file_or_link(tree.status(step)):
                copies.place(step, tree.root / step)


def _check_no_folder_in_the_way(
    copies: Tree, paths: list[str], baseline: DiffBase, tree: Tree
) -> None:
    """A file may replace a folder, unless a known file stays in that folder."""
    patched = set(paths)
    for path in paths:
        staying = set(baseline.files_within([f"{path}/"])) - patched
        if is_file_or_link(copies.status(path)) and any(map(tree.status, staying)):
            raise PatchError(f"{path}: a folder of that name is in the way")


def _copy_back(copies: Tree, paths: list[str], tree: Tree) -> None:
    kept = [path for path in paths if is_file_or_link(copies.status(path))]
    for path in set(paths) - set(kept):
        tree.remove(path)
    for path in kept:
        tree.place(path, copies.root / path)
