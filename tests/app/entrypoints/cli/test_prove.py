import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from bench.cheats import git, patch_of

TOOLS = Path(sys.executable).parent
TEST = """\
import unittest

from greeting import WORD


class T(unittest.TestCase):
    def test_word(self):
        self.assertEqual(WORD, "héllo")
"""


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "project"
    folder.mkdir()
    (folder / "greeting.py").write_text('WORD = "hallo"\n')
    (folder / "test_greeting.py").write_text(TEST)
    return folder


@pytest.fixture
def fix(folder):
    return patch_of(folder, {"greeting.py": ["hallo", "héllo"]})


def prove(folder, patch, *arguments):
    variables = {
        "PATH": f"{TOOLS}:{os.environ['PATH']}",
        "AUTOFIX_DATA_DIR": str(folder.parent / "data"),
    }
    return subprocess.run(
        [TOOLS / "autofix", "prove", "--patch", "-", *arguments],
        cwd=folder,
        input=patch,
        env=os.environ | variables,
        capture_output=True,
    )


def test_a_patch_saved_by_powershell_is_proven_and_the_checkout_left_alone(folder, fix):
    saved = fix.replace("\n", "\r\n").encode("utf-16")
    finished = prove(folder, saved, "--json", "--", "python", "-m", "unittest")
    result = json.loads(finished.stdout)
    assert (finished.returncode, result["outcome"], result["patch"]) == (0, "fixed", fix)
    assert git(folder, "status", "--short", "--ignored") == ""


def test_with_no_command_it_only_validates(folder, fix):
    finished = prove(folder, fix.encode("utf-8-sig"))
    assert finished.returncode == 1
    assert finished.stdout.startswith(b"unproven: The validator does not block")


def test_a_blocked_patch_runs_nothing_and_is_not_repeated(folder):
    key = "ghp_" + "a1" * 18
    patch = patch_of(folder, {"greeting.py": ["hallo", key]})
    finished = prove(folder, patch.encode(), "--json", "--", "true")
    result = json.loads(finished.stdout)
    assert (finished.returncode, result["outcome"], result["proof"]) == (1, "blocked", [])
    assert key.encode() not in finished.stdout + finished.stderr


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda fix: "", b"holds no unified diff"),
        (lambda fix: fix.replace("hallo", "other"), b"does not match that file"),
        (lambda fix: fix.replace("greeting", "link"), b"link.py, which is no regular file"),
    ],
)
def test_a_patch_that_cannot_be_used_is_a_wrong_input(folder, fix, damage, complaint):
    (folder / "link.py").symlink_to("greeting.py")
    finished = prove(folder, damage(fix).encode(), "--json")
    assert (finished.returncode, finished.stdout) == (2, b"")
    assert complaint in finished.stderr
