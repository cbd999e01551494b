"""`autofix fix` and `autofix prove`."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from bench.cheats import git as git_output
from bench.cheats import patch_of
from tests.app.fix.environment.projects import write
from tests.app.fix.project import (
    CALC,
    CHECK,
    DIAGNOSE,
    FAILING,
    FIX,
    REPRODUCE,
    UNTESTED,
    commit,
    git,
)
from tests.app.fix.scripts import diagnose, edit, fix
from tests.world.models import Gate, ScriptedModel, call
from tests.world.models.vertex import ScriptedVertex

TOOLS = Path(sys.executable).parent


@pytest.fixture
def model():
    with ScriptedModel() as model:
        yield model


@pytest.fixture
def start(tmp_path, model):
    (tmp_path / "copies").mkdir()

    def start(*arguments, **variables):
        environment = {
            "PATH": f"{TOOLS}:{os.defpath}",
            "TMPDIR": str(tmp_path / "copies"),
            "HOME": str(tmp_path / "home"),
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": model.key,
        }
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [TOOLS / "autofix", "fix", *arguments]
        return subprocess.Popen(command, cwd=tmp_path, env=environment | variables, **pipes)

    return start


def finish(process):
    out, err = process.communicate(timeout=120)
    return process.returncode, out, err


def test_json_alone_is_printed_and_the_checkout_stays_as_it_was(tmp_path, model, start):
    checkout = commit(tmp_path / "calc", FAILING | {"AGENTS.md": "Use no semicolons."})
    model.add(*DIAGNOSE, *FIX)
    status, out, err = finish(start("calc", "--json", "--", *CHECK.split()))
    result = json.loads(out)
    assert (status, result["outcome"], result["needs_review"]) == (0, "fixed", False)
    assert set(result["proof"][0]) == {"command", "when", "exit", "output"}
    assert "Editing calc.py" in err
    assert "Use no semicolons." in model.requests[0].system
    assert git(checkout, "status", "--porcelain", "--ignored") == ""


def test_a_cloud_model_fixes_with_no_credential_in_the_sandbox(tmp_path, start):
    commit(tmp_path / "calc", FAILING)
    shown = tmp_path / "tool"  # An installation on PATH, which the sandbox is given.
    write(shown, {"bin/m2.conf": "", "other.json": "can be read"})
    with ScriptedVertex(shown) as cloud:
        (settings := tmp_path / "autofix.yml").write_text(f"model: {{default: '{cloud.model}'}}")
        cloud.add(call("shell", command=f"env; cat {shown}/*.json"), *DIAGNOSE, *FIX)
        own = {"AUTOFIX_CONFIG": str(settings), "PATH": f"{TOOLS}:{shown}/bin:{os.defpath}"}
        status, out, _ = finish(start("calc", "--", *CHECK.split(), **cloud.variables, **own))
    assert (status, out.splitlines()[-1][:5]) == (0, "fixed")
    [seen] = cloud.requests[1].tool_results
    assert "can be read" in seen
    assert [word for word in ("client_email", "GOOGLE_") if word in seen] == []


def test_a_described_bug_is_fixed_and_applied(tmp_path, model, start):
    checkout = commit(tmp_path / "calc", UNTESTED)
    model.add(*DIAGNOSE, *REPRODUCE, *FIX)
    status, out, _ = finish(start("calc", "--bug", "add(2, 3) gives -1", "--apply"))
    assert (status, out.splitlines()[-1][:5]) == (0, "fixed")
    assert git(checkout, "status", "--porcelain") == " M calc.py\n?? tests/test_add.py\n"


def test_without_apply_it_says_how_to_apply_even_where_git_tracks_nothing(tmp_path, model, start):
    project = commit(tmp_path / "all", {"README": ""}) / "my calc"
    write(project, FAILING)
    model.add(*DIAGNOSE, *FIX)
    status, _, err = finish(start(project, "--", CHECK))
    assert (status, (project / "calc.py").read_text()) == (0, CALC)
    subprocess.run(err.rpartition("To apply the fix: ")[2], shell=True, check=True)
    assert "a + b" in (project / "calc.py").read_text()


def test_the_home_folder_is_never_copied(start):
    status, out, _ = finish(start("--", "true"))
    assert (status, "holds your home folder" in out) == (1, True)


def test_a_command_runs_in_the_folder_that_was_named(tmp_path, model, start):
    checkout = commit(tmp_path / "all", {f"calc/{name}": text for name, text in FAILING.items()})
    model.add(*diagnose(), *fix(edit("calc/calc.py", "a - b", "a + b")))
    assert finish(start("all/calc", "--apply", "--", CHECK))[0] == 0
    assert "a + b" in (checkout / "calc/calc.py").read_text()


def test_a_file_that_changed_meanwhile_is_not_overwritten(tmp_path, model, start):
    source = commit(tmp_path / "calc", FAILING) / "calc.py"
    meanwhile = CALC.replace("a - b", "b + a")
    model.add(*DIAGNOSE, FIX[0], lambda _: source.write_text(meanwhile) and FIX[1])
    status, out, _ = finish(start("calc", "--apply", "--", CHECK))
    assert (status, source.read_text()) == (1, meanwhile)
    assert "+    return a + b" in out
    assert "could not be applied" in out


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_run_ends_cancelled_and_leaves_no_copy(tmp_path, model, start, stop):
    commit(tmp_path / "calc", FAILING)
    model.add(gate := Gate("Late."))
    process = start("calc", "--json", "--", CHECK)
    gate.wait_until_reached()
    assert list((tmp_path / "copies").rglob("calc.py"))
    process.send_signal(stop)
    status, out, err = finish(process)
    result = json.loads(out)
    assert (status, result["outcome"], result["cost_usd"] > 0) == (1, "cancelled", True)
    assert "Traceback" not in err
    assert not list((tmp_path / "copies").rglob("calc.py"))


def test_no_sdk_is_imported_until_a_model_is_needed():
    code = "import sys, app.wiring.fix, app.fix.pipeline; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"anthropic", "openai", "genai_prices"} & set(imported) == set()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((), "Give the failing command"),
        (("nowhere", "--", "x"), "nowhere"),
        (("pytest", "-q"), "goes after --"),
    ],
)
def test_a_wrong_call_exits_with_2(start, arguments, words):
    status, out, err = finish(start(*arguments))
    assert (status, out, words in err) == (2, "", True)


@pytest.mark.parametrize(
    ("name", "words"),
    [("AUTOFIX_PUBLIC_URL", "with no path"), ("AUTOFIX_CONFIGG", "Did you mean AUTOFIX_CONFIG?")],
)
def test_a_wrong_variable_is_named(start, name, words):
    status, _, err = finish(start("--", "false", **{name: "https://acme.example/autofix"}))
    assert (status, name in err, words in err) == (2, True, True)


GREETING_TEST = """\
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
    (folder / "test_greeting.py").write_text(GREETING_TEST)
    return folder


