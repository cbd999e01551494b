"""Real runners, told to print as little as they can."""

import pytest

from rules.results import Status, own_name

PYTHON = """\
import unittest


class T(unittest.TestCase):
    def test_good(self):
        with self.subTest(1):
            pass

    def test_bad(self):
        for n in range(2):
            with self.subTest(n):
                self.fail()

    @unittest.skip("later")
    def test_off(self):
        pass
"""
JS = """\
describe("group", () => {
  it("test_good", () => {});
  it("test_bad", () => { throw new Error("no"); });
  it.skip("test_off", () => {});
});
"""
FILES = {
    "test_a.py": PYTHON,
    "tox.ini": "[testenv]\nskip_install=true\nallowlist_externals=*\ncommands=pytest -qq\n",
    "a.test.js": JS,
    "node.js": f'const {{ describe, it }} = require("node:test");\n{JS}',
    "package.json": '{"scripts": {"test": "node --test --test-reporter=dot node.js"}}',
}
EXPECTED = {"test_good": Status.PASSED, "test_bad": Status.FAILED, "test_off": Status.SKIPPED}


def heavy(command):
    return pytest.param(command, marks=pytest.mark.heavy)


@pytest.mark.parametrize(
    "command",
    [
        "python -m unittest",
        "PYTHONPATH=. pytest -qq --tb=no -rN -k good; pytest -qq -rN test_a.py -k 'not good'",
        "pytest -qq --junitxml=out/own.xml test_a.py",
        heavy("tox -q"),
        heavy("npm test"),
        heavy("node --test node.js"),
        heavy("node --test --test-reporter=spec node.js"),
        heavy("jest --silent --verbose=false"),
        heavy("vitest run --globals --reporter=dot"),
        heavy("mocha --reporter dot a.test.js"),
    ],
)
async def test_each_test_is_named(project, command):
    project.write(FILES)
    seen = await project.run(command)
    assert {own_name(name): status for name, status in seen.tests.named.items()} == EXPECTED, (
        seen.output
    )
    assert (len(seen.tests.named), seen.tests.unnamed) == (3, 0)
    assert seen.exit == 1
    assert ".autofix" not in seen.output


@pytest.mark.parametrize(
    "command", ["pytest -q", heavy("jest"), heavy("vitest run --globals"), heavy("go test")]
)
async def test_a_runner_can_be_asked_for_some_of_its_tests(project, command):
    go = 'package a\nimport "testing"\nfunc Test_good(*testing.T) {}\nfunc Test_bad(t *testing.T) { t.Fail() }'  # noqa: E501
    project.write(FILES | {"go.mod": "module a\n", "a_test.go": go})
    seen = await project.run(command, only=["a::test_good", "a::Test_good"])
    assert (seen.tests.passes, seen.tests.failing) == (1, []), seen.output


async def test_results_are_read_from_the_part_of_the_output_that_is_cut(project):
    seen = await project.run("seq 600000; echo 1..1; echo 'not ok 1 - lost'; seq 600000")
    assert "lost" not in seen.output
    assert seen.tests.failing == ["lost"]


async def test_a_server_left_running_does_not_hold_up_the_command(project):
    project.seconds = 30
    seen = await project.run("sleep 600 & echo started; exit 4")
    assert (seen.exit, seen.output, seen.stopped) == (4, "started\n", None)


async def test_the_projects_own_sitecustomize_still_runs(project):
    project.write({"site/sitecustomize.py": "print('mine')\n"})
    seen = await project.run('PYTHONPATH="$PYTHONPATH:site" python -c pass')
    assert seen.output == "mine\n"
