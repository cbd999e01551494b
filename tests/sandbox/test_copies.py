import asyncio
import os
import venv

import pytest

from sandbox.execution.limits import ResourceLimits
from sandbox.files.scratch import Scratch, sweep
from sandbox.host import remove, size_of
from sandbox.protocol import MB, FileError, Options, SandboxCommand, SandboxError
from tests.sandbox.support import commit, git, in_each_engine, output, write

LIST = "find . -path ./.git -prune -o ! -type d -printf '%P\\n' | sort"


async def listing(sandbox, checkout):
    async with sandbox.open(checkout) as workspace:
        return (await output(workspace, LIST)).splitlines()


@in_each_engine
async def test_the_copy_is_the_working_tree_less_what_is_ignored(make_sandbox, checkout, tmp_path):
    git(checkout, "submodule", "add", "-q", commit(tmp_path / "library", {"l.txt": "l"}), "vendor")
    write(checkout, {"a.txt": "edited\n", "new file": "", ".env": "", "build/x": "", "mine": ""})
    write(checkout, {".git/info/exclude": "mine\n"})
    (checkout / "src/b.txt").unlink()
    async with make_sandbox().open(checkout) as workspace:
        assert (await output(workspace, LIST)).splitlines() == [
            *(".gitignore", ".gitmodules", "a.txt", "new file", "vendor/l.txt")
        ]
        assert await output(workspace, "pwd; cat a.txt; rm a.txt") == f"{checkout}\nedited\n"
    assert (checkout / "a.txt").read_text() == "edited\n"


