"""Summarises Kubernetes objects of any kind: their status first, then their spec."""

from collections import Counter
from typing import Any

from rules.compact.outline import Concern, in_trouble, is_bad_condition, outline, pruned
from rules.compact.pods import (
    Node,
    last_terminations,
    pod_concern,
    pod_facts,
    pod_state,
    spec_lines,
)
from rules.compact.secrets import hide_in_json
from rules.compact.truncation import shorten
from rules.secrets import Redactor

MAX_IN_FULL = 6
MAX_LISTED = 200

# Bookkeeping, and settings that nearly every object leaves alone.
_NOISE = frozenset({
    "conditions", "template", "jobTemplate", "images", "daemonEndpoints", "machineID", "bootID",
    "systemUUID", "kubeProxyVersion", "runtimeHandlers", "features", "hugepages-1Gi",
    "hugepages-2Mi", "revisionHistoryLimit", "templateGeneration", "observedGeneration", "uid",
    "resourceVersion", "controller-uid", "batch.kubernetes.io/controller-uid", "pod-template-hash",
    "controller-revision-hash", "clusterIPs", "ipFamilies", "ipFamilyPolicy", "caBundle", "schema",
    "collisionCount", "uncountedTerminatedPods", "apiVersion", "volumesInUse", "volumesAttached",
})  # fmt: skip
_DEFAULTS = (
    ("protocol", "TCP"),
    ("sessionAffinity", "None"),
    ("internalTrafficPolicy", "Cluster"),
    ("progressDeadlineSeconds", 600),
    ("volumeMode", "Filesystem"),
    ("type", "RollingUpdate"),
    ("maxSurge", "25%"),
    ("maxUnavailable", "25%"),
    ("suspend", False),
)
_ROUTINE_ANNOTATIONS = ("checksum/", "meta.helm.sh/", "kubeadm.", "node.alpha.", "volumes.", "pv.")
# Ready says what these do.
_IMPLIED_CONDITIONS = ("ContainersReady", "PodReadyToStartContainers")
_REPLICAS = (("replicas", "readyReplicas"), ("desiredNumberScheduled", "numberReady"))


def summarise_objects(document: Node, redactor: Redactor) -> str:
    """Summarises an object or a list. Redacting is slow, so only what is shown is redacted."""
    if "items" not in document:
        return f"{_summary(pruned(hide_in_json(document, redactor)))}\n[more: -o jsonpath]"
    items = document["items"] or []
    if not items:
        return "No resources found."
    if items[0].get("kind") == "Event":
        items = sorted(items, key=_last_seen, reverse=True)
    ranked = sorted(((_concern(item), item) for item in items), key=lambda pair: -pair[0])
    unhealthy = sum(concern >= Concern.NOT_READY for concern, _ in ranked)
    counts = Counter(" ".join([item["kind"], _state(item)]).strip() for _, item in ranked)
    totals = ", ".join(f"{count} {what}" for what, count in counts.items())
    warning = f"; {unhealthy} unhealthy, shown first" if unhealthy else ""
    worst = {"kind": document.get("kind"), "items": [item for _, item in ranked[:MAX_LISTED]]}
    shown = [pruned(item) for item in hide_in_json(worst, redactor)["items"]]
    in_full = len(items) if len(items) <= MAX_IN_FULL else min(unhealthy, MAX_IN_FULL)
    lines = [
        shorten(hide_in_json(totals, redactor), 400)
        + f"{warning} [more: get one by name, or -o jsonpath]",
        *map(_summary, shown[:in_full]),
        *map(_brief, shown[in_full:]),
    ]
    if len(items) > len(shown):
        lines.append(f"[cut: {len(items) - len(shown)} more]")
    return "\n".join(lines)


def _concern(item: Node) -> Concern:
    if item.get("kind") == "Pod":
        return pod_concern(item)
    if item.get("kind") == "Event":
        return Concern.BROKEN if item.get("type") == "Warning" else Concern.NONE
    status = item.get("status") or {}
    if in_trouble(status):
        return Concern.BROKEN
    is_short = any(status.get(ready, 0) < status.get(wanted, 0) for wanted, ready in _REPLICAS)
    return Concern.NOT_READY if is_short else Concern.NONE


def _state(item: Node) -> str:
    if item.get("kind") == "Pod":
        return pod_state(item)
    return item.get("type", "") if item.get("kind") == "Event" else ""


def _last_seen(event: Node) -> str:
    series = (event.get("series") or {}).get("lastObservedTime")
    return str(series or event.get("lastTimestamp") or event.get("eventTime") or "")


def _name(kind: str, metadata: Node) -> str:
    return f"{kind} {'/'.join(metadata[key] for key in ('namespace', 'name') if key in metadata)}"


