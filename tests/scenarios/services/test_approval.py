import pytest
from inline_snapshot import snapshot

from tests.scenarios.services.api import ask
from tests.scenarios.shop import last_reply, said
from tests.world.github.gates import DeploymentGate


@pytest.fixture(autouse=True)
def with_the_rule(unstarted):
    unstarted.github.app.permissions["deployments"] = "write"
    unstarted.github.app.events.append("deployment_protection_rule")


def gate_of(stage, run, environment="production"):
    gate = DeploymentGate(run, environment)
    stage.settle()
    return gate


def test_a_commit_that_a_member_pushed_or_merged_is_approved(stage, repo):
    pushed = gate_of(stage, repo.start_run(by="bob"))
    assert (pushed.state, pushed.comments) == ("approved", ["`bob` pushed this commit."])

    bot = stage.github.app.login
    repo.commit("autofix/1", {"a": "b"}, by=bot)
    assert gate_of(stage, repo.start_run("autofix/1", by=bot), "preview").state == "waiting"
    repo.open_pull("autofix/1", by=bot).merge(by="bob")
    merged = gate_of(stage, repo.start_run(by="github-merge-queue[bot]"))
    assert (merged.state, merged.comments) == ("approved", ["`bob` merged this commit."])


def test_any_other_commit_waits_for_a_member(stage, repo):
    # Its author is a member in name, and a member starts the run, but a bot has pushed it.
    repo.commit("main", {"a": "b"}, by="alice")
    repo.start_run(by="renovate[bot]")
    run = repo.start_run(event="workflow_dispatch", by="alice")
    stage.github.fail_next("review_deployment", 502, after_write=True)
    gates = [gate_of(stage, run), gate_of(stage, run, "staging"), gate_of(stage, run, "demo")]
    (issue,) = repo.issues
    assert said(f"{issue.title}\n{issue.body}\n{gates[0].comments}") == snapshot("""\
Approve the deployment of SHA
No member has pushed or merged [`SHA`](https://github.test/acme/shop/commit/SHA), so its deployment waits:

- [`production`](https://github.test/acme/shop/actions/runs/ID)
- [`staging`](https://github.test/acme/shop/actions/runs/ID)
- [`demo`](https://github.test/acme/shop/actions/runs/ID)

Review the commit. To deploy it, comment `/autofix approve`.

<!-- autofix:issue:approval:SHA -->
['No member has pushed or merged this commit. One can [approve it](https://github.test/acme/shop/issues/1).']\
""")

    issue.comment("/autofix approve", by="rita")
    stage.settle()
    assert {gate.state for gate in gates} == {"waiting"}
    gates[1].state = "cancelled"
    ask(stage, issue, "/autofix approve")
    assert [gate.state for gate in gates] == ["approved", "cancelled", "approved"]
    assert issue.state == "closed"
    assert gate_of(stage, run, "later").comments == ["`alice` approved this commit."]

    other = repo.open_issue("Approve the deployment", issue.body)
    ask(stage, other, "/autofix approve")
    assert last_reply(other) == "No deployment is waiting for approval here."
