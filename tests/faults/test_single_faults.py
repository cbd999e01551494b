"""Single faults at the worst moment, which a seeded run may or may not hit."""

import os
import signal

import pytest

from app.runs.job import MOST_STARTS
from app.store.credit import LEDGER
from app.store.keys import UNFINISHED_RUNS
from tests.faults import workload
from tests.scenarios.conftest import unstarted  # noqa: F401
from tests.scenarios.shop import failing_test
from tests.world.models import Gate
from tests.world.server import wait_until


@pytest.fixture
def stage(unstarted):  # noqa: F811
    unstarted.serve()
    yield unstarted
    for server in reversed(unstarted.servers):  # Or a write could come after the last look.
        server.stop()
    unstarted.github.take_writes()


@pytest.fixture
def repo(stage):
    return stage.github.create_repository("acme/shop", workload.FILES)


def ask_for_a_fix(stage, repo):
    """Returns while the model is thinking."""
    gate = Gate(workload.answer)
    stage.model.add(gate)
    pull = workload.failing_pull(repo, "change")
    pull.comment("/autofix")
    gate.wait_until_reached()
    return pull, gate


def test_a_call_in_flight_outlives_a_killed_redis(stage, repo):
    _, gate = ask_for_a_fix(stage, repo)
    stage.model.add(workload.answer, workload.answer)
    os.kill(stage.redis.info()["process_id"], signal.SIGKILL)
    gate.release()
    wait_until(lambda: len(repo.pulls) == 2, "the fix", 60)
    stage.settle()
    entries = stage.redis.zrange(LEDGER, 0, -1)
    assert [stage.redis.hget(entry, "kind") for entry in entries] == [b"settled"] * 3


def test_an_edit_that_answered_502_is_not_repeated(stage, repo):
    pull = workload.failing_pull(repo, "change")
    stage.settle()
    stage.github.take_writes()
    stage.github.fail_next("update_comment", after_write=True)
    stage.github.fail_next("update_check_run", after_write=True)
    run = pull.start_run()
    run.finish_job("unit", "failure", steps=[failing_test()])
    stage.settle()
    edits = [write.operation for write in stage.github.take_writes()]
    assert edits.count("update_comment") == 1
    assert [note["path"] for note in repo.app_checks[0].annotations] == ["tests/test_cart.py"]


def test_an_issue_whose_opening_answered_502_is_closed_when_the_branch_recovers(stage, repo):
    stage.github.fail_next("create_issue", after_write=True)
    # The retry fails too, which gives the branch time to recover.
    stage.github.before_next("create_issue", lambda: stage.github.fail_next("list_issues"))
    repo.commit("main", {"total.sh": workload.BROKEN})
    repo.start_run().finish_job("test", "failure", steps=[workload.check_step(passing=False)])
    stage.github.expect("create_issue")
    repo.commit("main", {"total.sh": workload.TOTAL})
    workload.run_checks(repo.start_run(), passing=True)
    stage.settle()
    assert [issue.state for issue in repo.issues] == ["closed"]


def test_an_outage_does_not_use_up_a_runs_starts(stage, repo):
    pull = workload.failing_pull(repo, "change")
    stage.settle()
    stage.model.add(*[workload.answer] * 3)
    stage.github.fail_next("git_fetch", times=MOST_STARTS)
    pull.comment("/autofix")

    def skip_the_waits():
        for run in stage.redis.zrange(UNFINISHED_RUNS, 0, -1):
            stage.redis.zadd(UNFINISHED_RUNS, {run: 1}, xx=True)

    stage.settle(meanwhile=skip_the_waits)
    assert "**Fixed.**" in pull.app_comments[0].body


@pytest.mark.parametrize("secondary", [False, True])
def test_a_rate_limit_is_obeyed_and_holds_up_no_other_installation(stage, repo, secondary):
    stage.github.rate_limit_next("get_pull", seconds=3600, secondary=secondary)
    limited = workload.failing_pull(repo, "change")
    wait_until(lambda: "rate limit" in stage.logs, "the limit")
    workload.run_checks(limited.start_run(), passing=False)
    other = workload.failing_pull(
        stage.github.create_repository("bolt/shop", workload.FILES), "change"
    )
    wait_until(lambda: other.app_comments, "the other installation's comment")
    run = str(repo.runs[-1].id)
    assert [call.path for call in stage.github.calls if call.path.endswith(run)] == []


def test_an_uninstall_leaves_nothing_of_work_in_flight_or_of_late_deliveries(stage, repo):
    _, gate = ask_for_a_fix(stage, repo)
    stage.settle(fixes=False)
    earlier = list(stage.github.webhooks.deliveries)
    repo.installation.uninstall()
    stage.settle()
    gate.release()
    for delivery in earlier:
        stage.github.webhooks.redeliver(delivery)
    stage.settle()
    assert stage.redis.keys(f"*{repo.id}*") + stage.redis.keys(f"*{repo.installation.id}*") == []
    assert stage.redis.keys("autofix:repositor*") == []
    assert list((stage.data / "checkouts").iterdir()) == []


def test_a_missed_delivery_that_cannot_be_fetched_holds_up_no_other(unstarted):  # noqa: F811
    github = unstarted.github
    unstarted.serve("--role", "web").stop()
    issue = github.create_repository("acme/shop", workload.FILES).open_issue("A question")
    for _ in range(2):
        issue.comment("/autofix help")
    github.webhooks.wait()
    github.fail_next("get_delivery", 404)
    github.allow("react_to_comment")
    unstarted.serve("--role", "worker")
    github.expect("create_comment")


def test_hostile_markdown_does_not_stall_intake(stage, repo):
    """GitHub waits ten seconds for an answer, and so does the stand-in."""
    issue = repo.open_issue("A question")
    for filler in (">#\nb\n", ">" * 19 + "a\nb\n", "- ", "[a](", "*_"):
        issue.comment((filler * 65_536)[:65_500] + "\n\n/autofix help")
    stage.settle()
    assert all(delivery.status for delivery in stage.github.webhooks.deliveries)
    assert len(issue.app_comments) == 5
