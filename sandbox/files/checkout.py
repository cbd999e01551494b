"""What of a checkout goes into a sandbox."""

import os
import stat
from dataclasses import dataclass
from pathlib import Path

from sandbox.files.ignoring import DROPPINGS, IgnoreRules
from sandbox.files.tree import Tree, is_file_or_link
from sandbox.git import git, split_paths
from sandbox.host import in_thread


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
        *(f"--exclude={pattern}" for pattern in [*DROPPINGS, *environments]),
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
