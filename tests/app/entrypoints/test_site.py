import subprocess
import sys


def test_the_server_starts_without_the_dashboard_or_the_api():
    program = "import sys, app.entrypoints.server; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-I", "-c", program], text=True).split())
    assert "app.entrypoints.web" in loaded
    assert not loaded & {"jinja2", "githubkit", "mcp", "app.operations.queries"}
