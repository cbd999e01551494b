import json
import re
import subprocess

import pytest
from inline_snapshot import snapshot
from starlette.responses import HTMLResponse

from tests.scenarios.shop import fail, failing_test, said, succeed
from tests.world.github import Step
from tests.world.github.personal import personal_token
from tests.world.server import StandIn

NO_SPACE = Step("docker build .", "write /var/lib/docker/tmp: no space left on device", exit_code=1)


@pytest.fixture
def autofix(unstarted, repo):
    """The command, for a person who has a token that reads Actions, and no App."""
    variables = {
        "AUTOFIX_DATA_DIR": str(unstarted.data),
        "AUTOFIX_GITHUB_API_URL": unstarted.github.api_url,
        "GH_TOKEN": personal_token(repo, "actions"),
    }

    def run(*arguments, **more):
        command = [unstarted.program, *arguments]
        return subprocess.run(command, env=variables | more, capture_output=True, text=True)

    yield run
    assert {call.method for call in unstarted.github.calls} <= {"GET"}
    assert not unstarted.data.exists()


def undated(text):
    return re.sub(r"\d{4}-\d\d-\d\d( to [-\d]+)?", "DAY", said(text))


def test_a_backtest_shows_what_recurs_and_what_is_flaky(autofix, repo):
    fail(repo.start_run())
    succeed(repo.start_run())
    repo.commit("main", {"README.md": "Shop\n"})
    matrix = repo.start_run()
    matrix.finish_job("test (3.11)", "failure", steps=[failing_test()])
    fail(matrix, job="test (3.12)")
    again = fail(repo.start_run(), failing_test("test_clock", "TimeoutError")).rerun()
    again.finish_job("nightly", "failure", steps=[failing_test("test_new")], continue_on_error=True)
    succeed(again)
    last = fail(repo.start_run(), NO_SPACE, job="image")
    last.created_at = again.created_at  # Or their order would depend on when the second turns.

    assert undated(autofix("backtest", "acme/shop").stdout) == snapshot("""\
Test failure: tests/test_cart.py::test_discount failed: assert 800 == 700
  tests/test_cart.py:5
    next: pytest tests/test_cart.py::test_discount
  Seen 2 times, DAY. Last: https://github.test/acme/shop/actions/runs/ID/job/ID

Test failure: tests/test_cart.py::test_clock failed: TimeoutError
  tests/test_cart.py:5
    next: pytest tests/test_cart.py::test_clock
  Seen once, DAY. It passed once on the same commit. Last: https://github.test/acme/shop/actions/runs/ID/job/ID

Infrastructure failure: The runner's disk is full
  Seen once, DAY. Last: https://github.test/acme/shop/actions/runs/ID/job/ID

4 of the last 5 runs failed, with 3 different failures: 3 with a known cause, 1 seen more than once, 1 flaky.
""")
    report = undated(autofix("backtest", repo.html_url, "--markdown", "--runs", "1").stdout)
    report, _, excerpt = report.partition("<details>")
    assert "no space left on device" in excerpt
    assert report == snapshot("""\
# Autofix on `acme/shop`

1 of the last 1 run failed, with 1 different failure: 1 with a known cause, 0 seen more than once, 0 flaky.

## Infrastructure failure: The runner's disk is full

Seen once, DAY. Last in [`image`](https://github.test/acme/shop/actions/runs/ID/job/ID).

It looks like the runner or a service, not the code. Try `/autofix retry`.

""")
    found = json.loads(autofix("backtest", "acme/shop", "--json").stdout)
    counts = sorted((each["occurrences"], each["flakes"]) for each in found["failures"])
    assert (found["runs_seen"], found["runs_failed"], counts) == (5, 4, [(1, 0), (1, 1), (2, 0)])


def test_a_pass_under_the_same_name_in_the_same_attempt_is_no_flake(autofix, repo):
    run = repo.start_run()
    run.finish_job("test", "failure", steps=[failing_test()])
    run.finish_job("other", "success", steps=[Step("pytest", "1 passed")]).name = "test"
    run.finish()
    found = json.loads(autofix("backtest", "acme/shop", "--json").stdout)
    assert [each["flakes"] for each in found["failures"]] == [0]


def test_an_expired_log_is_said_to_be_so(autofix, repo):
    job = fail(repo.start_run()).jobs[0]
    job.log_expired, job.completed_at = True, "2025-01-01T00:00:00Z"
    assert "GitHub has no log for this job" in autofix("backtest", "acme/shop").stdout
    done = autofix("triage", job.job_json()["html_url"])
    assert (done.returncode, "GitHub has no log for this job" in done.stderr) == (0, True)


def test_triage_takes_the_address_of_a_run_or_a_job(autofix, repo, tmp_path):
    run = repo.start_run()
    run.finish_job("lint", "success", steps=[Step("ruff check", "All checks passed!")])
    run.finish_job("image", "failure", steps=[NO_SPACE])
    lint, image, test = (job.job_json()["html_url"] for job in fail(run).jobs)
    saved = tmp_path / "saved.log"
    saved.write_bytes(run.jobs[2].log)

    done = autofix("triage", "--json", run.json()["html_url"], saved, f"{test}?pr=1#step:3:9", lint)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [line.pop("log") for line in lines] == [image, test, str(saved), test, lint]
    assert lines[0]["cause"] == "infrastructure"
    assert lines[1] == lines[2] == lines[3]
    assert (done.returncode, lines[4]["error"]) == (2, "Nothing has failed in this job.")


class WebPage(StandIn):
    def handle(self, request):
        return HTMLResponse("<h1>Sign in</h1>")


def test_a_wrong_call_gets_a_sentence(autofix):
    def refusal(*arguments, **variables):
        done = autofix("backtest", *arguments, **variables)
        assert (done.returncode, done.stdout) == (2, "")
        return done.stderr

    assert "Set GH_TOKEN" in refusal("acme/shop", GH_TOKEN="")
    assert "Bad credentials" in refusal("acme/shop", GH_TOKEN="wrong")
    assert "There is no repository acme/shpo" in refusal("acme/shpo")
    assert "not OWNER/REPO" in refusal("acme/..")
    assert "elsewhere.invalid is not" in refusal("https://elsewhere.invalid/acme/shop")
    with WebPage() as page:
        assert "Does it lack /api/v3?" in refusal("acme/shop", AUTOFIX_GITHUB_API_URL=page.url)
