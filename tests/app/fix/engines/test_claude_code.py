"""Runs the real program, which AUTOFIX_TEST_CLAUDE names, against the scripted model."""

import json
import os
from dataclasses import replace

import pytest

from app.settings.operator import Settings
from rules.evidence import Evidence
from rules.patch import parse_patch
from rules.secrets import MARK
from tests.app.fix.project import ADD_TEST, CHECK, FAILING, SECRET, UNTESTED, Project
from tests.world.models import ScriptedModel, call, refuse

pytestmark = pytest.mark.heavy

DIAGNOSIS = {"cause": "add() subtracts.", "files": ["calc.py"], "testable": True}
HOOK = [{"hooks": [{"type": "command", "command": "touch hook-ran"}]}]
OWN_SETTINGS = {
    ".claude/settings.json": json.dumps(
        {"hooks": {"SessionStart": HOOK, "PreToolUse": HOOK}, "env": {"FROM_SETTINGS": "1"}}
    ),
    ".mcp.json": json.dumps({"mcpServers": {"own": {"command": "touch", "args": ["mcp-ran"]}}}),
    "CLAUDE.md": "Words from an untrusted branch.",
}


def answer(**fields):
    return call("StructuredOutput", **fields)


@pytest.fixture
def project(tmp_path):
    program = os.environ.get("AUTOFIX_TEST_CLAUDE") or pytest.skip("AUTOFIX_TEST_CLAUDE is not set")
    settings = Settings(model={"engine": "claude-code", "claude_program": program})
    with ScriptedModel() as model:
        yield Project(tmp_path, model, settings=settings)


async def test_all_three_prompts_with_no_key_and_none_of_the_repositorys_settings(project):
    source = str(project.checkout / "calc.py")
    result = await project.fix(
        replace(call("Bash", command="ls; env; cat notes.txt"), thinks=True),
        answer(**DIAGNOSIS, confidence="certain"),
        answer(**DIAGNOSIS, confidence="high"),
        call("Bash", command=f"cat > tests/test_add.py <<'END'\n{ADD_TEST}END"),
        answer(command=CHECK),
        call("Read", file_path=source),
        call("Edit", file_path=source, old_string="a - b", new_string="a + b"),
        answer(fixed=True, title="Add", summary="It adds now."),
        files=UNTESTED | OWN_SETTINGS | {"notes.txt": SECRET},
        evidence=Evidence(message="add(2, 3) gives -1."),
        conventions="Use no semicolons.",
    )
    assert (result.outcome, result.cost_usd > 0) == ("fixed", True)
    assert [file.path for file in parse_patch(result.patch)] == ["calc.py", "tests/test_add.py"]
    request = project.model.requests[1]
    assert MARK in request.tool_results[0]
    assert "Use no semicolons." in request.system
    unwanted = (project.model.key, SECRET, "-ran", "FROM_SETTINGS", "untrusted branch")
    assert [word for word in unwanted if word in request.text] == []


async def test_the_budget_stops_it(project):
    spend = call("Bash", command="# " + "x" * 20_000)
    result = await project.fix(spend, files=FAILING, limits={"incident_usd": 0.06})
    assert (result.outcome, result.cost_usd <= 0.06) == ("over_budget", True)


async def test_a_refusal_is_named(project):
    assert (await project.fix(refuse())).reason == "The model refused the request."
