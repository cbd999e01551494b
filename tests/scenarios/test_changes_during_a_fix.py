"""What people do while a fix runs, with and without Autofix hearing of it in time."""

import pytest
from inline_snapshot import snapshot

from tests.app.fix import scripts
from tests.faults.workload import BROKEN, FILES, PRIVATE, TOTAL, run_checks
from tests.scenarios.shop import (
    fix_status,
    last_reply,
    writes,
)
from tests.scenarios.test_fixes import gated, skip_the_waits


@pytest.fixture
def repo(unstarted):
    """A shell project, whose proofs are quick."""
    people = {"bob": "write", "rita": "read"}
    return unstarted.github.create_repository("acme/shop", FILES, collaborators=people)


def fix_total():
    edit = scripts.edit("total.sh", "+", "-")
    return [*scripts.diagnose("It adds.", files=["total.sh"]), *scripts.fix(edit, title="Subtract")]


def failing_pull(stage, repo, files=None):
    repo.commit("discounts", files or {"total.sh": BROKEN})
    pull = repo.open_pull("discounts")
    run_checks(pull.start_run(), passing=False)
    stage.settle()
    return pull


def broken_main(stage, repo):
    """Gives the issue, and the commit before the one that broke a test and added a private file."""
    before = repo.resolve("main")
    repo.commit("main", {"total.sh": BROKEN, **PRIVATE})
    run_checks(repo.start_run(), passing=False)
    stage.settle()
    return repo.issues[0], before


def ask_unheard(stage, conversation, meanwhile):
    """`meanwhile` happens while the model thinks, and no webhook tells of it."""
    gate, script = gated(fix_total())
    stage.model.add(*script)
    conversation.comment("/autofix")
    gate.wait_until_reached()
    stage.github.webhooks.hold()
    meanwhile()
    gate.release()
    writes(stage)


def own_branches(repo):
    return [branch for branch in repo.branches if branch.startswith("autofix/")]


def test_a_fix_is_proven_again_on_a_rewritten_branch(stage, repo):
    issue, before = broken_main(stage, repo)
    ask_unheard(stage, issue, lambda: repo.commit("main", {"total.sh": BROKEN}, parent=before))
    [fix] = repo.pulls
    assert [file["filename"] for file in fix.files] == ["total.sh"]
    assert repo.git.read_commit(fix.head_sha).parents == [repo.resolve("main")]


def test_no_fix_brings_back_what_a_force_push_removed(stage, repo):
    issue, before = broken_main(stage, repo)
    ask_unheard(stage, issue, lambda: repo.push("main", before))
    assert (repo.pulls, own_branches(repo)) == ([], [])
    assert fix_status(issue) == snapshot(
        "**No fix needed.** `main` has moved on to SHA, and the failure is gone. `sh check.sh` passes there. If a check still fails later, ask again."
    )
    assert "```diff" not in issue.app_comments[0].body


def test_a_patch_that_does_not_hold_on_the_new_tip_is_not_called_needless(stage, repo):
    issue, _ = broken_main(stage, repo)
    rewritten = {"total.sh": TOTAL.replace("-", "*")}
    ask_unheard(stage, issue, lambda: repo.commit("main", rewritten))
    assert repo.pulls == []
    assert fix_status(issue).startswith("**The patch did not pass the proof.** `main` has moved on")


@pytest.mark.parametrize("write", ["create_commit", "create_ref", "create_pull"])
def test_a_force_push_between_two_writes_leaves_nothing_behind(stage, repo, write):
    issue, before = broken_main(stage, repo)
    stage.model.add(*fix_total())
    stage.github.before_next(write, lambda: repo.push("main", before))
    issue.comment("/autofix")
    writes(stage)
    assert ([pull for pull in repo.pulls if pull.state == "open"], own_branches(repo)) == ([], [])
    assert fix_status(issue).startswith("**No fix needed.**")


def test_an_open_fix_is_withdrawn_when_its_base_is_rebased_and_can_be_made_again(stage, repo):
    pull = failing_pull(stage, repo, {"total.sh": BROKEN, **PRIVATE})
    for _ in range(2):
        stage.model.add(*fix_total())
    pull.comment("/autofix")
    stage.settle()
    stage.github.fail_next("delete_ref", 502, after_write=True)
    repo.commit("discounts", {"total.sh": BROKEN}, parent="main")
    run_checks(pull.start_run(), passing=False)
    stage.settle()
    assert (repo.pulls[1].state, own_branches(repo)) == ("closed", [])
    pull.comment("/autofix")
    writes(stage)
    assert [file["filename"] for file in repo.pulls[2].files] == ["total.sh"]


