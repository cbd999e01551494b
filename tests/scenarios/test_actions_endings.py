"""Red marks of GitHub Actions that are no failure, and logs that come late."""

from datetime import UTC, datetime, timedelta

import pytest

from app.queue.jobs import QueueName
from tests.scenarios.shop import (
    FILES,
    FIRST_REPORT,
    fail,
    failing_test,
    open_pull,
    succeed,
    verdict,
    writes,
)
from tests.world.github import WORKFLOW, Step
from tests.world.github.site import timestamp
from tests.world.server import wait_until

INTERRUPTED = [Step("./deploy.sh", "##[error]The operation was canceled.")]
TIME_LIMIT = {
    "path": ".github",
    "start_line": 1,
    "end_line": 1,
    "annotation_level": "failure",
    "message": "The job has exceeded the maximum execution time of 10m0s",
}
REJECTED = TIME_LIMIT | {
    "message": "The deployment was rejected or didn't satisfy other protection rules."
}
EXPERIMENTAL = """\
on: [push, pull_request]
jobs:
  test:
    continue-on-error: ${{ matrix.python == 'nightly' }}
    strategy: {matrix: {python: [stable, nightly]}}
  canary:
    continue-on-error: ${{ vars.LENIENT == 'yes' }}
  more:
    uses: ./.github/workflows/more.yml
  shared:
    uses: acme/workflows/.github/workflows/lint.yml@v1
"""
WORKFLOWS = {
    WORKFLOW: EXPERIMENTAL,
    ".github/workflows/more.yml": "on: workflow_call\njobs: {audit: {continue-on-error: true}}",
}


def test_a_cancelled_or_rejected_deployment_is_no_outage_but_one_that_timed_out_is(stage, repo):
    run = repo.start_run()
    run.start_job("deploy", environment="production")
    run.finish_job("deploy", "cancelled", steps=INTERRUPTED)
    assert writes(stage) == []
    run.finish()
    repo.deploy().report("failure", log_url=run.html_url)  # As a step of the job reports it.
    assert writes(stage) == []

    run = repo.start_run()
    run.start_job("deploy", environment="production")
    with run.site.lock:
        ended_ago(run.finish_job("deploy", "failure", annotations=[REJECTED]), hours=1)
    run.finish()
    assert writes(stage) == []

    run = repo.start_run()
    run.start_job("deploy", environment="production")
    run.finish_job("deploy", "cancelled", steps=INTERRUPTED, annotations=[TIME_LIMIT])
    assert writes(stage) == ["create_issue"]
    run.finish()
    assert writes(stage) == []
    assert "Failed in `production`" in repo.issues[0].body
    assert "exceeded the maximum execution time" in repo.issues[0].body


@pytest.mark.parametrize("links_to", ["job", "run"])
def test_a_deployments_status_can_come_before_its_job_is_cancelled(stage, repo, links_to):
    run = repo.start_run()
    job = run.start_job("deploy")
    repo.deploy().report("error", log_url={"job": job, "run": run}[links_to].html_url)
    wait_until(lambda: "job postponed" in stage.logs or repo.issues, "the status to be read")
    run.finish_job("deploy", "cancelled", steps=INTERRUPTED)
    run.finish()
    assert writes(stage) == []


def test_a_job_that_may_fail_opens_no_issue_and_delays_no_other(stage, repo):
    repo.commit("main", WORKFLOWS | {".github/autofix.yml": "automatic: [checks]"})
    run = repo.start_run()
    for name in ("test (nightly)", "more / audit", "canary", "shared / lint"):
        run.finish_job(name, "failure", steps=[failing_test()], continue_on_error=True)
        assert writes(stage) == []
    assert succeed(run, "test (stable)").conclusion == "success"
    assert writes(stage) == []

    repo.commit("main", {".github/autofix.yml": "automatic: []"})
    run = repo.start_run()
    for name in ("test (nightly)", "more / audit"):
        run.finish_job(name, "failure", steps=[failing_test()], continue_on_error=True)
    run.finish_job("test (stable)", "failure", steps=[failing_test("test_tax")])
    run.finish_job("canary", "failure", steps=[failing_test("test_canary")])
    assert writes(stage) == ["create_issue"]
    run.finish()
    assert writes(stage) == ["create_issue"]
    assert ["test_tax" in repo.issues[0].title, "test_canary" in repo.issues[1].title] == [True] * 2


