import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from rules.evidence import Cause, Failure
from rules.secrets import Redactor
from rules.service.facts import Probe, Rollout, Stage, UnreadableState, WorkloadStatus, stage_of
from rules.service.output import groups_of, read_state
from rules.service.verdict import assess_health

SAVED = Path(__file__).resolve().parents[4] / "shared/data/tool-output/kubectl-json"
NOW = datetime(2027, 1, 2, tzinfo=UTC)
RUNNING = {"ready": True, "state": {"running": {}}}
CRASHING = {
    "state": {"waiting": {"reason": "CrashLoopBackOff"}},
    "lastState": {"terminated": {"exitCode": 1}},
}


def outline(*items, log="", now=None, **facts):
    condition = read_state(json.dumps(items), now) if items else WorkloadStatus()
    report = assess_health(condition, Redactor(), logs=groups_of(log, Redactor()), **facts)
    rules = (f"{each.rule.removeprefix('service.')}:{each.severity}" for each in report.findings)
    return " ".join([report.verdict, *rules])


def pod(status=RUNNING, name="api-5d-x", phase="Running", metadata=None, **container):
    owner = {"ownerReferences": [{"kind": "ReplicaSet", "name": "api-5d"}]}
    return {
        "kind": "Pod",
        "metadata": {"name": name, "labels": {"pod-template-hash": "5d"}}
        | owner
        | (metadata or {}),
        "spec": {"containers": [{"name": "api", **container}]},
        "status": {"phase": phase, "containerStatuses": [{"name": "api", **status}]},
    }


def deployment(ready, reason="NewReplicaSetAvailable"):
    progress = {"type": "Progressing", "status": "True", "reason": reason}
    return {
        "kind": "Deployment",
        "metadata": {"name": "api"},
        "spec": {"replicas": 2},
        "status": {"readyReplicas": ready, "conditions": [progress]},
    }


def container(status="running", env=None, **state):
    return {"Name": "/api", "State": {"Status": status, **state}, "Config": {"Env": env}}


def variables(**values):
    return [{"name": name, "value": value} for name, value in values.items()]


@pytest.mark.skipif(not SAVED.is_dir(), reason="no saved kubectl output")
def test_objects_from_real_clusters():
    found = {path.stem: outline(json.loads(path.read_text())) for path in SAVED.glob("*.json")}
    assert found == {
        "daemonset": "healthy",
        "deployment-degraded": "attention stalled-rollout:error",
        "job-failed": "failing job-failed:error",
        "node": "healthy",
        "pod-crashloop": "failing exited:error restarts:warning",
        "pod-error": "failing exited:error",
        "pod-imagepullbackoff": "failing image-pull:error",
        "pod-init": "healthy",
        "pod-pending": "attention starting:warning",
        "pod-running-not-ready": "failing unhealthy:error",
        "pod-sidecar": "healthy",
        "pvc-pending": "attention claim:warning",
        "service": "healthy",
    }


def test_pods_that_were_replaced_or_asked_to_stop_do_not_count():
    ended = {"state": {"terminated": {"exitCode": 143}}}
    leaving = pod(ended, "a", metadata={"deletionTimestamp": NOW.isoformat()})
    assert outline(pod(), leaving, pod(ended, "b", phase="Failed")) == "healthy"
    assert outline(leaving) == "stopped"


def test_a_pod_on_a_lost_node_does_not_serve():
    lost = pod()
    lost["status"]["conditions"] = [{"type": "Ready", "status": "False"}]
    assert outline(deployment(0), lost) == "failing node:error"
    lost["status"]["conditions"][0]["reason"] = "ReadinessGatesNotReady"
    assert outline(deployment(0), lost) == "attention starting:warning"


def test_missing_replicas_count_once_a_rollout_has_ended():
    assert outline(deployment(0, reason="ReplicaSetUpdated")) == "attention replicas:warning"
    assert outline(deployment(0)) == "failing replicas:error"
    leaving = pod(metadata={"deletionTimestamp": NOW.isoformat()})
    assert outline(deployment(0), leaving) == "failing replicas:error"
    ended = {"terminated": {"finishedAt": NOW.isoformat()}}
    restarted = pod(RUNNING | {"restartCount": 3, "lastState": ended})
    found = outline(deployment(1), restarted, now=NOW + timedelta(days=2))
    assert found == "attention replicas:warning restarts:notice"


def test_many_pods_with_one_fault_make_one_finding():
    crashing = [pod(CRASHING, f"api-5d-{n}") for n in range(20)]
    assert outline(*crashing) == "failing exited:error"
    assert outline(*crashing, pod()) == "attention exited:error"