async def test_a_submodule_that_is_not_checked_out_is_no_change(sandbox, checkout):
    git(checkout, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor")
    (checkout / "vendor").mkdir()
    async with sandbox.open(checkout) as workspace:
        await output(workspace, "git diff --exit-code")


async def test_a_link_that_leads_nowhere_is_only_copied(sandbox, checkout):
    (checkout / "link").symlink_to("x" * 300)
    assert "link" in await listing(sandbox, checkout)


@in_each_engine
async def test_sparse_files_cannot_make_a_fork_fill_the_disk(make_sandbox, checkout):
    async with make_sandbox(ResourceLimits(disk=8 * MB)).open(checkout) as workspace:
        await output(workspace, "truncate -s 5M one two")
        with pytest.raises(SandboxError, match="hold more than 8 MB"):
            async with workspace.fork():
                pass


async def test_the_users_own_ignore_file_counts(sandbox, checkout, tmp_path, monkeypatch):
    files = {".gitconfig": "[core]\nexcludesFile = ~/ignored\n", "ignored": "*.secret\n"}
    monkeypatch.setenv("HOME", str(write(tmp_path / "home", files)))
    monkeypatch.delenv("GIT_CONFIG_GLOBAL", raising=False)
    write(checkout, {"key.secret": ""})
    assert await listing(sandbox, checkout) == [".gitignore", "a.txt", "src/b.txt"]


async def test_plain_folders_and_parts_of_repositories(sandbox, checkout, tmp_path):
    plain = write(tmp_path / "pl:a,in", {".gitignore": ".env", ".env": "", "node_modules.txt": ""})
    assert await listing(sandbox, plain) == [".gitignore", "node_modules.txt"]
    write(checkout, {"src/.env": "", "build/kept": ""})
    assert await listing(sandbox, checkout / "build") == ["kept"]
    async with sandbox.open(checkout / "src") as workspace:
        assert await output(workspace, f"{LIST}; mkdir build; touch build/x") == "b.txt\n"
        assert await workspace.diff() == ""
    with pytest.raises(SandboxError, match="not a folder"):
        await listing(sandbox, tmp_path / "absent")


@in_each_engine
async def test_history_comes_without_remotes_hooks_or_stashes(make_sandbox, checkout, tmp_path):
    git(checkout, "tag", "-a", "v1.0", "-m", "Release")
    commit(checkout, {"a.txt": "second\n"})
    git(checkout, "remote", "add", "origin", "https://user:canary@example.com/x.git")
    write(checkout, {".git/hooks/pre-commit": "canary", ".env": "canary"})
    git(checkout, "stash", "--all")
    git(checkout, "worktree", "add", "-q", "-b", "side", tmp_path / "tree")
    for folder, branch in ((checkout, "main"), (tmp_path / "tree", "side")):
        async with make_sandbox().open(folder) as workspace:
            state = await output(
                workspace,
                "set -e; git diff-index --exit-code HEAD; git fsck; git remote; git status -sb;"
                "git describe --abbrev=0; git show HEAD~:a.txt;"
                "! { grep -ra '' .git; git cat-file --batch-all-objects --batch; } |"
                "grep -a canary",
            )
            assert state == f"## {branch}\nv1.0\none\n"


async def test_shallow_empty_and_detached_checkouts(sandbox, checkout, tmp_path):
    commit(checkout, {"a.txt": "second\n"})
    git(tmp_path, "clone", "-q", "--depth=1", checkout.as_uri(), "shal:low")
    git(tmp_path / "shal:low", "checkout", "-q", "--detach")
    async with sandbox.open(tmp_path / "shal:low") as workspace:
        assert await output(workspace, "git rev-list --count HEAD; git status -s") == "1\n"
    git(write(tmp_path / "empty", {"x": ""}), "init", "-q")
    async with sandbox.open(tmp_path / "empty") as workspace:
        assert await output(workspace, "git status -s") == "?? x\n"


async def test_forks_of_forks_are_independent(workspace):
    look = "cat build/made ~/note a.txt; ls src"
    await output(workspace, "mkdir build; echo 0 >build/made; echo home >~/note; echo 0 >a.txt")
    await output(workspace, "mkdir -m 0 /tmp/locked")
    async with workspace.fork() as first:
        await output(workspace, "echo later >build/made")
        await output(first, "rm -r src; mkdir src; touch src/c.txt")
        async with first.fork() as second, second.fork() as third:
            assert await output(third, look) == "0\nhome\n0\nc.txt\n"
            assert await third.diff() == ""
            await output(third, "echo 3 >a.txt; rm ~/note")
            assert (await third.diff()).endswith("@@ -1 +1 @@\n-0\n+3\n")
            assert await output(second, look) == "0\nhome\n0\nc.txt\n"
    assert await output(workspace, look) == "later\nhome\n0\nb.txt\n"


async def test_each_fork_starts_from_what_its_parent_holds_by_then(workspace):
    for word in ("first", "second"):
        await workspace.write("src/b.txt", f"{word}\n".encode())
        async with workspace.fork() as fork:
            await fork.write("src/b.txt", b"fork\n")
            assert (await fork.diff()).endswith(f"-{word}\n+fork\n")


async def test_a_file_of_a_snapshots_is_not_new_to_a_fork(sandbox, checkout, tmp_path):
    async with sandbox.open(checkout) as workspace:
        await workspace.write("src/made", b"1\n")
        await workspace.snapshot(tmp_path / "kept")
    options = Options(snapshot=tmp_path / "kept")
    async with sandbox.open(checkout, options) as workspace, workspace.fork() as fork:
        await fork.write("src/made", b"2\n")
        assert (await fork.diff()).endswith("-1\n+2\n")


async def test_a_fork_may_outlive_its_parent(make_sandbox, checkout):
    async with make_sandbox().open(checkout) as workspace:
        forking = workspace.fork()
        fork = await forking.__aenter__()
    assert await output(fork, "cat a.txt") == "one\n"
    await forking.__aexit__(None, None, None)


async def test_a_snapshot_takes_another_commit(make_sandbox, checkout, tmp_path):
    outside = write(tmp_path / "outside", {"keep": ""})
    async with make_sandbox().open(checkout) as workspace:
        await output(
            workspace,
            f"mkdir build; head -c 1M /dev/zero >build/big; pwd >~/where; ln -s {outside} docs;"
            "echo spoilt >a.txt; mkdir ~/cache; touch ~/cache/x; chmod 555 ~/cache",
        )
        await workspace.snapshot(tmp_path / "draft")
        with pytest.raises(SandboxError, match="not empty"):
            await workspace.snapshot(outside)
    assert 2**20 < await size_of(tmp_path / "draft") < 2**21
    options = Options(snapshot=(tmp_path / "draft").rename(tmp_path / "kept"))
    other = commit(tmp_path / "other", {"a.txt": "next\n", "docs/d": "", ".gitignore": "build/"})
    for _ in range(2):
        async with make_sandbox().open(other, options) as workspace:
            assert workspace.root == str(checkout)
            assert (await output(workspace, LIST)).split() == [
                *(".gitignore", "a.txt", "build/big", "docs/d")
            ]
            state = await output(workspace, "cat a.txt ~/where; git status -s; rm -r build")
            assert state == f"next\n{checkout}\n"
            assert await workspace.diff() == ""
    assert os.listdir(outside) == ["keep"]  # noqa: PTH208
    await remove(options.snapshot)
    with pytest.raises(SandboxError, match="no finished snapshot"):
        async with make_sandbox().open(other, options):
            pass


async def test_files_are_read_and_written_within_bounds(workspace, tmp_path):
    outside = write(tmp_path / "outside", {"secret": "canary"})
    await output(workspace, f"ln -s {outside} out; ln -s {outside}/secret link; mkfifo pipe")
    await output(workspace, "chmod +x a.txt; echo report >/tmp/report")
    await workspace.write("a.txt", b"echo ran")
    await workspace.write("~/deep/note", b"note\n")
    assert await output(workspace, "./a.txt; echo more >>~/deep/note") == "ran\n"
    assert await workspace.read(f"{workspace.home}/deep/note") == b"note\nmore\n"
    assert await workspace.read("/tmp/report") == b"report\n"
    refusals = {
        "out/secret": "out is a link",
        "link": "link is a link",
        "pipe": "not a regular file",
        "src": "not a regular file",
        "a.txt/x": "not a folder",
        "/etc/passwd": "outside",
        "~/../../etc/passwd": "outside",
    }
    for path, reason in refusals.items():
        with pytest.raises(FileError, match=reason):
            await workspace.read(path)
        with pytest.raises(FileError, match=reason):
            await workspace.write(path, b"x")
    with pytest.raises(FileError, match="no such file"):
        await workspace.read(f"{outside}/secret")
    with pytest.raises(FileError, match="limit is 3"):
        await workspace.read("a.txt", limit=3)
    assert (outside / "secret").read_text() == "canary"


async def test_a_local_checkouts_dependencies_are_borrowed(sandbox, checkout):
    await asyncio.to_thread(venv.create, checkout / ".venv", symlinks=True)
    write(checkout, {"node_modules/vite/index.js": "vite\n", "web/package.json": "{}"})
    write(checkout, {"web/node_modules/x/index.js": "x\n"})
    async with sandbox.open(checkout) as workspace:
        said = await output(
            workspace,
            "set -e; python -c 'import ssl, sys; print(sys.prefix)'; mkdir node_modules/.vite-temp;"
            "cat node_modules/vite/index.js web/node_modules/x/index.js",
        )
        assert said == f"{checkout}/.venv\nvite\nx\n"
        for folder in (".venv", "node_modules/vite", "web/node_modules"):
            assert (
                "Read-only" in (await workspace.run(SandboxCommand(f"touch {folder}/y", 60))).output
            )
        assert await workspace.diff() == ""
    async with sandbox.open(checkout, Options(borrow=False)) as workspace:
        await output(workspace, "test ! -e .venv -a ! -e node_modules")


async def test_the_ignored_version_of_an_editable_install_is_borrowed(sandbox, checkout):
    write(checkout, {"shop/__init__.py": "", "shop/.gitignore": "_version.py\nlocal.py\n"})
    write(checkout, {"shop/_version.py": "1.2\n", "shop/local.py": "private\n"})
    async with sandbox.open(checkout) as workspace:
        assert await output(workspace, "cat shop/*.py") == "1.2\n"
        assert await workspace.diff() == ""


async def test_only_the_folders_of_dead_workers_are_swept(tmp_path):
    alive = Scratch(tmp_path)
    write(tmp_path, {"autofix-workspace-dead/claimed": "", "other/claimed": ""})
    await sweep(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {alive.path.name, "other"}
    await alive.release()