def _headline(item: Node) -> str:
    title = _name(item["kind"], item.get("metadata", {}))
    if item["kind"] == "Pod":
        return f"{title} {pod_state(item)} {outline(pruned(pod_facts(item)))}"
    status = _essentials(item.get("status", {}))
    if "allocatable" in status:
        status.pop("capacity", None)
    # Long lists go last, so that a shortened line still has the state.
    status = dict(sorted(status.items(), key=lambda pair: len(outline(pair[1])) > 100))
    return f"{title} {outline(status)}".rstrip()


def _event(event: Node) -> str:
    about = event.get("involvedObject") or event.get("regarding", {})
    count = event.get("count") or event.get("series", {}).get("count", 1)
    message = shorten(event.get("message") or event.get("note", ""), 600)
    return (
        f"{event.get('type')} {event.get('reason')} {_name(about.get('kind', ''), about)} "
        f"x{count} {_last_seen(event)}: {message}"
    )


def _brief(item: Node) -> str:
    if item["kind"] == "Event":
        return _event(item)
    containers = _pod_spec(item).get("containers", [])
    images = [container.get("image") for container in containers]
    facts = pruned({"last": last_terminations(item), "image": images})
    bad, _ = _conditions(item)
    problems = [line for line in bad if "ContainersNotReady" not in line]
    spec = "" if containers else shorten(outline(_body(item)), 160)
    parts = [shorten(_headline(item), 240), *problems, outline(facts), spec]
    return " ".join(filter(None, parts))


def _summary(item: Node) -> str:
    if item["kind"] == "Event":
        return _event(item)
    bad, good = _conditions(item)
    lines = [
        *bad,
        " ".join(good),
        outline(_body(item)),
        *spec_lines(_pod_spec(item), item.get("status", {}) if item["kind"] == "Pod" else {}),
        outline(_metadata(item)),
    ]
    return "\n ".join([_headline(item), *filter(None, lines)])


def _conditions(item: Node) -> tuple[list[str], list[str]]:
    """The bad ones, each with its reason, and the good ones."""
    bad, good = [], []
    for condition in item.get("status", {}).get("conditions", []):
        name = "=".join(str(condition[key]) for key in ("type", "status") if key in condition)
        if condition.get("type") in _IMPLIED_CONDITIONS:
            continue
        if is_bad_condition(condition):
            why = (str(condition[key]) for key in ("reason", "message") if key in condition)
            bad.append(shorten(f"{name} {': '.join(why)}", 600))
        elif item["kind"] != "Pod":
            good.append(name)
    return bad, good


def _pod_spec(item: Node) -> Node:
    spec: Node = item.get("spec", {})
    if item["kind"] == "Pod":
        return spec
    spec = spec.get("jobTemplate", {}).get("spec", spec).get("template", {}).get("spec", {})
    return spec if "containers" in spec else {}


def _body(item: Node) -> Node:
    """The spec, or what kinds such as ConfigMap and Role have in its place."""
    if item["kind"] == "Pod":
        return {}
    others = {key: item[key] for key in item if key not in ("kind", "metadata", "spec", "status")}
    spec = item.get("spec", {})
    template = {} if _pod_spec(item) else pruned({"template": spec.get("template")})
    selector = spec.get("selector")
    if isinstance(selector, dict) and set(selector) == {"matchLabels"}:
        spec = {**spec, "selector": selector["matchLabels"]}
    data = pruned({"data": others.pop("data", None)})
    return {**_essentials({**spec, **others}), **template, **data}


def _metadata(item: Node) -> Node:
    metadata = item.get("metadata", {})
    generation = metadata.get("generation")
    observed = item.get("status", {}).get("observedGeneration", generation)
    deleted = metadata.get("deletionTimestamp")
    annotations = {
        key.removeprefix("deployment.kubernetes.io/"): shorten(str(value), 80)
        for key, value in metadata.get("annotations", {}).items()
        if not key.startswith(_ROUTINE_ANNOTATIONS)
    }
    facts = {
        "created": metadata.get("creationTimestamp"),
        "deleted": deleted,
        "finalizers": metadata.get("finalizers") if deleted else None,
        "unobservedGeneration": generation if observed != generation else None,
        "owner": [
            f"{owner['kind']}/{owner['name']}" for owner in metadata.get("ownerReferences", [])
        ],
        # A workload's own labels select nothing.
        "labels": None if item["kind"] != "Pod" and _pod_spec(item) else metadata.get("labels"),
    }
    return {**_essentials(facts), **annotations}


def _essentials(value: Any) -> Any:
    if isinstance(value, list):
        return [_essentials(item) for item in value]
    if not isinstance(value, dict):
        return value
    return pruned(
        {
            key: _essentials(item)
            for key, item in value.items()
            if key not in _NOISE and not key.startswith("beta.") and (key, item) not in _DEFAULTS
        }
    )
