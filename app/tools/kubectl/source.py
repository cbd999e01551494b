"""The kubectl tool."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from app.settings.tools import Cluster
from app.tools.arguments import choose
from app.tools.kubectl.command import MAX_LOG_LINES, KubectlCommand, parse_command
from app.tools.kubectl.runner import kubectl_argv, run_kubectl
from app.tools.tool import CheckedCall
from rules.compact.kubectl import compact_kubectl
from rules.compact.logs import compact_log
from rules.secrets import Redactor

_REST = {
    "logs": "narrow it with --since, --tail or -c",
    "describe": "describe one object, or read a field with get -o jsonpath",
}


@dataclass(frozen=True)
class Kubectl:
    clusters: Mapping[str, Cluster]
    extra_kinds: Sequence[str] = ()
    name: str = "kubectl"

    @property
    def description(self) -> str:
        which = f" Choose the cluster with --context: {', '.join(self.clusters)}."
        return (
            "Read Kubernetes: get, describe, logs, top, events, rollout history|status, version, "
            "api-resources. Example: `logs deploy/api -n shop --previous`. No Secrets, pipes or "
            "watching. Output is summarised, unhealthy first; -o jsonpath gives exact fields."
        ) + (which if any(self.clusters) else "")

    def check(self, arguments: str) -> CheckedCall:
        command = parse_command(arguments, self.extra_kinds)
        cluster = self.clusters[choose(command.cluster, self.clusters, "--context")]
        return CheckedCall(
            shlex.join(kubectl_argv(Cluster(context=cluster.context), command.words)),
            partial(run_kubectl, cluster, command.words),
            partial(_compact, command),
            _REST.get(command.verb, "narrow it with a name, -n, -l or --field-selector"),
        )


def _compact(command: KubectlCommand, output: str, redactor: Redactor) -> str:
    if command.verb != "logs":
        return compact_kubectl(output, redactor, command.selection)
    compacted = compact_log(output, redactor)
    tail = int(command.flags["tail"])
    if len(output.encode(errors="replace")) >= int(command.flags["limit-bytes"]):
        return f"[the newest lines are past the size limit; lower --tail]\n{compacted}"
    if output.count("\n") == tail and len(compacted) + 100 < len(output):
        return f"[the last {tail} lines; --tail reads up to {MAX_LOG_LINES}]\n{compacted}"
    return compacted
