import subprocess
import sys
from importlib.metadata import version

from tests.stage import TOOLS


def test_the_version_is_the_packages():
    said = subprocess.check_output([TOOLS / "autofix", "--version"], env={}, text=True)
    assert said == f"autofix {version('autofix')}\n"


def test_starting_imports_no_tool_settings_or_client():
    code = "import sys, app.entrypoints.cli; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"app.tools", "app.settings", "app.domain", "asyncio", "pydantic"} & set(
        imported
    ) == set()
