import json
from datetime import UTC, datetime, timedelta

from inline_snapshot import snapshot

from tests.app.fix import scripts
from tests.scenarios.services.api import (
    CRASH,
    CRASHING_SERVER,
    ERRORS,
    SERVER,
    ask,
    empty_cart,
    fix_crash,
    report,
    send_log,
    start,
)
from tests.scenarios.shop import BROKEN_CART, fix_average, fix_status, said
from tests.world.server import wait_until


def crash(stage, repo, host, **settings):
    start(stage, health=f"{host.url}/healthz", automatic=True, **settings)
    commit = repo.commit("main", {"server.py": CRASHING_SERVER})
    report(stage, commit=commit, stage="start", message="The container exited", log=CRASH)
    assert stage.model.requests == []  # Not even in automatic mode.
    return repo.issues[0]


def test_a_crash_at_start_up_is_proven_by_starting_it(unstarted, repo, host):
    stage = unstarted
    issue = crash(stage, repo, host)
    tip = repo.commit("main", {"README.md": "The branch has moved on.\n"})
    breaks_a_test = scripts.write("cart.py", BROKEN_CART)
    second_try = fix_crash()[len(scripts.diagnose()) :]
    stage.model.add(*fix_crash(breaks_a_test), *second_try)
    ask(stage, issue)
    assert "test_discount" in stage.model.requests[-1].text
    assert (fix_status(issue), repo.pulls) == snapshot(
        (
            "**A proven patch is ready.** It was made from a running service's log, which strangers can write to, so read it first. To open a pull request, comment `/autofix apply HASH`.",
            [],
        )
    )

    ask(stage, issue, "/autofix apply")
    (pull,) = repo.pulls
    assert said(pull.body) == snapshot("""\
**Nobody has reviewed this yet.** Autofix made the change and ran the proof below. `alice` asked for it in #1.

### What failed

- KeyError: 'item' (in `production`, at [`SHA`](https://github.test/acme/shop/commit/SHA))

### Why

`LIMITS` has no key `item`.

### Proof

Before the patch, this failed with exit status 1:

```console
$ start the service and GET /healthz
…
autofix: the service stopped by itself with exit status 1
```

After the patch, this passed:

```console
$ start the service and GET /healthz
…
autofix: `PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest -q` does no worse than without the patch
```

Not run as in CI:

- The service was started in the sandbox, with no image built.

### What changed

Corrects the code.

### What could still go wrong

Only the commands above were run.

<sub>Cost: US$0.01, with `claude-sonnet-5-6`. `/autofix <feedback>` revises this pull request.</sub>

<!-- autofix:run:HASH -->\
""")
    assert repo.git.read_commit(pull.head_sha).parents == [tip]
    assert [file["filename"] for file in pull.files] == ["server.py"]


def test_no_fix_is_needed_where_the_tip_has_one(unstarted, repo, host):
    stage = unstarted
    issue = crash(stage, repo, host, open_pull_requests=True)
    repo.commit("main", {"server.py": SERVER})
    stage.model.add(*fix_crash())
    ask(stage, issue)
    assert (fix_status(issue), repo.pulls) == snapshot(
        (
            "**No fix needed.** `main` has moved on to SHA, and the failure is gone. The service does not fail in that way there. If a check still fails later, ask again.",
            [],
        )
    )


def test_a_recurring_error_is_fixed_closed_and_reopened(unstarted, repo):
    stage = unstarted
    start(stage)
    for batch in ("a", "b", "b", "c"):
        send_log(stage, "GET /cart 200\n" + empty_cart(f"c-{ord(batch)}"), id=batch)
    stage.servers[0].stop()
    stage.serve()
    send_log(stage, empty_cart(), id="c")
    send_log(stage, empty_cart(), id="d")
    assert repo.issues == []
    send_log(stage, empty_cart())
    (issue,) = repo.issues
    assert said(f"{issue.title}\n{issue.body}") == snapshot("""\
Recurring error in api (production): ZeroDivisionError: division by zero
**Failure:** ZeroDivisionError: division by zero

- Logged at least 5 times by `api` in `production`, at [`SHA`](https://github.test/acme/shop/commit/SHA).

At `/app/cart.py:6`.

<details><summary>Log excerpt</summary>

```text
2027-01-02 10:00:00,123 ERROR request failed for c-1041
Traceback (most recent call last):
  File "/app/server.py", line 12, in do_GET
    body = average(prices)
  File "/app/cart.py", line 6, in average
    return total(prices) / len(prices)
ZeroDivisionError: division by zero
```

</details>

<sub>`/autofix` fixes this. Autofix closes this issue when the failure recovers.</sub>

<!-- autofix:issue:HASH -->\
""")
    assert stage.model.requests == []

    stage.model.add(*fix_average())
    ask(stage, issue)
    assert repo.pulls == []
    ask(stage, issue, "/autofix apply")
    assert "Before the patch, this failed" in repo.pulls[0].body
    report(stage, status="success")
    assert issue.state == "open"  # That deployment lacks the fix.

    faulty = repo.resolve()
    report(stage, status="success", commit=repo.pulls[0].merge())
    send_log(stage, empty_cart(), commit=faulty)
    assert issue.state == "closed"
    send_log(stage, empty_cart())
    assert (issue.state, len(repo.issues)) == ("open", 1)
    assert "Logged at least 7 times" in issue.body
    report(stage, status="success")
    assert issue.state == "open"  # The fix has had its chance.


def test_automatic_mode_starts_one_fix_in_five_minutes_and_quiet_errors_close(unstarted, repo):
    stage = unstarted
    start(stage, automatic=True, open_pull_requests=True, watch_seconds=1)
    stage.model.add(*fix_average())
    send_log(stage, empty_cart() * 6 + CRASH * 5)
    send_log(stage, empty_cart() * 6 + CRASH * 5)
    assert (len(repo.issues), len(repo.pulls)) == (2, 1)
    assert "It started by itself" in repo.pulls[0].body
    assert [len(issue.app_comments) for issue in repo.issues].count(0) == 1

    errors = json.loads(stage.redis.get(ERRORS))
    for tally in errors["tallies"].values():
        tally["last_seen"] = (datetime.now(UTC) - timedelta(days=8)).isoformat()
    stage.redis.set(ERRORS, json.dumps(errors))
    wait_until(lambda: all(i.state == "closed" for i in repo.issues), "quiet errors to close")
    stage.settle()