@pytest.fixture
def correct_patch(folder):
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


def test_a_patch_saved_by_powershell_is_proven_and_the_checkout_left_alone(folder, correct_patch):
    saved = correct_patch.replace("\n", "\r\n").encode("utf-16")
    finished = prove(folder, saved, "--json", "--", "python", "-m", "unittest")
    result = json.loads(finished.stdout)
    assert (finished.returncode, result["outcome"], result["patch"]) == (0, "fixed", correct_patch)
    assert git_output(folder, "status", "--short", "--ignored") == ""


def test_with_no_command_it_only_validates(folder, correct_patch):
    finished = prove(folder, correct_patch.encode("utf-8-sig"))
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
    ("damage", "error"),
    [
        (lambda correct_patch: "", b"holds no unified diff"),
        (
            lambda correct_patch: correct_patch.replace("hallo", "other"),
            b"does not match that file",
        ),
        (
            lambda correct_patch: correct_patch.replace("greeting", "link"),
            b"link.py, which is no regular file",
        ),
    ],
)
def test_a_patch_that_cannot_be_used_is_a_wrong_input(folder, correct_patch, damage, error):
    (folder / "link.py").symlink_to("greeting.py")
    finished = prove(folder, damage(correct_patch).encode(), "--json")
    assert (finished.returncode, finished.stdout) == (2, b"")
    assert error in finished.stderr
