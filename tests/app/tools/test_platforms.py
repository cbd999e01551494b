import json

from app.settings.operator import Settings
from app.settings.services import Service
from app.tools.workloads import platforms
from rules.service.facts import Availability


def pod(name, owner, phase):
    return {
        "kind": "Pod",
        "metadata": {"name": name, "ownerReferences": [owner]},
        "status": {"phase": phase, "containerStatuses": [{"name": "app", "ready": True}]},
    }


async def test_a_failed_job_with_the_same_labels_is_not_the_service(monkeypatch):
    workload = {"kind": "StatefulSet", "name": "db"}
    pods = [pod("db-0", workload, "Running"), pod("m", {"kind": "Job", "name": "m"}, "Failed")]
    answers = {
        "statefulset/db": workload | {"metadata": workload, "spec": {"selector": {}}},
        "pods": {"items": pods},
        "events": {"items": []},
    }

    async def kubectl(_cluster, words):
        return json.dumps(answers[words[1]])

    monkeypatch.setattr(platforms, "run_kubectl", kubectl)
    service = Service(repository="acme/shop", kubernetes={"workload": "statefulset/db"})
    status = await platforms.platform_of(Settings(), service).status()
    assert (status.availability, status.findings) == (Availability.SERVING, ())
