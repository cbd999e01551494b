import json
import subprocess
import sys

PROGRAM = """
import logging, warnings
import structlog
from app.wiring.telemetry import configure_logs
from rules.secrets import Redactor

configure_logs(Redactor(["open.sesame"]))
structlog.get_logger("app.own").info("own", headers={"key": "open.sesame"})
logging.getLogger("library").error("library", exc_info=ValueError("open.sesame"))
warnings.warn("open.sesame is too short")
"""


def test_every_line_is_json_and_holds_no_secret():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    levels = [json.loads(line)["level"] for line in done.stderr.splitlines()]
    assert levels == ["info", "error", "warning"]
    assert "sesame" not in done.stderr
