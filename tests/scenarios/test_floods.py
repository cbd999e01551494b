"""More than a few failures at once share one issue and one Slack thread."""

import json
import time

import pytest
from inline_snapshot import snapshot

from tests.scenarios.chat import ask, assert_clean, open_channel, rest, serve
from tests.scenarios.shop import (
    BROKEN_CART,
    FILES,
    failing_test,
    fix_discount,
    fix_status,
    last_reply,
    open_pull,
    said,
)
from tests.stage import Stage
from tests.world.github import Step

BOB = "U0BOB"


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    with Stage(tmp_path_factory.mktemp("floods"), forks=True) as stage:
        stage.slack.create_user("bob")
        stage.channels["help"] = open_channel(stage, repositories="acme/*")
        stage.settings["slack"] |= {
            "channel": "#help",
            "pull_requests": True,
            "routes": [{"environment": "payments-*", "channel": "#payments"}],
            "grants": [{"who": BOB, "repositories": "acme/*"}],
        }
        serve(stage)
        stage.serve("--role", "worker")
        yield stage


@pytest.fixture
def stage(office):
    yield office
    office.github.take_writes()
    assert_clean(office)


@pytest.fixture
def repo(stage):
    return stage.github.create_repository(f"acme/shop{time.time_ns()}", FILES)


def push(repo, files=None):
    repo.commit("main", {"note": str(len(repo.runs)), **(files or {})})
    return repo.start_run()


def end_jobs(run, failing=(), passing=(), after_each=lambda: None):
    """Each job has a test of its own."""
    for number in failing:
        run.finish_job(f"job {number}", "failure", steps=[failing_test(f"test_case{number}")])
        after_each()
    for number in passing:
        run.finish_job(f"job {number}", "success", steps=[Step("pytest -q", "1 passed")])
        after_each()
    return run


def ci(stage, repo, failing=(), passing=()):
    """A push whose run has ended by the time that Autofix hears of it."""
    stage.github.webhooks.hold()
    run = end_jobs(push(repo), failing, passing).finish()
    stage.github.webhooks.release()
    stage.settle()
    return run


def threads(stage, repo, channel="help"):
    return [each for each in stage.channels[channel].threads if repo.full_name in each.text]


def open_issues(repo):
    return [issue for issue in repo.issues if issue.state == "open"]


def plain(repo, text):
    return said(text.replace(repo.full_name, "acme/shop"))


def test_a_hundred_failing_jobs_are_one_issue_and_one_thread(stage, repo):
    before = len(stage.github.calls)
    ci(stage, repo, failing=range(100))
    [issue], [thread] = repo.issues, threads(stage, repo)
    assert issue.body.startswith("**100 failures**")
    assert all(f"test_case{number} " in issue.body for number in range(100))
    assert ("100 failures" in thread.shown, "issue #1" in thread.text) == (True, True)
    assert len(stage.github.calls) - before < 200  # A hundred of them fetch a log.


def test_jobs_that_end_one_by_one_do_not_each_list_the_run_and_edit_the_issue(stage, repo):
    run = end_jobs(push(repo), range(16))
    stage.settle()
    before = len(stage.github.calls)
    end_jobs(run, range(16, 33), after_each=stage.settle)
    calls = [call.operation for call in stage.github.calls[before:]]
    [issue] = open_issues(repo)
    assert (calls.count("list_jobs"), calls.count("update_issue")) == (1, 1)
    assert issue.body.startswith("**32 failures**")
    run.finish()
    stage.settle()
    assert issue.body.startswith("**33 failures**")


