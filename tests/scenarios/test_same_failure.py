"""A failure is excused, tracked or closed only on evidence."""

import json
import random

from tests.formats import snapshots
from tests.rules.test_comparison import failing
from tests.rules.test_retries import NAMED_AS_FLAKY
from tests.scenarios.shop import fail, failing_test, open_pull, succeed, verdict, writes
from tests.world.github import Step


def deploy(reason):
    return Step("./deploy", f"{reason}\nError: the release was rolled back\n", exit_code=1)


def pytest_run(numbers):
    return Step(
        "pytest -q", failing(numbers, f"{len(numbers)} failed, 5 passed in 1s"), exit_code=1
    )


def push(stage, repo, *steps):
    repo.commit("main", {"note": str(len(repo.runs))})
    run = repo.start_run()
    run.finish_job("test", "failure", steps=list(steps))
    run.finish()
    writes(stage)
    return run


def failed_pull(stage, repo, step, branch="discounts"):
    pull = open_pull(repo, branch=branch)
    fail(pull.start_run(), step)
    writes(stage)
    return pull


def open_incidents(stage):
    stored = (json.loads(stage.redis.get(key)) for key in stage.redis.keys("autofix:*:incident:*"))
    return sorted(
        each["evidence"]["failures"][0]["summary"] for each in stored if not each["closed_at"]
    )


def states(repo):
    return [issue.state for issue in repo.issues]


def test_another_fault_behind_the_same_last_line_is_not_excused_and_has_its_own_issue(stage, repo):
    push(stage, repo, deploy("The bucket is full"))
    same = failed_pull(stage, repo, deploy("The bucket is full"), "same")
    other = failed_pull(stage, repo, deploy("The chart has no name"))
    assert verdict(same) == "**1 failure on `SHA`: already failing on `main`.**"
    assert verdict(other) == "**1 failure on `SHA`: may differ from the failure on `main`.**"
    assert "Tracked in" not in other.app_comments[0].body
    other.comment("/autofix issue")
    writes(stage)
    assert ["no name" in issue.body for issue in repo.issues] == [False, True]


def test_every_leg_has_to_fail_as_the_base_branch_does(stage, repo):
    push(stage, repo, failing_test())
    pull = open_pull(repo)
    run = pull.start_run()
    run.finish_job("test (1)", "failure", steps=[failing_test()])
    writes(stage)
    run.finish_job("test (2)", "failure", steps=[failing_test(error="assert None == 700")])
    run.finish()
    writes(stage)
    assert verdict(pull) == "**1 failure on `SHA`: may differ from the failure on `main`.**"


def test_one_more_than_400_failing_tests_is_named(stage, repo):
    push(stage, repo, pytest_run(range(400)))
    same = failed_pull(stage, repo, pytest_run(range(399, 0, -1)), "same")
    more = failed_pull(stage, repo, pytest_run(range(401)))
    assert verdict(same) == "**1 failure on `SHA`: already failing on `main`.**"
    assert verdict(more) == "**1 failure on `SHA`: not seen on `main`.**"
    assert "has 400 of these too, but not `t.py::test_400 failed" in more.app_comments[0].body


def test_many_tests_in_any_order_are_one_issue_as_they_come_and_go(stage, repo):
    for seed, count in enumerate((30, 30, 30, 31, 12)):
        push(stage, repo, pytest_run(random.Random(seed).sample(range(count), count)))
        assert (len(open_incidents(stage)), states(repo)) == (1, ["open"])


def test_a_flaky_test_that_fails_in_other_words_is_not_called_flaky(stage, repo):
    succeed(push(stage, repo, failing_test()).rerun())
    writes(stage)
    same = failed_pull(stage, repo, failing_test(), "same")
    other = failed_pull(stage, repo, failing_test(error="assert None == 700"))
    assert verdict(same) == "**1 failure on `SHA`: flaky.**"
    assert verdict(other) == "**1 failure on `SHA`: new in this change.**"


def test_a_test_that_passed_on_retry_is_listed_as_flaky(stage, repo):
    push(stage, repo, Step("mvn test", NAMED_AS_FLAKY["surefire"], exit_code=1))
    assert ["total" in summary for summary in open_incidents(stage)] == [True]
    [flake] = snapshots.api(stage, "reader")("/api/flakes")["items"]
    assert "DoorTest.lock" in flake["summary"]


def test_a_fixed_test_recovers_while_its_job_fails_and_one_that_did_not_run_stays(stage, repo):
    lint = Step("ruff check", "a.py:1:1: F401 `os` imported but unused\n", exit_code=1)
    push(stage, repo, pytest_run([1, 2]))
    push(stage, repo, lint)
    assert states(repo) == ["open"] * 3
    push(stage, repo, Step("ruff check", "All checks passed!"), pytest_run([2]))
    assert open_incidents(stage) == ["t.py::test_2 failed: assert 2 == 0"]
    assert sorted(states(repo)) == ["closed", "closed", "open"]
