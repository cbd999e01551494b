"""Judges Kubernetes objects: workloads with their pods, nodes, volume claims and Services."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime

from rules.evidence import Finding, Severity
from rules.service.facts import Availability, UnreadableState, WorkloadStatus
from rules.service.findings import REVISION_LABEL, as_commit, merge_duplicates, new_finding
from rules.service.objects import Resource
from rules.service.pods import Pod, dangling_variables

WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet", "Job")
KINDS = (*WORKLOADS, "Pod", "Node", "PersistentVolumeClaim", "Service", "CronJob")

_NamespacedName = tuple[str, str]
_Status = tuple[Availability, list[Finding]]


def read_objects(items: Sequence[dict[str, object]], now: datetime | None) -> WorkloadStatus:
    """Judges the objects of known kinds. The fields of other kinds may mean anything."""
    objects = [Resource.model_validate(i) for i in items if i.get("kind") in (*KINDS, "Event")]
    owned = _pods_by_owner(objects, now)
    pods = [pod for group in owned.values() for pod in group]
    statuses = [
        _of_workload(each, owned.pop((each.metadata.namespace, each.title), []))
        for each in objects
        if each.kind in WORKLOADS
    ]
    statuses += map(_of_pods, owned.values())
    statuses += [_OTHER_KINDS[each.kind](each) for each in objects if each.kind in _OTHER_KINDS]
    if not statuses:
        raise UnreadableState(f"It has no object of a supported kind: {', '.join(KINDS)}.")
    shown = [each for each in objects if each.kind in WORKLOADS] or [pod.object for pod in pods]
    return WorkloadStatus(
        availability=max(availability for availability, _ in statuses),
        findings=merge_duplicates(finding for _, findings in statuses for finding in findings),
        instances=tuple(instance for pod in pods for instance in pod.instances()),
        logs_command=" ".join(shown[0].kubectl("logs", shown[0].title)) if shown else None,
        revision=_revision(pods),
    )


def _pods_by_owner(
    objects: list[Resource], now: datetime | None
) -> dict[_NamespacedName, list[Pod]]:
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


def _of_pods(pods: list[Pod]) -> _Status:
    """Judges a workload's pods, less those that are being deleted or have been replaced."""
    wanted = [pod for pod in pods if not pod.is_terminating]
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


def _of_workload(workload: Resource, pods: list[Pod]) -> _Status:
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
        scale_up = workload.kubectl("scale", workload.title, "--replicas=1")
        command = workload.describe if is_daemon else scale_up
        return Availability.ASLEEP, [new_finding("asleep", Severity.NOTICE, message, *command)]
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


def _of_rollout(workload: Resource, ready: int) -> Iterator[Finding]:
    if refused := workload.status.condition("ReplicaFailure", "True"):
        message = f"`{workload.title}` cannot create its pods. {refused.message}"
        yield _error("cannot-create", message, workload)
    if stalled := workload.status.condition("Progressing", "False"):
        serving = "The earlier version still serves." if ready else "Nothing serves."
        message = f"The rollout of `{workload.title}` has stalled. {serving} {stalled.message}"
        undo = workload.kubectl("rollout", "undo", workload.title)
        yield new_finding("stalled-rollout", Severity.ERROR, message, *undo, about=workload.title)


def _of_job(job: Resource, availability: Availability, findings: list[Finding]) -> _Status:
    if failed := job.status.condition("Failed", "True"):
        message = f"`{job.title}` has failed ({failed.reason}). {failed.message}"
        logs = job.kubectl("logs", job.title)
        failure = new_finding("job-failed", Severity.ERROR, message, *logs)
        return Availability.DOWN, [*findings, failure]
    if job.status.condition("Complete", "True"):
        return Availability.STOPPED, []
    return (Availability.ASLEEP if job.spec.suspend else availability), findings


def _of_node(node: Resource) -> _Status:
    if not node.status.condition("Ready", "True"):
        return Availability.DOWN, [_error("node", f"`{node.title}` is not ready.", node)]
    problems = [
        f"{each.type}. {each.message}"
        for each in node.status.conditions
        if each.status == "True" and each.type.endswith(("Pressure", "Unavailable"))
    ]
    if node.spec.unschedulable:
        problems.append("a cordon.")
    warnings = [_warning("node", f"`{node.title}` has {problem}", node) for problem in problems]
    return Availability.SERVING, warnings


def _of_claim(claim: Resource) -> _Status:
    if claim.status.phase == "Bound":
        return Availability.SERVING, []
    if claim.status.phase == "Lost":
        return Availability.DOWN, [_error("claim", f"`{claim.title}` has lost its volume.", claim)]
    return Availability.STARTING, [_warning("claim", f"`{claim.title}` has no volume yet.", claim)]


def _of_service(service: Resource) -> _Status:
    """Checks only the address: a Service does not say whether anything runs behind it."""
    if service.spec.type == "LoadBalancer" and not service.status.load_balancer.get("ingress"):
        message = f"`{service.title}` has no outside address yet."
        return Availability.UNKNOWN, [_warning("no-address", message, service)]
    return Availability.UNKNOWN, []


def _of_cron_job(cron_job: Resource) -> _Status:
    return (Availability.STOPPED if cron_job.spec.suspend else Availability.ASLEEP), []


_OTHER_KINDS: dict[str, Callable[[Resource], _Status]] = {
    "Node": _of_node,
    "PersistentVolumeClaim": _of_claim,
    "Service": _of_service,
    "CronJob": _of_cron_job,
}


def _revision(pods: list[Pod]) -> str | None:
    """The commit that the ready pods run, or None while they disagree during a rollout."""
    ready = (pod.object.metadata for pod in pods if pod.is_ready)
    revisions = {(each.labels | each.annotations).get(REVISION_LABEL) for each in ready}
    return as_commit(revisions.pop()) if len(revisions) == 1 else None


def _has_error(findings: list[Finding]) -> bool:
    return any(finding.severity is Severity.ERROR for finding in findings)


def _error(rule: str, message: str, about: Resource) -> Finding:
    return new_finding(rule, Severity.ERROR, message, *about.describe, about=about.title)


def _warning(rule: str, message: str, about: Resource) -> Finding:
    return new_finding(rule, Severity.WARNING, message, *about.describe, about=message)