def test_the_first_issue_and_thread_take_over_from_those_that_follow(stage, repo):
    run = end_jobs(push(repo), range(3), after_each=stage.settle)
    assert len(open_issues(repo)) == len(threads(stage, repo)) == 3
    end_jobs(run, range(3, 5), after_each=stage.settle).finish()
    stage.settle()
    shared, *others = repo.issues
    assert [issue.state for issue in repo.issues] == ["open", "closed", "closed"]
    assert plain(repo, f"{shared.title}\n{shared.body}") == snapshot("""\
main is failing: several failures since SHA
**5 failures** since [`SHA`](https://github.test/acme/shop/commit/SHA).

- [`job 0`](https://github.test/acme/shop/actions/runs/ID/job/ID): tests/test_cart.py::test_case0 failed: assert 800 == 700
- [`job 1`](https://github.test/acme/shop/actions/runs/ID/job/ID): tests/test_cart.py::test_case1 failed: assert 800 == 700
- [`job 2`](https://github.test/acme/shop/actions/runs/ID/job/ID): tests/test_cart.py::test_case2 failed: assert 800 == 700
- [`job 3`](https://github.test/acme/shop/actions/runs/ID/job/ID): tests/test_cart.py::test_case3 failed: assert 800 == 700
- [`job 4`](https://github.test/acme/shop/actions/runs/ID/job/ID): tests/test_cart.py::test_case4 failed: assert 800 == 700

### The most urgent

**Test failure:** tests/test_cart.py::test_case0 failed: assert 800 == 700

At [`tests/test_cart.py:5`](https://github.test/acme/shop/blob/SHA/tests/test_cart.py#L5). Run next:

```sh
pytest tests/test_cart.py::test_case0
```

<details><summary>Log excerpt</summary>

```text
F                                                                        [100%]
=================================== FAILURES ===================================
________________________________ test_case0 _________________________________
E       assert 800 == 700
tests/test_cart.py:5: AssertionError
=========================== short test summary info ============================
FAILED tests/test_cart.py::test_case0 - assert 800 == 700
1 failed in 0.01s
##[error]Process completed with exit code 1.
```

</details>

<sub>`/autofix` fixes one job's failures at a time. Autofix closes this issue when all have recovered.</sub>

<!-- autofix:issue:group:shipped:HASH -->\
""")
    assert {plain(repo, issue.body.split("\n")[0]) for issue in others} == snapshot(
        {"This is one of several failures, which are tracked in #1."}
    )
    first, *later = threads(stage, repo)
    assert [plain(repo, thread.shown) for thread in (first, later[0])] == snapshot(
        [
            """\
:red_circle: *Failing:* <https://github.test/acme/shop|acme/shop>, branch main
*5 failures* since <https://github.test/acme/shop/commit/SHA|SHA> · <https://github.test/acme/shop/issues/1|issue #1>
- Test failure: tests/test_cart.py::test_case0 failed: assert 800 == 700
- Test failure: tests/test_cart.py::test_case1 failed: assert 800 == 700
- Test failure: tests/test_cart.py::test_case2 failed: assert 800 == 700
- Test failure: tests/test_cart.py::test_case3 failed: assert 800 == 700
- Test failure: tests/test_cart.py::test_case4 failed: assert 800 == 700\
""",
            """\
:red_circle: *Failing:* <https://github.test/acme/shop|acme/shop>, branch main
<https://github.test/acme/shop/commit/SHA|SHA> · <https://github.test/acme/shop/actions/runs/ID/job/ID|job 1> · <https://github.test/acme/shop/issues/1|issue #1>
Test failure: tests/test_cart.py::test_case1 failed: assert 800 == 700
This now shares one thread with the failures that began with it.\
""",
        ]
    )

    ci(stage, repo, passing=range(5))
    assert (shared.state, shared.state_reason) == ("closed", "completed")
    assert [len(thread.replies) for thread in (first, *later)] == [1, 0, 0]

    ci(stage, repo, failing=[0, 1], passing=range(2, 5))  # Alone, each has its own issue again.
    assert sorted(issue.title.split("::")[1][:10] for issue in open_issues(repo)) == [
        "test_case0",
        "test_case1",
    ]
    assert shared.state == "closed"
    assert "5 failures" in first.shown


def test_several_workflows_with_lost_answers_end_in_one_open_issue(stage, repo):
    for operation in ("create_issue", "create_issue", "update_issue", "update_issue"):
        stage.github.fail_next(operation, 502, after_write=True)
    stage.slack.lose_next_answer("chat.postMessage")
    end_jobs(push(repo), [100], after_each=stage.settle).finish()
    runs = [repo.start_run(workflow=f".github/workflows/{name}.yml") for name in "abc"]
    for number in range(12):
        end_jobs(runs[number % 3], [number])
    for run in runs:
        run.finish()
    stage.settle()
    [issue] = open_issues(repo)
    assert issue.body.startswith("**13 failures**")
    assert len(repo.issues) <= 3
    [shared] = [thread for thread in threads(stage, repo) if "13 failures" in thread.shown]
    assert all("shares" in each.text for each in threads(stage, repo) if each is not shared)


def test_the_others_are_closed_though_the_answer_to_taking_over_is_lost(stage, repo):
    run = end_jobs(push(repo), range(3), after_each=stage.settle)
    stage.github.fail_next("update_issue", 502, after_write=True)
    end_jobs(run, [3], after_each=stage.settle)
    assert [issue.state for issue in repo.issues] == ["open", "closed", "closed"]
    assert all("issue #1" in thread.text for thread in threads(stage, repo))


def test_later_pushes_add_to_it_and_it_closes_once_all_have_recovered(stage, repo):
    ci(stage, repo, failing=range(5))
    ci(stage, repo, failing=range(10))
    [issue], [thread] = repo.issues, threads(stage, repo)
    ci(stage, repo, failing=[9], passing=range(9))
    assert issue.state == "open"
    assert plain(repo, issue.body.split("\n")[0]) == snapshot(
        "**10 failures** since [`SHA`](https://github.test/acme/shop/commit/SHA): 9 recovered, 1 still failing."
    )
    ci(stage, repo, failing=[0, 9, 10], passing=range(1, 9))
    assert "2 still failing" in issue.body
    [_, own] = repo.issues  # One new failure is not lost among the old.
    assert "test_case10" in own.title
    ci(stage, repo, failing=[10], passing=range(10))
    assert open_issues(repo) == [own]
    assert [plain(repo, reply.text) for reply in thread.replies] == snapshot(
        [
            "More failures began at <https://github.test/acme/shop/commit/SHA|SHA>.",
            "More failures began at <https://github.test/acme/shop/commit/SHA|SHA>.",
            "All have recovered.",
        ]
    )


