import subprocess

import pytest

from app.errors import RefusedError
from app.github.api import Credential
from app.github.checkout import Checkout
from sandbox.protocol import SandboxCommand
from tests.world.github import GitHub


@pytest.fixture
def github():
    with GitHub({"contents": "read"}) as github:
        yield github
        github.assert_finished()


async def checkout_of(repo, folder):
    token = repo.installation.mint({"contents": "read"}, [repo])
    checkout = Checkout(folder, repo.clone_url, Credential.new(token.value, token.permissions))
    await checkout.initialise()
    return checkout


def git(folder, *arguments, stdin=""):
    return subprocess.run(
        ["git", "-C", folder, "-c", "user.name=a", "-c", "user.email=a@b", *arguments],
        input=stdin,
        text=True,
        capture_output=True,
        check=True,
    ).stdout.strip()


async def test_one_commit_is_fetched_and_history_only_on_request(github, tmp_path):
    repo = github.create_repository("acme/shop", {"a": "1"})
    git(repo.git.folder, "tag", "v1.0", repo.resolve())
    commit = repo.commit("feature", {"a": "2"})
    checkout = await checkout_of(repo, tmp_path)
    await checkout.check_out(commit)
    assert git(tmp_path, "rev-list", "--count", "HEAD") == "1"

    await checkout.add_history(commit, "main")
    assert git(tmp_path, "describe", "--tags").startswith("v1.0-1-")
    assert git(tmp_path, "merge-base", "HEAD", "origin/main") == repo.resolve()
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert (git(tmp_path, "remote"), b"ghs_" in stored) == ("", False)


async def test_only_the_files_that_a_patch_touches_are_fetched(github, tmp_path):
    files = {"a b": "1\n", "old": "2\n", "docs/big": "3\n", "docs/.gitattributes": "* text\n"}
    repo = github.create_repository("acme/shop", files)
    repo.commit("fix", {"a b": "4\n", "old": None, "docs/new": "2\n"})
    checkout = await checkout_of(repo, tmp_path)
    changes = await checkout.changes(repo.diff("main", "fix"), repo.resolve())
    contents = {change.path: change.content for change in changes}
    assert contents == {"a b": b"4\n", "docs/new": b"2\n", "old": None}
    fetched = git(tmp_path, "cat-file", "--batch-all-objects", "--batch-check")
    assert git(repo.git.folder, "rev-parse", "main:docs/big") not in fetched


async def test_a_commit_that_is_gone_is_named(github, tmp_path):
    checkout = await checkout_of(github.create_repository("acme/shop", {"a": "1"}), tmp_path)
    with pytest.raises(RefusedError, match="GitHub no longer has commit 1111111"):
        await checkout.check_out("1" * 40)


async def test_submodules_come_only_from_this_github_and_reach_the_sandbox(
    github, tmp_path, sandbox
):
    library = github.create_repository("acme/library", {"lib.txt": "shared\n"}, private=False)
    secret = github.create_repository("acme/secret", {"key.txt": "no\n"})
    modules = {
        "library": ("../library.git", library.resolve()),
        "secret": ("git@127.0.0.1:acme/secret.git", secret.resolve()),
        "foreign": ("file:///srv/foreign.git", library.resolve()),
    }
    listing = "".join(
        f'[submodule "{name}"]\n\tpath = {name}\n\turl = {url}\n'
        for name, (url, _) in modules.items()
    )
    repo = github.create_repository("acme/shop", {".gitmodules": listing})
    entries = [git(repo.git.folder, "ls-tree", "main")]
    entries += [f"160000 commit {commit}\t{name}" for name, (_, commit) in modules.items()]
    tree = git(repo.git.folder, "mktree", "--missing", stdin="\n".join(entries) + "\n")
    repo.push("main", git(repo.git.folder, "commit-tree", tree, "-m", "Add submodules"))

    checkout = await checkout_of(repo, tmp_path)
    await checkout.check_out(repo.resolve())
    assert await checkout.add_submodules() == ["foreign", "secret"]
    assert [call.status for call in github.calls if "secret" in call.path] == [404]
    async with sandbox.open(tmp_path) as workspace:
        assert (await workspace.run(SandboxCommand("cat */*.txt", 30))).output == "shared\n"
        await workspace.run(SandboxCommand("echo more >>library/lib.txt", 30))
        with pytest.raises(RefusedError, match="changes the submodule `library`"):
            await checkout.changes(await workspace.diff(), repo.resolve())
