from datetime import UTC, datetime

import pytest

from app.domain.incidents import Scope
from app.domain.runs import FixPull, Run
from app.store.runs import RunStore
from tests.app.fix import scripts
from tests.scenarios.dashboard.team import HTML, OPERATOR, Team, buttons, in_store, press, signed_in
from tests.scenarios.services.api import empty_cart
from tests.scenarios.shop import BROKEN_CART, fail, fix_average, fix_discount, succeed
from tests.world.models import Gate


def test_a_fix_from_its_button_to_its_revert_and_return(stage, team):
    page, wanda = team.page_of(team.break_main()), signed_in(stage, team.writer)
    stage.model.add(*fix_discount())
    run = press(wanda, page, "fix", hint=HTML, key="once").url.path
    stage.settle()
    assert press(wanda, page, "fix", hint=HTML, key="once").url.path == run
    text = wanda.get(run).text
    for words in (
        "Ready for review",
        "+    return sum(prices) - discount",
        "<code>total</code>",
        "1 passed",
    ):
        assert words in text
    assert ("&lt;script&gt;" in text, "<script" in text) == (True, False)

    def fixes():
        stage.settle()
        card = team.api.get("/scorecard").json()
        return {name for name, count in card["fixes"].items() if count}

    assert fixes() == {"proven", "opened"}
    (pull,) = team.repo.pulls
    merged = pull.merge()
    succeed(team.repo.start_run())
    assert fixes() == {"proven", "opened", "merged"}
    message = f'Revert "Subtract the discount"\n\nThis reverts commit {merged}.'
    team.repo.commit("undo", {"cart.py": BROKEN_CART}, message)
    succeed(team.repo.start_run("undo"))
    undo = team.repo.open_pull("undo")
    assert "reverted" not in fixes()
    undo.merge()
    assert fixes() == {"proven", "opened", "merged", "reverted"}
    fail(team.repo.start_run())
    assert fixes() == {"proven", "opened", "merged", "reverted", "recurred"}

    card = team.api.get("/scorecard").json()
    assert (card["by_cause"], card["share_without_model"]) == ({"test": 2}, 0)
    assert card["usd_per_merged_fix"] == card["cost_usd"] > 0
    assert 0 < card["median_seconds_to_fix"] < 600
    assert "Reverted" in wanda.get("/runs").text


@pytest.mark.parametrize("how", ["button", "push"])
def test_other_ways_to_revert(stage, team, how):
    repo = team.repo
    commit = repo.commit("autofix/earlier", {"a.txt": "fixed"})
    pull = repo.open_pull("autofix/earlier")
    run = Run(
        id="earlier",
        scope=Scope.branch("main"),
        incidents=[],
        conversations=[],
        requester=None,
        allowance="",
        created_at=datetime.now(UTC),
        finished=True,
        pull=FixPull(number=pull.number, url=pull.html_url, branch=pull.head),
    )
    in_store(stage, lambda redis: RunStore(redis, repo.id).add(run))
    in_store(stage, lambda redis: RunStore(redis, repo.id).link_pull(pull.number, run.id))
    pull.merge()
    stage.settle()
    if how == "button":
        repo.commit("undo", {"a.txt": None})
        repo.open_pull("undo", body=f"Reverts {repo.full_name}#{pull.number}").merge()
    else:
        repo.commit("main", {"a.txt": None}, f"Undo it\n\nThis reverts commit {commit}.")
        succeed(repo.start_run())
    stage.settle()
    assert team.api.get("/scorecard").json()["fixes"]["reverted"] == 1


def test_cancelling_from_the_runs_page(stage, team):
    page, wanda = team.page_of(team.break_main()), signed_in(stage, team.writer)
    gate = Gate(scripts.diagnose("Not sure yet.")[0])
    stage.model.add(gate)
    run = press(wanda, page, "fix").url.path
    gate.wait_until_reached()
    cancel = f"cancel:{run[-12:]}"
    assert ("live.js" in wanda.get(run).text, buttons(wanda.get(page))) == (True, [cancel])
    assert "stopped it" in press(wanda, run, cancel).text
    stage.settle()
    gate.release()
    (call, *_) = team.api_with(team.new_token("operate")).get("/credit").json()["items"]
    assert (call["kind"], call["usd"], call["run"]) == ("held", -call["reserve_usd"], run[-12:])

    stage.model.add(gate := Gate(scripts.diagnose("Still not sure.")[0]))
    newer = press(wanda, page, "fix", key="again").url.path
    gate.wait_until_reached()
    assert press(wanda, run, cancel).status_code == 409
    assert "stopped it" in press(wanda, newer, *buttons(wanda.get(newer))).text
    stage.settle()
    gate.release()


def test_a_services_evidence_is_for_operators_and_one_of_them_releases_its_patch(stage):
    team = Team(stage, "api", private=False)
    report = {"service": "api", "log": empty_cart("zebra") * 5}
    team.api_with(team.new_token("report", service="api")).post("/logs", json=report)
    stage.settle()
    (incident,) = team.api.get("/incidents").json()["items"]
    page = team.page_of(incident["id"])
    wanda, olga = signed_in(stage, team.writer), signed_in(stage, OPERATOR)
    stage.model.add(*fix_average())
    run = press(wanda, page, "fix").url.path
    stage.settle()

    evidence = ("zebra", "ZeroDivisionError", "if prices else 0")
    paths = ("/", page, "/runs", run, "/services")
    calls = ("/incidents", f"/incidents/{incident['id']}", "/runs", f"/runs/{run[-12:]}")
    seen = [wanda.get(path) for path in paths] + [team.api.get(path) for path in calls]
    assert not any(word in each.raise_for_status().text for each in seen for word in evidence)
    assert all(word in olga.get(page).text + olga.get(run).text for word in evidence)

    assert "has to read and release it" in olga.get(run).text
    (release,) = buttons(olga.get(run))
    assert (buttons(wanda.get(run)), press(wanda, run, release).status_code) == ([], 403)
    assert (press(olga, run, "release:0123456789ab").status_code, team.repo.pulls) == (409, [])
    assert "Ready for review" in press(olga, run, release).text
