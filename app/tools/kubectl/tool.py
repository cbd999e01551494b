"""The `kubectl` tool: parses a call, checks it, and rebuilds it from the checked parts alone."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from app.errors import RefusedError
from app.settings.tools import Cluster, granted
from app.tools.kubectl.flags import NAME, read_flags
from app.tools.kubectl.kinds import ALL, resolve_kind
from app.tools.process import kubectl_argv, run_kubectl
from app.tools.tool import (
    AccessCheck,
    CheckedCall,
    ToolContext,
    ToolSource,
    checked,
    choose,
    split_words,
)
from rules.compact.jsonpath import Columns, PathError, Template
from rules.compact.kubectl import compact_kubectl
from rules.compact.logs import compact_log
from rules.secrets import Redactor

DEFAULT_LOG_LINES = 2000
MAX_LOG_LINES = 20_000
MAX_LOG_BYTES = 16 * 1024 * 1024

_FLAGS_OF = {
    "get": "all-namespaces selector field-selector output template sort-by label-columns "
    "show-labels show-kind no-headers ignore-not-found",
    "describe": "all-namespaces selector show-events",
    "logs": "selector container previous tail limit-bytes since since-time timestamps prefix "
    "all-containers all-pods ignore-errors max-log-requests",
    "top": "all-namespaces selector field-selector containers sort-by sum show-capacity no-headers",
    "events": "all-namespaces for types output template no-headers",
    "rollout history": "selector revision output template",
    "rollout status": "selector revision",
    "version": "client output",
    "api-resources": "api-group namespaced output no-headers",
}
# We set the time limit ourselves, and --request-timeout would turn off in-cluster credentials.
_IGNORED = ("timeout", "request-timeout", "chunk-size", "show-managed-fields", "short")
# Sorting by a hidden value would reveal something of it.
_UNSORTABLE = re.compile(r"\b(env|data|binaryData|annotations|args|command|value)\b")
_HINTS = {
    "logs": "narrow it with --since, --tail or -c",
    "describe": "describe one object, or read a field with get -o jsonpath",
}


@dataclass(frozen=True)
class KubectlCommand:
    verb: str
    targets: tuple[str, ...]
    flags: dict[str, str]
    cluster: str | None
    """What --context named. It is looked up in the settings, never passed on."""
    selection: Template | Columns | None
    """Applied by us, to redacted JSON: kubectl would apply it to the secrets too."""

    @property
    def words(self) -> list[str]:
        flags = (f"--{name}={value}" for name, value in self.flags.items())
        return [*self.verb.split(), *self.targets, *flags]


@dataclass(frozen=True)
class Kubectl(ToolSource):
    clusters: Mapping[str, Cluster]
    extra_kinds: Sequence[str] = ()
    name = "kubectl"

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
            _HINTS.get(command.verb, "narrow it with a name, -n, -l or --field-selector"),
        )

    def access_checks(self) -> Iterator[AccessCheck]:
        for name in self.clusters:
            yield AccessCheck(
                f"The cluster {name}",
                partial(self.fetch, "api-resources", "--context", name),
                f"Install kubectl, and check the kubeconfig and context of tools.clusters.{name}.",
            )


def build(context: ToolContext) -> Kubectl | None:
    """Builds the tool, on the caller's current context where no cluster is configured."""
    tools = context.settings.tools
    clusters = granted(tools.clusters or {"": Cluster()}, context.grant.clusters)
    return Kubectl(clusters, tools.kinds) if clusters else None


