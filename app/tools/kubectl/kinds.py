"""The kinds that may be read. deploy/kubernetes/investigator-rbac.yaml grants the same ones."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from app.errors import RefusedError

# For each API group: a plural, then its short names. An ambiguous name means the first that has it.
_READABLE = {
    "": "pods/po services/svc endpoints/ep configmaps/cm events/ev namespaces/ns nodes/no "
    "persistentvolumeclaims/pvc persistentvolumes/pv replicationcontrollers/rc "
    "resourcequotas/quota limitranges/limits serviceaccounts/sa",
    "apps": "deployments/deploy replicasets/rs statefulsets/sts daemonsets/ds controllerrevisions",
    "batch": "jobs cronjobs/cj",
    "autoscaling": "horizontalpodautoscalers/hpa",
    "policy": "poddisruptionbudgets/pdb",
    "events.k8s.io": "events/ev",
    "discovery.k8s.io": "endpointslices",
    "networking.k8s.io": "ingresses/ing ingressclasses networkpolicies/netpol",
    "storage.k8s.io": "storageclasses/sc volumeattachments csidrivers csinodes",
    "scheduling.k8s.io": "priorityclasses/pc",
    "coordination.k8s.io": "leases",
    "node.k8s.io": "runtimeclasses",
    "rbac.authorization.k8s.io": "roles rolebindings clusterroles clusterrolebindings",
    "admissionregistration.k8s.io": "mutatingwebhookconfigurations validatingwebhookconfigurations",
    "apiextensions.k8s.io": "customresourcedefinitions/crd/crds",
    "apiregistration.k8s.io": "apiservices",
    "metrics.k8s.io": "pods nodes",
    "argoproj.io": "applications/app/apps applicationsets/appset/appsets "
    "appprojects/appproj/appprojs rollouts/ro analysisruns/ar workflows/wf cronworkflows/cwf",
    "kustomize.toolkit.fluxcd.io": "kustomizations/ks",
    "helm.toolkit.fluxcd.io": "helmreleases/hr",
    "source.toolkit.fluxcd.io": "gitrepositories/gitrepo helmrepositories/helmrepo helmcharts/hc "
    "ocirepositories/ocirepo",
    "cert-manager.io": "certificates/cert/certs certificaterequests/cr/crs issuers clusterissuers",
    "acme.cert-manager.io": "orders challenges",
    "external-secrets.io": "externalsecrets/es",
    "gateway.networking.k8s.io": "gateways/gtw gatewayclasses/gc httproutes grpcroutes",
    "networking.istio.io": "virtualservices/vs destinationrules/dr gateways/gw serviceentries/se",
    "traefik.io": "ingressroutes",
    "route.openshift.io": "routes",
    "keda.sh": "scaledobjects/so scaledjobs/sj",
    "autoscaling.k8s.io": "verticalpodautoscalers/vpa",
    "karpenter.sh": "nodepools nodeclaims",
    "snapshot.storage.k8s.io": "volumesnapshots",
    "monitoring.coreos.com": "servicemonitors/smon podmonitors/pmon prometheusrules/promrule",
}

# A cluster may put any custom resource into kubectl's own `all`.
ALL = ("po", "rc", "svc", "ds", "deploy", "rs", "sts", "hpa", "cj", "jobs")


@dataclass(frozen=True)
class ResourceKind:
    plural: str
    group: str
    short_names: Sequence[str] = ()

    def __str__(self) -> str:
        return f"{self.plural}.{self.group}" if self.group else self.plural

    def matches(self, name: str) -> bool:
        plurals = (name, f"{name}s", f"{name}es", f"{name.removesuffix('y')}ies")
        return self.plural in plurals or name in self.short_names


def readable_kinds(extra: Sequence[str] = ()) -> Iterator[ResourceKind]:
    for group, entries in _READABLE.items():
        for entry in entries.split():
            plural, *short_names = entry.split("/")
            yield ResourceKind(plural, group, short_names)
    for qualified in extra:
        plural, _, group = qualified.partition(".")
        yield ResourceKind(plural, group)


def resolve_kind(spelling: str, extra: Sequence[str] = ()) -> str:
    """Returns an allowed kind's full name, which no cluster can take for another kind."""
    name, _, qualifier = spelling.lower().partition(".")
    group = re.sub(r"^v\d+((alpha|beta)\d+)?(\.|$)", "", qualifier)
    for kind in readable_kinds(extra):
        if kind.matches(name) and (not qualifier or kind.group == group):
            return str(kind)
    if name in ("secret", "secrets"):
        raise RefusedError(
            "Secrets are never read. Use `describe pod` or `events` to see which Secret a pod "
            "refers to, and whether it or one of its keys is missing."
        )
    raise RefusedError(
        f"`{spelling}` is not a kind that may be read. Try pods, deployments, services, ingresses, "
        "configmaps, events, nodes, jobs, pvc, or Argo CD's, Flux's and cert-manager's kinds. "
        "The operator can allow more under tools.kinds."
    )
