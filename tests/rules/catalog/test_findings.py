import pytest

from rules.catalog.findings import repository_path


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
