from rules.logs.actions import actions_steps
from tests.rules.logs.builders import job, step

SETUP = """\
##[group]Run actions/setup-node@v4
with:
  node-version: 22
  cache-dependency-path: a/package-lock.json
b/package-lock.json

  token: ***
env:
  CI: true
  EMPTY:
##[endgroup]
Found in cache
"""


def steps(*parts):
    return actions_steps(job(*parts).encode())


def test_an_action_has_inputs_and_no_script():
    (setup,) = steps(SETUP)
    assert (setup.title, setup.script, setup.shell) == ("actions/setup-node@v4", None, None)
    assert setup.inputs == {
        "node-version": "22",
        "cache-dependency-path": "a/package-lock.json\nb/package-lock.json",
        "token": "***",
    }
    assert setup.env == {"CI": "true", "EMPTY": ""}
    assert not setup.failed


def test_a_script_is_kept_as_written():
    script = "cat > ci.yml <<END\nenv:\n  A: 1\n\nshell: zsh\nEND\ngrep '^[[:space:]]' ci.yml"
    (run,) = steps(step(script, "\x1b[31mno match\x1b[0m\n", 1))
    assert (run.script, run.shell, run.env) == (script, "/usr/bin/bash -e {0}", {})
    assert run.failed
    assert [line.text for line in run.output] == [
        "no match",
        "##[error]Process completed with exit code 1.",
    ]


def test_a_programs_own_group_is_no_step():
    (run,) = steps(step("make", "##[group]Run unit tests\nall well\n##[endgroup]\n"))
    assert "all well" in [line.text for line in run.output]


def test_a_script_that_only_prints_an_error_has_passed():
    first, second = steps(step("lint || true", "##[error]too long\n"), step("make", status=2))
    assert (first.failed, second.failed) == (False, True)
