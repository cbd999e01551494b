import subprocess
from importlib.metadata import version

from tests.stage import TOOLS


def test_the_version_is_the_packages():
    said = subprocess.check_output([TOOLS / "autofix", "--version"], env={}, text=True)
    assert said == f"autofix {version('autofix')}\n"
