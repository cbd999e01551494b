"""Proven patches that wait for a person, or are never pushed at all; and automatic mode."""

from inline_snapshot import snapshot

from tests.app.fix import scripts
from tests.scenarios.shop import (
    BROKEN_CART,
    CART,
    COMMIT,
    FILES,
    FIRST_REPORT,
    PULL,
    REACTION,
    failing_test,
    fix_average,
    fix_discount,
    fix_status,
    last_reply,
    red_pull,
    said,
    writes,
)
from tests.world.github import WORKFLOW
from tests.world.models import Reply

UNTIDY = {"tax.py": "RATE=20\n"}


def test_a_remedy_needs_no_key_and_is_committed_by_its_button(unstarted, repo):
    stage = unstarted
    del stage.variables["ANTHROPIC_API_KEY"]
    stage.serve()
    pull = red_pull(stage, repo, UNTIDY)
    pull.comment("/autofix")
    assert writes(stage) == [REACTION]
    assert said(pull.app_comments[0].body.partition("### ")[0]) == snapshot("""\
**1 failure on `SHA`: not seen on `main`.**

**A proven patch is ready.** To commit it to this branch, comment `/autofix apply HASH`.

ruff rewrote tax.py.

```diff
diff --git a/tax.py b/tax.py
index SHA..SHA 100644
--- a/tax.py
+++ b/tax.py
@@ -1 +1 @@
-RATE=20
+RATE = 20
```

<details><summary>Proof</summary>

Before the patch, this failed with exit status 1:

```console
$ ruff format --check .
…
1 file would be reformatted, 3 files already formatted
```

After the patch, this passed:

```console
$ ruff format --check .
…
4 files already formatted
```

</details>

Made by `ruff`, with no model and at no cost.

""")

    pull.comment("/autofix apply 0123456789ab")
    assert writes(stage) == ["create_comment", REACTION]
    assert last_reply(pull) == snapshot(
        "The last patch shown is `HASH`, not `HASH`. Nothing was applied."
    )

    stage.github.fail_next("update_ref", 502, after_write=True)
    repo.app_checks[0].press("Apply")
    assert writes(stage) == sorted([*COMMIT, "update_ref"])
    assert repo.read("tax.py", "discounts") == "RATE = 20\n"
    assert fix_status(pull) == "**Fixed.** The patch was committed as SHA."


def test_a_shown_patch_is_not_applied_over_a_newer_commit(stage, repo):
    pull = red_pull(stage, repo, UNTIDY)
    pull.comment("/autofix")
    stage.settle()
    repo.commit("discounts", {"README.md": "Shop\n"})
    pull.comment("/autofix apply")
    assert writes(stage) == ["create_comment", REACTION, REACTION]
    assert last_reply(pull) == snapshot(
        "That did not work. `discounts` has moved on since this patch was proven. Nothing was applied."
    )
    assert fix_status(pull) == snapshot(
        "**A patch was proven for an earlier commit,** and can no longer be applied."
    )


def test_a_shown_patch_can_be_copied_though_it_ends_in_blank_lines(stage, repo):
    pull = red_pull(stage, repo, {"tax.py": "RATE=20\nLOW = 5\n\n\ndef tax():\n    pass\n"})
    pull.comment("/autofix")
    assert writes(stage) == [REACTION]
    assert "+RATE = 20\n LOW = 5\n \n \n```" in pull.app_comments[0].body


def test_applying_twice_does_not_publish_the_patch_before(stage, repo):
    repo.commit("main", {".github/autofix.yml": "setup: []\ntest: pytest -q\n"})
    report = repo.open_issue("The average of an empty cart crashes", by="rita")
    for command in ("/autofix", "/autofix try another way"):
        stage.model.add(*fix_average())
        report.comment(command)
        stage.settle()
    for person in ("alice", "bob"):
        report.comment("/autofix apply", by=person)
        stage.settle()
    assert writes(stage) == sorted([*PULL, "create_blob", *["create_comment"] * 2, *[REACTION] * 4])
    assert last_reply(report).startswith("No patch is waiting")


