"""Which new files are no part of a change, by the rules that the checkout had to begin with."""

import asyncio
from collections.abc import Collection, Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from sandbox.files.tree import folders_above
from sandbox.git import git, join_paths, split_paths

DROPPINGS = (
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
        self._excludes.write_bytes(b"\n".join([*own, *map(str.encode, DROPPINGS)]))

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
