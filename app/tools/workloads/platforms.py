"""Reads a workload from Kubernetes, podman or Docker."""

import shlex
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, Protocol

from app.settings.operator import Settings
from app.settings.services import Kubernetes, Service
from app.settings.tools import Cluster
from app.tools.process import kubectl_argv, run_kubectl, run_program
from app.tools.tool import CallFailedError
from rules.service.facts import Instance, WorkloadStatus
from rules.service.objects import Resource
from rules.service.output import items_of, read_items, read_state


class Platform(Protocol):
    """Where a workload runs. Its calls raise CallFailedError or UnreadableState."""

    async def status(self) -> WorkloadStatus: ...

    async def logs(
        self, instance: Instance, since: datetime | None, *, lines: int, previous: bool
    ) -> Mapping[str, str]:
        """The last `lines` of each stream, by its name. Every line opens with its time.

        With `previous`, also those from before the instance's last restart.
        """


def platform_of(settings: Settings, service: Service) -> Platform | None:
    if location := service.kubernetes:
        cluster = settings.tools.clusters[location.cluster] if location.cluster else Cluster()
        return _Kubernetes(cluster, location)
    if name := service.podman or service.docker:
        return _ContainerEngine("podman" if service.podman else "docker", name)
    return None


@dataclass(frozen=True)
class _Kubernetes:
    cluster: Cluster
    location: Kubernetes

    async def status(self) -> WorkloadStatus:
        workload = self.location.workload
        items = await self._get(workload)
        if not workload.startswith("pod/"):
            # A migration's Job or a canary often bears the same labels.
            pods = await self._get("pods", selector=_selector(items[0]))
            items += (pod for pod in pods if Resource.model_validate(pod).owner == workload)
        with suppress(CallFailedError):  # They only add detail, and may not be granted.
            items += await self._get("events", **{"field-selector": "type=Warning"})
        status = read_items(items, datetime.now(UTC))
        findings = (replace(each, next=self._with_context(each.next)) for each in status.findings)
        logs_command = self._with_context(status.logs_command)
        return replace(status, findings=tuple(findings), logs_command=logs_command)

    async def logs(
        self, instance: Instance, since: datetime | None, *, lines: int, previous: bool
    ) -> Mapping[str, str]:
        flags = {"container": instance.container, "timestamps": "true", "tail": str(lines)}
        flags |= {"since-time": _rfc3339(since)} if since else {}
        current = await self._run("logs", instance.name, flags)
        earlier = ""
        if previous:
            with suppress(CallFailedError):  # The kubelet may have cleared it away.
                earlier = await self._run("logs", instance.name, flags | {"previous": "true"})
        # While a container waits to start again, both are the same log.
        return {"log": current if earlier == current else earlier + current}

    async def _get(self, target: str, **flags: str) -> list[dict[str, object]]:
        return items_of(await self._run("get", target, {"output": "json", **flags}))

    async def _run(self, verb: str, target: str, flags: dict[str, str]) -> str:
        options = (f"--{name}={value}" for name, value in flags.items())
        words = [verb, target, f"--namespace={self.location.namespace}", *options]
        return await run_kubectl(self.cluster, words)

    def _with_context(self, command: str | None) -> str | None:
        """Adds --context to a suggested command, so that pasting it reaches the right cluster."""
        context = kubectl_argv(Cluster(context=self.cluster.context), [])
        return command and command.replace("kubectl", shlex.join(context), 1)


@dataclass(frozen=True)
class _ContainerEngine:
    program: str
    name: str

    async def status(self) -> WorkloadStatus:
        output, _ = await self._run("container", "inspect")
        return read_state(output, datetime.now(UTC))

    async def logs(
        self, instance: Instance, since: datetime | None, *, lines: int, previous: bool
    ) -> Mapping[str, str]:
        # `previous` needs nothing more: an engine keeps one log across restarts.
        start = [f"--since={_rfc3339(since)}"] if since else []
        output, errors = await self._run("logs", "--timestamps", f"--tail={lines}", *start)
        return {"stdout": output, "stderr": errors}

    async def _run(self, *words: str) -> tuple[str, str]:
        return await run_program([self.program, *words, self.name], {})


def _selector(workload: dict[str, Any]) -> str:
    selector = workload["spec"]["selector"]
    terms = [f"{key}={value}" for key, value in selector.get("matchLabels", {}).items()]
    for each in selector.get("matchExpressions", []):
        key, operator = each["key"], each["operator"]
        listed = f"{key} {operator.lower()} ({','.join(each.get('values', []))})"
        terms.append({"Exists": key, "DoesNotExist": f"!{key}"}.get(operator, listed))
    return ",".join(terms)


def _rfc3339(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
