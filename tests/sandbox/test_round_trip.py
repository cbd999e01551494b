"""Random trees and random edits. Git, in a checkout on the host, says what the change should be."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st

from tests.sandbox.support import git, output, write

NAMES = [*b"a b out x.log - *[ :(".split(), b"sp ace", b'q"\\', b"\n\t", b"\xff\xc3\xa9"]
RULES = ["out/", "out/*", "!out/a", "*.log", "!x.log", "/a", "a/**/b", "*", "!*/", "b/"]
LINES = [b"one\n", b"two\r\n", b"end", b"caf\xe9\n", b"\0", b"diff --git a b\n", b"-- \n", b"\r"]
EDIT = r"""
above() { [[ $1 != ./*/* ]] || folder "${1%/*}"; }
folder() { above "$1"; [[ -d $1 && ! -L $1 ]] || { rm -f "$1"; mkdir "$1"; }; }
room() { above "$1"; rm -rf "$1"; }
pick() {
  mapfile -d '' all < <(find . -name '.git*' -prune -o -path './*' $2 -print0 | sort -z)
  ((${#all[@]})) && it=${all[$1 % ${#all[@]}]}
}
write() { room "$2"; printf %b "$3" >"$2"; }
link() { room "$2"; ln -s "$(printf %b "./t$3" | tr -cd 'a-z./ ' | cut -c-60)" "$2"; }
append() { ! pick $1 '-type f' || printf %b "$3" >>"$it"; }
replace() { ! pick $1 || write 0 "$it" "$3"; }
toggle() { ! pick $1 '-type f' || if [ -x "$it" ]; then chmod -x "$it"; else chmod +x "$it"; fi; }
delete() { ! pick $1 || rm -rf "$it"; }
move() { ! pick $1 || { mv "$it" ./moving; room "$2"; mv ./moving "$2"; }; }
set -e; export LC_ALL=C
"""

paths = st.lists(st.sampled_from(NAMES), min_size=1, max_size=3).map(b"/".join)
contents = st.builds(
    lambda lines, times: b"".join(lines) * times,
    st.lists(st.sampled_from(LINES), max_size=4),
    st.sampled_from([1, 30]),
)


def edits(*verbs):
    edit = st.tuples(st.sampled_from(verbs), st.integers(0, 20), paths, contents)
    return st.lists(edit, min_size=2, max_size=8)


changes = edits("write", "link", "append", "replace", "toggle", "delete", "move")
CASES = {
    "start": edits("write", "write", "link", "toggle"),
    "rules": st.lists(st.sampled_from(RULES), max_size=3),
    "rounds": st.lists(changes, min_size=1, max_size=2),
}


def script(steps):
    def escaped(text):
        return "".join(f"\\x{byte:02x}" for byte in text)

    return EDIT + "\n".join(
        f"{verb} {number} $'./{escaped(path)}' '{escaped(content)}'"
        for verb, number, path, content in steps
    )


def edit_on_host(folder, steps):
    subprocess.run(["bash", "-c", script(steps)], cwd=folder, check=True)


def tree(folder, *staging):
    git(folder, *staging)
    return git(folder, "write-tree").strip()


async def check_round_trip(sandbox, folder, start, rules, rounds):
    """Each round is made in a fork of the last, and its patch is applied to another."""
    checkout = write(Path(folder, "checkout"), {".gitignore": "\n".join(rules)})
    git(checkout, "init", "-q")
    edit_on_host(checkout, start)
    first = tree(checkout, "add", "--all", "--force")

    async def check(parent, before, steps, *later):
        async with parent.fork() as edited, parent.fork() as patched:
            await output(edited, script(steps))
            patch = await edited.diff()
            edit_on_host(checkout, steps)
            git(checkout, "read-tree", first)  # The checkout's own files are never ignored.
            after = tree(checkout, "add", "--all")

            write(checkout.parent, {"patch": patch})
            git(checkout, "read-tree", before)
            assert tree(checkout, "apply", "--cached", "--allow-empty", "../patch") == after
            await patched.apply(patch)
            assert await patched.diff() == patch
            if later:
                await check(edited, after, *later)
                assert await edited.diff() == patch

    async with sandbox.open(checkout) as workspace:
        await check(workspace, first, *rounds)


@pytest.mark.parametrize("backend", ["bubblewrap", "fallbacks"])
@settings(
    max_examples=2,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.explicit, Phase.generate],  # Shrinking a failure would take minutes.
)
@given(**CASES)
@example(  # Git pairs these two as text and not as binary files.
    start=[("write", 0, b"a", b"one\n" * 30), ("write", 0, b"b", b"caf\xe9\n")],
    rules=[],
    rounds=[
        [
            ("delete", 0, b"a", b""),
            ("write", 0, b"out", b"one\r\n" * 30),
            ("append", 0, b"b", b"end"),
        ]
    ],
)
async def test_a_patch_holds_what_git_would_commit(make_sandbox, tmp_path, start, rules, rounds):
    with TemporaryDirectory(dir=tmp_path) as folder:
        await check_round_trip(make_sandbox(), folder, start, rules, rounds)
