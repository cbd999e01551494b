import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from bench.cheats import git, patch_of
from rules.patch import PatchFormatError, parse_patch, render_patch
from rules.patch.change import changes_of

HUNK = "@@ -1,2 +1,2 @@\n one\n-two\n+2\n"
PATCH = f"diff --git a/src/f.py b/src/f.py\n--- a/src/f.py\n+++ b/src/f.py\n{HUNK}"
DATE = "\t2026-01-02 10:00:00.000000000 +0000"


def applied(folder, patch):
    subprocess.run(["git", "apply"], cwd=folder, input=patch.encode(), check=True)


def test_lines_carry_their_numbers():
    [file] = parse_patch(PATCH)
    assert (file.old_path, file.new_path) == ("src/f.py", "src/f.py")
    assert (file.removed, file.added) == ([(2, "two")], [(2, "2")])


@pytest.mark.parametrize(
    "saved",
    [
        PATCH.replace("\n", "\r\n"),
        PATCH.removesuffix("\n"),
        PATCH + "\n\n",
        f"From 1a2b\nSubject: [PATCH] Fix\n\n- a list\n---\n src/f.py | 2 +-\n\n{PATCH}-- \n2.39\n",
        f"```diff\n{PATCH}```\n",
        PATCH.replace(" a/", " ").replace(" b/", " "),
        f"diff -ru old new\n--- old/src/f.py{DATE}\n+++ new/src/f.py{DATE}\n{HUNK}",
        f"--- src/f.py.orig{DATE}\n+++ src/f.py{DATE}\n{HUNK}",
        f"--- ./src/f.py\n+++ /tmp/fixed.py\n{HUNK}",
    ],
)
def test_a_patch_reads_the_same_however_it_was_saved(saved):
    assert render_patch(parse_patch(saved)) == PATCH


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "no unified diff"),
        ("2c2\n< two\n---\n> 2\n", "no unified diff"),
        (HUNK, "line 1: this hunk has no file header"),
        (f"{PATCH}\nprose\n{HUNK}", "line 10: this hunk has no file header"),
        (PATCH.removesuffix("+2\n"), "does not have the lines"),
        (PATCH + "+3\n", "more lines than"),
        (PATCH.replace("+++ b/src/f.py", "+++ b/.git/config"), "headers disagree"),
        (PATCH.replace(" b/src/f.py\n---", " b/src/g.py\n---"), "two files"),
        (PATCH.replace("\n---", "\nnew mode 0120000\n---"), "not a file mode"),
        ("diff --git a/x b/x\nindex 1..2 100644\nBinary files a/x and b/x differ\n", "--binary"),
        (f"diff --git a/x b/x\nGIT binary patch\nliteral 9\nHcmV?d00001\n\n{PATCH}", "damaged"),
    ],
)
def test_what_is_not_understood_is_refused(text, problem):
    with pytest.raises(PatchFormatError, match=problem):
        parse_patch(text)


def test_every_kind_of_change_survives_being_read_and_written(tmp_path):
    names = ['qu"ote', "naïve é.txt", "a b/c d", "moved", "gone", "mode", "empty"]
    (tmp_path / "a b").mkdir()
    for name in names:
        (tmp_path / name).write_text("" if name == "empty" else f"{name}\n-- x\n++ y")
    patch_of(tmp_path, {})
    for name in names[:3]:
        (tmp_path / name).write_bytes(b"new\r\n")
    (tmp_path / "moved").rename(tmp_path / "là bas")
    (tmp_path / "gone").unlink()
    (tmp_path / "empty").unlink()
    (tmp_path / "mode").chmod(0o755)
    (tmp_path / "link").symlink_to("mode")
    (tmp_path / "blob").write_bytes(bytes(range(256)))
    git(tmp_path, "add", "--all")
    wanted, patch = git(tmp_path, "write-tree"), git(tmp_path, "diff", "--cached", "--binary", "-M")
    git(tmp_path, "reset", "--hard")

    files = parse_patch(patch)
    applied(tmp_path, render_patch(files))

    git(tmp_path, "add", "--all")
    assert git(tmp_path, "write-tree") == wanted
    assert {path for file in files for path in file.paths} == {*names, "là bas", "link", "blob"}


def test_a_patch_takes_on_its_files_line_ends():
    [change] = changes_of(parse_patch(PATCH), {"src/f.py": "one\r\ntwo\r\n"})
    assert change.file.hunks[0].side("+") == ["one\r\n", "2\r\n"]


def test_a_files_own_returns_stay_whatever_its_lines_look_like():
    [file] = parse_patch(PATCH.replace("+2\n", "+++ 2\r\n"))
    assert file.hunks[0].side("+") == ["one\n", "++ 2\r\n"]


def test_files_that_swap_names_are_seen_as_git_writes_them():
    swap = "".join(
        f"diff --git a/{old} b/{new}\nrename from {old}\nrename to {new}\n"
        for old, new in ("xy", "yx")
    )
    changes = changes_of(parse_patch(swap), {"x": "one\n", "y": "two\n"})
    assert {change.path: change.after.raw for change in changes} == {"y": "one\n", "x": "two\n"}


def test_a_hunk_that_fits_nowhere_is_refused():
    with pytest.raises(PatchFormatError, match=r"line 1 of src/f\.py does not match"):
        changes_of(parse_patch(PATCH), {"src/f.py": "one\n2\n"})


TEXTS = st.lists(st.sampled_from(["a\n", "b\n", "c\n", "\n", "-- d\n"]), max_size=14).map("".join)


@settings(max_examples=120)
@given(TEXTS, TEXTS, st.sampled_from(["", "z"]), st.sampled_from(["", "y\n"]), st.integers(0, 3))
def test_git_writes_what_the_validator_saw(old, new, last, shift, context):
    assume(old != new + last)
    with TemporaryDirectory() as name:
        file, other = Path(name, "f"), Path(name, "f.new")
        file.write_text(old)
        other.write_text(new + last)
        diff = ["diff", f"-U{context}", "f", "f.new"]
        patch = subprocess.run(diff, cwd=name, capture_output=True, text=True).stdout
        file.write_text(shift + old)

        [change] = changes_of(parse_patch(patch), {"f": shift + old})
        applied(name, render_patch([change.file]))

        assert file.read_text().splitlines() == [line.text for line in change.after.lines]
        assert shift or file.read_text() == new + last
