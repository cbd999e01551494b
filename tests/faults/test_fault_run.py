"""The short fault run, and proof that each invariant would notice its own kind of damage."""

from dataclasses import replace
from unittest.mock import patch

import pytest

from tests.faults import invariants
from tests.faults.run import Plan, fault_run
from tests.faults.workload import LEAKED
from tests.world.models import Usage

pytestmark = pytest.mark.timeout(600)


def lose_a_delivery(record):
    stored = next(each for each in record.deliveries if each.status == 202)
    return patch.object(record, "handled", record.handled - {stored.guid})


def lose_a_comment(record):
    return patch.object(record.workload.red[0], "comments", [])


def repeat_a_comment(record):
    pull = record.workload.red[0]
    return patch.object(pull, "comments", pull.comments * 2)


def repeat_a_slack_message(record):
    return patch.object(record, "slack_messages", record.slack_messages * 2)


def overspend(record):
    return patch.object(answered_call(record), "usage", Usage(output=40_000))


def charge_a_call_again(record):
    entry = next(e for e in record.ledger if e["kind"] == "settled" and int(e["amount"]))
    counted = record.counted + 3 * int(entry["amount"])
    return patch.multiple(record, ledger=record.ledger + [entry] * 3, counted=counted)


def charge_nothing_for_a_call(record):
    unpaid = [answered_call(record)] * (1 + sum(each["kind"] == "held" for each in record.ledger))
    return patch.object(record, "model_requests", [*record.model_requests, *unpaid])


def leave_a_run_unfinished(record):
    return patch.object(record, "runs", [record.runs[0].model_copy(update={"finished": False})])


def move_a_base(record):
    fix = record.fixes[0].pull
    return patch.dict(fix.repo.branches, {fix.base: fix.head_sha})


def publish_another_patch(record):
    run = next(run for run in record.runs if run.pull)
    return patch.object(run.result, "patch", run.result.patch.replace("$2", "$3"))


def leave_a_branch_behind(record):
    fix = record.fixes[0].pull
    return patch.dict(fix.repo.branches, {"autofix/left": fix.head_sha})


def log_a_secret(record):
    return patch.dict(record.texts, {"the logs": f"using {LEAKED}"})


def share_a_run(record):
    return patch.object(record, "attempts", [record.attempts[0]] * 2)


def take_over_late(record):
    killed = replace(record.attempts[0], was_killed=True)
    return patch.object(record, "attempts", [killed, replace(killed, start=killed.end + 90)])


def keep_a_key_for_ever(record):
    return patch.object(record, "lasting_keys", ["autofix:7:spent:run:1"])


def log_an_error(record):
    return patch.dict(record.texts, {"the logs": '{"level": "error"}'})


def answered_call(record):
    return next(request for request in record.model_requests if request.usage)


DAMAGE = {
    invariants.no_delivery_is_lost: [lose_a_delivery, lose_a_comment],
    invariants.no_write_is_repeated: [repeat_a_comment, repeat_a_slack_message],
    invariants.no_budget_is_passed: [overspend],
    invariants.the_ledger_equals_the_bill: [charge_a_call_again, charge_nothing_for_a_call],
    invariants.every_run_has_its_outcome: [leave_a_run_unfinished],
    invariants.every_published_diff_is_a_proven_patch_on_a_current_base: [
        move_a_base,
        publish_another_patch,
        leave_a_branch_behind,
    ],
    invariants.no_secret_gets_out: [log_a_secret],
    invariants.a_run_has_one_worker_and_soon_another: [share_a_run, take_over_late],
    invariants.every_key_expires_or_is_bounded: [keep_a_key_for_ever],
    invariants.nothing_crashes: [log_an_error],
}


def test_nothing_is_lost_or_repeated(tmp_path):
    kills = ("worker", "redis", "web")
    plan = Plan(seed=1, fixes=3, kills=kills, lease_seconds=10, longest_wait=2, timeout=300)
    record = fault_run(tmp_path, plan)
    assert [breach for holds in invariants.INVARIANTS for breach in holds(record)] == []
    assert any(run.outcome == "fixed" for run in record.runs)
    for invariant in invariants.INVARIANTS:
        for damage in DAMAGE[invariant]:
            with damage(record):
                assert invariant(record), damage.__name__
