"""A cluster to investigate, and ways to put trouble into it."""

import json
import subprocess
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from app.settings.tools import Cluster
from tests.world.cluster.kubelet import Kubelet
from tests.world.cluster.plane import start_plane
from tests.world.cluster.states import RUNNING, Fate
from tests.world.server import wait_until

ROLE = Path(__file__).parents[3] / "deploy/kubernetes/investigator-rbac.yaml"
NODE = "node-1"


class Lab:
    """A context manager. It takes some seconds to start, so share one between tests.

    with Lab(tmp_path) as lab:
        lab.deploy("shop", "api", image="api:1")
        lab.deploy("shop", "api", image="api:2", fate=CRASHING, previous_log="FATAL: ...")
        settings = ToolSettings(clusters={"dev": lab.cluster})
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.kubeconfig = folder / "kubeconfig"
        self.cluster = Cluster(kubeconfig=self.kubeconfig, context="investigator")
        """Has only the role that Autofix ships."""
        self.admin = Cluster(kubeconfig=self.kubeconfig, context="admin")

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._kubelet = kubelet = stack.enter_context(Kubelet(self._folder))
            self._api = start_plane(self._folder, kubelet.certificate, kubelet.key, stack)
            self.namespace("autofix")
            self.kubectl("apply", "-f", str(ROLE))
            self._add_node(int(kubelet.url.rpartition(":")[2]))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()
        self._kubelet.assert_no_problems()

    def kubectl(self, *arguments: str, stdin: str = "") -> str:
        """As the admin, with no guard."""
        files = [f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self._folder / 'cache'}"]
        done = subprocess.run(
            ["kubectl", *files, *arguments], input=stdin, text=True, capture_output=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def apply(self, manifest: dict) -> None:
        self.kubectl("apply", "-f", "-", stdin=json.dumps(manifest))

    def namespace(self, name: str) -> None:
        response = self._api.post("/api/v1/namespaces", json={"metadata": {"name": name}})
        assert response.status_code in (201, 409), response.text

    def deploy(
        self,
        namespace: str,
        name: str,
        *,
        image: str = "registry.example/app:1",
        env: dict[str, str] | None = None,
        container: dict | None = None,
        pod_spec: dict | None = None,
        fate: Fate | None = RUNNING,
        log: str = "",
        previous_log: str | None = None,
    ) -> str:
        """Creates or changes a Deployment of one pod, and returns the new pod's name.

        An older pod stays until the new one is ready. With no `fate`, the pod is never scheduled.
        """
        self.namespace(namespace)
        variables = [{"name": key, "value": value} for key, value in (env or {}).items()]
        containers = [{"name": name, "image": image, "env": variables, **(container or {})}]
        spec = {"containers": containers, "terminationGracePeriodSeconds": 0, **(pod_spec or {})}
        before = self._pods(namespace, name)
        self.apply({
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": {"name": name, "namespace": namespace},
            "spec": {
                "selector": {"matchLabels": {"app": name}},
                "template": {"metadata": {"labels": {"app": name}}, "spec": spec},
            },
        })  # fmt: skip
        (pod,) = wait_until(lambda: self._pods(namespace, name) - before, "the new pod", 90)
        if fate:
            self._run(namespace, pod, containers[0], fate)
        self.set_log(namespace, pod, log)
        if previous_log is not None:
            self.set_log(namespace, pod, previous_log, previous=True)
        return pod

    def set_log(self, namespace: str, pod: str, text: str, *, previous: bool = False) -> None:
        self._kubelet.logs[namespace, pod, previous] = text

    def pending_claim(self, namespace: str, name: str, storage_class: str = "fast") -> None:
        self.namespace(namespace)
        spec = {
            "accessModes": ["ReadWriteOnce"],
            "storageClassName": storage_class,
            "resources": {"requests": {"storage": "1Gi"}},
        }
        path = f"/api/v1/namespaces/{namespace}/persistentvolumeclaims"
        self._send("POST", path, {"metadata": {"name": name}, "spec": spec})
        message = f'storageclass.storage.k8s.io "{storage_class}" not found'
        self.warn(namespace, "PersistentVolumeClaim", name, "ProvisioningFailed", message)

    def warn(self, namespace: str, kind: str, name: str, reason: str, message: str) -> None:
        """A warning event about an object of the core group."""
        root = f"/api/v1/namespaces/{namespace}"
        uid = self._send("GET", f"{root}/{kind.lower()}s/{name}")["metadata"]["uid"]
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        about = {"apiVersion": "v1", "kind": kind, "namespace": namespace, "name": name, "uid": uid}
        self._send("POST", f"{root}/events", {
            "metadata": {"generateName": f"{name}-"}, "involvedObject": about, "type": "Warning",
            "reason": reason, "message": message, "count": 5, "firstTimestamp": now,
            "lastTimestamp": now, "source": {"component": "kubelet"},
        })  # fmt: skip

    def _add_node(self, kubelet_port: int) -> None:
        status = {
            "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": kubelet_port}},
            "conditions": [{"type": "Ready", "status": "True"}],
        }
        self._send("POST", "/api/v1/nodes", {"metadata": {"name": NODE}, "status": status})

    def _pods(self, namespace: str, app: str) -> set[str]:
        pods = self._send("GET", f"/api/v1/namespaces/{namespace}/pods?labelSelector=app%3D{app}")
        return {pod["metadata"]["name"] for pod in pods["items"]}

    def _run(self, namespace: str, pod: str, container: dict, fate: Fate) -> None:
        path = f"/api/v1/namespaces/{namespace}/pods/{pod}"
        self._send("POST", f"{path}/binding", {"metadata": {"name": pod}, "target": {"name": NODE}})
        status = {
            "phase": fate.phase,
            "conditions": [{"type": "Ready", "status": str(fate.ready)}],
            "containerStatuses": [{
                "name": container["name"], "image": container["image"], "imageID": "",
                "ready": fate.ready, "restartCount": fate.restarts,
                "state": fate.state, "lastState": fate.last_state,
            }],
        }  # fmt: skip
        self._send("PATCH", f"{path}/status", {"status": status})
        if fate.warning:
            self.warn(namespace, "Pod", pod, *fate.warning)

    def _send(self, method: str, path: str, body: dict | None = None) -> dict:
        headers = {"Content-Type": "application/merge-patch+json"} if method == "PATCH" else {}
        response = self._api.request(method, path, json=body, headers=headers)
        assert response.is_success, response.text
        return response.json()
