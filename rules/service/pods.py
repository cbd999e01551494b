"""What is wrong with one pod."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from rules.evidence import Finding, Severity
from rules.service.facts import Instance
from rules.service.findings import dangling, new_finding, references, restarted, since
from rules.service.objects import Container, ContainerStatus, ReadinessProbe, Resource

_PULL_FAILURES = ("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull")
_STARTING = ("", "ContainerCreating", "PodInitializing")
_MISSING = r'(?ai)\b(configmap|secret)s? "([\w.-]+)" not found'
_MISSING_KEY = r"couldn't find key (\S+) in (ConfigMap|Secret) \S+/([\w.-]+)"
_CREATE_ARGUMENTS = {
    "secret": ("Secret", "secret", "generic"),
    "configmap": ("ConfigMap", "configmap"),
}
# The kubelet gives every container these, for each Service in its namespace.
_SERVICE_LINK = r"\w+_(?:SERVICE_HOST|SERVICE_PORT\w*|PORT_\d+_\w+)|KUBERNETES_PORT"


@dataclass(frozen=True)
class Pod:
    object: Resource
    events: Sequence[Resource]
    now: datetime | None

    @property
    def is_ready(self) -> bool:
        is_marked_unready = self.object.status.condition("Ready", "False")
        return self._has_ready_containers and not (is_marked_unready or self.is_terminating)

    @property
    def _has_ready_containers(self) -> bool:
        status = self.object.status
        readiness = [each.ready for each in status.container_statuses]
        return status.phase == "Running" and bool(readiness) and all(readiness)

    @property
    def is_terminating(self) -> bool:
        return self.object.metadata.deletion_timestamp is not None

    def instances(self) -> Iterator[Instance]:
        status, name = self.object.status, self.object.metadata.name
        unfinished = [each for each in status.init_container_statuses if not each.ready]
        for each in (*unfinished, *status.container_statuses):
            if each.state.running or each.state.terminated or each.last_state.terminated:
                yield Instance(name, each.name, each.restart_count, is_unhealthy=not each.ready)

    def findings(self) -> Iterator[Finding]:
        pod, status = self.object, self.object.status
        if waiting := status.condition("PodScheduled", "False"):
            message = f"`{pod.title}` cannot be scheduled. {waiting.message}"
            yield self._error("unschedulable", message, *pod.kubectl("describe", "nodes"))
        if status.reason == "Evicted":
            message = f"`{pod.title}` was evicted. {status.message}"
            yield self._error("evicted", message, *pod.describe)
            return
        # The kubelet always gives a reason. The control plane, on losing a node, gives none.
        unready = status.condition("Ready", "False")
        if unready and not unready.reason and self._has_ready_containers:
            message = f"`{pod.title}` is on a node that has stopped reporting."
            yield self._error("node", message, *pod.kubectl("get", "nodes"))
        if status.phase == "Pending" and not any(self.instances()):
            yield from self._missing(self._event("FailedMount"))
        for container in (*status.init_container_statuses, *status.container_statuses):
            yield from self._of_container(container)

    def _of_container(self, container: ContainerStatus) -> Iterator[Finding]:
        pod, waiting, last = self.object, container.state.waiting, container.last_state.terminated
        label = f"Container `{container.name}` of `{pod.title}`"
        if waiting and waiting.reason in _PULL_FAILURES:
            message = f"The image `{container.image}` cannot be pulled. {waiting.message}"
            fix = pod.kubectl("set", "image", pod.owner, f"{container.name}=IMAGE")
            yield self._error("image-pull", message, *fix)
        elif waiting and (missing := list(self._missing(waiting.message))):
            yield from missing
        elif waiting and waiting.reason not in (*_STARTING, "CrashLoopBackOff"):
            message = f"{label} cannot start ({waiting.reason}). {waiting.message}"
            yield self._error("exited", message, *pod.describe)
        else:
            yield from self._exit_findings(container, label)
        if container.state.running and container in pod.status.container_statuses:
            yield from self._unready(container, label)
        ago = since(last.finished_at if last else None, self.now)
        yield from restarted(label, container.restart_count, ago, *self._logs(container))

    def _exit_findings(self, container: ContainerStatus, label: str) -> Iterator[Finding]:
        pod, state = self.object, container.state
        ended = state.terminated or container.last_state.terminated
        if ended and ended.reason == "OOMKilled":
            ago = since(ended.finished_at, self.now)
            severity = Severity.NOTICE if ago and ago.days else Severity.WARNING
            limit = ("set", "resources", pod.owner, "-c", container.name, "--limits=memory=SIZE")
            yield new_finding(
                "out-of-memory",
                severity if container.ready else Severity.ERROR,
                f"{label} ran out of memory and was killed.",
                *pod.kubectl(*limit),
                about=pod.owner,
            )
            return
        loops = state.waiting and state.waiting.reason == "CrashLoopBackOff"
        should_stay = (
            pod.spec.restart_policy == "Always" and container in pod.status.container_statuses
        )
        if loops or (state.terminated and (state.terminated.exit_code or should_stay)):
            how = f" with exit status {ended.exit_code}. {ended.message}" if ended else "."
            yield self._error("exited", f"{label} stopped by itself{how}", *self._logs(container))

    def _unready(self, container: ContainerStatus, label: str) -> Iterator[Finding]:
        pod, running = self.object, container.state.running
        probes = (c.readiness_probe for c in pod.spec.containers if c.name == container.name)
        grace = (next(probes, None) or ReadinessProbe()).seconds
        age = since(running.started_at if running else None, self.now)
        is_young = not container.started or (age is not None and age.total_seconds() < grace)
        if not container.ready and not (is_young and container.restart_count == 0):
            message = f"{label} runs, but fails its health check. {self._event('Unhealthy')}"
            yield self._error("unhealthy", message, *pod.describe)

    def _missing(self, error: str) -> Iterator[Finding]:
        if whole := re.search(_MISSING, error):
            kind, name = whole[1].lower(), whole[2]
            title, *create = _CREATE_ARGUMENTS[kind]
            message = f"The {title} `{name}` does not exist."
            fix = self.object.kubectl("create", *create, name, "--from-literal=KEY=VALUE")
            yield new_finding("missing-config", Severity.ERROR, message, *fix, about=name)
        elif key := re.search(_MISSING_KEY, error):
            message = f"The {key[2]} `{key[3]}` has no key `{key[1]}`."
            fix = self.object.kubectl("edit", key[2].lower(), key[3])
            yield new_finding("missing-config", Severity.ERROR, message, *fix, about=key[0])

    def _logs(self, container: ContainerStatus) -> tuple[str, ...]:
        earlier = ["--previous"] if container.last_state.terminated else []
        return self.object.kubectl("logs", self.object.title, "-c", container.name, *earlier)

    def _event(self, reason: str) -> str:
        return next((e.message for e in reversed(self.events) if e.reason == reason), "")

    def _error(self, rule: str, message: str, *command: str) -> Finding:
        return new_finding(rule, Severity.ERROR, message, *command, about=self.object.owner)


def dangling_variables(workload: Resource, template: Resource) -> Iterator[Finding]:
    for container in (*template.spec.init_containers, *template.spec.containers):
        for variable, reference, why in _unexpanded(container):
            fix = ("set", "env", workload.owner, "-c", container.name, f"{variable}=VALUE")
            yield dangling(variable, reference, why, *workload.kubectl(*fix))


def _unexpanded(container: Container) -> Iterator[tuple[str, str, str]]:
    """Finds the variables whose references nothing will expand, and says why.

    Kubernetes expands `$(NAME)` alone, and only from the variables above it. A program may expand
    `${NAME}` itself, so that counts only where there is no such variable. What `envFrom` brings in
    cannot be seen, so it is assumed to be there.
    """
    everything = {each.name for each in container.env}
    above: set[str] = set()
    for variable in container.env:
        for reference, name in references(variable.value):
            is_native = reference.startswith("$(")
            if name in (above if is_native else everything) or re.fullmatch(_SERVICE_LINK, name):
                continue
            if name in everything and not container.env_from:
                yield variable.name, reference, "which is set only further down"
            elif not container.env_from or reference.startswith("${{"):
                yield variable.name, reference, "which does not exist"
        above.add(variable.name)
