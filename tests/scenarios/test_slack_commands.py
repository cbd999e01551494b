"""From Slack to GitHub: an incident's buttons, the GitHub tool, and reruns as actions."""

import subprocess
import time
from types import SimpleNamespace

import pytest
from inline_snapshot import snapshot

from app.domain.ids import digest
from tests.scenarios.chat import ask, assert_clean, conclude, look, open_channel, rest, serve, trail
from tests.scenarios.shop import BROKEN_CART, FILES, fail, failing_test, fix_discount, said, writes
from tests.stage import Stage
from tests.world.server import wait_until

BOB, CAROL, GUS = "U0BOB", "U0CAROL", "U0GUS"
APPROVERS = "S0ONCALL"


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    def environment(mode, branches, **more):
        rerun = [{"repository": "acme/*", "pipelines": "ci.yml", "branches": branches}]
        return {"mode": mode, "approvers": APPROVERS, "rerun": rerun, **more}

    with Stage(tmp_path_factory.mktemp("office")) as stage:
        for name in ("bob", "carol", "gus"):
            stage.slack.create_user(name, guest=name == "gus")
        stage.slack.groups[APPROVERS] = [BOB, GUS]
        channel = open_channel(stage, repositories="acme/*", actions="*")
        stage.settings["slack"] |= {
            "channel": "#help",
            "grants": [
                {"who": APPROVERS, "repositories": "acme/*"},
                {"who": CAROL, "repositories": "other/*"},
            ],
        }
        stage.settings["actions"] = {
            "dev": environment("auto", ["dev", "uat", "prod"]),
            "uat": environment("approve", "uat"),
            "brief": environment("approve", "brief", expires_minutes=0.02),
            "prod": environment("off", "prod"),
        }
        serve(stage)
        yield SimpleNamespace(stage=stage, channel=channel)


@pytest.fixture
def stage(office):
    yield office.stage
    office.stage.github.assert_finished()
    assert_clean(office.stage)


@pytest.fixture
def channel(office):
    return office.channel


@pytest.fixture
def repo(stage):
    return stage.github.create_repository(f"acme/shop{time.time_ns()}", FILES)


def break_main(stage, channel, repo, *, really=False):
    repo.commit("main", {"cart.py": BROKEN_CART})
    run = repo.start_run()
    run.execute() if really else fail(run)
    assert writes(stage) == ["create_issue"]
    return run, channel.threads[-1]


def propose_rerun(stage, channel, repo, branch, seen="After your answer"):
    repo.commit(branch, {"note.txt": str(time.time_ns())})
    run = repo.start_run(branch)
    fail(run)
    writes(stage)
    script = (
        look(f"propose rerun github {repo.full_name} {run.id}"),
        conclude("A blip.", seen=[seen]),
    )
    return run, ask(stage, channel, "please rerun it", *script)[1:]


def test_the_fix_button_starts_one_run_for_who_has_the_grant(stage, channel, repo):
    _, thread = break_main(stage, channel, repo, really=True)
    assert list(thread.buttons) == ["Fix this", "Rerun"]
    button = thread.buttons["Fix this"]
    for user in (CAROL, GUS):
        stage.slack.press(channel, thread, button, by=user)
        rest(stage)
        assert f"Sorry <@{user}>, you have no grant" in thread.replies[-1].text
    assert writes(stage) == []
    stage.model.add(*fix_discount())
    stage.slack.sockets.acks_to_lose = 1
    stage.slack.press(channel, thread, button, by=BOB)
    rest(stage)
    assert writes(stage).count("create_pull") == 1
    assert thread.replies[2].text == "bob (Slack) asked for a fix."
    assert "Fix this" not in thread.buttons
    assert [outcome for *_, outcome in trail(stage, 3)] == [*["refused: no grant"] * 2, "done"]


def test_a_mention_in_an_incidents_thread_is_a_command_or_a_question(stage, channel, repo):
    stage.slack.lose_next_answer("chat.postMessage")
    before = len(channel.threads)
    run, thread = break_main(stage, channel, repo)
    assert len(channel.threads) == before + 1
    said_back = [
        reply.text
        for words, user in (("fix this", CAROL), ("cancel", BOB), ("issue", BOB), ("rerun", BOB))
        for reply in ask(stage, channel, words, by=user, thread=thread)
    ]
    assert [said(text.replace(repo.full_name, "acme/shop")) for text in said_back] == snapshot(
        [
            "Sorry <@U0CAROL>, you have no grant for acme/shop. Autofix's operator can add one under `slack.grants`.",
            "No fix is in progress here.",
            "Tracked in <https://github.test/acme/shop/issues/1|#1>.",
            "The failed jobs are running again.",
        ]
    )
    assert writes(stage) == ["rerun_failed_jobs"]
    ask(stage, channel, "fix or revert?", conclude(), thread=thread)
    assert f"run {run.id}" in stage.model.requests[-1].text
    assert "assert 800 == 700" in stage.model.requests[-1].text


