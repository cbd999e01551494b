"""Incidents that end in another way than by their check passing."""

from app.domain.incidents import Incident
from tests.scenarios.shop import (
    BROKEN_CART,
    FILES,
    FIRST_REPORT,
    REACTION,
    fail,
    failing_test,
    last_reply,
    open_pull,
    succeed,
    verdict,
    writes,
)
from tests.world.github import WORKFLOW

DOCS = ".github/workflows/docs.yml"


def closures(stage):
    """Of every incident, by its scope. None while it is open."""
    stage.settle()
    keys = stage.redis.keys("autofix:*[0-9]:incident:*")
    incidents = map(Incident.model_validate_json, stage.redis.mget(keys))
    return {incident.scope.key: incident.closure for incident in incidents}


def change_workflow(repo):
    repo.commit("main", {WORKFLOW: f"{FILES[WORKFLOW]}# {len(repo.runs)}\n"})
    return repo.start_run()


def test_an_issue_closes_with_its_job_or_workflow_and_not_when_that_only_did_not_run(stage, repo):
    repo.commit("main", {DOCS: "on: push\n"})
    fail(repo.start_run(), job="test (3.11)")
    stage.settle()
    fail(repo.start_run(workflow=DOCS), failing_test("test_links", "KeyError: 'a'"))
    assert writes(stage) == ["create_issue"] * 2

    repo.commit("main", {"README.md": "A matrix of what has changed leaves that leg out.\n"})
    succeed(repo.start_run(), job="test (3.12)")
    stage.settle()
    skipping = change_workflow(repo)
    skipping.finish_job("test", "skipped")
    succeed(skipping, job="lint")
    stage.settle()
    fail(change_workflow(repo), job="unit")
    assert writes(stage) == []
    assert [issue.state for issue in repo.issues] == ["open", "open"]

    repo.commit("main", {DOCS: None})
    succeed(repo.start_run(), job="unit")
    assert writes(stage) == []
    assert [issue.state for issue in repo.issues] == ["closed", "closed"]
    assert "**Recovered**" in repo.issues[0].body
    assert "**That job no longer exists.**" in repo.issues[1].body


def test_an_incident_follows_a_person_who_closes_and_reopens_its_issue(stage, repo):
    repo.commit("main", {"cart.py": BROKEN_CART})
    fail(repo.start_run())
    assert writes(stage) == ["create_issue"]
    [issue] = repo.issues
    issue.close()
    assert closures(stage) == {"branch:main": "by_hand"}

    pull = open_pull(repo, {"README.md": "Shop\n"})
    fail(pull.start_run())
    assert writes(stage) == FIRST_REPORT
    assert verdict(pull) == "**1 failure on `SHA`: already failing on `main`.**"
    assert issue.state == "closed"

    issue.reopen()
    assert closures(stage) == {"branch:main": None, "pull:2": None}
    issue.close()  # As "Fixes #1" does, before the checks have run.
    assert closures(stage)["branch:main"] == "by_hand"
    succeed(change_workflow(repo))
    assert closures(stage) == {"branch:main": "recovered", "pull:2": None}
    assert "It has since been fixed there" in pull.app_comments[0].body
    assert (writes(stage), issue.state) == ([], "closed")


def test_a_bug_report_and_a_branch_take_their_incidents_with_them(stage, repo):
    report = repo.open_issue("It crashes")
    report.comment("/autofix explain")
    repo.commit("draft", {"cart.py": BROKEN_CART})
    fail(repo.start_run("draft"))
    assert closures(stage) == {"report:1": None, "branch:draft": None}
    report.close("not_planned")
    repo.delete_branch("draft")
    report.comment("/autofix")
    assert closures(stage) == {"report:1": "by_hand", "branch:draft": "removed"}
    assert (
        last_reply(report) == "That did not work. This issue is closed. Reopen it, and ask again."
    )
    report.reopen()
    assert closures(stage)["report:1"] is None
    assert writes(stage) == [*["create_comment"] * 2, *[REACTION] * 2]

    stage.github.webhooks.hold()  # A removal that comes after the repository is back is no news.
    repo.installation.remove(repo)
    repo.installation.add(repo)
    stage.github.webhooks.release()
    assert "report:1" in closures(stage)
