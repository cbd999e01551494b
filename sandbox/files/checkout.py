"""Copies a checkout's files and history, and remembers which files it ignores."""

import asyncio
import os
import shutil
import stat
from collections.abc import Collection, Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from sandbox.files.tree import Tree, chown_to_sandbox, folders_above, is_file_or_link
from sandbox.git import git, join_paths, quote, split_paths
from sandbox.host import in_thread

_GENERATED = (
    "__pycache__/",
    "*.pyc",
    "*.egg-info/",
    ".coverage",
    ".coverage.*",
    ".eslintcache",
    ".hypothesis/",
    ".mypy_cache/",
    ".nox/",
    ".nyc_output/",
    ".pytest_cache/",
    ".ruff_cache/",
    ".tox/",
    ".turbo/",
    ".venv",
    "node_modules",
    "**/.nx/cache/",
    "**/.nx/workspace-data/",
)

# Copies and overlays change inode numbers and change times, which would make git reread it all.
_COPY_CONFIG = "[core]\n\tcheckStat = minimal\n\ttrustctime = false\n[gc]\n\tauto = 0\n"
_REFS = ("refs/heads", "refs/tags", "refs/remotes")


@dataclass(frozen=True, slots=True)
class SourceFiles:
    path: Path
    files: list[str]
    submodules: list[str]
    """Each needs its folder even where it has no files, or git would call it deleted."""
    rules: "IgnoreRules"
    has_history: bool

    def copy_to(self, tree: Tree) -> None:
        for name in self.files:
            tree.place(name, f"{self.path}/{name}")
        for name in self.submodules:
            tree.make_folder(name)


async def read_checkout(path: Path, temp: Path) -> SourceFiles:
    """Lists the files to copy. `temp` is an empty folder that must outlive the ignore rules."""
    await git(temp, "init", "--quiet")
    user_excludes = await _user_excludes(path)
    top = await _repository_top(path, user_excludes)
    files, submodules = await _list_files(path, user_excludes, None if top else temp / ".git")
    excludes = [user_excludes]
    if top:
        exclude = await git(path, "rev-parse", "--git-path", "info/exclude")
        excludes.append(path / os.fsdecode(exclude.removesuffix(b"\n")))
    rules = IgnoreRules(temp, f"{path.relative_to(top)}/" if top and top != path else "")
    await in_thread(rules.copy_from, top or path, files, excludes)
    return SourceFiles(path, files, submodules, rules, has_history=top == path)


async def copy_history(checkout: Path, copy: Path) -> None:
    """Gives the copy a .git of its own, made only of commits, tags, branches and the index.

    The original's settings, hooks, stashes and unreachable objects may all hold secrets.
    """
    facts = await git(
        checkout,
        *("rev-parse", "--show-object-format", "--git-path", "objects", "--git-path", "shallow"),
    )
    object_format, objects, shallow = map(os.fsdecode, facts.splitlines())
    branch = await git(checkout, "symbolic-ref", "--quiet", "HEAD", accept=(0, 1))
    head = b"ref: " + branch if branch else await git(checkout, "rev-parse", "HEAD")
    refs = await git(checkout, "for-each-ref", "--format=%(objectname) %(refname)", *_REFS)
    index = await git(checkout, "ls-files", "--stage", "-z")

    await git(copy, "init", "--quiet", f"--object-format={object_format}")
    _write_state(copy / ".git", head, refs, checkout / shallow)
    await git(copy, "update-index", "-z", "--index-info", stdin=index)
    await git(
        copy,
        *("pack-objects", "--quiet", "--all", "--indexed-objects", "--missing=allow-any"),
        *("--delta-base-offset", "--window=0", "--compression=1", ".git/objects/pack/pack"),
        environment={"GIT_ALTERNATE_OBJECT_DIRECTORIES": quote(str(checkout / objects))},
    )
    await git(copy, "update-index", "-q", "--unmerged", "--refresh", accept=(0, 1))
    await in_thread(_chown_tree, copy / ".git")


