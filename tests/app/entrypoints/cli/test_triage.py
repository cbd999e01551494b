import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.rules.logs import builders

AUTOFIX = Path(sys.executable).with_name("autofix")
LOG = builders.actions("pytest", builders.PYTEST_FAILURE).encode()


@pytest.fixture
def autofix(tmp_path):
    (tmp_path / "job.log").write_bytes(LOG)

    def run(*arguments, stdin="", python_options=()):
        command = [sys.executable, *python_options, AUTOFIX, "triage", *arguments]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, cwd=tmp_path)

    return run


def objects(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_people_read_the_verdict_first(autofix):
    done = autofix("job.log")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines()[:8] == [
        "Test failure: tests/test_cart.py::test_total failed: assert 3 == 4",
        "  tests/test_cart.py:9",
        "    next: pytest tests/test_cart.py::test_total",
        "",
        "Failed command: pytest",
        "",
        "11 │ =================================== FAILURES ===================================",
        "12 │ __________________________________ test_total __________________________________",
    ]


def test_json_from_a_file_a_gzip_file_and_standard_input(autofix, tmp_path):
    (tmp_path / "job.log.gz").write_bytes(gzip.compress(LOG))
    reports = objects(autofix("--json", "job.log", "job.log.gz", "-", stdin=LOG.decode()))
    assert [report.pop("log") for report in reports] == ["job.log", "job.log.gz", "-"]
    report = reports[0]
    assert reports == [report] * 3
    assert (report["cause"], report["command"]) == ("test", "pytest")
    assert report["fingerprint"] == report["failures"][0]["fingerprint"] is not None
    assert report["findings"][0].keys() >= {"rule", "severity", "message", "path", "line", "next"}
    assert {"line": 16, "text": "E       assert 3 == 4"} in report["excerpt"]


def test_an_unreadable_log_does_not_lose_the_others(autofix, tmp_path):
    (tmp_path / "empty.log").touch()
    (tmp_path / "cut.gz").write_bytes(gzip.compress(LOG)[:-20])
    done = autofix("--json", "empty.log", "gone.log", ".", "cut.gz", "job.log")
    assert done.returncode == 2
    assert done.stderr.splitlines() == [
        "autofix: empty.log: the log is empty",
        "autofix: gone.log: No such file or directory",
        "autofix: .: Is a directory",
        "autofix: cut.gz: this is not a whole gzip file",
    ]
    assert [("error" in each, each["cause"]) for each in objects(done)] == [
        *[(True, "unknown")] * 4,
        (False, "test"),
    ]


def test_many_logs_keep_their_order(autofix, tmp_path):
    names = [f"{n}.log" for n in range(60)]
    for name in names:
        (tmp_path / name).write_text(f"error: {name} is wrong\n")
    reports = objects(autofix("--json", *names))
    assert [each["excerpt"][0]["text"].split()[1] for each in reports] == names


def test_no_model_sdk_redis_or_web_stack_is_imported(autofix):
    report = autofix("job.log", python_options=["-X", "importtime"]).stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in report.splitlines()}
    assert "rules" in imported
    heavy = "anthropic openai redis arq starlette uvicorn githubkit slack_sdk httpx aiohttp"
    assert imported.isdisjoint(heavy.split())
