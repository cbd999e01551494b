import itertools
import re
from dataclasses import replace

from inline_snapshot import snapshot
from markdown_it import MarkdownIt

from tests.scenarios.shop import (
    BROKEN_CART,
    CART,
    FIRST_REPORT,
    fail,
    failing_test,
    open_pull,
    said,
    succeed,
    verdict,
    writes,
)
from tests.world.github import Step


def test_one_comment_follows_a_failure_from_red_to_green(stage, repo):
    succeed(repo.start_run())
    pull = open_pull(repo)
    fail(pull.start_run())
    assert writes(stage) == FIRST_REPORT
    assert said(pull.app_comments[0].body) == snapshot("""\
**1 failure on `SHA`: new in this change.**

### Test failure

tests/test_cart.py::test_discount failed: assert 800 == 700

In [`test`](https://github.test/acme/shop/actions/runs/ID/job/ID).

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

<sub>`/autofix` fixes this · `/autofix help` lists the other commands</sub>

<!-- autofix:status -->\
""")
    [check] = repo.app_checks
    assert (check.conclusion, check.buttons) == ("neutral", ["Fix", "Rerun", "Open issue"])
    assert [(a["path"], a["start_line"]) for a in check.annotations] == [("tests/test_cart.py", 5)]

    repo.commit("discounts", {"cart.py": CART + "\n"})
    assert writes(stage) == []
    assert verdict(pull) == snapshot(
        "**No failure on `SHA` so far; not every check has passed yet.**"
    )

    slow = pull.start_run(workflow=".github/workflows/slow.yml")
    succeed(pull.start_run())
    assert writes(stage) == []
    assert "All green" not in verdict(pull)
    succeed(slow, job="browser")
    assert writes(stage) == []
    assert verdict(pull) == "**All green on `SHA`.**"
    assert stage.channels["ci"].threads == []


def test_a_green_pull_request_hears_nothing_and_its_runs_cost_no_call(stage, repo):
    pull = open_pull(repo)
    stage.settle()
    stage.github.webhooks.hold()
    fail(pull.start_run())
    late = []
    stage.github.webhooks.release(lambda held: late.extend(held) or [])
    stage.github.calls.clear()
    succeed(pull.start_run())
    assert writes(stage) == []
    assert [call for call in stage.github.calls if call.path.startswith("/repos/")] == []

    for delivery in late:  # The pass has superseded this failure, though nobody read it.
        stage.github.webhooks.redeliver(delivery)
    assert set(writes(stage)) <= set(FIRST_REPORT)
    assert verdict(pull) == "**All green on `SHA`.**"


def test_56_matrix_legs_are_one_entry_and_hide_nothing(stage, repo):
    pull = open_pull(repo)
    run = pull.start_run()
    for leg in range(56):
        run.finish_job(f"test ({leg:02})", "failure", steps=[failing_test()])
        if leg < 8:  # Real legs end minutes apart.
            stage.settle()
    fail(run, failing_test("test_tax", "KeyError: 'vat'"), job="test (windows)")
    stage.settle()
    assert len([w for w in stage.github.writes if "comment" in w.operation]) <= 5
    assert writes(stage) == FIRST_REPORT
    body = pull.app_comments[0].body
    assert (body.count("### "), "and 53 more" in body, "test_tax" in body) == (2, True, True)
    assert len(repo.app_checks[0].annotations) == 2


def test_a_failure_of_the_base_branch_is_linked_and_not_blamed_on_the_change(stage, repo):
    repo.commit("main", {"cart.py": BROKEN_CART})
    pull = open_pull(repo, {"README.md": "Shop\n"})
    fail(pull.start_run())
    stage.settle()
    fail(repo.start_run())
    assert writes(stage) == [*FIRST_REPORT, "create_issue"]
    assert verdict(pull) == "**1 failure on `SHA`: already failing on `main`.**"
    assert "Tracked in [#2]" in pull.app_comments[0].body

    repo.commit("main", {"cart.py": CART})
    succeed(repo.start_run())
    assert writes(stage) == []
    assert "It has since been fixed there: update this branch." in pull.app_comments[0].body


