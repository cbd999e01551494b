"""Which pull request, branch or environment a result belongs to."""

from tests.scenarios.shop import (
    BROKEN_CART,
    CART,
    FIRST_REPORT,
    fail,
    open_pull,
    succeed,
    verdict,
    writes,
)
from tests.world.github.actions import WorkflowRun


def test_a_forks_branch_cannot_pose_as_the_merge_queue(stage, repo):
    innocent = open_pull(repo)
    branch = f"gh-readonly-queue/main/pr-{innocent.number}-abc123"
    repo.fork("mallory").commit(branch, {"cart.py": BROKEN_CART}, by="mallory")
    pull = repo.open_pull(f"mallory:{branch}", by="mallory")
    fail(pull.start_run())
    assert writes(stage) == FIRST_REPORT
    assert (len(innocent.app_comments), len(pull.app_comments)) == (0, 1)


def test_a_run_that_autofixs_own_posts_could_start_opens_no_issue(stage, repo):
    for event in ("issues", "issue_comment"):
        fail(repo.start_run(workflow=".github/workflows/label.yml", event=event))
    assert writes(stage) == []


def test_all_green_comes_when_code_scanning_ends_last(stage, repo):
    pull = open_pull(repo)
    run = fail(pull.start_run())
    assert writes(stage) == FIRST_REPORT
    path, ref = "dynamic/github-code-scanning/codeql", f"refs/pull/{pull.number}/head"
    scan = WorkflowRun(repo, path, "dynamic", ref, pull.head_sha, "alice")
    succeed(run.rerun())
    stage.settle()
    assert "All green" not in verdict(pull)
    succeed(scan, job="Analyze")
    assert writes(stage) == ["create_issue"]  # Of flaky tests.
    assert verdict(pull) == "**All green on `SHA`.**"


def test_a_retargeted_pull_request_is_judged_against_its_new_base(stage, repo):
    repo.commit("release", {"VERSION": "2\n"})
    pull = open_pull(repo)
    fail(pull.start_run())
    assert writes(stage) == FIRST_REPORT
    pull.retarget("release")
    assert writes(stage) == []
    assert verdict(pull) == "**1 failure on `SHA`: not seen on `release`.**"


def test_a_late_status_of_a_merged_pull_request_is_not_mains(stage, repo):
    pull = open_pull(repo)
    pull.merge()
    repo.report_status(pull.head_sha, "coverage/patch", "failure", "40% of the diff is covered")
    assert writes(stage) == []
    repo.report_status("main", "jenkins", "failure", "Build 12 failed")
    assert writes(stage) == ["create_issue"]


def test_a_preview_with_no_pull_request_opens_no_issue(stage, repo):
    repo.commit("draft", {"cart.py": BROKEN_CART})
    repo.deploy("Preview", "draft").report("failure", "Build failed")
    assert writes(stage) == []


def test_production_is_no_preview_though_its_commit_heads_a_pull_request(stage, repo):
    open_pull(repo, {"cart.py": CART + "\n"}, branch="release")
    repo.deploy("production", "release").report("failure", "Build failed")
    assert writes(stage) == ["create_issue"]


def test_a_run_that_another_started_is_mains_only_if_that_one_was(stage, repo):
    def follow(by):
        fail(repo.start_run(workflow=".github/workflows/after.yml", event="workflow_run", by=by))

    repo.fork("mallory").commit("main", {"cart.py": BROKEN_CART}, by="mallory")
    succeed(repo.open_pull("mallory:main", by="mallory").start_run())
    follow(by="mallory")
    follow(by="mallory")  # The first of these may have started the second.
    assert writes(stage) == []
    succeed(repo.start_run(by="bob"))
    follow(by="bob")
    assert writes(stage) == ["create_issue"]


def test_the_merge_queue_blames_no_entry_for_one_ahead_of_it(stage, repo):
    broken, innocent, last = (open_pull(repo, {name: "x"}, branch=name) for name in "abc")
    fail(broken.start_merge_queue_run())
    fail(innocent.start_merge_queue_run(behind=broken))
    repo.report_status(broken.queued_sha, "jenkins", "failure")
    assert writes(stage) == FIRST_REPORT
    assert verdict(broken) == "**2 failures in the merge queue: not seen on `main`.**"
    assert "in the merge queue" in stage.channels["ci"].threads[0].text

    succeed(innocent.start_merge_queue_run())
    fail(last.start_merge_queue_run(behind=innocent))
    assert writes(stage) == []
    innocent.merge()
    assert writes(stage) == FIRST_REPORT
    assert verdict(last) == "**1 failure in the merge queue: not seen on `main`.**"


def test_a_status_finds_an_old_pull_request_from_a_fork_on_a_later_page(stage, repo):
    stage.github.site.max_page_size = 1
    stage.github.webhooks.hold()
    repo.fork("mallory").commit("patch", {"cart.py": BROKEN_CART}, by="mallory")
    pull = repo.open_pull("mallory:patch", by="mallory")
    open_pull(repo)
    stage.github.webhooks.release(lambda held: [])
    repo.report_status(pull.head_sha, "jenkins", "failure")
    assert writes(stage) == FIRST_REPORT
    assert verdict(pull) == "**1 failure on `SHA`: not seen on `main`.**"
