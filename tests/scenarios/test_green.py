"""What it takes to be called green, and what Autofix's own check suite holds up."""

import pytest

from tests.scenarios.shop import (
    FILES,
    FIRST_REPORT,
    PULL,
    REACTION,
    fail,
    fix_discount,
    fix_status,
    open_pull,
    red_pull,
    succeed,
    verdict,
    writes,
)
from tests.world.github import WORKFLOW
from tests.world.github.checks import queue_suite

NOT_YET = "**No failure on `SHA` so far; not every check has passed yet.**"


def test_only_the_check_that_failed_can_say_that_a_fix_has_passed(stage, repo):
    triggers = "{pull_request: {branches: [main]}, workflow_dispatch: null}"
    repo.commit("main", {WORKFLOW: FILES[WORKFLOW].replace("[push, pull_request]", triggers)})
    pull = red_pull(stage, repo)
    stage.model.add(*fix_discount())
    pull.comment("/autofix")
    assert writes(stage) == sorted([*PULL, REACTION])
    fix = repo.pulls[1]
    with pytest.raises(ValueError, match="does not run"):
        fix.start_run()

    repo.report_status(fix.head, "license/cla", "success")
    succeed(fix.start_run(workflow=".github/workflows/title.yml"), job="test")
    run = repo.start_run(fix.head, event="workflow_dispatch")
    run.finish_job("test", "skipped")
    succeed(run, job="changes")
    assert writes(stage) == []
    assert "have passed" not in fix_status(pull)

    succeed(repo.start_run(fix.head, event="workflow_dispatch"))
    assert writes(stage) == ["create_comment"]
    assert "its checks have passed" in fix_status(pull)


def test_a_pull_request_is_green_once_what_failed_has_passed_or_is_gone(stage, repo):
    pull = open_pull(repo)
    fail(pull.start_run())
    repo.report_status("discounts", "jenkins", "failure")
    assert writes(stage) == FIRST_REPORT

    repo.commit("discounts", {"README.md": "Shop\n"})
    repo.report_status("discounts", "jenkins", "success")
    assert (writes(stage), verdict(pull)) == ([], NOT_YET)
    run = pull.start_run()
    run.finish_job("test", "skipped")
    run.finish()
    assert (writes(stage), verdict(pull)) == ([], NOT_YET)

    repo.commit("discounts", {WORKFLOW: FILES[WORKFLOW].replace("  test:", "  unit:")})
    run = pull.start_run()
    run.finish_job("deploy", "skipped")
    succeed(run, job="unit")
    assert (writes(stage), verdict(pull)) == ([], "**All green on `SHA`.**")


def test_the_automatic_check_suite_is_completed_and_switched_off(stage, repo):
    repo.automatic_suites = True
    repo.commit("main", {"README.md": "Shop\n"})
    assert writes(stage) == ["create_check_run", "set_suite_preferences"]
    [requested] = [d for d in stage.github.webhooks.deliveries if d.name == "check_suite.requested"]
    stage.github.webhooks.redeliver(requested)
    repo.commit("main", {"README.md": "A shop\n"})
    assert (writes(stage), repo.queued_suites) == ([], set())


def test_each_suite_is_completed_where_github_refuses_to_switch_them_off(stage, repo):
    repo.automatic_suites = True
    stage.github.fail_next("set_suite_preferences", 403)
    for text in ("Shop\n", "A shop\n"):
        repo.commit("main", {"README.md": text})
        assert (writes(stage), repo.queued_suites) == (["create_check_run"], set())
    assert {check.conclusion for check in repo.app_checks} == {"neutral"}


def test_a_suite_that_is_run_again_does_not_stay_queued(stage, repo):
    pull = open_pull(repo)
    fail(pull.start_run())
    assert writes(stage) == FIRST_REPORT
    repo.app_checks[0].rerequest()
    assert (writes(stage), repo.queued_suites) == (["create_check_run", "create_comment"], set())
    queue_suite(repo, pull.head_sha, "rerequested")
    assert (writes(stage), repo.queued_suites) == (["create_check_run"], set())
    repo.app_checks[1].rerequest()
    assert (writes(stage), repo.queued_suites) == (["create_check_run"], set())
