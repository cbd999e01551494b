"""Gives a copy a .git of its own, made only of commits, tags, branches and the index.

The original's settings, hooks, stashes and unreachable objects may all hold secrets.
"""

import os
import shutil
from pathlib import Path

from sandbox.files.tree import hand_over
from sandbox.git import git, quote
from sandbox.host import in_thread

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
        hand_over(path)
