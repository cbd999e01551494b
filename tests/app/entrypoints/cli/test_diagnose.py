import json
import subprocess
import sys
from pathlib import Path

import pytest

EXITED = [{"Name": "/api", "State": {"Status": "exited", "ExitCode": 1}}]


@pytest.fixture
def diagnose(tmp_path):
    def run(*arguments):
        program = Path(sys.executable).with_name("autofix")
        variables = {"AUTOFIX_DATA_DIR": str(tmp_path), "PATH": ""}
        return subprocess.run(
            [program, "diagnose", *arguments],
            cwd=tmp_path,
            env=variables,
            text=True,
            capture_output=True,
        )

    return run


def test_files_as_powershell_saves_them(diagnose, tmp_path):
    (tmp_path / "state").write_text(json.dumps(EXITED), "utf-16")
    (tmp_path / "log").write_text("ERROR login failed, password=swordfish99\r\n" * 3, "utf-16")
    done = diagnose("--from=state", "--logs=log", "--json")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["verdict"]) == (1, "failing")
    assert [(each["rule"], each["next"]) for each in answer["findings"]] == [
        ("service.exited", "docker logs api"),
        ("service.repeated-error", "docker logs api"),
    ]
    assert "swordfish" not in done.stdout


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "Give either"),
        (["--from=absent"], "absent: No such file"),
        (["--from=autofix.yml"], "It is not JSON"),
        (["apj"], "Did you mean api?"),
        (["api"], "podman cannot be started"),
    ],
)
def test_a_wrong_call_says_why(diagnose, tmp_path, arguments, complaint):
    (tmp_path / "autofix.yml").write_text("services:\n  api: {repository: a/b, podman: api}\n")
    done = diagnose(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert complaint in done.stderr
