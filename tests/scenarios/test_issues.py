import pytest
from inline_snapshot import snapshot

from tests.scenarios.shop import (
    BROKEN_CART,
    CART,
    FIRST_REPORT,
    REACTION,
    fail,
    failing_test,
    last_reply,
    open_pull,
    said,
    succeed,
    writes,
)
from tests.world.github import Step


def push_and_fail(repo):
    repo.commit("main", {"cart.py": BROKEN_CART, "note": str(len(repo.runs))})
    return fail(repo.start_run())


def push_and_pass(repo):
    repo.commit("main", {"cart.py": CART, "note": str(len(repo.runs))})
    return succeed(repo.start_run())


def test_one_issue_opens_recurs_recovers_and_reopens(stage, repo):
    push_and_fail(repo)
    assert writes(stage) == ["create_issue"]
    [issue] = repo.issues
    assert (issue.title, issue.labels) == snapshot(
        (
            "main is failing: tests/test_cart.py::test_discount failed: assert 800 == 700",
            ["autofix"],
        )
    )
    assert said(issue.body) == snapshot("""\
**Test failure:** tests/test_cart.py::test_discount failed: assert 800 == 700

- Failed on `main` at [`SHA`](https://github.test/acme/shop/commit/SHA), in [`test`](https://github.test/acme/shop/actions/runs/ID/job/ID). Seen once.

At [`tests/test_cart.py:5`](https://github.test/acme/shop/blob/SHA/tests/test_cart.py#L5). Run next:

```sh
pytest tests/test_cart.py::test_discount
```

<details><summary>Log excerpt</summary>

```text
F                                                                        [100%]
=================================== FAILURES ===================================
________________________________ test_discount _________________________________
E       assert 800 == 700
tests/test_cart.py:5: AssertionError
=========================== short test summary info ============================
FAILED tests/test_cart.py::test_discount - assert 800 == 700
1 failed in 0.01s
##[error]Process completed with exit code 1.
```

</details>

<sub>`/autofix` fixes this. Autofix closes this issue when the failure recovers.</sub>

<!-- autofix:issue:HASH -->\
""")

    push_and_fail(repo)
    assert writes(stage) == []
    assert "Seen 2 times." in issue.body

    stage.github.fail_next("update_issue", 502, after_write=True)
    push_and_pass(repo)
    stage.settle()
    assert [write.operation for write in stage.github.take_writes()] == ["update_issue"]
    assert (issue.state, "**Recovered** at" in issue.body) == ("closed", True)

    push_and_fail(repo)
    assert writes(stage) == []
    assert issue.state == "open"
    [thread] = stage.channels["ci"].threads
    assert [said(message.text) for message in (thread, *thread.replies)] == snapshot(
        [
            """\
:red_circle: *Failing:* <https://github.test/acme/shop|acme/shop>, branch main
<https://github.test/acme/shop/commit/SHA|SHA> · <https://github.test/acme/shop/actions/runs/ID/job/ID|test> · <https://github.test/acme/shop/issues/1|issue #1> · seen 3 times\
""",
            "Recovered at <https://github.test/acme/shop/commit/SHA|SHA>.",
            "It is failing again.",
        ]
    )


def test_only_a_pass_on_a_commit_at_least_as_new_closes_it(stage, repo):
    old = push_and_pass(repo)
    stage.settle()
    push_and_fail(repo)
    stage.settle()
    succeed(old.rerun(failed_only=False))
    repo.commit("main", {"README.md": "Shop\n"})
    skipping = repo.start_run()
    skipping.finish_job("test", "skipped")
    skipping.finish()
    assert writes(stage) == ["create_issue"]
    assert repo.issues[0].state == "open"


def test_a_failure_that_arrives_after_its_cure_opens_nothing(stage, repo):
    stage.github.webhooks.hold()
    push_and_fail(repo)
    push_and_pass(repo)
    stage.github.webhooks.release(reversed)
    assert writes(stage) == []


def test_an_issue_from_a_merged_pull_request_closes_when_main_recovers(stage, repo):
    pull = open_pull(repo)
    fail(pull.start_run())
    pull.comment("/autofix issue")
    stage.settle()
    pull.merge()
    stage.settle()
    [issue] = repo.issues
    assert issue.state == "open"
    push_and_fail(repo)
    stage.settle()
    push_and_pass(repo)
    assert writes(stage) == sorted([*FIRST_REPORT, "create_comment", "create_issue", REACTION])
    assert issue.state == "closed"


@pytest.mark.parametrize("reason", ["not_planned", "duplicate"])
def test_a_dismissed_issue_stays_closed(stage, repo, reason):
    push_and_fail(repo)
    stage.settle()
    repo.issues[0].close(reason)
    push_and_fail(repo)
    assert writes(stage) == ["create_issue"]
    assert repo.issues[0].state == "closed"


def test_a_deploy_job_and_its_deployment_share_one_issue(stage, repo):
    run = repo.start_run()
    crash = Step("./deploy.sh", "Error: UPGRADE FAILED: context deadline exceeded", exit_code=1)
    job = run.finish_job("deploy", "failure", steps=[crash])
    repo.deploy().report("failure", job=job)
    run.finish()
    assert writes(stage) == ["create_issue"]
    assert "Failed in `production`" in repo.issues[0].body
    assert "Failed on `main`" in repo.issues[0].body