@pytest.mark.parametrize(("reason", "state"), [("completed", "open"), ("not_planned", "closed")])
def test_a_person_closes_it_while_some_still_fail(stage, repo, reason, state):
    """A merged "Fixes #1" closes it as completed, however few of its failures it fixes."""
    ci(stage, repo, failing=range(5))
    [issue], [thread] = repo.issues, threads(stage, repo)
    issue.close(reason)
    stage.settle()
    assert ("*Closed:*" in thread.text, thread.buttons) == (True, {})
    ci(stage, repo, failing=range(1, 5), passing=[0])
    assert [each.state for each in repo.issues] == [state]
    assert "4 still failing" in issue.body
    assert threads(stage, repo) == [thread]


def test_a_person_reopens_it(stage, repo):
    ci(stage, repo, failing=range(4))
    for change in (repo.issues[0].close, repo.issues[0].reopen):
        change()
        stage.settle()
    assert "*Failing:*" in threads(stage, repo)[0].text
    ci(stage, repo, passing=range(4))
    assert [issue.state for issue in repo.issues] == ["closed"]


def test_commands_and_buttons_are_about_all_of_its_failures(stage, repo):
    real = push(repo, {"cart.py": BROKEN_CART}).execute()
    stage.settle()
    other = end_jobs(repo.start_run(workflow=".github/workflows/other.yml"), range(4)).finish()
    stage.settle()
    [issue], channel = open_issues(repo), stage.channels["help"]
    thread = threads(stage, repo)[0]
    issue.comment("/autofix explain")
    stage.settle()
    assert last_reply(issue).count("**Test failure:**") == 5
    [tracked] = ask(stage, channel, "issue", by=BOB, thread=thread)
    assert plain(repo, tracked.text) == "Tracked in <https://github.test/acme/shop/issues/1|#1>."

    stage.model.add(*fix_discount())
    stage.slack.press(channel, thread, thread.buttons["Fix this"], by=BOB)
    rest(stage)
    stage.settle()
    [fix] = repo.pulls
    assert fix_status(issue).startswith("**Fixed.**")
    assert f"#{issue.number}" not in fix.body.partition("### What failed")[2]  # It closes nothing.
    assert issue.body.count(f"[#{fix.number}]") == 1
    assert any("Fixed and proven" in reply.text for reply in thread.replies)
    assert list(thread.buttons) == ["Fix this", "Rerun"]  # Four failures have no fix yet.

    issue.comment("/autofix retry")
    stage.settle()
    assert (real.attempt, other.attempt) == (2, 2)


def test_a_pull_request_has_one_thread_and_links_the_shared_issue(stage, repo):
    ci(stage, repo, failing=range(4))
    pull = open_pull(repo)
    stage.github.webhooks.hold()
    end_jobs(pull.start_run(), range(10)).finish()
    stage.github.webhooks.release()
    stage.settle()
    [_, thread] = threads(stage, repo)
    assert ("pull request #2" in thread.text, "10 failures" in thread.shown) == (True, True)
    assert "Tracked in [#1]" in pull.app_comments[0].body
    assert len(repo.issues) == 1


def test_deployments_that_fail_together_have_one_thread_in_each_channel(stage, repo):
    for number in range(8):
        repo.commit("main", {"note": str(number)})
        environment = f"{'payments' if number > 3 else 'region'}-{number}"
        repo.deploy(environment).report("failure", f"Cannot reach {'abcdefgh'[number]}.internal")
        stage.settle()
    [issue], [payments] = open_issues(repo), threads(stage, repo, "payments")
    assert (len(repo.issues), len(threads(stage, repo))) == (3, 3)
    assert issue.body.startswith("**8 failures**")
    assert ("4 failures" in payments.shown, "region" in payments.shown) == (True, False)


def test_issues_from_before_there_were_groups_stay_their_failures_own(stage, repo):
    ci(stage, repo, failing=range(3))
    ci(stage, repo, failing=range(6))
    for key in stage.redis.keys(f"autofix:{repo.id}:incident:*"):
        stored = json.loads(stage.redis.get(key))
        del stored["opening"]
        stage.redis.set(key, json.dumps(stored), keepttl=True)
    ci(stage, repo, failing=range(10))
    *old, shared = open_issues(repo)
    assert ["Seen" in issue.body for issue in old] == [True] * 6
    assert shared.body.startswith("**4 failures**")
    ci(stage, repo, passing=range(10))
    assert [issue.state_reason for issue in repo.issues] == ["completed"] * 7


def test_the_shared_issue_is_found_again_when_the_store_is_lost(stage, repo):
    ci(stage, repo, failing=range(5))
    stage.redis.delete(*stage.redis.keys(f"autofix:{repo.id}:*"))
    ci(stage, repo, failing=range(6))
    [issue] = repo.issues
    assert issue.body.startswith("**6 failures**")
