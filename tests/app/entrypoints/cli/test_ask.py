import json
import subprocess

import pytest
import yaml

from tests.scenarios.chat import Health, conclude, look
from tests.scenarios.shop import FILES
from tests.stage import TOOLS, Stage
from tests.world.models import ScriptedModel, call


@pytest.fixture
def model():
    with ScriptedModel() as model:
        yield model
        model.assert_finished()


@pytest.fixture
def ask(tmp_path, model):
    def run(*arguments, settings=None, **variables):
        (tmp_path / "autofix.yml").write_text(yaml.safe_dump(settings))
        own = {"ANTHROPIC_API_KEY": model.key, "ANTHROPIC_BASE_URL": model.url}
        return subprocess.run(
            [TOOLS / "autofix", "ask", *arguments],
            env={"AUTOFIX_DATA_DIR": str(tmp_path), **own, **variables},
            capture_output=True,
            text=True,
        )

    return run


def test_it_answers_with_the_teams_notes(ask, model, tmp_path):
    (tmp_path / "knowledge").mkdir()
    (tmp_path / "knowledge/README.md").write_text("UAT is cluster blue.")
    (tmp_path / "knowledge/db.md").write_text("Fail over with patronictl.")
    with Health() as health:
        model.add(
            look(f"http {health.url}/ready", "notes read db"),
            conclude("The \x1b]0;x\x07database is down.", seen=["503", "patronictl"]),
        )
        done = ask("why", "is it down?", settings={"tools": {"internal_hosts": health.host}})
    assert done.returncode == 0, done.stderr
    assert "database is down.\n\n🔎 `http" in done.stdout
    assert "\x1b" not in done.stdout
    assert "notes read db" in done.stderr
    assert "UAT is cluster blue." in model.requests[0].system


def test_exit_statuses(ask):
    assert ask().returncode == 2
    keyless = ask("--json", "why?", ANTHROPIC_API_KEY="")
    assert keyless.returncode == 1
    assert "Set ANTHROPIC_API_KEY" in json.loads(keyless.stdout)["stopped"]


def test_drafts_are_written_where_they_are_not_yet_used(ask, model, tmp_path):
    model.add(
        call("answer", notes=[{"name": "../README.md", "text": "x"}]),
        call("answer", notes=[{"name": "README.md", "text": "UAT is blue."}]),
    )
    done = ask("--draft-notes")
    [draft] = tmp_path.rglob("*.md")
    assert (done.stdout, draft.read_text()) == (f"{draft}\n", "UAT is blue.\n")
    assert draft.parents[1] == tmp_path / "knowledge/drafts"


def test_beside_the_app_it_reads_github(tmp_path):
    with Stage(tmp_path) as stage:
        stage.github.create_repository("acme/shop", FILES)
        stage.model.add(look("github file acme/shop AGENTS.md"), conclude(seen=["whole cents"]))
        done = subprocess.run(
            [stage.program, "ask", "why?"], env=stage.variables, capture_output=True
        )
        assert done.returncode == 0, done.stderr
        stage.model.assert_finished()
    stored = b"".join(path.read_bytes() for path in stage.data.rglob("*.aof"))
    assert b"autofix:audit" in stored
    assert b"autofix:spent:day" in stored
