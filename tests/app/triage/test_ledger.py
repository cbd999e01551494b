from dataclasses import replace
from datetime import UTC, datetime

import pytest

from app.domain.cases import BaseBranch
from app.domain.incidents import ActionsJob, Board, CheckResult, Closure, Scope
from app.triage.job_logs import observations
from app.triage.ledger import Ledger, Observation
from rules.evidence import Cause, Evidence, Failure
from rules.secrets import Redactor
from rules.triage import triage
from tests.rules.logs import builders
from tests.rules.test_comparison import failing


@pytest.fixture
def ledger():
    return Ledger(Board(scope=Scope.branch("main")), {}, datetime.now(UTC))


def result(run, *, passed=False):
    job = ActionsJob(run_id=run, attempt=1, job_id=run, workflow_path="ci.yml", event="push")
    return CheckResult(
        check="test", name="test", commit=str(run), passed=passed, order=(run, 0), actions=job
    )


def seen(output, *secrets):
    log = builders.actions("pytest", output).encode()
    found = triage(log, redactor=Redactor(secrets), comparable=True)
    return observations(found, "job and step", Evidence())


def as_in_format_1(found):
    return [
        Observation(each.identity, replace(each.evidence, signature=None, tally=None))
        for each in found
    ]


def still_open(ledger):
    return {identity for identity, incident in ledger.incidents.items() if incident.is_open}


UNREAD = Observation(
    "job and step", Evidence(failures=(Failure(Cause.UNKNOWN, "test failed"),)), gap="No log."
)


@pytest.mark.parametrize("run", [1, 2])
def test_a_log_replaces_the_placeholder(ledger, run):
    ledger.enter(result(1), [UNREAD])
    ledger.enter(result(run), found := seen(failing([1])))
    assert still_open(ledger) == {found[0].identity}
    assert ledger.incidents[UNREAD.identity].closure is Closure.REPLACED
    assert not ledger.flaked


def test_a_late_log_that_names_no_failure_fills_the_placeholder_in(ledger):
    ledger.enter(result(1), [UNREAD])
    ledger.enter(result(1), seen("Goodbye\n"))
    [incident] = ledger.incidents.values()
    assert (incident.gap, incident.occurrences, incident.is_open) == (None, 1, True)
    assert "Goodbye" in incident.failure.summary


def test_a_missing_log_closes_nothing(ledger):
    ledger.enter(result(1), seen(failing([1], "1 failed in 1s")))
    ledger.enter(result(2), [UNREAD])
    assert len(still_open(ledger)) == 2


def test_tests_that_format_1_kept_apart_gain_no_incident_and_all_close(ledger):
    apart = [each for n in range(5) for each in seen(failing([n], "30 failed in 1s"))]
    ledger.enter(result(1), as_in_format_1(apart))
    before = still_open(ledger)
    for run in (2, 3):
        ledger.enter(result(run), seen(failing(range(30), "30 failed in 1s")))
        assert still_open(ledger) == before
    ledger.enter(result(4, passed=True), [])
    assert not still_open(ledger)


def test_a_failure_keeps_its_incident_when_more_of_it_is_redacted(ledger):
    output = "Error: cannot log in with sesame\n"
    ledger.enter(result(1), old := as_in_format_1(seen(output)))
    for run in (2, 3):
        ledger.enter(result(run), new := seen(output, "sesame"))
        assert still_open(ledger) == {old[0].identity} != {new[0].identity}


@pytest.mark.parametrize(("reason", "is_same"), [("No disk", True), ("No name", False)])
def test_a_failure_in_format_1_is_compared_by_its_excerpt(ledger, reason, is_same):
    ledger.enter(result(1), as_in_format_1(seen("No disk\nError: the release was undone\n")))
    [old] = ledger.incidents.values()
    [new] = seen(f"{reason}\nError: the release was undone\n")
    incident = old.model_copy(update={"evidence": new.evidence})
    assert BaseBranch(ledger.board, [old]).compare(incident).is_same is is_same


def test_an_unknown_tools_failures_in_another_order_are_the_same_failure(ledger):
    lines = [f"FAIL - {name}.yaml - no limits\n" for name in ("api", "db", "web")]
    [first] = seen("".join(lines))
    ledger.enter(result(1), [first])
    [second] = seen("".join(reversed(lines)))
    [old] = ledger.incidents.values()
    incident = old.model_copy(update={"evidence": second.evidence})
    assert BaseBranch(ledger.board, [old]).compare(incident).is_same
    ledger.enter(result(2), [second])
    assert still_open(ledger) == {first.identity} != {second.identity}