def test_a_fix_that_a_person_has_pushed_to_is_not_withdrawn(stage, repo):
    pull = failing_pull(stage, repo)
    stage.model.add(*fix_total())
    pull.comment("/autofix")
    stage.settle()
    repo.commit(repo.pulls[1].head, {"NOTES.md": "Mine.\n"})
    repo.commit("discounts", {"total.sh": BROKEN + "\n"}, parent="main")
    assert "delete_ref" not in writes(stage)


@pytest.mark.parametrize(
    ("act", "status"),
    [
        (lambda pull: pull.close(), "**No fix needed.** The pull request was closed."),
        (lambda pull: pull.merge(), "**No fix needed.** The pull request was merged."),
        (
            lambda pull: run_checks(pull.repo.runs[-1].rerun(), passing=True),
            "**No fix needed.** The check that",
        ),
        (lambda pull: pull.comment("/autofix cancel", by="bob"), "**Cancelled.** `bob` stopped"),
    ],
    ids=["closed", "merged", "passed", "cancelled"],
)
def test_a_pull_request_is_read_again_before_its_fix_opens(stage, repo, act, status):
    pull = failing_pull(stage, repo)
    ask_unheard(stage, pull, lambda: act(pull))
    assert (repo.pulls, own_branches(repo)) == ([pull], [])
    assert status in pull.app_comments[0].body


@pytest.mark.parametrize("act", ["recovered", "closed"])
def test_a_branch_and_its_issue_are_read_again_before_its_fix_opens(stage, repo, act):
    issue, _ = broken_main(stage, repo)
    ask_unheard(
        stage,
        issue,
        issue.close if act == "closed" else lambda: run_checks(repo.start_run(), passing=True),
    )
    assert repo.pulls == []
    assert fix_status(issue).startswith("**No fix needed.**")


def test_a_cancel_by_a_stranger_or_by_an_edit_does_not_count(stage, repo):
    pull = failing_pull(stage, repo)
    earlier = pull.comment("Looks broken.", by="bob")

    def try_to_cancel():
        pull.comment("/autofix cancel", by="rita")
        earlier.edit("/autofix cancel")

    ask_unheard(stage, pull, try_to_cancel)
    assert fix_status(pull).startswith("**Fixed.**")


@pytest.mark.parametrize("order", [list, lambda held: held[::-1], lambda held: held[:1]])
def test_a_request_and_its_cancel_that_are_both_late_cost_nothing(stage, repo, order):
    pull = failing_pull(stage, repo)
    stage.github.webhooks.hold()
    pull.comment("/autofix")
    pull.comment("/autofix cancel", by="bob")
    stage.github.webhooks.release(order)
    writes(stage)
    assert fix_status(pull) == "**Cancelled.** `bob` stopped it. `/autofix` starts again."
    assert stage.model.requests == []


def test_a_late_cancel_does_not_stop_a_fix_that_was_asked_for_after_it(stage, repo):
    pull, late = failing_pull(stage, repo), []
    gate, script = gated(fix_total())
    stage.model.add(*script)
    stage.github.webhooks.hold()
    pull.comment("/autofix cancel", by="bob")
    stage.github.webhooks.release(lambda held: late.extend(held) or [])
    pull.comment("/autofix")
    gate.wait_until_reached()
    stage.github.webhooks.hold()
    stage.github.webhooks.release(lambda _: late)
    stage.settle(fixes=False)
    gate.release()
    writes(stage)
    assert last_reply(pull) == "The fix in progress was asked for after this, so it goes on."
    assert fix_status(pull).startswith("**Fixed.**")


def test_a_cancel_stops_a_patch_that_waits_out_an_outage(stage, repo):
    pull = failing_pull(stage, repo)
    stage.model.add(*fix_total())
    stage.github.fail_next("create_pull", 502)
    stage.github.before_next("create_pull", lambda: pull.comment("/autofix cancel"))
    pull.comment("/autofix")
    stage.settle(meanwhile=lambda: skip_the_waits(stage))
    writes(stage)
    assert (repo.pulls, own_branches(repo)) == ([pull], [])
    assert fix_status(pull).startswith("**Cancelled.**")
    assert f"+{TOTAL}" in pull.app_comments[0].body


def test_a_fix_that_is_closed_before_its_lost_answer_is_retried_counts_as_closed(stage, repo):
    pull = failing_pull(stage, repo)
    stage.model.add(*fix_total())
    stage.github.fail_next("create_pull", 502, after_write=True)
    pull.comment("/autofix")

    def close_it():
        if len(repo.pulls) == 2 and repo.pulls[1].state == "open":
            stage.github.webhooks.hold()
            repo.pulls[1].close()
        if len(repo.pulls) == 2:
            skip_the_waits(stage)

    stage.settle(meanwhile=close_it)
    writes(stage)
    assert fix_status(pull).endswith("was closed without merging.")
