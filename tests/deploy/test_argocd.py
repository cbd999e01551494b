"""The triggers, in the states that Argo CD gives an Application around a sync.

They use only the part of its expression language that reads the same as Python.
"""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

PATCH = yaml.safe_load((Path(__file__).parents[2] / "deploy/argocd/notifications.yaml").read_text())
TRIGGERS = yaml.safe_load(PATCH["data"]["trigger.on-autofix-report"])
STARTED, FINISHED = 1000, 1010


class Fields(dict):
    def __getattr__(self, name):
        return Fields(value) if isinstance(value := self.get(name), dict) else value


def parse_time(seconds):
    assert seconds is not None, "time.Parse would panic"
    return SimpleNamespace(
        seconds=seconds,
        After=lambda other: seconds > other.seconds,
        Sub=lambda other: SimpleNamespace(Minutes=lambda: (seconds - other.seconds) / 60),
    )


def application(health, changed, reconciled, sync="Synced", phase="Succeeded", **options):
    times = {"startedAt": STARTED, "finishedAt": None if phase == "Running" else FINISHED}
    return {
        "status": {
            "health": {"status": health, "lastTransitionTime": changed},
            "sync": {"status": sync},
            "reconciledAt": reconciled,
            "operationState": {"phase": phase, "operation": {"sync": options}, **times},
        }
    }


def reports(app):
    names = {"app": Fields(app), "time": SimpleNamespace(Parse=parse_time), "nil": None}
    conditions = (re.sub(r"\?\.", ".", f"({each['when']})") for each in TRIGGERS)
    return sum(bool(eval(each, names | {"true": True})) for each in conditions)


STATES = {
    "the old health, just after the sync": (0, 1, FINISHED),
    "the old health, read again from a cache that lags": (0, 1, FINISHED + 2, "OutOfSync"),
    "the health of an earlier sync wave": (0, FINISHED - 5, FINISHED),
    "a change that was seen before the new objects": (0, FINISHED + 1, FINISHED + 1, "OutOfSync"),
    "a change after the sync": (1, FINISHED + 20, FINISHED),
    "no change, and a later refresh": (1, 1, FINISHED + 180),
    "a resource that is never pruned": (1, FINISHED + 20, FINISHED + 180, "OutOfSync"),
    "no time of change, just after the sync": (0, None, FINISHED),
    "no time of change, and a later refresh": (1, None, FINISHED + 180),
    "a sync that still runs": (0, 1, STARTED, "Synced", "Running"),
    "a sync that failed": (1, 1, FINISHED, "OutOfSync", "Failed"),
}


@pytest.mark.parametrize("health", ["Healthy", "Degraded"])
@pytest.mark.parametrize("state", STATES)
def test_only_the_new_deployments_health_is_reported(state, health):
    expected, *facts = STATES[state]
    assert reports(application(health, *facts)) == expected
    assert reports(application(health, *facts, dryRun=True)) == 0


def test_an_application_that_was_never_synced_is_not_reported():
    assert reports({"status": {"health": {"status": "Healthy"}}}) == 0
