"""The kubectl tool, with the real kubectl and the real API server."""

import shlex

import pytest

from app.tools.kubectl.tool import Kubectl
from app.tools.tool import CallFailedError, ReadTool
from rules.secrets import Redactor
from tests.world.cluster import CRASHING, OOM_KILLED, PULL_FAILING, Lab
from tests.world.server import wait_until

pytestmark = pytest.mark.heavy

# Nothing about these looks like a secret but the names that they stand under.
SECRETS = ("swordfish", "second line", "opensesame", "letmein", "plainword", "helmword")
ANY_OBJECT = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
APPLICATIONS = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "applications.argoproj.io"},
    "spec": {
        "group": "argoproj.io",
        "scope": "Namespaced",
        "names": {"plural": "applications", "kind": "Application"},
        "versions": [{
            "name": "v1alpha1", "served": True, "storage": True,
            "schema": {"openAPIV3Schema": ANY_OBJECT},
        }],
    },
}  # fmt: skip


def manifest(version, kind, name, **body):
    return {
        "apiVersion": version,
        "kind": kind,
        "metadata": {"name": name, "namespace": "shop"},
        **body,
    }


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("lab")) as lab:
        lab.apply(APPLICATIONS)
        env = {"DB_PASSWORD": "swordfish", "SIGNING_KEY": "x\nsecond line", "DB_HOST": "db.wrong"}
        container = {"args": ["--api-token", "opensesame", "--port=80"]}
        lab.deploy("shop", "api", image="api:1", log="listening\n")
        lab.crashing = lab.deploy(
            "shop", "api", image="api:2", env=env, container=container, fate=CRASHING,
            previous_log="".join(f"request {n} served\n" for n in range(5000)) + "FATAL: no db\n",
        )  # fmt: skip
        lab.deploy("shop", "worker", fate=OOM_KILLED)
        lab.deploy("shop", "web", fate=PULL_FAILING)
        lab.pending_claim("shop", "data")
        data = {"smtp_pass": "letmein", "app.yaml": "db:\n  password: plainword\n  host: db.right"}
        lab.apply(manifest("v1", "ConfigMap", "settings", data=data))
        helm = {"parameters": [{"name": "db.password", "value": "helmword"}]}
        status = {"health": {"status": "Degraded"}, "sync": {"status": "OutOfSync"}}
        spec = {"source": {"helm": helm}}
        lab.apply(manifest("argoproj.io/v1alpha1", "Application", "shop", spec=spec, status=status))
        wait_until(
            lambda: lab.kubectl(
                "get", "deploy/api", "-nshop", "-ojsonpath={.status.readyReplicas}"
            ),
            "its status",
        )
        yield lab


@pytest.fixture
def kubectl(lab, monkeypatch):
    monkeypatch.setenv("HOME", str(lab.kubeconfig.parent))
    tool = ReadTool(Kubectl({"dev": lab.cluster}), Redactor())
    return lambda call: tool.run(tool.check(call.replace("POD", lab.crashing)))


@pytest.mark.parametrize(
    ("call", "facts"),
    [
        ("get po -nshop", ["CrashLoopBackOff", "ImagePullBackOff", "Running"]),
        ("kubectl -n shop get pods.v1. -l app=worker -o yaml", ["OOMKilled", "exit=137"]),
        ("get all -A -o wide", ["deployment.apps/api", "api:2"]),
        ("get deploy/api svc/none -n shop --ignore-not-found -o name", ["deployment.apps/api"]),
        ("get pod POD --namespace=shop -o json", ["DB_HOST=db.wrong", "restarts=7", "api:2"]),
        ("describe pod POD -n shop", ["DB_HOST: db.wrong", "Exit Code: 1", "Warning BackOff"]),
        ("describe pvc data -n shop", ["Pending", '"fast" not found']),
        ("describe node node-1", ["Ready True"]),
        ("describe deploy -n shop", ["api:2"]),
        ("describe cm settings -n shop", ["host: db.right"]),
        ("describe sa -n autofix", ["autofix-investigator"]),
        ("describe app shop -n shop", ["Degraded"]),
        ("get cm -n shop -o yaml", ["db.right"]),
        ("get applications -n shop -o json", ["1 unhealthy", "Degraded", "OutOfSync"]),
        ("get events -n shop --sort-by=.lastTimestamp", ["manifest unknown"]),
        ("events -n shop --for po/POD --types=Warning -o json", ["Warning BackOff Pod"]),
        ("logs POD -n shop -p", ["1x FATAL: no db", "1999x request", "last 2000 lines"]),
        ("logs -l app=api -n shop --tail 5", ["listening"]),
        ("rollout history deploy/api -n shop", ["REVISION", "2"]),
        ("rollout history deploy api -n shop --revision=2", ["api:2", "db.wrong"]),
        ("rollout status deployment/api -n shop --timeout=10m", ["1 old replicas"]),
        ("version", ["Server Version"]),
        ("api-resources --api-group=apps", ["deployments"]),
        ("get pods -n shop -o jsonpath={..env[*].value}", ["db.wrong"]),
        ("get deploy -n shop -o jsonpath={..annotations}", ["revision"]),
        ("get cm,deploy,app -n shop -o jsonpath={@}", ["db.wrong", "db.right"]),
        ("get pods -n shop -o custom-columns=E:..env[*].value,A:..args[*]", ["--port=80"]),
    ],
)
async def test_reads_keep_the_facts_and_hide_the_secrets(kubectl, call, facts):
    result = await kubectl(call)
    assert [fact for fact in facts if fact not in result] == [], result
    assert [secret for secret in SECRETS if secret in result] == [], result


@pytest.mark.parametrize(
    "output",
    [
        "jsonpath={.items[*].metadata.name}",
        "jsonpath={.items[0]['kind']}{.items[-1:].spec.containers[0].image}",
        'jsonpath={range .items[*]}{.metadata.name}{"\\t"}{.status.phase}{"\\n"}{end}',
        'jsonpath={.items[?(@.status.phase=="Pending")].metadata.labels}',
        "jsonpath={.items[*].status.containerStatuses[?(@.restartCount>4)].name}",
        "jsonpath={.items[1:3].metadata.labels.pod-template-hash} {.missing}",
        "jsonpath={..exitCode}",
        "custom-columns=NAME:.metadata.name,EXIT:status.containerStatuses[*].lastState.*.exitCode",
    ],
)
async def test_selections_agree_with_kubectls_own(lab, kubectl, output):
    words = ["get", "pods", "-n", "shop", "-o", output]
    assert (await kubectl(shlex.join(words))).split() == lab.kubectl(*words).split()


async def test_the_servers_error_reaches_the_model(kubectl):
    with pytest.raises(CallFailedError, match='pods "gone" not found'):
        await kubectl("describe pod gone -n shop")


@pytest.mark.parametrize(
    "action",
    ["get secrets", "list secrets", "create pods --subresource=exec", "get pods --subresource=exec",
     "get nodes --subresource=proxy", "patch deployments", "delete pods", "impersonate users"],
)  # fmt: skip
def test_the_role_refuses_what_the_checks_refuse(lab, action):
    asking = ["--context=investigator", "auth", "can-i", "-n", "shop", *action.split()]
    assert lab.kubectl(*asking[:5], "list", "pods").strip() == "yes"
    with pytest.raises(AssertionError, match=r"^no"):
        lab.kubectl(*asking)
