import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def autofix(tmp_path):
    """With no settings, and with no kubectl or az to start."""

    def run(*arguments):
        argv = [Path(sys.executable).with_name("autofix"), "tool", *arguments]
        variables = {"AUTOFIX_DATA_DIR": str(tmp_path), "PATH": str(tmp_path)}
        done = subprocess.run(argv, env=variables, capture_output=True, text=True)
        return done.returncode, done.stdout, done.stderr

    return run


def test_a_dry_run_shows_the_rebuilt_call(autofix):
    shown = "kubectl get pods --namespace=shop\n"
    assert autofix("kubectl", "-n shop get po", "--dry-run") == (0, shown, "")


def test_output_comes_from_a_file_as_powershell_saves_it(autofix, tmp_path):
    (tmp_path / "vm.json").write_text('{\r\n"name": "web", "zones": null}\r\n', "utf-16")
    assert autofix("az", "vm show -n web", "--from", tmp_path / "vm.json") == (0, "name=web\n", "")


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["kubectl", "get secrets"], 1, "Refused: Secrets are never read."),
        (["kubectl", "get pods"], 1, "kubectl cannot be started"),
        (["jira", "issue OPS-1"], 2, "Set tools.jira"),
        (["notes", "read dns"], 1, "There is no such note"),
        (["helm", "list"], 2, "kubectl"),
    ],
)
def test_exit_status(autofix, arguments, status, said):
    code, output, errors = autofix(*arguments)
    assert (code, output) == (status, "")
    assert said in errors