def test_a_rollback_closes_a_failed_deployments_issue(stage, repo):
    good = repo.resolve()
    repo.commit("main", {"cart.py": BROKEN_CART})
    for _ in range(2):
        repo.deploy().report("error", "Health check failed: 503", log_url="https://cd.test/7")
        stage.settle()
    assert writes(stage) == ["create_issue"]
    assert said(f"{repo.issues[0].title}\n{repo.issues[0].body}") == snapshot("""\
Deployment to production failed: Health check failed: 503
**Failure:** Health check failed: 503

- Failed in `production` at [`SHA`](https://github.test/acme/shop/commit/SHA), in [`Deployment to production`](https://cd.test/7). Seen 2 times. It failed at the **health check** stage.

<sub>`/autofix` fixes this. Autofix closes this issue when the failure recovers.</sub>

<!-- autofix:issue:HASH -->\
""")
    repo.deploy(ref=good).report("success")
    assert writes(stage) == []
    assert repo.issues[0].state == "closed"


def test_a_preview_deployment_belongs_to_its_pull_request(stage, repo):
    open_pull(repo)
    repo.deploy("preview", "discounts").report("failure", "Build failed")
    assert writes(stage) == FIRST_REPORT


def test_twenty_requests_on_several_workers_link_one_issue(stage, repo):
    for _ in range(3):
        stage.serve("--role", "worker")
    pulls = [open_pull(repo, branch=f"discounts-{n}") for n in range(10)]
    fail(pulls[0].start_run())
    stage.settle()
    [counter] = stage.redis.keys(f"*:generation:conversation:{pulls[0].number}")
    renderings = stage.redis.get(counter)
    for pull in pulls[1:]:
        fail(pull.start_run())
    assert writes(stage) == sorted(FIRST_REPORT * 10)
    assert stage.redis.get(counter) == renderings  # Others' failures do not concern the first.
    stage.github.webhooks.hold()
    for pull in pulls * 2:
        pull.comment("/autofix issue")
    stage.github.webhooks.release()
    assert writes(stage) == sorted(["create_issue", *["create_comment", REACTION] * 20])
    assert {last_reply(pull) for pull in pulls} == {
        "Tracked in [#11](https://github.test/acme/shop/issues/11)."
    }


def test_a_write_that_worked_but_answered_502_is_not_repeated(stage, repo):
    for operation in ("create_issue", *FIRST_REPORT):
        stage.github.fail_next(operation, 502, after_write=True)
    push_and_fail(repo)
    fail(open_pull(repo, {"a": "b"}).start_run(), failing_test("test_tax", "KeyError: 'vat'"))
    assert writes(stage) == [*FIRST_REPORT, "create_issue"]


def test_markers_prevent_duplicates_when_the_store_is_lost(stage, repo):
    push_and_fail(repo)
    pull = open_pull(repo, {"a": "b"})
    run = fail(pull.start_run())
    assert writes(stage) == [*FIRST_REPORT, "create_issue"]
    stage.redis.flushall()
    push_and_fail(repo)
    fail(run.rerun())
    assert writes(stage) == []
    assert len(repo.app_checks[0].annotations) == 1

    push_and_pass(repo)
    pull.comment("/autofix help")
    assert writes(stage) == ["create_comment", REACTION]
    asked = next(d for d in stage.github.webhooks.deliveries if b'"/autofix help"' in d.body)
    stage.redis.flushall()
    stage.github.webhooks.redeliver(asked)
    push_and_fail(repo)
    assert writes(stage) == [REACTION]  # GitHub keeps one of each kind.
    assert repo.issues[0].state == "open"


def test_a_strangers_copy_of_the_marker_is_not_adopted(stage, repo):
    pull = open_pull(repo)
    forged = pull.comment("Hello\n\n<!-- autofix:status -->", by="mallory")
    fail(pull.start_run())
    assert writes(stage) == FIRST_REPORT
    assert forged.body.startswith("Hello")


def test_a_deleted_comment_is_written_again(stage, repo):
    pull = open_pull(repo)
    run = fail(pull.start_run())
    assert writes(stage) == FIRST_REPORT
    pull.app_comments[0].delete()
    fail(run.rerun())
    assert writes(stage) == ["create_comment"]


def test_a_wrong_configuration_is_reported_once_and_triage_goes_on(stage, repo):
    repo.commit("main", {".github/autofix.yml": "test: pytest\nsetpu: make\n"})
    succeed(repo.start_run())
    pull = open_pull(repo)
    fail(fail(pull.start_run()).rerun())
    assert writes(stage) == [*FIRST_REPORT, "create_issue"]
    [issue] = repo.issues
    assert said(issue.body) == snapshot("""\
```text
.github/autofix.yml, line 2: setpu is not a setting. Did you mean setup?
```

Until it is fixed, Autofix explains failures with its built-in rules and starts no fix.

<!-- autofix:issue:config -->\
""")

    repo.commit("main", {".github/autofix.yml": "test: pytest\n"})
    succeed(repo.start_run())
    assert writes(stage) == []
    assert issue.state == "closed"


def test_a_repositorys_own_rule(stage, repo):
    rule = """\
rules:
  - name: price-list
    pattern: 'PRICES (?P<path>\\S+):(?P<line>\\d+) (?P<why>.+)'
    cause: policy
    message: 'The price list is wrong: {why}'
    next: make prices
"""
    repo.commit("main", {".github/autofix.yml": rule})
    fail(repo.start_run(), Step("make check", "PRICES prices.csv:3 is negative", exit_code=2))
    assert writes(stage) == ["create_issue"]
    assert repo.issues[0].title == snapshot(
        "main is failing: prices.csv:3: The price list is wrong: is negative"
    )
