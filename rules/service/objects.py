"""Kubernetes' objects, cut down to the fields that the rules read."""

from typing import Any

from pydantic import AwareDatetime, BaseModel, Field, model_validator
from pydantic.alias_generators import to_camel


class KubernetesModel(BaseModel, alias_generator=to_camel, defer_build=True):
    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, fields: Any) -> Any:
        if isinstance(fields, dict):
            return {name: value for name, value in fields.items() if value is not None}
        return fields


class ObjectReference(KubernetesModel):
    kind: str = ""
    name: str = ""


class Metadata(KubernetesModel):
    name: str = ""
    namespace: str = ""
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}
    owner_references: tuple[ObjectReference, ...] = ()
    deletion_timestamp: AwareDatetime | None = None


class EnvVar(KubernetesModel):
    name: str
    value: str = ""


class ReadinessProbe(KubernetesModel):
    initial_delay_seconds: int = 0
    period_seconds: int = 10
    failure_threshold: int = 3

    @property
    def seconds(self) -> int:
        return self.initial_delay_seconds + self.period_seconds * self.failure_threshold


class Container(KubernetesModel):
    name: str
    env: tuple[EnvVar, ...] = ()
    env_from: tuple[object, ...] = ()
    readiness_probe: ReadinessProbe | None = None


class ContainerState(KubernetesModel):
    reason: str = ""
    message: str = ""
    exit_code: int = 0
    started_at: AwareDatetime | None = None
    finished_at: AwareDatetime | None = None


class ContainerStates(KubernetesModel):
    waiting: ContainerState | None = None
    running: ContainerState | None = None
    terminated: ContainerState | None = None


class ContainerStatus(KubernetesModel):
    name: str
    image: str = ""
    ready: bool = False
    started: bool = True
    restart_count: int = 0
    state: ContainerStates = Field(default_factory=ContainerStates)
    last_state: ContainerStates = Field(default_factory=ContainerStates)


class StatusCondition(KubernetesModel):
    type: str
    status: str
    reason: str = ""
    message: str = ""


class ObjectStatus(KubernetesModel):
    phase: str = ""
    reason: str = ""
    message: str = ""
    conditions: tuple[StatusCondition, ...] = ()
    container_statuses: tuple[ContainerStatus, ...] = ()
    init_container_statuses: tuple[ContainerStatus, ...] = ()
    ready_replicas: int = 0
    number_ready: int = 0
    desired_number_scheduled: int = 0
    load_balancer: dict[str, object] = {}

    def condition(self, kind: str, status: str) -> StatusCondition | None:
        return next((c for c in self.conditions if (c.type, c.status) == (kind, status)), None)


class Spec(KubernetesModel):
    type: str = ""
    replicas: int = 1
    suspend: bool = False
    unschedulable: bool = False
    restart_policy: str = "Always"
    selector: dict[str, Any] = {}
    containers: tuple[Container, ...] = ()
    init_containers: tuple[Container, ...] = ()
    template: "Resource | None" = None


class Resource(KubernetesModel):
    kind: str = ""
    metadata: Metadata = Field(default_factory=Metadata)
    spec: Spec = Field(default_factory=Spec)
    status: ObjectStatus = Field(default_factory=ObjectStatus)
    # These are an event's.
    involved_object: ObjectReference = Field(default_factory=ObjectReference)
    reason: str = ""
    message: str = ""

    @property
    def title(self) -> str:
        return f"{self.kind.lower()}/{self.metadata.name}"

    @property
    def owner(self) -> str:
        """The workload that made a pod, as kubectl names it. A ReplicaSet stands for its own."""
        owner = next(iter(self.metadata.owner_references), None)
        if owner is None:
            return self.title
        if owner.kind == "ReplicaSet" and "pod-template-hash" in self.metadata.labels:
            return f"deployment/{owner.name.rpartition('-')[0]}"
        return f"{owner.kind.lower()}/{owner.name}"

    def kubectl(self, *words: str) -> tuple[str, ...]:
        namespace = self.metadata.namespace
        return ("kubectl", *(("-n", namespace) if namespace else ()), *words)

    @property
    def describe(self) -> tuple[str, ...]:
        return self.kubectl("describe", self.title)
