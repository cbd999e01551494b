"""What of a checkout goes into a sandbox."""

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


class IgnoreRules:
    """Git answers, in a model of the repository that holds only its .gitignore files."""

    def __init__(self, model: Path, prefix: str) -> None:
        """`model` is an empty repository. The checkout lies at `prefix` in the real one."""
        self._model = model
        self._prefix = prefix
        self._excludes = model / ".git/excludes"
        self._answers: dict[str, bool] = {}
        self._lock = asyncio.Lock()

    def learn(self, top: Path, files: Iterable[str], excludes: Iterable[Path]) -> None:
        """Copies the rules that bear on the checkout's `files`, from the repository at `top`."""
        folders = {(self._prefix + name).rpartition("/")[0] + "/" for name in files}
        folders = {above + "/" for folder in folders for above in folders_above(folder)}
        for name in (f"{folder}.gitignore" for folder in {"", *folders}):
            if not (top / name).is_symlink() and (top / name).is_file():
                (self._model / name).parent.mkdir(parents=True, exist_ok=True)
                (self._model / name).write_bytes((top / name).read_bytes())
        own = [file.read_bytes() for file in excludes if file.is_file()]
        self._excludes.write_bytes(b"\n".join([*own, *map(str.encode, _GENERATED)]))

    async def ignored(self, paths: Collection[str]) -> set[str]:
        """Folders end with a slash."""
        async with self._lock:
            if unknown := [path for path in paths if path not in self._answers]:
                self._answers |= await self._ask_git(unknown)
        return {path for path in paths if self._answers[path]}

    async def _ask_git(self, paths: list[str]) -> dict[str, bool]:
        names = {f"./{self._prefix}{path.rstrip('/')}": path for path in paths}
        folders = [self._prefix + path for path in paths if path.endswith("/")]
        with ExitStack() as stack:
            # Git looks on the disk to see whether a name is a folder's.
            for folder in (step for path in folders for step in folders_above(path)):
                with suppress(FileExistsError, NotADirectoryError):
                    (self._model / folder).mkdir()
                    stack.callback((self._model / folder).rmdir)
            found = await git(
                self._model,
                *("check-ignore", "--no-index", "--stdin", "-z"),
                stdin=join_paths(names),
                config={"core.excludesFile": str(self._excludes)},
                accept=(0, 1),
            )
        ignored = set(split_paths(found))
        return {path: name in ignored for name, path in names.items()}


@dataclass(frozen=True, slots=True)
class SourceFiles:
    path: Path
    files: list[str]
    submodules: list[str]
    """Each needs its folder even where it has no files, or git would call it deleted."""
    rules: IgnoreRules
    has_history: bool

    def copy_to(self, tree: Tree) -> None:
        for name in self.files:
            tree.place(name, f"{self.path}/{name}")
        for name in self.submodules:
            tree.make_folder(name)


async def read_checkout(path: Path, spare: Path) -> SourceFiles:
    """`spare` is an empty folder, which must last as long as the checkout's rules are used."""
    await git(spare, "init", "--quiet")
    personal = await _personal_excludes(path)
    top = await _repository_top(path, personal)
    files, submodules = await _list_files(path, personal, None if top else spare / ".git")
    excludes = [personal]
    if top:
        exclude = await git(path, "rev-parse", "--git-path", "info/exclude")
        excludes.append(path / os.fsdecode(exclude.removesuffix(b"\n")))
    rules = IgnoreRules(spare, f"{path.relative_to(top)}/" if top and top != path else "")
    await in_thread(rules.learn, top or path, files, excludes)
    return SourceFiles(path, files, submodules, rules, has_history=top == path)


async def _personal_excludes(path: Path) -> Path:
    """Many people ignore .env only in their own settings, so this one setting is read."""
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    found = settings / "git/ignore"
    for file in _personal_settings(settings):
        answer = await git(
            path,
            *("config", "--path", "--get", "core.excludesFile"),
            environment={"HOME": str(Path.home()), "GIT_CONFIG_GLOBAL": str(file)},
            accept=(0, 1),
        )
        found = path / os.fsdecode(answer.strip()) if answer.strip() else found
    return found


def _personal_settings(folder: Path) -> list[Path]:
    """Later ones outrank earlier ones. With none, the repository's own setting still counts."""
    own = Path(os.environ.get("GIT_CONFIG_GLOBAL") or Path.home() / ".gitconfig")
    return [file for file in (folder / "git/config", own) if file.exists()] or [Path(os.devnull)]


async def _repository_top(path: Path, personal: Path) -> Path | None:
    """A folder that its surrounding repository ignores is a plain folder."""
    answer = await git(path, "rev-parse", "--show-toplevel", accept=(0, 128))
    top = Path(os.fsdecode(answer.removesuffix(b"\n"))) if answer else None
    if top in (None, path):
        return top
    config = {"core.excludesFile": str(personal)}
    return None if await git(path, "check-ignore", ".", config=config, accept=(0, 1)) else top


async def _list_files(
    path: Path, personal: Path, stand_in: Path | None
) -> tuple[list[str], list[str]]:
    """Files, and submodules. `stand_in` is an empty repository, where the folder has none."""
    environments = await in_thread(_virtual_environments, path)
    listing = await git(
        path,
        *(("--git-dir", stand_in, "--work-tree", path) if stand_in else ()),
        *("ls-files", "-z", "--cached", "--others", "--exclude-standard"),
        *(f"--exclude={pattern}" for pattern in [*_GENERATED, *environments]),
        config={"core.excludesFile": str(personal)},
    )
    files, folders = await in_thread(_sort_out, path, split_paths(listing))
    submodules = []
    for name in folders:
        if (path / name / ".git").is_file() or (path / name / ".git/HEAD").is_file():
            inner_files, inner_submodules = await _list_files(path / name, personal, None)
            files += [f"{name}/{inner}" for inner in inner_files]
            submodules += [f"{name}/{inner}" for inner in inner_submodules]
        submodules.append(name)
    return files, submodules


def _virtual_environments(path: Path) -> list[str]:
    tree = Tree(path)
    return [f"/{each.name}/" for each in path.iterdir() if tree.status(f"{each.name}/pyvenv.cfg")]


def _sort_out(path: Path, names: list[str]) -> tuple[list[str], list[str]]:
    """Git also lists deleted files, and names a submodule in place of its files."""
    tree = Tree(path)
    files, folders = [], []
    for name in dict.fromkeys(name.rstrip("/") for name in names):
        status = tree.status(name)
        if is_file_or_link(status):
            files.append(name)
        elif status and stat.S_ISDIR(status.st_mode):
            folders.append(name)
    return files, folders


# Copies and overlays change inode numbers and change times, which would make git reread it all.
_CONFIG = "[core]\n\tcheckStat = minimal\n\ttrustctime = false\n[gc]\n\tauto = 0\n"
_REFS = ("refs/heads", "refs/tags", "refs/remotes")


async def copy_history(checkout: Path, copy: Path) -> None:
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
    await in_thread(_hand_over, copy / ".git")


def _write_state(repository: Path, head: bytes, refs: bytes, shallow: Path) -> None:
    (repository / "HEAD").write_bytes(head)
    (repository / "packed-refs").write_bytes(refs)
    (repository / "hooks").mkdir()
    (repository / "info").mkdir(exist_ok=True)
    with (repository / "config").open("a") as config:
        config.write(_CONFIG)
    if shallow.exists():
        shutil.copyfile(shallow, repository / "shallow")


def _hand_over(repository: Path) -> None:
    for path in (repository, *repository.rglob("*")):
        chown_to_sandbox(path)