def test_time_counts_only_with_a_clock():
    unready = pod({"state": {"running": {"startedAt": NOW.isoformat()}}})
    assert outline(unready, now=NOW + timedelta(seconds=5)) == "attention starting:warning"
    assert outline(unready, now=NOW + timedelta(minutes=5)) == "failing unhealthy:error"
    ended = {"terminated": {"finishedAt": NOW.isoformat()}}
    restarted = pod(RUNNING | {"restartCount": 3, "lastState": ended})
    assert outline(restarted) == "attention restarts:warning"
    assert outline(restarted, now=NOW + timedelta(days=2)) == "healthy restarts:notice"


@pytest.mark.parametrize(
    ("fields", "dangles"),
    [
        ({"env": variables(URL="db://$(HOST)")}, True),
        ({"env": variables(URL="db://$(HOST)", HOST="db")}, True),
        ({"env": variables(URL="${{ db.URL }}"), "envFrom": [{}]}, True),
        ({"env": variables(HOST="db", URL="db://$(HOST)")}, False),
        ({"env": variables(URL="db://${HOST}", HOST="db")}, False),
        ({"env": variables(URL="db://$$(HOST) ${HOST:-db} $5")}, False),
        ({"env": variables(URL="$(DB_SERVICE_HOST)")}, False),
        ({"env": variables(URL="db://$(HOST)"), "envFrom": [{}]}, False),
    ],
)
def test_which_references_dangle(fields, dangles):
    expected = "attention dangling-variable:warning" if dangles else "healthy"
    assert outline(pod(**fields)) == expected


def test_a_dangling_variable_is_blamed_only_where_nothing_else_explains():
    crashed = pod(CRASHING, env=variables(URL="db://me:swordfish@$(HOST)"))
    trace = 'Traceback (most recent call last):\n  File "a.py", line 1, in f\nKeyError: {}\n'
    assert "dangling-variable:error" in outline(crashed)
    assert "dangling-variable:error" in outline(crashed, log=trace.format("$(HOST)"))
    assert "dangling-variable:warning" in outline(crashed, log=trace.format("vat"))
    assert "swordfish" not in assess_health(read_state(json.dumps(crashed)), Redactor()).text


@pytest.mark.parametrize(
    ("inspected", "expected"),
    [
        (container(), "healthy"),
        (container("paused"), "asleep asleep:notice"),
        (container("exited", ExitCode=143), "stopped stopped:notice"),
        (container("exited", ExitCode=1, StoppedByUser=True), "stopped stopped:notice"),
        (container("exited", ExitCode=1), "failing exited:error"),
        (container("restarting"), "failing exited:error"),
        (container("exited", ExitCode=137, OOMKilled=True), "failing out-of-memory:error"),
        (container(Health={"Status": "unhealthy", "Log": None}), "failing unhealthy:error"),
        (container(env=["A=${B}", "PS1=$(pwd)"]), "attention dangling-variable:warning"),
    ],
)
def test_containers(inspected, expected):
    assert outline(inspected) == expected


def test_a_service_known_only_from_outside():
    failed = Rollout("a" * 40, passed=False, stage=Stage.BUILD, reason="No such file")
    assert outline(rollout=failed) == "failing deployment-failed:error"
    assert outline(rollout=failed, probe=Probe("u", None)) == "attention deployment-failed:error"
    assert outline(probe=Probe("u", "answers 503")) == "failing unhealthy:error"
    errors = "".join(f"ERROR order {n}1234 was lost\nINFO fine\n" for n in range(3))
    assert outline(probe=Probe("u", None), log=errors) == "attention repeated-error:warning"


@pytest.mark.parametrize(
    "text",
    [
        *("", "NAME READY", "[]", "7", '{"items": []}', '{"kind": "Secret"}', "[" * 100_000),
        *('{"kind": "Pod", "status": 1}', '[{"State": []}]', '{"kind": []}'),
    ],
    ids=lambda text: text[:30],
)
def test_other_input_is_refused(text):
    with pytest.raises(UnreadableState):
        read_state(text)


@pytest.mark.parametrize(
    ("description", "stage"),
    [
        ("No runner is free", Stage.QUEUE),
        ("Run actions/checkout@v4", Stage.FETCH),
        ("Run docker build .", Stage.BUILD),
        ("Deployment crashed", Stage.START),
        ("Healthcheck failed after the build", Stage.HEALTH),
        ("UPGRADE FAILED", Stage.RELEASE),
        ("Failed", None),
    ],
)
def test_stages(description, stage):
    assert stage_of([description], Failure(Cause.UNKNOWN, "exit 1")) is stage
