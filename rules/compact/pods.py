"""Summarises a pod or a pod template: its containers and their states."""

from typing import Any

from rules.compact.outline import Concern, outline, pruned
from rules.compact.truncation import shorten

Node = dict[str, Any]

MAX_COMMAND_CHARS = 160

_PROBE_DEFAULTS = {"failureThreshold": 3, "periodSeconds": 10, "successThreshold": 1}
_SPEC_DEFAULTS = {
    "serviceAccountName": "default",
    "restartPolicy": "Always",
    "priorityClassName": None,
    "nodeSelector": None,
    "affinity": None,
    "schedulingGates": None,
    "hostNetwork": None,
    "imagePullSecrets": None,
    "securityContext": None,
}
_UNREADY = ("Ready", "False")
_GROUPS = (
    ("initContainers", "initContainerStatuses", "init"),
    ("containers", "containerStatuses", "container"),
)


def pod_state(pod: Node) -> str:
    """Returns about what kubectl shows as STATUS: a container's reason outranks the phase."""
    status = pod.get("status", {})
    if "deletionTimestamp" in pod.get("metadata", {}):
        return "Terminating"
    reasons: list[str] = [
        state["reason"]
        for _, key, _ in _GROUPS
        for container in status.get(key, [])
        for state in container.get("state", {}).values()
        if state.get("reason", "Completed") not in ("Completed", "PodInitializing")
    ]
    return reasons[0] if reasons else status.get("reason") or status.get("phase", "Unknown")


def pod_facts(pod: Node) -> Node:
    status = pod.get("status", {})
    containers = status.get("containerStatuses", [])
    ready = sum(bool(container.get("ready")) for container in containers)
    with_init = [*status.get("initContainerStatuses", []), *containers]
    return {
        "phase": status.get("phase") if status.get("phase") != pod_state(pod) else None,
        "ready": f"{ready}/{len(pod.get('spec', {}).get('containers', containers))}",
        "restarts": sum(container.get("restartCount", 0) for container in with_init),
        "node": pod.get("spec", {}).get("nodeName"),
        "ip": status.get("podIP"),
        "message": status.get("message"),
    }


def pod_concern(pod: Node) -> Concern:
    state, facts = pod_state(pod), pod_facts(pod)
    if state == "Succeeded":
        return Concern.NONE
    if state not in ("Running", "Pending", "ContainerCreating", "Terminating"):
        return Concern.BROKEN
    ready, _, wanted = facts["ready"].partition("/")
    # On a node that has gone silent, the containers stay ready and only the pod does not.
    conditions = pod.get("status", {}).get("conditions", [])
    is_unready = any((one.get("type"), one.get("status")) == _UNREADY for one in conditions)
    if state != "Running" or ready != wanted or is_unready:
        return Concern.NOT_READY
    return Concern.RESTARTED if facts["restarts"] else Concern.NONE


def last_terminations(pod: Node) -> list[str]:
    statuses = (entry for _, key, _ in _GROUPS for entry in pod.get("status", {}).get(key, []))
    states = (entry.get("lastState") or entry.get("state", {}) for entry in statuses)
    return [
        text
        for state in states
        if state.get("terminated", {}).get("exitCode")
        for text in _state(state)
    ]


def spec_lines(spec: Node, status: Node) -> list[str]:
    lines = []
    for spec_key, status_key, label in _GROUPS:
        statuses = {entry.get("name"): entry for entry in status.get(status_key, [])}
        specs = {entry.get("name"): entry for entry in spec.get(spec_key, [])}
        for name in specs | statuses:
            facts = _container(specs.get(name, {}), statuses.get(name, {}))
            lines.append(f"{label} {name}: {outline(pruned(facts))}")
    placement = {
        key: spec.get(key) for key, usual in _SPEC_DEFAULTS.items() if spec.get(key) != usual
    }
    placement["tolerations"] = [
        ":".join(str(toleration[key]) for key in ("key", "value", "effect") if key in toleration)
        for toleration in spec.get("tolerations", [])
        if toleration.get("tolerationSeconds") != 300
    ]
    placement["volumes"] = [_volume(volume) for volume in spec.get("volumes", [])]
    return [*lines, outline(pruned(placement))]


def _container(spec: Node, status: Node) -> Node:
    words = [*spec.get("command", []), *spec.get("args", [])]
    probes = ("readinessProbe", "livenessProbe", "startupProbe")
    runs_unready = "running" in status.get("state", {}) and not status.get("ready")
    return {
        "state": _state(status.get("state", {})),
        "last": _state(status.get("lastState", {})),
        "ready": False if runs_unready else None,
        "restarts": status.get("restartCount") or None,
        "image": spec.get("image") or status.get("image"),
        "command": shorten(" ".join(map(str, words)), MAX_COMMAND_CHARS),
        "ports": [_port(port) for port in spec.get("ports", [])],
        **spec.get("resources", {}),
        **{probe: _probe(spec[probe]) for probe in probes if probe in spec},
        "env": {entry.get("name"): _variable(entry) for entry in spec.get("env", [])},
        "envFrom": spec.get("envFrom"),
    }


def _state(state: Node) -> list[str]:
    phrases = []
    for name, details in state.items():
        words = [name, details.get("reason")]
        if "exitCode" in details:
            words.append(f"exit={details['exitCode']}")
        if details.get("exitCode") and "finishedAt" in details:
            words.append(f"at {details['finishedAt']}")
        if "message" in details:
            words.append(f"({details['message']})")
        phrases.append(" ".join(filter(None, words)))
    return phrases


def _port(port: Node) -> str:
    return ":".join(str(port[key]) for key in ("name", "containerPort") if key in port)


def _probe(probe: Node) -> Node:
    facts = {key: value for key, value in probe.items() if _PROBE_DEFAULTS.get(key) != value}
    if "exec" in facts:
        facts["exec"] = shorten(" ".join(facts["exec"].get("command", [])), MAX_COMMAND_CHARS // 3)
    return facts


def _variable(entry: Node) -> str:
    for source, reference in entry.get("valueFrom", {}).items():
        parts = (reference.get(key) for key in ("name", "key", "fieldPath", "resource"))
        return f"<{source.removesuffix('Ref').removesuffix('Key')} {'/'.join(filter(None, parts))}>"
    return str(entry.get("value", '""'))


def _volume(volume: Node) -> str | None:
    name = str(volume.get("name"))
    if name.startswith(("kube-api-access-", "default-token-")):
        return None
    for kind, source in volume.items():
        if isinstance(source, dict):
            keys = ("claimName", "secretName", "name", "path", "driver")
            return f"{kind}:{next((source[key] for key in keys if key in source), name)}"
    return name