def test_feedback_costs_nothing_where_it_could_not_be_published(stage, repo):
    repo.commit("main", {".github/autofix.yml": "automatic: remedies\n", **UNTIDY})
    repo.start_run().execute()
    assert writes(stage) == sorted([*PULL, "create_comment", "create_issue"])
    [fix] = repo.pulls
    repo.commit(fix.head, {"README.md": "Shop\n"})
    fix.comment("/autofix call it VAT")
    assert writes(stage) == ["create_comment", REACTION]
    assert "has commits that are not Autofix's" in fix.app_comments[0].body
    assert stage.model.requests == []


def test_a_forks_fix_is_only_ever_shown(stage, repo):
    repo.fork("mallory").commit("patch-1", {"cart.py": BROKEN_CART}, by="mallory")
    pull = repo.open_pull("mallory:patch-1", by="mallory")
    pull.start_run().execute()
    stage.model.add(*fix_discount())
    pull.comment("/autofix")
    assert writes(stage) == [*FIRST_REPORT, REACTION]
    assert fix_status(pull) == snapshot(
        "**A proven patch is ready.** Code from a fork never goes onto a branch here, so copy it from below."
    )
    assert "+    return sum(prices) - discount" in pull.app_comments[0].body
    pull.comment("/autofix apply")
    assert writes(stage) == ["create_comment", REACTION]
    assert last_reply(pull) == snapshot(
        "Autofix never pushes a fork's code or a change to a workflow. Copy the patch by hand."
    )


def test_a_workflow_change_is_only_ever_shown(stage, repo):
    pull = red_pull(stage, repo)
    stage.model.add(*fix_discount(scripts.write(WORKFLOW, "# Checks\n" + FILES[WORKFLOW])))
    pull.comment("/autofix")
    assert writes(stage) == [REACTION]
    assert fix_status(pull) == snapshot(
        "**A proven patch is ready.** It changes a workflow, which Autofix never pushes, so copy it from below."
    )
    assert repo.app_checks[0].buttons == ["Fix", "Rerun", "Open issue"]


def test_an_outsiders_report_waits_for_apply(stage, repo):
    repo.commit("main", {".github/autofix.yml": "setup: []\ntest: pytest -q\n"})
    report = repo.open_issue("The average of an empty cart crashes", by="rita")
    stage.model.add(*fix_average())
    report.comment("/autofix")
    assert writes(stage) == ["create_comment", REACTION]
    assert fix_status(report) == snapshot(
        "**A proven patch is ready.** It was made from an outsider's report, so read it first. To open a pull request, comment `/autofix apply HASH`."
    )
    report.comment("/autofix apply")
    assert writes(stage) == sorted([*PULL, "create_blob", REACTION])
    assert fix_status(report).startswith("**Fixed.** [#2]")
    repo.pulls[0].merge()
    assert writes(stage) == []
    assert "*Recovered:*" in stage.channels["ci"].threads[0].text


def test_an_outsiders_patch_is_not_applied_past_what_was_shown(stage, repo):
    repo.commit("main", {".github/autofix.yml": "setup: []\ntest: pytest -q\n"})
    report = repo.open_issue("The average of an empty cart crashes", by="rita")
    *earlier, edits, answer = fix_average()
    padding = scripts.write("notes.md", "Mind an empty cart.\n" * 1500)
    stage.model.add(*earlier, Reply(calls=[*edits.calls, padding]), answer)
    for command in ("/autofix", "/autofix apply"):
        report.comment(command)
        stage.settle()
    assert writes(stage) == [*["create_comment"] * 2, *[REACTION] * 2]
    assert "too long to be shown whole" in last_reply(report)


def test_dependabot_can_still_rebase_after_a_fix(stage, repo):
    pull = red_pull(stage, repo, by="dependabot[bot]")
    stage.model.add(*fix_discount())
    pull.comment("/autofix")
    assert writes(stage) == [REACTION]
    pull.comment("/autofix apply")
    assert writes(stage) == sorted([*COMMIT, "update_ref", REACTION])
    assert repo.git.read_commit(pull.head_sha).message.endswith("[dependabot skip]")


