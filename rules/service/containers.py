"""Judges containers by what `podman inspect` or `docker inspect` prints."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from pydantic import AliasChoices, AwareDatetime, Field
from pydantic.alias_generators import to_pascal

from rules.evidence import Finding, Severity
from rules.service.facts import Availability, Instance, WorkloadStatus
from rules.service.findings import (
    REVISION_LABEL,
    as_commit,
    dangling,
    new_finding,
    references,
    restarted,
    since,
)
from rules.service.objects import KubernetesModel

_Status = tuple[Availability, Finding | None]

_SEVERITIES = {Availability.DOWN: Severity.ERROR, Availability.STARTING: Severity.WARNING}
_KILLED = 137
_STOP_CODES = (0, 130, 143, _KILLED)
"""Exit codes after `stop`: from a handler, on SIGINT or SIGTERM, or on being killed."""


class _Model(KubernetesModel, alias_generator=to_pascal):
    pass


class _Check(_Model):
    output: str = ""


class _Health(_Model):
    status: str = ""
    log: tuple[_Check, ...] = ()


class _State(_Model):
    status: str
    exit_code: int = 0
    error: str = ""
    oom_killed: bool = Field(False, alias="OOMKilled")
    stopped_by_user: bool = False
    started_at: AwareDatetime | None = None
    # Podman 4.2 and older have the second name.
    health: _Health = Field(
        default_factory=_Health, validation_alias=AliasChoices("Health", "Healthcheck")
    )


class _Config(_Model):
    env: tuple[str, ...] = ()
    labels: dict[str, str] = Field({})


class _HostConfig(_Model):
    memory: int = 0


class _Container(_Model):
    name: str
    state: _State
    config: _Config = Field(default_factory=_Config)
    host_config: _HostConfig = Field(default_factory=_HostConfig)
    restart_count: int = 0
    oci_runtime: str = Field("", alias="OCIRuntime")

    @property
    def bare_name(self) -> str:
        return self.name.removeprefix("/")

    @property
    def label(self) -> str:
        return f"Container `{self.bare_name}`"

    @property
    def may_be_oom_killed(self) -> bool:
        """Guesses, since podman does not report an out-of-memory kill on cgroups v1."""
        was_killed = self.state.exit_code == _KILLED and not self.state.stopped_by_user
        return was_killed and bool(self.oci_runtime and self.host_config.memory)

    def command(self, *words: str) -> tuple[str, ...]:
        return ("podman" if self.oci_runtime else "docker", *words, self.bare_name)


def read_containers(items: Sequence[dict[str, object]], now: datetime | None) -> WorkloadStatus:
    containers = [_Container.model_validate(item) for item in items]
    statuses = [_status_of(container) for container in containers]
    findings = [finding for _, finding in statuses if finding]
    for container in containers:
        ago, logs = since(container.state.started_at, now), container.command("logs")
        findings += restarted(container.label, container.restart_count, ago, *logs)
        findings += _dangling_variables(container)
    return WorkloadStatus(
        availability=max(availability for availability, _ in statuses),
        findings=tuple(findings),
        instances=tuple(
            Instance(container.bare_name, is_unhealthy=availability is Availability.DOWN)
            for container, (availability, _) in zip(containers, statuses, strict=True)
        ),
        logs_command=" ".join(containers[0].command("logs")),
        revision=as_commit(containers[0].config.labels.get(REVISION_LABEL)),
    )


def _status_of(container: _Container) -> _Status:
    state = container.state

    def status(availability: Availability, rule: str, text: str, *words: str) -> _Status:
        severity = _SEVERITIES.get(availability, Severity.NOTICE)
        message, command = f"{container.label} {text}", container.command(*words)
        return availability, new_finding(rule, severity, message, *command, about=container.name)

    if state.status == "paused":
        return status(Availability.ASLEEP, "asleep", "is paused.", "unpause")
    if state.status == "running":
        if state.health.status == "unhealthy":
            output = "".join(check.output for check in state.health.log[-1:]).strip()[-300:]
            text = f"runs, but fails its health check. {output}"
            return status(Availability.DOWN, "unhealthy", text, "logs")
        if state.health.status == "starting":
            return status(Availability.STARTING, "starting", "is starting.", "logs")
        return Availability.SERVING, None
    if state.oom_killed or container.may_be_oom_killed:
        text = f"was killed, {'' if state.oom_killed else 'probably '}for running out of memory."
        return status(Availability.DOWN, "out-of-memory", text, "update", "--memory=SIZE")
    was_asked = state.stopped_by_user or (state.exit_code in _STOP_CODES and not state.error)
    if was_asked and state.status != "restarting":
        text = f"is not running (exit status {state.exit_code})."
        return status(Availability.STOPPED, "stopped", text, "start")
    text = f"stopped by itself with exit status {state.exit_code}. {state.error}"
    return status(Availability.DOWN, "exited", text, "logs")


def _dangling_variables(container: _Container) -> Iterator[Finding]:
    """Finds references to unset variables. A program may expand those that are set."""
    variables = {name: value for name, _, value in (v.partition("=") for v in container.config.env)}
    for variable, value in variables.items():
        for reference, name in references(value):
            if name not in variables and (name.isupper() or not reference.startswith("$(")):
                engine = container.command()[0]
                fix = (engine, "run", f"--name={container.bare_name}", f"--env={variable}=VALUE")
                yield dangling(variable, reference, "which does not exist", *fix, "IMAGE")
