"""How a set of Kubernetes objects stands: workloads with their pods, and what they rest on."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime

from rules.evidence import Finding, Severity
from rules.service.facts import Availability, UnreadableState, WorkloadStatus
from rules.service.findings import REVISION_LABEL, as_commit, merge_duplicates, service_finding
from rules.service.objects import KubernetesObject
from rules.service.pods import Pod, dangling_variables

WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet", "Job")
KINDS = (*WORKLOADS, "Pod", "Node", "PersistentVolumeClaim", "Service", "CronJob")

_Place = tuple[str, str]
"""A namespace, and a name in it."""
_Standing = tuple[Availability, list[Finding]]


def read_objects(items: Sequence[dict[str, object]], now: datetime | None) -> WorkloadStatus:
    """Other kinds are passed over: their fields may mean anything."""
    objects = [
        KubernetesObject.model_validate(i) for i in items if i.get("kind") in (*KINDS, "Event")
    ]
    owned = _pods_by_owner(objects, now)
    pods = [pod for group in owned.values() for pod in group]
    standings = [
        _of_workload(each, owned.pop((each.metadata.namespace, each.title), []))
        for each in objects
        if each.kind in WORKLOADS
    ]
    standings += map(_of_pods, owned.values())
    standings += [_SUPPORTS[each.kind](each) for each in objects if each.kind in _SUPPORTS]
    if not standings:
        raise UnreadableState(f"It holds none of the kinds that are judged: {', '.join(KINDS)}.")
    shown = [each for each in objects if each.kind in WORKLOADS] or [pod.object for pod in pods]
    return WorkloadStatus(
        availability=max(availability for availability, _ in standings),
        findings=tuple(
            merge_duplicates(finding for _, findings in standings for finding in findings)
        ),
        instances=tuple(instance for pod in pods for instance in pod.instances()),
        logs_command=" ".join(shown[0].kubectl("logs", shown[0].title)) if shown else None,
        revision=_revision(pods),
    )


def _pods_by_owner(
    objects: list[KubernetesObject], now: datetime | None
) -> dict[_Place, list[Pod]]:
    events = defaultdict(list)
    for each in objects:
        if each.kind == "Event":
            events[each.metadata.namespace, each.involved_object.name].append(each)
    owned = defaultdict(list)
    for each in objects:
        if each.kind == "Pod":
            namespace, name = each.metadata.namespace, each.metadata.name
            owned[namespace, each.owner].append(Pod(each, events.get((namespace, name), ()), now))
    return owned


def _of_pods(pods: list[Pod]) -> _Standing:
    """A pod that is being deleted was asked to stop, and one that has been replaced is history."""
    wanted = [pod for pod in pods if not pod.is_leaving]
    unfinished = [pod for pod in wanted if pod.object.status.phase != "Succeeded"]
    current = [pod for pod in unfinished if pod.object.status.phase != "Failed"] or unfinished
    if not current:
        return Availability.STOPPED, []
    findings = [finding for pod in current for finding in pod.findings()]
    variables = (f for pod in current for f in dangling_variables(pod.object, pod.object))
    findings += dict.fromkeys(variables)
    first = current[0].object
    if any(pod.is_ready for pod in current):
        return Availability.SERVING, findings
    if _has_error(findings):
        return Availability.DOWN, findings
    if first.status.phase == "Failed":
        message = f"`{first.title}` has failed. {first.status.message}"
        return Availability.DOWN, [*findings, _error("exited", message, first)]
    message = f"`{first.title}` is not ready yet."
    return Availability.STARTING, [*findings, _warning("starting", message, first)]


def _of_workload(workload: KubernetesObject, pods: list[Pod]) -> _Standing:
    availability, findings = _of_pods(pods)
    if workload.spec.template:
        findings += (
            f for f in dangling_variables(workload, workload.spec.template) if f not in findings
        )
    if workload.kind == "Job":
        return _of_job(workload, availability if pods else Availability.SERVING, findings)
    status, is_daemon = workload.status, workload.kind == "DaemonSet"
    wanted = status.desired_number_scheduled if is_daemon else workload.spec.replicas
    ready = max(status.number_ready, status.ready_replicas, sum(pod.is_ready for pod in pods))
    if wanted == 0:
        message = f"`{workload.title}` is scaled to zero."
        wake = workload.kubectl("scale", workload.title, "--replicas=1")
        command = workload.describe if is_daemon else wake
        return Availability.ASLEEP, [service_finding("asleep", Severity.NOTICE, message, *command)]
    findings += _of_rollout(workload, ready)
    if ready < wanted and not (_has_error(findings) or availability is Availability.STARTING):
        # Progressing stays true for good once a rollout has ended. Only its reason changes.
        progress = status.condition("Progressing", "True")
        is_down = not ready and (not progress or progress.reason == "NewReplicaSetAvailable")
        message = f"`{workload.title}` has {ready} of {wanted} replicas ready."
        findings.append((_error if is_down else _warning)("replicas", message, workload))
    if ready:
        return Availability.SERVING, findings
    return (Availability.DOWN if _has_error(findings) else Availability.STARTING), findings


def _of_rollout(workload: KubernetesObject, ready: int) -> Iterator[Finding]:
    if refused := workload.status.condition("ReplicaFailure", "True"):
        message = f"`{workload.title}` cannot create its pods. {refused.message}"
        yield _error("cannot-create", message, workload)
    if stalled := workload.status.condition("Progressing", "False"):
        behind = "The earlier version still serves." if ready else "Nothing serves."
        message = f"The rollout of `{workload.title}` has stalled. {behind} {stalled.message}"
        undo = workload.kubectl("rollout", "undo", workload.title)
        yield service_finding(
            "stalled-rollout", Severity.ERROR, message, *undo, about=workload.title
        )


def _of_job(
    job: KubernetesObject, availability: Availability, findings: list[Finding]
) -> _Standing:
    if failed := job.status.condition("Failed", "True"):
        message = f"`{job.title}` has failed ({failed.reason}). {failed.message}"
        logs = job.kubectl("logs", job.title)
        return Availability.DOWN, [
            *findings,
            service_finding("job-failed", Severity.ERROR, message, *logs),
        ]
    if job.status.condition("Complete", "True"):
        return Availability.STOPPED, []
    return (Availability.ASLEEP if job.spec.suspend else availability), findings


def _of_node(node: KubernetesObject) -> _Standing:
    if not node.status.condition("Ready", "True"):
        return Availability.DOWN, [_error("node", f"`{node.title}` is not ready.", node)]
    troubles = [
        f"{each.type}. {each.message}"
        for each in node.status.conditions
        if each.status == "True" and each.type.endswith(("Pressure", "Unavailable"))
    ]
    if node.spec.unschedulable:
        troubles.append("a cordon.")
    return Availability.SERVING, [
        _warning("node", f"`{node.title}` has {t}", node) for t in troubles
    ]


def _of_claim(claim: KubernetesObject) -> _Standing:
    if claim.status.phase == "Bound":
        return Availability.SERVING, []
    if claim.status.phase == "Lost":
        return Availability.DOWN, [_error("claim", f"`{claim.title}` has lost its volume.", claim)]
    return Availability.STARTING, [_warning("claim", f"`{claim.title}` has no volume yet.", claim)]


def _of_service(service: KubernetesObject) -> _Standing:
    """A Service says nothing of whether anything runs behind it."""
    if service.spec.type == "LoadBalancer" and not service.status.load_balancer.get("ingress"):
        message = f"`{service.title}` has no outside address yet."
        return Availability.UNKNOWN, [_warning("no-address", message, service)]
    return Availability.UNKNOWN, []


def _of_schedule(schedule: KubernetesObject) -> _Standing:
    return (Availability.STOPPED if schedule.spec.suspend else Availability.ASLEEP), []


_SUPPORTS: dict[str, Callable[[KubernetesObject], _Standing]] = {
    "Node": _of_node,
    "PersistentVolumeClaim": _of_claim,
    "Service": _of_service,
    "CronJob": _of_schedule,
}


def _revision(pods: list[Pod]) -> str | None:
    """None during a rollout, while the pods disagree."""
    marks = (pod.object.metadata for pod in pods if pod.is_ready)
    revisions = {(each.labels | each.annotations).get(REVISION_LABEL) for each in marks}
    return as_commit(revisions.pop()) if len(revisions) == 1 else None


def _has_error(findings: list[Finding]) -> bool:
    return any(finding.severity is Severity.ERROR for finding in findings)


def _error(rule: str, message: str, about: KubernetesObject) -> Finding:
    return service_finding(rule, Severity.ERROR, message, *about.describe, about=about.title)


def _warning(rule: str, message: str, about: KubernetesObject) -> Finding:
    return service_finding(rule, Severity.WARNING, message, *about.describe, about=message)
