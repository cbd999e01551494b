"""How a set of Kubernetes objects stands: workloads with their pods, and what they rest on."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime

from rules.evidence import Finding, Severity
from rules.service.facts import Condition, Presence, UnreadableState
from rules.service.findings import REVISION_LABEL, as_commit, found, once_each
from rules.service.objects import Object
from rules.service.pods import Pod, dangling_variables

WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet", "Job")
KINDS = (*WORKLOADS, "Pod", "Node", "PersistentVolumeClaim", "Service", "CronJob")

_Place = tuple[str, str]
"""A namespace, and a name in it."""
_Standing = tuple[Presence, list[Finding]]


def read_objects(items: Sequence[dict[str, object]], now: datetime | None) -> Condition:
    """Other kinds are passed over: their fields may mean anything."""
    objects = [Object.model_validate(i) for i in items if i.get("kind") in (*KINDS, "Event")]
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
    return Condition(
        presence=max(presence for presence, _ in standings),
        findings=tuple(once_each(finding for _, findings in standings for finding in findings)),
        instances=tuple(instance for pod in pods for instance in pod.instances()),
        logs_command=" ".join(shown[0].kubectl("logs", shown[0].title)) if shown else None,
        revision=_revision(pods),
    )


def _pods_by_owner(objects: list[Object], now: datetime | None) -> dict[_Place, list[Pod]]:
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
        return Presence.STOPPED, []
    findings = [finding for pod in current for finding in pod.findings()]
    variables = (f for pod in current for f in dangling_variables(pod.object, pod.object))
    findings += dict.fromkeys(variables)
    first = current[0].object
    if any(pod.is_ready for pod in current):
        return Presence.SERVING, findings
    if _has_error(findings):
        return Presence.DOWN, findings
    if first.status.phase == "Failed":
        message = f"`{first.title}` has failed. {first.status.message}"
        return Presence.DOWN, [*findings, _error("exited", message, first)]
    message = f"`{first.title}` is not ready yet."
    return Presence.STARTING, [*findings, _warning("starting", message, first)]


def _of_workload(workload: Object, pods: list[Pod]) -> _Standing:
    presence, findings = _of_pods(pods)
    if workload.spec.template:
        findings += (
            f for f in dangling_variables(workload, workload.spec.template) if f not in findings
        )
    if workload.kind == "Job":
        return _of_job(workload, presence if pods else Presence.SERVING, findings)
    status, is_daemon = workload.status, workload.kind == "DaemonSet"
    wanted = status.desired_number_scheduled if is_daemon else workload.spec.replicas
    ready = max(status.number_ready, status.ready_replicas, sum(pod.is_ready for pod in pods))
    if wanted == 0:
        message = f"`{workload.title}` is scaled to zero."
        wake = workload.kubectl("scale", workload.title, "--replicas=1")
        command = workload.describe if is_daemon else wake
        return Presence.ASLEEP, [found("asleep", Severity.NOTICE, message, *command)]
    findings += _of_rollout(workload, ready)
    if ready < wanted and not (_has_error(findings) or presence is Presence.STARTING):
        # Progressing stays true for good once a rollout has ended. Only its reason changes.
        progress = status.condition("Progressing", "True")
        is_down = not ready and (not progress or progress.reason == "NewReplicaSetAvailable")
        message = f"`{workload.title}` has {ready} of {wanted} replicas ready."
        findings.append((_error if is_down else _warning)("replicas", message, workload))
    if ready:
        return Presence.SERVING, findings
    return (Presence.DOWN if _has_error(findings) else Presence.STARTING), findings


def _of_rollout(workload: Object, ready: int) -> Iterator[Finding]:
    if refused := workload.status.condition("ReplicaFailure", "True"):
        message = f"`{workload.title}` cannot create its pods. {refused.message}"
        yield _error("cannot-create", message, workload)
    if stalled := workload.status.condition("Progressing", "False"):
        behind = "The earlier version still serves." if ready else "Nothing serves."
        message = f"The rollout of `{workload.title}` has stalled. {behind} {stalled.message}"
        undo = workload.kubectl("rollout", "undo", workload.title)
        yield found("stalled-rollout", Severity.ERROR, message, *undo, about=workload.title)


def _of_job(job: Object, presence: Presence, findings: list[Finding]) -> _Standing:
    if failed := job.status.condition("Failed", "True"):
        message = f"`{job.title}` has failed ({failed.reason}). {failed.message}"
        logs = job.kubectl("logs", job.title)
        return Presence.DOWN, [*findings, found("job-failed", Severity.ERROR, message, *logs)]
    if job.status.condition("Complete", "True"):
        return Presence.STOPPED, []
    return (Presence.ASLEEP if job.spec.suspend else presence), findings


def _of_node(node: Object) -> _Standing:
    if not node.status.condition("Ready", "True"):
        return Presence.DOWN, [_error("node", f"`{node.title}` is not ready.", node)]
    troubles = [
        f"{each.type}. {each.message}"
        for each in node.status.conditions
        if each.status == "True" and each.type.endswith(("Pressure", "Unavailable"))
    ]
    if node.spec.unschedulable:
        troubles.append("a cordon.")
    return Presence.SERVING, [_warning("node", f"`{node.title}` has {t}", node) for t in troubles]


def _of_claim(claim: Object) -> _Standing:
    if claim.status.phase == "Bound":
        return Presence.SERVING, []
    if claim.status.phase == "Lost":
        return Presence.DOWN, [_error("claim", f"`{claim.title}` has lost its volume.", claim)]
    return Presence.STARTING, [_warning("claim", f"`{claim.title}` has no volume yet.", claim)]


def _of_service(service: Object) -> _Standing:
    """A Service says nothing of whether anything runs behind it."""
    if service.spec.type == "LoadBalancer" and not service.status.load_balancer.get("ingress"):
        message = f"`{service.title}` has no outside address yet."
        return Presence.UNKNOWN, [_warning("no-address", message, service)]
    return Presence.UNKNOWN, []


def _of_schedule(schedule: Object) -> _Standing:
    return (Presence.STOPPED if schedule.spec.suspend else Presence.ASLEEP), []


_SUPPORTS: dict[str, Callable[[Object], _Standing]] = {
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


def _error(rule: str, message: str, about: Object) -> Finding:
    return found(rule, Severity.ERROR, message, *about.describe, about=about.title)


def _warning(rule: str, message: str, about: Object) -> Finding:
    return found(rule, Severity.WARNING, message, *about.describe, about=message)