class IgnoreRules:
    """The checkout's original ignore rules, kept in a repository of only .gitignore files."""

    def __init__(self, repository: Path, prefix: str) -> None:
        """`repository` is empty. The checkout lies at `prefix` in the real one."""
        self._repository = repository
        self._prefix = prefix
        self._excludes = repository / ".git/excludes"
        self._cache: dict[str, bool] = {}
        self._lock = asyncio.Lock()

    def copy_from(self, top: Path, files: Iterable[str], excludes: Iterable[Path]) -> None:
        """Copies the rules that bear on the checkout's `files`, from the repository at `top`."""
        folders = {(self._prefix + name).rpartition("/")[0] + "/" for name in files}
        folders = {above + "/" for folder in folders for above in folders_above(folder)}
        for name in (f"{folder}.gitignore" for folder in {"", *folders}):
            if not (top / name).is_symlink() and (top / name).is_file():
                (self._repository / name).parent.mkdir(parents=True, exist_ok=True)
                (self._repository / name).write_bytes((top / name).read_bytes())
        own = [file.read_bytes() for file in excludes if file.is_file()]
        self._excludes.write_bytes(b"\n".join([*own, *map(str.encode, _GENERATED)]))

    async def ignored(self, paths: Collection[str]) -> set[str]:
        """Filters paths. A folder's ends with a slash."""
        async with self._lock:
            if unknown := [path for path in paths if path not in self._cache]:
                self._cache |= await self._ask_git(unknown)
        return {path for path in paths if self._cache[path]}

    async def _ask_git(self, paths: list[str]) -> dict[str, bool]:
        names = {f"./{self._prefix}{path.rstrip('/')}": path for path in paths}
        folders = [self._prefix + path for path in paths if path.endswith("/")]
        with ExitStack() as stack:
            # Git looks on the disk to see whether a name is a folder's.
            for folder in (step for path in folders for step in folders_above(path)):
                with suppress(FileExistsError, NotADirectoryError):
                    (self._repository / folder).mkdir()
                    stack.callback((self._repository / folder).rmdir)
            found = await git(
                self._repository,
                *("check-ignore", "--no-index", "--stdin", "-z"),
                stdin=join_paths(names),
                config={"core.excludesFile": str(self._excludes)},
                accept=(0, 1),
            )
        ignored = set(split_paths(found))
        return {path: name in ignored for name, path in names.items()}


async def _user_excludes(path: Path) -> Path:
    """The user's own ignore file: many people ignore .env only there."""
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    found = settings / "git/ignore"
    for file in _user_configs(settings):
        answer = await git(
            path,
            *("config", "--path", "--get", "core.excludesFile"),
            environment={"HOME": str(Path.home()), "GIT_CONFIG_GLOBAL": str(file)},
            accept=(0, 1),
        )
        found = path / os.fsdecode(answer.strip()) if answer.strip() else found
    return found


def _user_configs(folder: Path) -> list[Path]:
    """The user's git settings, later ones winning. /dev/null leaves just the repository's."""
    own = Path(os.environ.get("GIT_CONFIG_GLOBAL") or Path.home() / ".gitconfig")
    return [file for file in (folder / "git/config", own) if file.exists()] or [Path(os.devnull)]


async def _repository_top(path: Path, user_excludes: Path) -> Path | None:
    """The top of the repository around the folder, unless that ignores the folder."""
    answer = await git(path, "rev-parse", "--show-toplevel", accept=(0, 128))
    top = Path(os.fsdecode(answer.removesuffix(b"\n"))) if answer else None
    if top in (None, path):
        return top
    config = {"core.excludesFile": str(user_excludes)}
    return None if await git(path, "check-ignore", ".", config=config, accept=(0, 1)) else top


async def _list_files(
    path: Path, user_excludes: Path, git_dir: Path | None
) -> tuple[list[str], list[str]]:
    """Lists files and submodules. `git_dir` is an empty repository, for a folder with none."""
    environments = await in_thread(_virtual_environments, path)
    listing = await git(
        path,
        *(("--git-dir", git_dir, "--work-tree", path) if git_dir else ()),
        *("ls-files", "-z", "--cached", "--others", "--exclude-standard"),
        *(f"--exclude={pattern}" for pattern in [*_GENERATED, *environments]),
        config={"core.excludesFile": str(user_excludes)},
    )
    files, folders = await in_thread(_files_and_folders, path, split_paths(listing))
    submodules = []
    for name in folders:
        if (path / name / ".git").is_file() or (path / name / ".git/HEAD").is_file():
            inner_files, inner_submodules = await _list_files(path / name, user_excludes, None)
            files += [f"{name}/{inner}" for inner in inner_files]
            submodules += [f"{name}/{inner}" for inner in inner_submodules]
        submodules.append(name)
    return files, submodules


def _virtual_environments(path: Path) -> list[str]:
    tree = Tree(path)
    return [f"/{each.name}/" for each in path.iterdir() if tree.status(f"{each.name}/pyvenv.cfg")]


def _files_and_folders(path: Path, names: list[str]) -> tuple[list[str], list[str]]:
    """Sorts git's listing, which names deleted files, and submodules in place of their files."""
    tree = Tree(path)
    files, folders = [], []
    for name in dict.fromkeys(name.rstrip("/") for name in names):
        status = tree.status(name)
        if is_file_or_link(status):
            files.append(name)
        elif status and stat.S_ISDIR(status.st_mode):
            folders.append(name)
    return files, folders


def _write_state(repository: Path, head: bytes, refs: bytes, shallow: Path) -> None:
    (repository / "HEAD").write_bytes(head)
    (repository / "packed-refs").write_bytes(refs)
    (repository / "hooks").mkdir()
    (repository / "info").mkdir(exist_ok=True)
    with (repository / "config").open("a") as config:
        config.write(_COPY_CONFIG)
    if shallow.exists():
        shutil.copyfile(shallow, repository / "shallow")


def _chown_tree(repository: Path) -> None:
    for path in (repository, *repository.rglob("*")):
        chown_to_sandbox(path)