def test_allowing_a_job_to_fail_closes_its_issue(stage, repo):
    fail(repo.start_run(), job="test (nightly)")
    assert writes(stage) == ["create_issue"]
    repo.commit("main", WORKFLOWS)
    run = repo.start_run()
    run.finish_job("test (nightly)", "failure", steps=[failing_test()], continue_on_error=True)
    run.finish()
    assert writes(stage) == []
    assert repo.issues[0].state == "closed"
    assert "allowed to fail" in repo.issues[0].body


def test_a_pull_request_is_told_at_once_and_corrected_if_the_job_was_allowed_to_fail(stage, repo):
    repo.commit("main", WORKFLOWS | {".github/autofix.yml": "automatic: [checks]"})
    pull = open_pull(repo)
    run = pull.start_run()
    run.finish_job("canary", "failure", steps=[failing_test()], continue_on_error=True)
    assert writes(stage) == FIRST_REPORT
    run.finish()
    assert writes(stage) == []
    assert verdict(pull) == "**Green on `SHA`, but for jobs that are allowed to fail.**"


def test_a_run_that_a_policy_blocks_is_not_the_pull_requests_fault(stage):
    repo = stage.github.create_repository("acme/open", FILES, private=False)
    labeler = {"workflow": ".github/workflows/label.yml", "event": "pull_request_target"}
    pull = open_pull(repo, {WORKFLOW: FILES[WORKFLOW] + "\n"})
    assert pull.start_run(**labeler).conclusion == "startup_failure"
    assert writes(stage) == []
    run = fail(pull.start_run())
    assert writes(stage) == FIRST_REPORT
    succeed(run.rerun())
    assert writes(stage) == ["create_issue"]  # That of the flaky tests.
    assert verdict(pull) == "**All green on `SHA`.**"

    repo.blocked_events |= {"pull_request", "push"}
    open_pull(repo, branch="other").start_run()
    assert writes(stage) == []
    repo.start_run()
    assert writes(stage) == ["create_issue"]
    assert "Actions policy" in repo.issues[-1].body
    assert "invalid" not in repo.issues[-1].body


def ended_ago(job, **time):
    job.completed_at = timestamp(datetime.now(UTC) - timedelta(**time))


def fail_with_no_log_yet(stage, run):
    """Gives the job and its log."""
    with run.site.lock:
        job = run.finish_job("test", "failure", steps=[failing_test()])
        log, job.log = job.log, None
        ended_ago(job, seconds=15)
    return job, log


def read_logs_again(stage):
    """Skips the wait, and returns once every log that was missing has been found."""

    def is_done():
        for job in stage.redis.zrange(QueueName.LOGS, 0, -1):
            stage.redis.zadd(QueueName.LOGS, {job: 1}, xx=True)
        return not stage.redis.exists(QueueName.LOGS)

    wait_until(is_done, "the logs to be read again")


def test_a_late_log_replaces_what_a_pull_request_was_told(stage, repo):
    pull = open_pull(repo)
    run = pull.start_run()
    job, log = fail_with_no_log_yet(stage, run)
    run.finish()
    assert writes(stage) == FIRST_REPORT
    assert "no log" in pull.app_comments[0].body
    job.log = log
    read_logs_again(stage)
    assert writes(stage) == []
    assert verdict(pull) == "**1 failure on `SHA`: not seen on `main`.**"
    assert "test_discount" in pull.app_comments[0].body
    assert "no log" not in pull.app_comments[0].body


@pytest.mark.parametrize("environment", [None, "production"])
def test_an_issue_waits_for_a_late_log_and_holds_up_no_other(stage, repo, environment):
    run = repo.start_run()
    run.start_job("test", environment=environment)
    job, log = fail_with_no_log_yet(stage, run)
    fail(run, failing_test("test_tax"), job="tax")
    assert writes(stage) == ["create_issue"]
    job.log = log
    read_logs_again(stage)
    assert writes(stage) == ["create_issue"]
    assert "test_discount" in repo.issues[1].title
    assert ("Failed in `production`" in repo.issues[1].body) == bool(environment)


def test_a_log_that_never_comes_is_given_up(stage, repo):
    run = repo.start_run()
    job, _ = fail_with_no_log_yet(stage, run)
    run.finish()
    assert writes(stage) == []
    ended_ago(job, hours=1)
    read_logs_again(stage)
    assert writes(stage) == ["create_issue"]
    assert "no log" in repo.issues[0].body