def test_flaky_tests_share_one_issue_until_one_keeps_failing(stage, repo):
    pull = open_pull(repo)
    for name in ("test_discount", "test_discount", "test_tax"):
        repo.commit("discounts", {"note": str(len(repo.runs))})
        run = fail(pull.start_run(), failing_test(name))
        stage.settle()
        succeed(run.rerun())
        stage.settle()
    [flaky] = repo.issues
    assert flaky.title == "Flaky tests"
    assert [("2 times" in line, "test_tax" in line) for line in flaky.body.split("\n")[2:4]] == [
        (True, False),
        (False, True),
    ]

    run = fail(pull.start_run())
    stage.settle()
    assert verdict(pull) == "**1 failure on `SHA`: flaky.**"
    for _ in range(2):
        fail(run.rerun())
        stage.settle()
    assert verdict(pull) == "**1 failure on `SHA`: keeps coming back.**"
    assert writes(stage) == [*["create_check_run"] * 3, "create_comment", "create_issue"]


def test_infrastructure_is_transient_only_until_it_keeps_coming_back(stage, repo):
    pull = open_pull(repo)
    full_disk = Step("make", "cp: error writing 'out.bin': No space left on device", exit_code=1)
    run = fail(pull.start_run(), full_disk)
    stage.settle()
    assert verdict(pull) == "**1 failure on `SHA`: infrastructure.**"
    for _ in range(2):
        fail(run.rerun(), full_disk)
        stage.settle()
    assert verdict(pull) == "**1 failure on `SHA`: keeps coming back.**"
    assert writes(stage) == FIRST_REPORT


def test_cancelled_and_superseded_runs_are_dropped(stage, repo):
    pull = open_pull(repo)
    stage.settle()
    stage.github.webhooks.hold()
    fail(pull.start_run())
    repo.commit("discounts", {"cart.py": BROKEN_CART + "\n"})
    cancelled = pull.start_run()
    cancelled.start_job("test")
    cancelled.finish_job("gate", "failure", steps=[Step("exit 1", exit_code=1)])
    cancelled.finish("cancelled")
    stage.github.webhooks.release()
    assert writes(stage) == []


def test_deliveries_repeated_and_out_of_order_change_nothing(stage, repo):
    stage.github.webhooks.hold()
    pull = open_pull(repo)
    fail(pull.start_run())
    stage.github.webhooks.release(lambda held: [*reversed(held), *held])
    assert writes(stage) == FIRST_REPORT
    for delivery in list(stage.github.webhooks.deliveries):
        stage.github.webhooks.redeliver(delivery)
    stage.settle()
    assert stage.github.take_writes() == []


def test_a_push_that_failed_before_its_pull_request_opened_is_explained(stage, repo):
    repo.commit("discounts", {"cart.py": BROKEN_CART})
    fail(repo.start_run("discounts"))
    assert writes(stage) == []
    pull = repo.open_pull("discounts")
    assert writes(stage) == FIRST_REPORT
    assert verdict(pull) == "**1 failure on `SHA`: not seen on `main`.**"


def test_a_forks_main_is_not_our_main_and_gets_no_secrets(stage, repo):
    repo.fork("mallory").commit("main", {"cart.py": BROKEN_CART}, by="mallory")
    pull = repo.open_pull("mallory:main", by="mallory")
    no_token = "##[error]Input required and not supplied: token"
    fail(pull.start_run(), Step(uses="acme/upload@v1", output=no_token, exit_code=1))
    assert writes(stage) == FIRST_REPORT
    assert "Runs for forks and for Dependabot get no Actions secrets" in pull.app_comments[0].body


def test_other_ci_systems(stage, repo):
    pull = open_pull(repo)
    output = {"title": "Failed", "summary": "1 failed", "text": failing_test().output}
    repo.report_check("discounts", "build", "failure", output=output)
    stage.settle()
    repo.report_status("discounts", "jenkins", "error", "Build 12 failed", "https://ci.test/12")
    assert writes(stage) == FIRST_REPORT
    assert said(pull.app_comments[0].body) == snapshot("""\
**2 failures on `SHA`: not seen on `main`.**

### Test failure

tests/test_cart.py::test_discount failed: assert 800 == 700

In [`build`](https://github.test).

At [`tests/test_cart.py:5`](https://github.test/acme/shop/blob/SHA/tests/test_cart.py#L5). Run next:

```sh
pytest tests/test_cart.py::test_discount
```

```text
Failed
1 failed
F                                                                        [100%]
=================================== FAILURES ===================================
________________________________ test_discount _________________________________
E       assert 800 == 700

tests/test_cart.py:5: AssertionError
=========================== short test summary info ============================
FAILED tests/test_cart.py::test_discount - assert 800 == 700
1 failed in 0.01s
```

### Failure

Build 12 failed

In [`jenkins`](https://ci.test/12).

<sub>`/autofix` fixes this · `/autofix help` lists the other commands</sub>

<!-- autofix:status -->\
""")

    repo.commit("discounts", {"cart.py": CART + "\n"})
    repo.report_status("discounts", "jenkins", "success")
    repo.report_check("discounts", "build", "success")
    assert writes(stage) == []
    assert verdict(pull) == "**All green on `SHA`.**"


