"""`autofix ask`, `tool` and `diagnose`."""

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


@pytest.fixture
def tool(tmp_path):
    """With no settings, and with no kubectl or az to start."""

    def run(*arguments):
        argv = [TOOLS / "autofix", "tool", *arguments]
        variables = {"AUTOFIX_DATA_DIR": str(tmp_path), "PATH": str(tmp_path)}
        done = subprocess.run(argv, env=variables, capture_output=True, text=True)
        return done.returncode, done.stdout, done.stderr

    return run


def test_a_dry_run_shows_the_rebuilt_call(tool):
    shown = "kubectl get pods --namespace=shop\n"
    assert tool("kubectl", "-n shop get po", "--dry-run") == (0, shown, "")


def test_output_comes_from_a_file_as_powershell_saves_it(tool, tmp_path):
    (tmp_path / "vm.json").write_text('{\r\n"name": "web", "zones": null}\r\n', "utf-16")
    assert tool("az", "vm show -n web", "--from", tmp_path / "vm.json") == (0, "name=web\n", "")


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["kubectl", "get secrets"], 1, "Refused: Secrets are never read."),
        (["kubectl", "get pods"], 1, "kubectl cannot be started"),
        (["jira", "issue OPS-1"], 2, "Set tools.jira"),
        (["notes", "read dns"], 1, "There is no such note"),
        (["helm", "list"], 2, "kubectl"),
    ],
)
def test_a_tools_exit_status(tool, arguments, status, said):
    code, output, errors = tool(*arguments)
    assert (code, output) == (status, "")
    assert said in errors


EXITED = [{"Name": "/api", "State": {"Status": "exited", "ExitCode": 1}}]


@pytest.fixture
def diagnose(tmp_path):
    def run(*arguments):
        variables = {"AUTOFIX_DATA_DIR": str(tmp_path), "PATH": ""}
        return subprocess.run(
            [TOOLS / "autofix", "diagnose", *arguments],
            cwd=tmp_path,
            env=variables,
            text=True,
            capture_output=True,
        )

    return run


def test_files_as_powershell_saves_them(diagnose, tmp_path):
    (tmp_path / "state").write_text(json.dumps(EXITED), "utf-16")
    (tmp_path / "log").write_text("ERROR login failed, password=swordfish99\r\n" * 3, "utf-16")
    done = diagnose("--from=state", "--logs=log", "--json")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["verdict"]) == (1, "failing")
    assert [(each["rule"], each["next"]) for each in answer["findings"]] == [
        ("service.exited", "docker logs api"),
        ("service.repeated-error", "docker logs api"),
    ]
    assert "swordfish" not in done.stdout


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "Give either"),
        (["--from=absent"], "absent: No such file"),
        (["--from=autofix.yml"], "It is not JSON"),
        (["apj"], "Did you mean api?"),
        (["api"], "podman cannot be started"),
    ],
)
def test_a_wrong_call_says_why(diagnose, tmp_path, arguments, complaint):
    (tmp_path / "autofix.yml").write_text("services:\n  api: {repository: a/b, podman: api}\n")
    done = diagnose(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert complaint in done.stderr


def test_a_redis_that_cannot_be_reached_is_named(tmp_path):
    (tmp_path / "autofix.yml").write_text("services: {api: {repository: acme/shop, docker: api}}")
    variables = {"AUTOFIX_DATA_DIR": str(tmp_path), "AUTOFIX_REDIS_URL": f"unix://{tmp_path}/none"}
    argv = [TOOLS / "autofix", "tool", "diagnose", "api"]
    done = subprocess.run(argv, env=variables, capture_output=True, text=True)
    assert (done.returncode, "Redis cannot be reached" in done.stderr) == (2, True)