def test_renovates_branch_is_left_alone_until_renovate_ignores_autofix(stage, repo):
    pull = red_pull(stage, repo, UNTIDY, by="renovate[bot]")
    pull.comment("/autofix")
    stage.settle()
    pull.comment("/autofix apply")
    assert writes(stage) == ["create_comment", REACTION, REACTION]
    address = pull.app_comments[-1].body.split("`")[1]
    assert "+autofix[bot]@users.noreply." in address
    repo.commit("main", {"renovate.json": f'{{"gitIgnoredAuthors": ["{address}"]}}'})
    pull.comment("/autofix apply")
    assert writes(stage) == sorted([*COMMIT, "update_ref", REACTION])


def test_automatic_mode_leaves_its_own_branches_and_rejected_patches_alone(stage, repo):
    repo.commit("main", {".github/autofix.yml": "automatic: remedies\n", **UNTIDY})
    repo.start_run().execute()
    assert writes(stage) == sorted([*PULL, "create_comment", "create_issue"])
    [fix], [issue] = repo.pulls, repo.issues

    repo.commit(fix.head, {"more.py": "x=1\n"})
    fix.start_run().execute()
    assert writes(stage) == FIRST_REPORT
    assert fix_status(issue) == snapshot(
        "**Fixed.** [#2](https://github.test/acme/shop/pull/2) is open, but its checks have failed."
    )

    fix.close()
    stage.settle()
    repo.commit("main", {"README.md": "Shop\n"})
    repo.start_run().execute()
    assert writes(stage) == []
    assert fix_status(issue) == snapshot(
        "**No fix found.** The same fix was offered before, and turned down. A pointer may help: `/autofix <hint>`."
    )


def test_automatic_mode_leaves_a_failed_deployment_alone(stage, repo):
    repo.commit("main", {".github/autofix.yml": "automatic: checks\n"})
    run = repo.start_run()
    job = run.finish_job("deploy", "failure", steps=[failing_test()])
    repo.deploy().report("failure", job=job)
    stage.settle()
    run.finish()
    assert writes(stage) == ["create_issue"]


def test_automatic_attempts_are_counted_across_force_pushes(stage, repo):
    repo.commit("main", {".github/autofix.yml": "automatic: [checks]\nlimits: {fixes_per_day: 1}"})
    stage.model.add(*scripts.diagnose(confidence="low"))
    pull = red_pull(stage, repo)
    assert fix_status(pull).startswith("**No fix found.**")
    repo.commit("discounts", {"cart.py": CART, **UNTIDY}, parent="main")
    pull.start_run().execute()
    assert writes(stage) == ["create_check_run"]
    assert fix_status(pull).startswith("**No fix found.**")


def test_apply_does_not_commit_to_a_merged_pull_request(stage, repo):
    pull = red_pull(stage, repo, UNTIDY)
    pull.comment("/autofix")
    stage.settle()
    pull.merge()
    pull.comment("/autofix apply")
    assert "update_ref" not in writes(stage)
    assert (
        last_reply(pull) == "That did not work. The pull request was merged. Nothing was applied."
    )


def test_apply_proves_a_patch_again_on_a_branch_that_has_moved(stage, repo):
    before = repo.commit("main", {".github/autofix.yml": "setup: []\ntest: pytest -q\n"})
    repo.commit("main", {"customers.csv": "name,card\n"})
    report = repo.open_issue("The average of an empty cart crashes", by="rita")
    stage.model.add(*fix_average())
    report.comment("/autofix")
    stage.settle()
    repo.push("main", before)
    report.comment("/autofix apply")
    writes(stage)
    [fix] = repo.pulls
    assert repo.git.read_commit(fix.head_sha).parents == [before]
    assert fix_status(report).startswith("**Fixed.**")
