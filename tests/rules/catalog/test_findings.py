import subprocess

import pytest

from rules.catalog.findings import fill_command, repository_path


@pytest.mark.parametrize(
    "printed",
    [
        "./src/a.py",
        "src\\a.py",
        "/home/runner/work/shop/shop/src/a.py",
        "file:///Users/runner/work/shop/shop/src/a.py",
        "/__w/shop/shop/src/a.py",
        "/srv/actions-runner/_work/shop/shop/src/a.py",
        "D:\\a\\shop\\shop\\src\\a.py",
        "/github/workspace/src/a.py",
        "/home/travis/build/acme/shop/src/a.py",
        "/builds/acme/shop/src/a.py",
        "/home/circleci/project/src/a.py",
        "/opt/atlassian/pipelines/agent/build/src/a.py",
        "/var/lib/jenkins/workspace/shop/src/a.py",
    ],
)
def test_a_known_checkout_is_taken_off(printed):
    assert repository_path(printed) == "src/a.py"


@pytest.mark.parametrize("printed", ["/usr/lib/python3/json.py", "app/work/a/a/b.py"])
def test_any_other_path_is_kept(printed):
    assert repository_path(printed) == printed


@pytest.mark.parametrize("word", ["{test}", '"{test}"', "'{test}'"])
@pytest.mark.parametrize("test", ["a b", "$(echo a)", "`echo a`", "it's", 'a"; echo "b', "{test}"])
def test_the_logs_text_reaches_the_command_as_one_argument(word, test):
    command = fill_command([f"true && printf '[%s]' {word}"], {"test": test})
    assert subprocess.check_output(["sh", "-c", command], text=True) == f"[{test}]"


def test_the_logs_text_cannot_become_an_option():
    assert fill_command(["pytest {path}"], {"path": "--basetemp=src"}) is None


def test_the_shells_own_variables_are_no_placeholders():
    assert fill_command(["cd ${HOME} && ls {path}"], {"path": "a"}) == "cd ${HOME} && ls a"


def test_the_first_template_whose_fields_are_known_is_used():
    assert fill_command(["run {path} {test}", "run {test}"], {"test": "a"}) == "run a"
