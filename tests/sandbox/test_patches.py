import pytest

from sandbox.files import patches
from sandbox.protocol import PatchError
from tests.sandbox.support import commit, git, in_each_engine, output, write

STATE = (
    "find . -path ./.git -prune -o ! -type d -printf '%y %M %P %l\\n' | cut -c1-2,6,13- | sort;"
    "find . -path ./.git -prune -o -type f -exec md5sum {} + | sort"
)


def adding(path, mode="100644"):
    header = f"diff --git a/{path} b/{path}\nnew file mode {mode}\n"
    return f"{header}--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+x\n"


def files_in(patch):
    return [line.split(" b/")[1] for line in patch.splitlines() if line.startswith("diff --git")]


async def test_every_kind_of_change_survives_a_round_trip(make_sandbox, checkout):
    lines = "".join(f"line {number}\n" for number in range(30))
    commit(checkout, {"old": lines, "dos": b"a\r\nb\r\n", "latin": b"caf\xe9\n", "blob": b"\0\1"})
    commit(checkout, {"becomes-folder": "f", "becomes-link": "l", "becomes-file/x": "x", "run": ""})
    write(checkout, {".gitattributes": "* text=auto eol=lf\nlatin diff\n"})
    sandbox = make_sandbox()
    async with sandbox.open(checkout) as workspace:
        await output(
            workspace,
            r"""set -e
            mv old src/new; rm a.txt; chmod +x run; touch empty; touch src/b.txt
            printf 'a\r\nc\r\n' >dos; printf 'th\351\n' >>latin; printf '\0\2' >blob
            echo 'diff --git é' >'sp ace "é"'; printf x >$'\xff\nname'
            rm becomes-folder becomes-link; rm -r becomes-file; echo now >becomes-file
            mkdir becomes-folder; echo in >becomes-folder/y; ln -s ./src/ becomes-link
            """,
        )
        patch, state = await workspace.diff(), await output(workspace, STATE)
    patch.encode("utf-8")
    for part in ("new mode 100755", "-b\r\n+c\r\n", "+diff --git é", "+./src/"):
        assert part in patch
    assert patch.count("GIT binary patch") == 2
    async with sandbox.open(checkout) as workspace:
        await workspace.apply(patch)
        assert await output(workspace, STATE) == state
        assert await workspace.diff() == patch
        await output(workspace, "git diff --exit-code")


async def test_a_moved_file_is_a_rename_and_a_moved_link_shows_its_target(sandbox, checkout):
    (checkout / "src/up").symlink_to("..")
    async with sandbox.open(checkout) as workspace:
        await output(workspace, "mv a.txt c.txt")
        assert (await workspace.diff()).endswith("rename from a.txt\nrename to c.txt\n")
        await output(workspace, "mv src/up .")
        assert "b/up\nnew file mode 120000" in await workspace.diff()


async def test_the_original_rules_decide_what_is_ignored(make_sandbox, checkout):
    commit(checkout, {"src/.gitignore": "out/*\n!out/keep\n"})
    git(write(checkout, {"build/tracked": "1\n"}), "add", "-f", "build/tracked")
    async with make_sandbox().open(checkout) as workspace:
        await output(
            workspace,
            "echo hidden >.gitignore; mkdir -p src/out src/__pycache__ .pytest_cache env/lib;"
            "touch hidden .env build/new src/out/{keep,drop} src/__pycache__/x .pytest_cache/x;"
            "touch env/pyvenv.cfg env/lib/x ':(odd'; echo 2 >build/tracked",
        )
        await workspace.apply(adding("build/patched"))
        assert files_in(await workspace.diff()) == [
            *(".gitignore", ":(odd", "build/patched", "build/tracked", "hidden", "src/out/keep")
        ]


async def test_nothing_that_the_sandbox_wrote_steers_the_diff(workspace, tmp_path):
    outside = write(tmp_path / "outside", {"b.txt": "canary\n"})
    await output(
        workspace,
        f"""set -e
        for key in filter.x.clean diff.x.textconv core.fsmonitor diff.external; do
            git config $key 'touch {outside}/ran; cat'
        done
        echo '* filter=x diff=x' >.gitattributes; git update-index --assume-unchanged a.txt
        cp -p a.txt /tmp/a; echo 'two' >a.txt; touch -r /tmp/a a.txt
        rm -r src; ln -s {outside} src; git init -q nested; touch nested/n; mkfifo pipe
        """,
    )
    patch = await workspace.diff()
    assert files_in(patch) == [".gitattributes", "a.txt", "nested/n", "src", "src/b.txt"]
    assert "canary" not in patch
    with pytest.raises(PatchError, match="beyond a symbolic link"):
        await workspace.apply(adding("src/planted"))
    assert [path.name for path in outside.iterdir()] == ["b.txt"]


@in_each_engine
async def test_a_bad_patch_is_refused_whole_with_the_reason(workspace):
    stale = "diff --git a/a.txt b/a.txt\n--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-other\n+new\n"
    refusals = {
        adding("fine") + stale: "a.txt: patch does not apply",
        adding("a.txt"): "already exists",
        adding("src"): "a folder of that name",
        adding("../escape"): "invalid path",
        adding(".git/hooks/pre-commit"): "invalid path",
        "GIT binary patch\nliteral 9000000000\n": "unpacks to more than",
        "words\n": "No valid patches",
    }
    for patch, reason in refusals.items():
        with pytest.raises(PatchError, match=reason):
            await workspace.apply(patch)
    assert await workspace.diff() == ""


async def test_a_file_takes_the_place_of_a_folder_only_where_nothing_is_lost(sandbox, checkout):
    write(checkout, {"src/empty": ""})
    removal = "diff --git a/src/empty b/src/empty\ndeleted file mode 100644\n"
    async with sandbox.open(checkout) as workspace:
        with pytest.raises(PatchError, match="a folder of that name"):
            await workspace.apply(removal + adding("src"))
        await output(workspace, "mkdir -p old/__pycache__")
        await workspace.apply(adding("old"))
        assert files_in(await workspace.diff()) == ["old"]


@pytest.mark.parametrize(
    ("limit", "reason"),
    [("MAX_CHANGED_FILES", "files"), ("MAX_CHANGED_BYTES", "'big'"), ("MAX_PATCH_BYTES", "larger")],
)
async def test_a_change_is_bounded(sandbox, checkout, monkeypatch, limit, reason):
    monkeypatch.setattr(patches, limit, 1)
    async with sandbox.open(checkout) as workspace:
        await workspace.write("big", b"12345")
        await workspace.write("small", b"1")
        with pytest.raises(PatchError, match=reason):
            await workspace.diff()


async def test_endless_nesting_is_refused(sandbox, checkout):
    async with sandbox.open(checkout) as workspace:
        await output(workspace, f"mkdir -p {'d/' * 1100}")
        with pytest.raises(PatchError, match="nested more than 40 deep"):
            await workspace.diff()