def test_the_github_tool_reads_a_channels_repositories_and_no_others(stage, channel, repo):
    stage.github.create_repository("other/vault", FILES)
    repo.commit(
        "main", {".env": "MODE=dummy-hidden", "k8s/db.yaml": "kind: Secret\ndata: dummy-hidden"}
    )
    first = repo.resolve("main~1")
    run, _ = break_main(stage, channel, repo)
    repo.deploy().report("failure", "Health check failed")
    writes(stage)
    name, job = repo.full_name, run.jobs[0].id
    expected = {
        f"runs {name} main": f"{run.id} failure ci.yml main",
        f"run {name} {run.id}": f"job {job} failure test",
        f"log {name} {job}": "assert 800 == 700",
        f"file {name} cart.py": "sum(prices) + discount",
        f"file {name} ./cart.py {first} 2": "    return sum(prices) - discount",
        f"file {name} .": "tests/",
        f"file {name} missing.py": "GitHub answered 404",
        f"file {name} k8s/db.yaml": "may hold credentials",
        f"file {name} .env": "may hold credentials",
        f"diff {name} main": "+    return sum(prices) + discount",
        f"diff {name} {first}...main": "=== .env\n[not shown",
        f"deployments {name}": "failure Health check failed",
        f"incidents {name}": "open in branch:main",
        "file other/vault cart.py": "other/vault is not available here",
        "runs acme/nowhere": "GitHub answered 404",
    }
    ask(stage, channel, "why?", look(*(f"github {words}" for words in expected)), conclude())
    results = stage.model.requests[-1].tool_results
    for (words, fact), result in zip(expected.items(), results, strict=True):
        assert fact in result, words
    assert "dummy-hidden" not in stage.model.requests[-1].text
    argv = [stage.program, "tool", "github", f"file {name} cart.py"]
    done = subprocess.run(argv, env=stage.variables, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (f"{results[3]}\n", "")
    assert writes(stage) == []


def test_an_approval_is_a_named_persons_and_counts_once(stage, channel, repo):
    run, [proposal] = propose_rerun(stage, channel, repo, "uat")
    assert f"<!subteam^{APPROVERS}>: approve by" in proposal.text
    assert f"run {run.id}, attempt 1, uat at" in proposal.text
    approve = proposal.buttons["Approve"]
    stage.slack.press(channel, proposal, approve)
    stage.slack.react(channel, proposal, "white_check_mark", by=GUS)
    stage.slack.react(channel, proposal, "eyes", by=BOB)
    stage.slack.react(channel, channel.find(proposal.thread_ts), "white_check_mark", by=BOB)
    rest(stage)
    assert writes(stage) == []
    assert ["only the approvers" in reply.text for reply in channel.messages[-2:]] == [True] * 2
    for _ in range(3):
        stage.slack.press(channel, proposal, approve, by=BOB)
        stage.slack.react(channel, proposal, "white_check_mark", by=BOB)
    rest(stage)
    assert writes(stage) == ["rerun_failed_jobs"]
    assert proposal.text.startswith(":white_check_mark: *Done* in uat")
    assert (proposal.buttons, f"approved by <@{BOB}>" in proposal.shown) == ({}, True)
    assert [(kind, outcome) for kind, _, _, outcome in trail(stage, 10)] == snapshot(
        [
            ("proposal", "uat"),
            ("approval", "refused: not an approver"),
            ("approval", "refused: not an approver"),
            ("approval", "approved"),
            ("action", "done: Its failed jobs have been started."),
            ("approval", "refused: it is done"),
            ("approval", "refused: it is done"),
            ("approval", "refused: it is done"),
            ("approval", "refused: it is done"),
            ("approval", "refused: it is done"),
        ]
    )


def test_a_declined_or_expired_action_cannot_be_approved(stage, channel, repo):
    _, [declined] = propose_rerun(stage, channel, repo, "uat")
    stage.slack.react(channel, declined, "x", by=BOB)
    _, [expired] = propose_rerun(stage, channel, repo, "brief")
    wait_until(lambda: "Expired" in expired.text, "the expiry")
    for proposal in (declined, expired):
        stage.slack.react(channel, proposal, "white_check_mark", by=BOB)
    rest(stage)
    assert writes(stage) == []
    assert ("Declined" in declined.text, declined.buttons, expired.buttons) == (True, {}, {})


def test_an_approval_does_not_cover_what_has_changed_since(stage, channel, repo):
    _, [proposal] = propose_rerun(stage, channel, repo, "uat")
    repo.commit("uat", {"note.txt": "newer"})
    fail(repo.start_run("uat"), failing_test("test_other"))
    writes(stage)
    stage.slack.react(channel, proposal, "white_check_mark", by=BOB)
    rest(stage)
    assert writes(stage) == []
    assert "is not the latest of its pipeline" in proposal.shown


def test_an_action_whose_worker_died_is_not_begun_again(stage, channel, repo):
    _, [proposal] = propose_rerun(stage, channel, repo, "uat")
    key = f"autofix:slack:action:{digest(channel.id, proposal.thread_ts)}"
    stage.redis.set(key, stage.redis.get(key).replace(b'"waiting"', b'"running"'))
    stage.slack.react(channel, proposal, "white_check_mark", by=BOB)
    rest(stage)
    assert writes(stage) == []
    assert "Begun, with no known result" in proposal.text


def test_auto_acts_at_once_but_not_again_and_the_strictest_environment_decides(
    stage, channel, repo
):
    _, [done] = propose_rerun(stage, channel, repo, "dev")
    assert (done.text.startswith(":white_check_mark:"), writes(stage)) == (
        True,
        ["rerun_failed_jobs"],
    )
    refusals = {"dev": "less than 30 minutes ago", "prod": "not allow", "unlisted": "not allow"}
    for branch, refusal in refusals.items():
        _, proposals = propose_rerun(stage, channel, repo, branch, seen=refusal)
        assert (proposals, writes(stage)) == ([], [])
