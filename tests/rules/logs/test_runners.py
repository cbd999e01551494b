import pytest

from tests.rules.logs import builders
from tests.rules.logs.builders import COMPILE_ERROR, PYTEST_FAILURE, explain, job, shown, step


def fingerprints(log):
    return [each.fingerprint for failure in explain(log).failures for each in failure.findings]


@pytest.mark.parametrize("form", builders.FORMS)
@pytest.mark.parametrize("output", [PYTEST_FAILURE, COMPILE_ERROR], ids=["pytest", "gcc"])
def test_every_form_reads_like_the_terminal(form, output):
    log = form("make check", output)
    assert fingerprints(log) == fingerprints(output) != []
    assert explain(log).command == "make check"
    assert set(output.splitlines()) - {""} <= set(shown(log).splitlines())
    assert builders.CLEAN_UP_ERROR not in shown(log)


@pytest.mark.parametrize("form", builders.FORMS)
def test_line_numbers_are_the_files(form):
    log = form("make check", PYTEST_FAILURE)
    lines = log.split("\n")
    excerpt = explain(log).excerpt
    assert excerpt
    assert all(each.text[-5:] in lines[each.line - 1] for each in excerpt)


def test_ghs_columns_are_removed_after_a_long_message_without_timestamps():
    message = builders.prefixed("test (3.12)\tRun tests\t", builders.chatter(200))
    assert fingerprints(message + builders.gh_run_view("make", PYTEST_FAILURE)) == fingerprints(
        PYTEST_FAILURE
    )


def test_a_programs_own_columns_are_not_taken_for_ghs():
    assert "FAIL\tshop\t0.1s" in shown("7\tpaid\t2026-03-01T10:00:00Z\nFAIL\tshop\t0.1s\n")


def test_a_programs_own_timestamps_do_not_tell_ci_from_a_replay():
    output = "10:00:01 starting\n10:00:02 ERROR the schema is out of date\n"
    assert fingerprints(builders.actions("./migrate", output)) == fingerprints(output) != []


def test_clean_up_errors_after_the_real_one_are_left_out():
    clean_up = step("docker compose down", builders.CLEAN_UP_ERROR * 80, 1)
    log = job(step("make", COMPILE_ERROR, 2), clean_up, "Post job cleanup.\n##[error]No cache\n")
    assert [failure.cause for failure in explain(log).failures] == ["compile"]
    assert shown(log) == COMPILE_ERROR + "##[error]Process completed with exit code 2.\n"


def test_a_failure_in_the_clean_up_counts_when_there_is_no_other():
    log = job(step("make", "done\n"), "Post job cleanup.\n##[error]The cache is corrupt\n")
    assert "The cache is corrupt" in explain(log).failures[0].summary


def test_two_steps_that_fail_are_both_reported():
    log = job(step("make", COMPILE_ERROR, 2), step("pytest", PYTEST_FAILURE, 1))
    assert [failure.cause for failure in explain(log).failures] == ["compile", "test"]
    assert explain(log).command == "make"


def test_a_step_that_was_allowed_to_fail_gives_way_to_the_tests():
    log = job(step("./warm-up", "Error: nobody home\n", 1), step("pytest", PYTEST_FAILURE, 1))
    assert [failure.cause for failure in explain(log).failures] == ["test"]
    assert explain(log).command == "pytest"


def test_an_actions_error_runs_over_several_lines():
    action = (
        "##[group]Run acme/check@v1\n##[endgroup]\n##[error]Two rules are broken:\n- no title\n"
    )
    assert "- no title" in shown(job(action))


def test_errors_printed_by_a_step_that_passed_do_not_count():
    log = job(step("make || true", "##[error]" + COMPILE_ERROR), step("pytest", PYTEST_FAILURE, 1))
    assert explain(log).command == "pytest"
    assert "undeclared" not in shown(log)


def test_errors_in_a_scripts_source_never_fired():
    script = 'df . || echo "Error: No space left on device"\npytest'
    log = job(step(script, PYTEST_FAILURE, 1))
    assert [failure.cause for failure in explain(log).failures] == ["test"]
    assert "No space" not in shown(log)


def test_a_silent_step_is_explained_by_its_script_but_not_judged_by_it():
    log = job(step('test -f dist/app.js # or "No space left on device"', status=1))
    assert "test -f dist/app.js" in shown(log)
    assert explain(log).failures[0].cause == "unknown"


def test_a_silent_step_is_shown_without_the_runners_preamble():
    preamble = "Current runner version: '2.329.0'\nPrepare workflow directory\n"
    gate = step("test ! -f failed", status=1)
    assert shown(preamble + job(gate)).startswith("##[group]Run test ! -f failed")
    assert COMPILE_ERROR in shown(preamble + job(step("make || touch failed", COMPILE_ERROR), gate))


def test_travis_goes_on_after_the_command_that_failed():
    log = builders.travis_command("make", COMPILE_ERROR, 2)
    log += builders.travis_command("make docs", builders.chatter(300), 0)
    assert explain(log).command == "make"
    assert COMPILE_ERROR in shown(log)


def test_a_report_that_travis_prints_after_a_long_step_is_shown():
    log = builders.travis_command("make check", builders.chatter(300), 2)
    assert "E       assert 3 == 4" in shown(f"{log}$ cat check.log\n{PYTEST_FAILURE}")


def test_travis_command_of_several_lines():
    command = "if true; then\n  make\nfi"
    assert explain(builders.travis(command, COMPILE_ERROR)).command == command


def test_travis_gives_up_on_a_silent_job():
    log = builders.travis_command("make", "ready\n", 0) + "$ make test\n" + builders.chatter(100)
    assert "No output has" in shown(log + "No output has been received in the last 10m0s\n")


def test_the_runners_verdict_after_the_clean_up_is_read():
    verdict = "ERROR: Job failed: execution took longer than 1h0m0s seconds\n"
    log = builders.gitlab("make", "working\n").replace("ERROR: Job failed: exit code 1\n", verdict)
    assert [failure.cause for failure in explain(log).failures] == ["infrastructure"]
    assert verdict in shown(log)


def test_a_line_of_a_diff_is_no_command():
    log = builders.jenkins("make check", "AssertionError: 'old' != 'new'\n- old\n+ new\n")
    assert explain(log).command == "make check"


def test_a_terminal_shows_no_command():
    assert explain(PYTEST_FAILURE).command is None
