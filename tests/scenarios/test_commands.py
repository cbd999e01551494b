from inline_snapshot import snapshot

from tests.scenarios.shop import (
    FIRST_REPORT,
    REACTION,
    fail,
    failing_test,
    fix_status,
    last_reply,
    open_pull,
    red_pull,
    writes,
)


def test_without_write_access_there_is_one_refusal_and_nothing_else(stage, repo):
    pull = red_pull(stage, repo)
    pull.comment("/autofix", by="rita")
    pull.comment("/autofix retry", by="rita")
    repo.app_checks[0].press("Fix", by="rita")
    assert writes(stage) == ["create_comment"]
    assert last_reply(pull) == snapshot(
        "Sorry, only people with write access to this repository can use `/autofix`."
    )


def test_quotes_edits_and_bots_give_no_commands(stage, repo):
    pull = red_pull(stage, repo)
    pull.comment("> /autofix\n\nWhat does that do?")
    pull.comment("Hello").edit("/autofix")
    pull.comment("/autofix", by="parrot[bot]")
    assert writes(stage) == []


def test_every_way_of_commenting_is_heard_once(stage, repo):
    pull = red_pull(stage, repo)
    comment = pull.comment("  /AUTOFIX   Help ")
    on_the_diff = pull.review_comment("/autofix aply", "cart.py", 2)
    stage.settle()
    pull.review("/autofix explain")
    assert writes(stage) == [*["create_comment"] * 3, REACTION, "react_to_review_comment"]
    assert comment.reactions == on_the_diff.reactions == ["eyes"]
    assert last_reply(pull) == snapshot("""\
- **Test failure:** tests/test_cart.py::test_discount failed: assert 800 == 700

[The details](https://github.test/acme/shop/pull/1#issuecomment-ID) are up to date.\
""")
    assert any("Did you mean `/autofix apply`?" in each.body for each in pull.app_comments)
    for delivery in list(stage.github.webhooks.deliveries):
        stage.github.webhooks.redeliver(delivery)
    assert writes(stage) == []


def test_explain_catches_up_on_a_failure_that_was_never_delivered(stage, repo):
    stage.github.webhooks.hold()
    pull = open_pull(repo)
    fail(pull.start_run())
    stage.github.webhooks.release(lambda held: [])
    pull.comment("/autofix explain")
    assert writes(stage) == [*FIRST_REPORT, "create_comment", REACTION]


def test_a_rerun_waits_for_its_run_to_end(stage, repo):
    pull = open_pull(repo)
    run = pull.start_run()
    run.start_job("slow")
    run.finish_job("test", "failure", steps=[failing_test()])
    assert writes(stage) == FIRST_REPORT
    repo.app_checks[0].press("Rerun")
    assert writes(stage) == ["create_comment"]
    assert last_reply(pull) == snapshot(
        "The failed jobs will run again when the rest of their run has ended."
    )
    stage.github.fail_next("rerun_failed_jobs", 502, after_write=True)
    run.finish_job("slow", "success")
    run.finish()
    assert writes(stage) == ["rerun_failed_jobs"]
    fail(run)
    assert writes(stage) == []


def test_commands_with_nothing_to_do_say_so(stage, repo):
    pull, answers = open_pull(repo), {}
    for verb in ("retry", "apply", "cancel", "issue", "explain"):
        pull.comment(f"/autofix {verb}")
        assert writes(stage) == ["create_comment", REACTION]
        answers[verb] = last_reply(pull)
    assert answers == snapshot(
        {
            "retry": "No GitHub Actions job is failing here. Other systems rerun their own checks.",
            "apply": "No patch is waiting to be applied here. `/autofix` makes one.",
            "cancel": "No fix is in progress here.",
            "issue": "Nothing is failing here.",
            "explain": "Nothing is failing here.",
        }
    )


def test_a_missing_permission_or_switched_off_issues_are_named(stage, repo):
    repo.installation.permissions["actions"] = "read"
    del repo.installation.permissions["deployments"]
    repo.has_issues = False
    pull = red_pull(stage, repo)
    pull.comment("/autofix retry")
    assert writes(stage) == ["create_comment", REACTION]
    assert last_reply(pull) == snapshot(
        "That did not work. Autofix lacks the GitHub permission `actions: write` in this repository."
    )
    repo.app_checks[0].press("Open issue")
    assert writes(stage) == ["create_comment"]
    assert last_reply(pull) == snapshot(
        "That did not work. Issues are switched off in this repository."
    )


def test_no_fix_starts_under_a_wrong_configuration(stage, repo):
    pull = red_pull(stage, repo)
    repo.commit("main", {".github/autofix.yml": "limits:\n  incident_usd: lots\n"})
    pull.comment("/autofix")
    assert writes(stage) == ["create_issue", REACTION]
    assert fix_status(pull) == snapshot(
        "**Autofix could not finish.** .github/autofix.yml, line 2: limits.incident_usd: Input should be a valid number, unable to parse string as a number. Fix that, then ask again."
    )


def test_explain_reads_a_log_pasted_into_a_bug_report(stage, repo):
    report = repo.open_issue("It fails for me", f"```\n{failing_test().output}```")
    report.comment("/autofix explain")
    assert writes(stage) == ["create_comment", REACTION]
    assert last_reply(report) == snapshot(
        "- **Test failure:** `tests/test_cart.py:5` tests/test_cart.py::test_discount failed: assert 800 == 700"
    )