def test_a_run_with_no_job_and_a_job_with_no_log(stage, repo):
    pull = open_pull(repo, {".github/workflows/docs.yml": "jobs: ["})
    pull.start_run(workflow=".github/workflows/docs.yml").finish("failure")
    stage.settle()
    stage.github.webhooks.hold()
    run = pull.start_run()
    lost = {"path": ".github", "start_line": 1, "end_line": 1, "annotation_level": "failure"}
    lost["message"] = "The self-hosted runner: ci-7 lost communication with the server."
    run.finish_job("test", "failure", annotations=[lost]).completed_at = "2026-01-01T00:00:00Z"
    run.finish()
    stage.github.webhooks.release()
    assert writes(stage) == FIRST_REPORT
    assert said(pull.app_comments[0].body) == snapshot("""\
**2 failures on `SHA`: 1 infrastructure, 1 not seen on `main`.**

### Infrastructure failure

The runner was lost: The self-hosted runner: ci-7 lost communication with the server.

In [`test`](https://github.test/acme/shop/actions/runs/ID/job/ID). It looks like the runner or a service, not the code. Try `/autofix retry`.

GitHub has no log for this job: it has expired, or the runner never sent it.

```text
The self-hosted runner: ci-7 lost communication with the server.
```

### Configuration problem · not seen on `main`

The workflow `.github/workflows/docs.yml` failed before it started any job.

In [`.github/workflows/docs.yml`](https://github.test/acme/shop/actions/runs/ID).

GitHub gives the reason, often an invalid workflow file, only on the run's page.

<sub>`/autofix` fixes this · `/autofix help` lists the other commands</sub>

<!-- autofix:status -->\
""")


def test_a_job_cancelled_by_its_time_limit_is_a_failure(stage, repo):
    pull = open_pull(repo)
    run = pull.start_run()
    late = {"path": ".github", "start_line": 1, "end_line": 1, "annotation_level": "failure"}
    late["message"] = "The job has exceeded the maximum execution time of 10m0s"
    hung = Step("pytest", "tests/test_cart.py ..\n##[error]The operation was canceled.")
    run.finish_job("test", "cancelled", steps=[hung], annotations=[late])
    run.finish()
    assert writes(stage) == FIRST_REPORT
    assert "exceeded the maximum execution time" in pull.app_comments[0].body


def test_a_hostile_log_stays_text_and_keeps_no_secret(stage, repo):
    pull = open_pull(repo)
    secret = stage.github.app.webhook_secret
    error = f"ValueError: @everyone closes #1 ``` </details> ![](https://x.test/a.png) {secret}"
    fail(pull.start_run(), failing_test(error=error))
    assert writes(stage) == FIRST_REPORT
    html = MarkdownIt().render(pull.app_comments[0].body)
    outside_code = re.sub(r"<code.*?</code>", "", html, flags=re.DOTALL)
    assert not re.search(r"@everyone|#1|<img", outside_code)
    assert outside_code.count("</details>") == 1
    assert secret not in pull.app_comments[0].body + str(repo.app_checks[0].annotations)


def test_dozens_of_long_failures_still_fit_one_comment(stage, repo):
    pull = open_pull(repo)
    run = pull.start_run()
    for first, second in itertools.product("abcdefg", repeat=2):
        step = failing_test(f"test_{first}{second}", f"KeyError: {first}{second} " + "long " * 60)
        noise = "".join(f"{first}{second} line {n} of {'noise ' * 20}\n" for n in range(80))
        run.finish_job(first + second, "failure", steps=[replace(step, output=noise + step.output)])
    run.finish()
    assert writes(stage) == FIRST_REPORT
    assert verdict(pull) == "**49 failures on `SHA`: not seen on `main`.**"