def parse_command(arguments: str, extra_kinds: Sequence[str] = ()) -> KubectlCommand:
    plain, flags = read_flags(split_words(arguments, "kubectl"))
    length = 2 if plain[:1] == ["rollout"] else 1
    verb, operands = " ".join(plain[:length]), plain[length:]
    if verb not in _FLAGS_OF:
        raise RefusedError(f"`kubectl {verb}` is not allowed. Use {', '.join(_FLAGS_OF)}.")
    cluster = flags.pop("context", None)
    flags = _allowed_flags(verb, flags)
    selection = _take_output(flags)
    if verb == "logs":
        _limit_logs(flags)
    if verb == "rollout status":
        flags["watch"] = "false"
    if "for" in flags:
        flags["for"] = _one_object(flags["for"], extra_kinds)
    return KubectlCommand(
        verb, _targets(verb, operands, flags, extra_kinds), flags, cluster, selection
    )


def _allowed_flags(verb: str, flags: dict[str, str]) -> dict[str, str]:
    allowed = ["namespace", *_FLAGS_OF[verb].split()]
    for name, value in flags.items():
        if name in ("watch", "follow"):
            if value == "true" and (verb, name) != ("rollout status", "watch"):
                raise RefusedError(
                    "A call cannot watch, follow or read a file (-w, -f). Name the object, "
                    "and call again later to see changes."
                )
        elif name not in (*allowed, *_IGNORED):
            raise RefusedError(f"`{verb}` does not take --{name}. Use --{', --'.join(allowed)}.")
    if _UNSORTABLE.search(flags.get("sort-by", "")):
        raise RefusedError("Sort by a name, a time or a field of .status instead.")
    return {name: value for name, value in flags.items() if name in allowed}


def _take_output(flags: dict[str, str]) -> Template | Columns | None:
    template = flags.pop("template", "")
    if not template and flags.get("output") in (None, "wide", "name"):
        return None
    form, _, expression = flags.get("output", "").partition("=")
    flags["output"] = "json"
    expression = expression or template
    try:
        if form in ("jsonpath", "jsonpath-as-json"):
            return Template(expression)
        if form == "custom-columns":
            return Columns(expression)
    except PathError as error:
        raise RefusedError(f"{error} Write it like -o jsonpath='{{.status.phase}}'.") from None
    if form in ("json", "yaml") and not expression:
        return None
    raise RefusedError(
        "Templates and files are not allowed as output. "
        "Use -o wide, name, json, yaml, jsonpath=... or custom-columns=..."
    )


def _limit_logs(flags: dict[str, str]) -> None:
    for name, default, limit in (
        ("tail", DEFAULT_LOG_LINES, MAX_LOG_LINES),
        ("limit-bytes", MAX_LOG_BYTES, MAX_LOG_BYTES),
    ):
        wanted = int(flags.get(name, default))
        flags[name] = str(wanted if 0 < wanted < limit else limit)


def _targets(
    verb: str, operands: list[str], flags: dict[str, str], extra_kinds: Sequence[str]
) -> tuple[str, ...]:
    if verb in ("events", "version", "api-resources"):
        if operands:
            raise RefusedError(f"`{verb}` takes no names. Use `events --for pod/NAME` for one.")
        return ()
    if not operands:
        if verb == "logs" and "selector" in flags:
            return ()
        raise RefusedError("Say what to read, as in `get pods` or `logs deploy/api`.")
    first, *others = operands
    if verb == "logs":
        return _one_object(first if "/" in first else f"pod/{first}", extra_kinds), *_names(others)
    if verb == "top":
        kind = checked(resolve_kind(first), "pods|nodes", "`top pods [NAME]` or `top nodes [NAME]`")
        return kind, *_names(others)
    if "/" in first:
        return tuple(_one_object(operand, extra_kinds) for operand in operands)
    spellings = [
        spelling
        for word in first.split(",")
        for spelling in (ALL if word.lower() == "all" else [word])
    ]
    return ",".join(resolve_kind(word, extra_kinds) for word in spellings), *_names(others)


def _one_object(operand: str, extra_kinds: Sequence[str]) -> str:
    kind, _, name = operand.partition("/")
    return f"{resolve_kind(kind, extra_kinds)}/{_names([name])[0]}"


def _names(words: list[str]) -> list[str]:
    return [checked(word, NAME, "KIND NAME, or KIND/NAME") for word in words]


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
