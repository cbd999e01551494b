"""A patch holds the work tree's bytes. Git, in a plain clone, says what the commit should hold."""

import pytest

from app.domain.fix import FixResult, Outcome
from app.errors import RefusedError
from app.fix.checkout import apply_fix
from sandbox.git import GitError
from tests.app.github.test_checkout import checkout_of, github  # noqa: F401
from tests.sandbox.support import git, output

LINES = b"$Id$ $Format:%H$\none\ntwo\n"
DOS = LINES.replace(b"\n", b"\r\n")
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 9\n"
ATTRIBUTES = {
    "crlf": "text eol=crlf",
    "lf": "text eol=lf",
    "auto": "text=auto",
    "autocrlf": "text=auto eol=crlf",
    "ident": "ident",
    "both": "ident eol=crlf",
    "wide": "text working-tree-encoding=UTF-16LE-BOM eol=crlf",
    "latin": "working-tree-encoding=ISO-8859-1",
    "binary": "binary",
    "archived": "export-subst",
    "stripped": "filter=nbstripout",
    "lfs": "filter=lfs -text",
    "secret": "filter=git-crypt",
}
RULES = "".join(f"*.{suffix} {attributes}\n" for suffix, attributes in ATTRIBUTES.items())


@pytest.fixture
def publish(github, sandbox, tmp_path):  # noqa: F811
    async def publish(files, script):
        """Our changes, and the index after `git add`. `tmp_path/work` is the commit before."""
        repo = github.create_repository("acme/shop", {".gitattributes": RULES, **files})
        gathered = await checkout_of(repo, tmp_path / "work")
        await gathered.check_out(repo.resolve())
        async with sandbox.open(gathered.folder) as workspace:
            await output(workspace, f"set -e; export LC_ALL=C; {script}")
            patch = await workspace.diff()
            staged = await output(workspace, "git add -A 2>/dev/null; git ls-files -s; true")
        checkout = await checkout_of(repo, tmp_path / "publishing")
        changes = await checkout.changes(patch, repo.resolve())
        assert await checkout.changes(patch, repo.resolve()) == changes
        return changes, staged

    return publish


async def test_the_commit_is_what_git_add_makes_of_the_work_tree(publish, tmp_path):
    suffixes = [suffix for suffix in ATTRIBUTES if suffix not in ("lfs", "secret")]
    files = {f"{name}.{suffix}": LINES for suffix in suffixes for name in ("edit", "move", "drop")}
    files |= {f"dos/edit.{suffix}": DOS for suffix in ("crlf", "lf", "auto", "autocrlf", "txt")}
    files |= {"grows": "a file", "shrinks/file": "a folder"}
    files |= {
        "edit.latin": "é\ntwo\n",
        "move.lfs": POINTER,
        "sub/edit.lf": LINES,
        "run.crlf": LINES,
    }
    files |= {"sub/.gitattributes": "* eol=crlf\n", "late/edit.txt": LINES}
    changes, staged = await publish(
        files,
        r"""sed -i 's/two/2/; s/t\x00w\x00o/2/' edit.* */edit.*
        for f in move.*; do mv $f moved.${f#*.}; done; rm drop.*; chmod +x run.crlf
        for f in crlf lf auto both binary; do printf '$Id: x $\r\nnew\r\n' >new.$f; done
        rm -r grows shrinks; mkdir grows; echo x >grows/file; echo y >shrinks
        cp edit.wide new.wide; ln -s edit.crlf link.crlf
        echo '* text ident' >late/.gitattributes; printf 'new\r\n' >late/new.txt""",
    )
    contents = {change.path: change.content for change in changes}
    assert contents["edit.both"] == contents["edit.wide"] == LINES.replace(b"two", b"2")
    assert (contents["edit.latin"], contents["late/new.txt"]) == ("é\n2\n".encode(), b"new\n")
    assert contents["dos/edit.auto"] == DOS.replace(b"two", b"2")
    work = tmp_path / "work"
    for change in sorted(changes, key=lambda change: change.content is not None):
        if change.content is None:
            git(work, "update-index", "--force-remove", change.path)
        else:
            (tmp_path / "blob").write_bytes(change.content)
            blob = git(work, "hash-object", "-w", "--no-filters", tmp_path / "blob").strip()
            git(work, "update-index", "--add", "--cacheinfo", change.mode, blob, change.path)
    assert git(work, "ls-files", "-s") == staged


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("echo pixels >new.lfs", "`new.lfs` is stored through the Git filter `lfs`"),
        ("echo pixels >old.lfs", "`old.lfs` is stored through the Git filter `lfs`"),
        ("echo plain >old.secret", "`old.secret` is stored through the Git filter `git-crypt`"),
        ("printf odd >new.wide", "Git cannot commit the patched files: .*new.wide"),
        (r"sed -i 's/\r//' run.crlf", "`.gitattributes` undoes the whole patch"),
    ],
)
async def test_what_cannot_be_committed_is_refused_with_its_true_reason(publish, script, reason):
    with pytest.raises(RefusedError, match=reason):
        await publish({"run.crlf": LINES, "old.lfs": POINTER, "old.secret": b"\0GITCRYPT"}, script)


async def test_a_patch_for_other_lines_does_not_apply(github, tmp_path):  # noqa: F811
    repo = github.create_repository("acme/shop", {".gitattributes": RULES, "a.crlf": LINES})
    patch = "diff --git a/a.crlf b/a.crlf\n--- a/a.crlf\n+++ b/a.crlf\n@@ -1 +1 @@\n-x\r\n+y\r\n"
    with pytest.raises(GitError, match="does not apply"):
        await (await checkout_of(repo, tmp_path)).changes(patch, repo.resolve())


async def test_a_local_checkout_gets_the_proven_bytes(github, sandbox, tmp_path):  # noqa: F811
    repo = github.create_repository("acme/shop", {".gitattributes": RULES, "a.both": LINES})
    await (await checkout_of(repo, tmp_path)).check_out(repo.resolve())
    proven = (tmp_path / "a.both").read_bytes().replace(b"two", b"2")
    async with sandbox.open(tmp_path) as workspace:
        await output(workspace, "sed -i s/two/2/ a.both")
        result = FixResult(outcome=Outcome.FIXED, reason="", patch=await workspace.diff())
    assert await apply_fix(tmp_path, result) == result
    assert (tmp_path / "a.both").read_bytes() == proven
