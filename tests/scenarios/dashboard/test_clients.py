import asyncio
from datetime import timedelta

import pytest
from mcp import Client, StdioServerParameters

from app.domain.access import ApiToken
from app.store.access import TokenStore
from app.store.services import ServiceStore
from tests.scenarios.dashboard.team import autofix, in_store
from tests.scenarios.shop import fail, failing_test, fix_discount, open_pull, succeed
from tests.world.server import wait_until


def test_a_token_does_only_what_its_scopes_say_until_it_is_revoked(stage, team):
    incident = team.break_main()
    calls = {
        "read": ("GET", f"/incidents/{incident}", None),
        "fix": ("POST", f"/incidents/{incident}/commands", {"verb": "issue"}),
        "operate": ("GET", "/audit", None),
    }
    for scope in calls:
        api = team.api_with(team.new_token(scope))
        answers = {need: api.request(m, path, json=body) for need, (m, path, body) in calls.items()}
        assert {need for need, answer in answers.items() if answer.status_code != 403} == {scope}
        assert answers[scope].status_code == 200
    in_store(stage, lambda redis: TokenStore(redis).revoke(f"{team.name}-read-fix"))
    assert team.api.get("/incidents").status_code == 401


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("/incidents?state=opne", "state: Input should be 'open', 'closed' or 'all'"),
        ("/incidents?repo=acme/shop", "repo: Extra inputs are not permitted"),
        ("/incidents?before=nan", "before: Input should be a finite number"),
        ("/scorecard?days=9999", "days: Input should be less than or equal to 180"),
        ("/runs/0?after=1", "after: String should match"),
    ],
)
def test_a_wrong_query_is_named(team, path, words):
    answer = team.api.get(path)
    assert (answer.status_code, words in answer.text) == (400, True), answer.text


def test_a_service_is_looked_at_afresh(stage, team):
    token = ApiToken(name="all-services", scopes=["read", "operate"], repositories=["*"])
    secret = in_store(stage, lambda redis: TokenStore(redis).create(token))

    def age(**query):
        answer = team.api_with(secret).get("/services/api", params=query)
        return answer.raise_for_status().json()["age_seconds"]

    async def make_old(redis):
        service = ServiceStore(redis, "api")
        async with service.edit_status() as status:
            status.checked_at -= timedelta(hours=1)

    age(fresh=True)
    in_store(stage, make_old)
    assert (age() >= 3600, age(fresh=True) < 3600) == (True, True)


def test_an_id_that_two_repositories_share_needs_its_repository(stage, team, neighbours):
    incident = team.break_main()
    assert neighbours.break_main() == incident
    show = ("incidents", "show", incident)
    answer = autofix(stage, *show, variables=stage.variables)
    assert (answer.returncode, "Name the repository" in answer.stderr) == (1, True)
    assert team.api.get(f"/incidents/{incident}").json()["repository"] == team.repo.full_name


def test_filters_and_flaky_tests(stage, team):
    team.break_main()
    run = fail(open_pull(team.repo, {"a.txt": ""}).start_run(), failing_test("test_clock"))
    stage.settle()
    succeed(run.rerun())
    stage.settle()

    def listed(**query):
        return [row["where"] for row in team.api.get("/incidents", params=query).json()["items"]]

    assert (listed(), listed(state="closed")) == (["branch main"], ["pull request #2"])
    assert (listed(state="all", kind="pull"), listed(cause="lint")) == (["pull request #2"], [])
    (flake,) = team.api.get("/flakes").json()["items"]
    assert ("test_clock" in flake["summary"], flake["times"]) == (True, 1)


def test_the_command_line_follows_a_fix(stage, team):
    incident = team.break_main()
    assert team.autofix("incidents", "list").stdout.startswith(f"{incident}\topen\tacme/")
    assert "│ E       assert 800 == 700" in team.autofix("incidents", "show", incident).stdout
    stage.model.add(*fix_discount())
    fix = team.autofix("incidents", "fix", incident, "--hint", "Mind the sign.")
    assert fix.returncode == 0, fix.stderr
    assert ("diagnose" in fix.stderr, "prove" in fix.stderr) == (True, True)
    assert fix.stdout.endswith(f"{team.repo.pulls[0].html_url}\n")
    cancel = team.autofix("incidents", "cancel", incident)
    assert (cancel.returncode, cancel.stdout) == (1, "No fix is in progress here.\n")
    assert team.autofix("incidents", "issue", "0123").returncode == 2
    assert "  Opened                                  1 ██" in team.autofix("stats").stdout


def test_credit_warns_once_and_then_stops_the_model(stage, team):
    incident, operator = team.break_main(), team.api_with(team.new_token("operate"))
    added = autofix(stage, "credit", "add", "0.001", "--note", "trial", variables=stage.variables)
    assert added.stdout == "Balance: US$0.00.\n", added.stderr
    try:
        for _ in range(2):
            run = team.order(incident, "fix").json()["run"]
            stage.settle()
            assert team.api.get(f"/runs/{run}").json()["outcome"] == "no_credit"
            wait_until(lambda: stage.redis.hexists("autofix:credit", "warned"), "the warning")
        assert sum("credit is running out" in m.text for m in stage.channels["ci"].threads) == 1
        assert team.autofix("credit", "show").returncode == 1
        assert operator.post("/credit", json={"usd": "nan"}).status_code == 400
        twice = [operator.post("/credit", json={"usd": 5, "key": "invoice-7"}) for _ in range(2)]
        assert [each.json()["balance_usd"] for each in twice] == [5.001, 5.001]
    finally:
        assert operator.delete("/credit").json()["balance_usd"] is None


def test_the_official_mcp_client_runs_a_triage_and_a_fix(stage, team, tmp_path):
    incident, log, notes = team.break_main(), tmp_path / "ci.log", []
    log.write_text(failing_test().output)
    stage.model.add(*fix_discount())
    server = StdioServerParameters(command=str(stage.program), args=["mcp"], env=team.variables)

    async def note(progress, total, message):
        notes.append(message)

    async def converse():
        async with Client(server) as client:
            return [
                await client.call_tool("triage", {"path": str(log)}),
                await client.call_tool("incidents"),
                await client.call_tool("fix", {"incident": incident}, progress_callback=note),
                await client.call_tool("issue", {"incident": incident}),
                await client.call_tool("diagnose", {"service": "api"}),
                await client.call_tool("triage", {"path": "/dev/stdin"}),
            ]

    *answers, no_service, no_file = asyncio.run(converse())
    assert [answer.content for answer in answers if answer.is_error] == []
    triage, incidents, fix, issue = (answer.structured_content for answer in answers)
    assert triage["failures"][0]["cause"] == "test"
    assert [row["id"] for row in incidents["items"]] == [incident]
    assert (fix["outcome"], fix["pull"]["url"]) == ("fixed", team.repo.pulls[0].html_url)
    assert any(words.startswith("prove: ") for words in notes)
    assert issue["issues"] == [team.repo.issues[0].html_url]
    assert (no_service.is_error, no_file.is_error) == (True, True)
    assert "There is no such service" in no_service.content[0].text
