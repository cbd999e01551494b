"""How containers stand, from what `podman inspect` or `docker inspect` prints."""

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
    references,
    restarted,
    service_finding,
    since,
)
from rules.service.objects import KubernetesModel

_KILLED = 137
_ASKED_TO_STOP = (0, 130, 143, _KILLED)
"""How a container ends on `stop`: by its own handler, on SIGINT or SIGTERM, or killed after."""


class _Part(KubernetesModel, alias_generator=to_pascal):
    pass


class _Check(_Part):
    output: str = ""


class _Health(_Part):
    status: str = ""
    log: tuple[_Check, ...] = ()


class _State(_Part):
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


class _Config(_Part):
    env: tuple[str, ...] = ()
    labels: dict[str, str] = Field({})


class _HostConfig(_Part):
    memory: int = 0


class _Container(_Part):
    name: str
    state: _State
    config: _Config = Field(default_factory=_Config)
    host_config: _HostConfig = Field(default_factory=_HostConfig)
    restart_count: int = 0
    oci_runtime: str = Field("", alias="OCIRuntime")

    @property
    def own_name(self) -> str:
        return self.name.removeprefix("/")

    @property
    def who(self) -> str:
        return f"Container `{self.own_name}`"

    @property
    def may_have_run_out(self) -> bool:
        """On cgroups v1, podman does not say that a container was killed for its memory."""
        was_killed = self.state.exit_code == _KILLED and not self.state.stopped_by_user
        return was_killed and bool(self.oci_runtime and self.host_config.memory)

    def command(self, *words: str) -> tuple[str, ...]:
        return ("podman" if self.oci_runtime else "docker", *words, self.own_name)


def read_containers(items: Sequence[dict[str, object]], now: datetime | None) -> WorkloadStatus:
    containers = [_Container.model_validate(item) for item in items]
    standings = [_standing(container) for container in containers]
    findings = [finding for _, finding in standings if finding]
    for container in containers:
        ago, logs = since(container.state.started_at, now), container.command("logs")
        findings += restarted(container.who, container.restart_count, ago, *logs)
        findings += _dangling_variables(container)
    return WorkloadStatus(
        availability=max(availability for availability, _ in standings),
        findings=tuple(findings),
        instances=tuple(
            Instance(container.own_name, is_unhealthy=availability is Availability.DOWN)
            for container, (availability, _) in zip(containers, standings, strict=True)
        ),
        logs_command=" ".join(containers[0].command("logs")),
        revision=as_commit(containers[0].config.labels.get(REVISION_LABEL)),
    )


def _standing(container: _Container) -> tuple[Availability, Finding | None]:
    state = container.state

    def saying(rule: str, severity: Severity, words: str, *command: str) -> Finding:
        message = f"{container.who} {words}"
        return service_finding(
            rule, severity, message, *container.command(*command), about=container.name
        )

    if state.status == "paused":
        return Availability.ASLEEP, saying("asleep", Severity.NOTICE, "is paused.", "unpause")
    if state.status == "running":
        if state.health.status == "unhealthy":
            said = "".join(check.output for check in state.health.log[-1:]).strip()[-300:]
            words = f"runs, but fails its health check. {said}"
            return Availability.DOWN, saying("unhealthy", Severity.ERROR, words, "logs")
        if state.health.status == "starting":
            return Availability.STARTING, saying(
                "starting", Severity.WARNING, "is starting.", "logs"
            )
        return Availability.SERVING, None
    if state.oom_killed or container.may_have_run_out:
        words = f"was killed, {'' if state.oom_killed else 'probably '}for running out of memory."
        mend = ("update", "--memory=SIZE")
        return Availability.DOWN, saying("out-of-memory", Severity.ERROR, words, *mend)
    was_asked = state.stopped_by_user or (state.exit_code in _ASKED_TO_STOP and not state.error)
    if was_asked and state.status != "restarting":
        words = f"is not running (exit status {state.exit_code})."
        return Availability.STOPPED, saying("stopped", Severity.NOTICE, words, "start")
    words = f"stopped by itself with exit status {state.exit_code}. {state.error}"
    return Availability.DOWN, saying("exited", Severity.ERROR, words, "logs")


def _dangling_variables(container: _Container) -> Iterator[Finding]:
    """An engine fills in nothing, but a program may, where the variable is there."""
    variables = {name: value for name, _, value in (v.partition("=") for v in container.config.env)}
    for variable, value in variables.items():
        for reference, name in references(value):
            if name not in variables and (name.isupper() or not reference.startswith("$(")):
                engine = container.command()[0]
                mend = (engine, "run", f"--name={container.own_name}", f"--env={variable}=VALUE")
                yield dangling(variable, reference, "which does not exist", *mend, "IMAGE")
